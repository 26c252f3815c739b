"""The processes in which a node of the team server hears and speaks."""
