"""The embedded model: one process per user that speaks the OpenAI protocol on loopback."""
