"""Running a command on the staged files, away from the real ones."""
