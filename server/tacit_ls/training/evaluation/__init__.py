"""Putting a model to the test, through the prompts and the reader that users get."""
