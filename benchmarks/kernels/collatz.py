"""Ints and branches: counts the steps of Collatz sequences."""


def main():
    total = 0
    for start in range(1, 1_000_000):
        n = start
        while n != 1:
            n = n // 2 if n % 2 == 0 else 3 * n + 1
            total += 1
    print(total)


main()
