"""What the user adds to the agent: MCP servers, hooks and slash commands."""
