"""The parts of `completing.py`."""
