"""Prints the benchmark's result for several sizes, and sums that depend on every point, as a maximum does not."""

import run_benchmark as floats

for count in (10, 1000, floats.POINTS):
    print(floats.benchmark(count))
x = y = z = 0.0
for index in range(floats.POINTS):
    point = floats.Point(index)
    point.normalize()
    x, y, z = x + point.x, y + point.y, z + point.z
print(x, y, z)
