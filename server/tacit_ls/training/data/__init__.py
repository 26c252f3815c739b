"""From what a user kept to rows that a trainer can read."""
