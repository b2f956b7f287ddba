# Recursive calls, and a recursion limit that is the same in compiled code.
import sys


def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)


def is_even(n):
    return True if n == 0 else is_odd(n - 1)


def is_odd(n):
    return False if n == 0 else is_even(n - 1)


def factorial(n):
    return 1 if n < 2 else n * factorial(n - 1)


def dive(deepest, depth):
    deepest[0] = depth
    return dive(deepest, depth + 1) + 1


def overflow():
    deepest = [0]
    try:
        dive(deepest, 1)
    except RecursionError as error:
        return deepest[0], str(error)


print(fib(17), fib(9.5), is_even(800), is_even(801))
print([factorial(n) % 1000003 for n in range(0, 90, 4)], factorial(30))
print(sys.getrecursionlimit(), overflow(), overflow())
sys.setrecursionlimit(120)
print(overflow(), fib(12))
