"""The checks that a built worker must pass before it is timed."""
