"""Calls to a model server, in the OpenAI protocol."""
