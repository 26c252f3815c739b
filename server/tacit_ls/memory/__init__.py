"""The store of Observations."""
