"""Lessons at work: bringing them to a request, and all that a user does with them."""
