"""Named tuples, dataclasses, enums and expressions that are made at run time and used briefly."""

import sys
from collections import namedtuple
from dataclasses import make_dataclass
from enum import Enum


def main(scale):
    check = 0
    for n in range(750 * scale):
        row_type = namedtuple(f"Row{n}", ["key", "value"])
        point_type = make_dataclass(f"Point{n}", ["x", "y"])
        color = Enum(f"Color{n}", "red green blue")
        formula = compile(f"x * {n} + y", "<formula>", "eval")
        for k in range(250):
            row, point = row_type(k, n), point_type(n, k)
            check += row.value + (point == point_type(k, n)) + color(k % 3 + 1).value
            check += eval(formula, {"x": point.x, "y": row.key})
    print(check)


main(int(sys.argv[1]) if sys.argv[1:] else 1)
