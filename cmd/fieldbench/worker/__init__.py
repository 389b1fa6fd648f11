"""The client of the worker protocol, which talks to built implementations."""
