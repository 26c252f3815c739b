"""What the workspace has to say about a request."""
