"""What must never reach a prompt, a log or the store."""
