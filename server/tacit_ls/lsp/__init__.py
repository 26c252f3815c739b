"""The door for editors: the Language Server Protocol on stdio."""
