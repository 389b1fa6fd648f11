"""The programs and functions that families return and targets print."""
