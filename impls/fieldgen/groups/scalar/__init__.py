"""The integer side of scalar multiplication: constants and bounds for the C templates."""
