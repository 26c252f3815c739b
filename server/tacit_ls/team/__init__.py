"""What the team server does: keys, limits, upstreams and shared lessons."""
