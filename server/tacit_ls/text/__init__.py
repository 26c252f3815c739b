"""Documents, positions, edits and diffs. Nothing here does I/O."""
