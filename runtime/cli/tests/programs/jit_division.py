# Division floors and the remainder takes the divisor's sign, for constant and variable operands.
def by_constants(start, step):
    sums = [0] * 8
    for i in range(1500):
        n = start + i * step
        sums[0] += n // 7
        sums[1] += n % 7
        sums[2] += n // -7
        sums[3] += n % -7
        sums[4] += n // 8
        sums[5] += n % 8
        sums[6] += n >> 2
        sums[7] += n / 4
    return sums


def by_variables(pairs):
    results = []
    for a, b in pairs:
        try:
            results.append((a // b, a % b, a / b))
        except ZeroDivisionError as error:
            results.append(str(error))
    return results


print(by_constants(1100, -1), by_constants(-3300, 3))
ints = [(7, 2), (-7, 2), (7, -2), (-7, -2), (0, -3), (6, -3), (1, 0), (-(2**62), -1), (-(2**63), -1), (2**53 + 1, 3)]
floats = [(7.5, 2.0), (-7.5, 2.0), (7.5, -2.0), (-6.0, 3.0), (6.0, -3.0), (1.0, 0.1), (1.0, 0.0), (-1.0, float("inf"))]
for pairs in (ints, floats):
    for row in by_variables(pairs[:1] * 1500 + pairs)[1500:]:
        print(row)
