"""Each family of finite fields builds a `Field` from a variant's name."""
