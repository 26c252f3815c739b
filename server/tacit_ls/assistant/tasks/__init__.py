"""The agent in one workspace: its conversations, its Suggestions and its parallel tasks."""
