"""Tacit, a self-hosted coding assistant. Every module is internal: see docs/architecture.md."""

__version__ = "0.1.0"
