"""Reference arithmetic on plain Python integers, and the operands that break fast code.

Nothing here is shared with anything that it judges, and it imports nothing else of fieldbench.
"""
