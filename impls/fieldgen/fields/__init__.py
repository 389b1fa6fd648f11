"""The families of finite fields."""
