"""From Observations to lessons, and from lessons to better Suggestions."""
