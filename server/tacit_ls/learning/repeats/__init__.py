"""Next edits: a change that was made twice by hand, and the other places for it. No I/O."""
