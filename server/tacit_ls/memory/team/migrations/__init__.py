"""Alembic migrations. They only add: two editors may run different releases on one store."""
