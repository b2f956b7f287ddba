"""Expands, factors, differentiates and integrates."""

import hashlib
import sys

from sympy import cos, diff, exp, expand, factor, integrate, simplify, sin, symbols

SCALE = int(sys.argv[1]) if sys.argv[1:] else 1

x, y, z = symbols("x y z")
results = []
for k in range(1, SCALE + 1):
    for power in range(3, 8):
        polynomial = expand((x + 2 * y + z + k) ** power * (x - y) ** 2)
        results += [polynomial, factor(polynomial), diff(polynomial, x, y)]
    for power in range(1, 4):
        identity = sin(k * x) ** (2 * power) - (1 - cos(k * x) ** 2) ** power
        results += [integrate(x**power * exp(k * x), x), simplify(identity)]
print(hashlib.sha256(str(results).encode()).hexdigest())
