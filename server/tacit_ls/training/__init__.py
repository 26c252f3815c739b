"""Datasets, adapters and evaluation."""
