"""Next edits: the same change, in its other places."""
