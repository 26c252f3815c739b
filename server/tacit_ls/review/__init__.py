"""A Suggestion's life: offered, then accepted or rejected, and recorded each time."""
