"""The printers and the cost model of vector programs."""
