"""Floats in lists: multiplies a matrix by its transpose."""


def main(size):
    rows = [[(i * j % 7) * 0.5 for j in range(size)] for i in range(size)]
    total = 0.0
    for left in rows:
        for right in rows:
            product = 0.0
            for k in range(size):
                product += left[k] * right[k]
            total += product
    print(int(total))


main(600)
