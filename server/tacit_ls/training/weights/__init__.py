"""What changes a model's weights. Importing any of it takes seconds, and the extra `train`."""
