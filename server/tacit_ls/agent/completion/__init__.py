"""A completion's prompt, and how much of the reply to offer. Nothing here does I/O."""
