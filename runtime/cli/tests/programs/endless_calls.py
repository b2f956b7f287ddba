"""Recursion that passes through no Python frame must still end in an exception."""


class Remade:
    pass


class Reinitialized:
    pass


Remade.__new__ = Remade
Reinitialized.__init__ = Reinitialized

for target in (Remade, Reinitialized):
    try:
        target()
    except RecursionError:
        print(target.__name__, "stopped")
