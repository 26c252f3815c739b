"""Alembic migrations. They only add: two nodes may run different releases on one database."""
