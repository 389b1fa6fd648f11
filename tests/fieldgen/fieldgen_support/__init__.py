"""These modules generate, compile and run code for the generator's tests."""
