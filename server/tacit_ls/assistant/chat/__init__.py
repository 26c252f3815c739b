"""Chat: in a panel, a terminal or a buffer."""
