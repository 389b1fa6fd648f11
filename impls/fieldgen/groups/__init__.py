"""The groups that are built over a field."""
