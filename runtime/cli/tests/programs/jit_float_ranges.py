# Floats pass between the magnitudes that fit in a word and those that do not.
import math


class Holder:
    pass


def scale(value, factor):
    holder, history = Holder(), []
    holder.value = value
    for i in range(1500):
        holder.value = holder.value * factor
        history.append(holder.value)
    print(history[::150], history[-1])


def classify(values):
    counts = [0] * 7
    for x in values:
        counts[0] += x < 1.0
        counts[1] += x >= 1.0
        counts[2] += x == x
        counts[3] += x != x
        if not x > 0:
            counts[4] += 1
        if x:
            counts[5] += 1
        if x == 0 and math.copysign(1.0, x) < 0:
            counts[6] += 1
    return counts


def identities(values):
    results = []
    for x in values:
        results.append((x + 0.0, x * 0.0, x - x, -x, 0.0 - x, abs(x), x / 2))
    return results


scale(1.0, 1.1)
scale(-1.0, 0.9)
scale(1e-300, 2.7)
scale(-1e100, 0.4)
inf = float("inf")
special = [0.0, -0.0, inf, -inf, inf - inf, 5e-324, 2.0**-128, 2.0**-127, 2.0**127, 2.0**128, -(2.0**129)]
print(classify([1.5] * 1200 + special * 30))
for row in identities([1.5] * 1500 + special)[1499:]:
    print(row)
