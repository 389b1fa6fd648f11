"""One module per output format, each with a `write` function."""
