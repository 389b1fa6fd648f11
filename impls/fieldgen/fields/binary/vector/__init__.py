"""Binary-field arithmetic in vector registers that have a carry-less multiplier."""
