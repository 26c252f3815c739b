"""The agent: ask the model, use the tools that it calls, and ask again."""
