"""The door for the team: HTTP and web pages."""
