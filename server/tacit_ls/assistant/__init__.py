"""One workspace's use cases. The doors call this, and hold no logic themselves."""
