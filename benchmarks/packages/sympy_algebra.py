"""Expands, factors, differentiates and integrates."""

import hashlib

from sympy import cos, diff, exp, expand, factor, integrate, simplify, sin, symbols

x, y, z = symbols("x y z")
results = []
for power in range(3, 8):
    polynomial = expand((x + 2 * y + z + 1) ** power * (x - y) ** 2)
    results += [polynomial, factor(polynomial), diff(polynomial, x, y)]
for power in range(1, 4):
    results += [integrate(x**power * exp(x), x), simplify(sin(x) ** (2 * power) - (1 - cos(x) ** 2) ** power)]
print(hashlib.sha256(str(results).encode()).hexdigest())
