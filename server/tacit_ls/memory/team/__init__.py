"""The team server's store, on SQLite or PostgreSQL. Every method blocks."""
