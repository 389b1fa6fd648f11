"""Holds explicit formulas for divisors of full weight. Coefficients are listed lowest first.

All follow Harley's plan for (a, va) + (b, vb). Find the s for which l = sb + vb passes through both
operands; then u = (l^2 - f) / ab, made monic, and v = -l mod u. A doubling has a = b.
"""
