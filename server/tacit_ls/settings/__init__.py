"""Configuration: what can be set, where it is read from, and who may set it."""
