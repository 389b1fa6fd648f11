"""Point formulas, one class for each coordinate system."""
