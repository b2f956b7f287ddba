"""Attribute hooks, properties, overloaded operators and checks against abstract classes."""

import sys
from collections.abc import Mapping, Sequence


class Proxy:
    def __init__(self, target):
        object.__setattr__(self, "target", target)

    def __getattr__(self, name):
        return getattr(self.target, name)

    def __setattr__(self, name, value):
        setattr(self.target, name, value)


class Money:
    def __init__(self, cents):
        self.cents = cents

    @property
    def whole(self):
        return self.cents // 100

    def __add__(self, other):
        return Money(self.cents + getattr(other, "cents", other))

    __radd__ = __add__


def size(value):
    if isinstance(value, Mapping):
        return sum(map(size, value.values()))
    return sum(map(size, value)) if isinstance(value, Sequence) and not isinstance(value, str) else 1


def main(scale):
    wallet, check, nested = Proxy(Proxy(Money(0))), 0, {"a": [1, (2.0, "b")], "c": {"d": None}}
    for n in range(170000 * scale):
        wallet.cents = sum([Money(n), Money(3), 5]).cents
        check += wallet.whole + size(nested)
    print(check)


main(int(sys.argv[1]) if sys.argv[1:] else 1)
