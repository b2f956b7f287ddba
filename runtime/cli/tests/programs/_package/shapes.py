from . import VERSION

print("running", __name__, "of", __package__)
__all__ = ["area"]
unit = 1


def area(side):
    return side * side * unit + VERSION
