"""Calls through stacked decorators that pass on `*args` and `**kwargs`."""

import sys
from functools import wraps

counts = {}


def counted(function):
    @wraps(function)
    def wrapper(*args, **kwargs):
        counts[function.__name__] = counts.get(function.__name__, 0) + 1
        return function(*args, **kwargs)

    return wrapper


def with_defaults(**defaults):
    def decorate(function):
        @wraps(function)
        def wrapper(*args, **kwargs):
            return function(*args, **{**defaults, **kwargs})

        return wrapper

    return decorate


def retried(function):
    @wraps(function)
    def wrapper(*args, **kwargs):
        tries = kwargs.pop("tries", 1)
        try:
            return function(*args, **kwargs)
        except ZeroDivisionError:
            return tries

    return wrapper


@counted
@retried
@with_defaults(tax=3, rounding=1)
def price(amount, *extras, tax=0, rounding=10):
    return (amount + sum(extras)) * (100 + tax) // rounding


def main(scale):
    check = 0
    for n in range(170000 * scale):
        check += price(n) + price(n, 1, 2, tax=n % 9) + price(amount=n, rounding=n % 50, tries=2)
    print(check, counts)


main(int(sys.argv[1]) if sys.argv[1:] else 1)
