"""Each family of groups builds a module over a `Field`."""
