"""Completions, and when to ask for them."""
