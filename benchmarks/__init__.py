"""Each module is one benchmark. docs/measurements.md has their results."""
