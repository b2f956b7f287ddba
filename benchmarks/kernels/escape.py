"""Floats in registers: iterates z * z + c over a grid."""


def escape_time(real, imaginary):
    x = y = 0.0
    for step in range(1000):
        if x * x + y * y > 4.0:
            return step
        x, y = x * x - y * y + real, 2.0 * x * y + imaginary
    return 1000


def main():
    total = 0
    for row in range(800):
        for column in range(800):
            total += escape_time(column / 300 - 2.0, row / 400 - 1.0)
    print(total)


main()
