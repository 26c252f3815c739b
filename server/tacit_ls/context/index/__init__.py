"""What every file of a workspace defines, imports and mentions."""
