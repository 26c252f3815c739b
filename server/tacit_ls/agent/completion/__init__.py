"""A completion's prompt, and how much of the reply to offer. Only `asking.py` does I/O."""
