import math as mathematics
import sys
import time
from math import pi, sqrt as root

import _package.shapes
import _package.shapes as shapes
from _package import VERSION, shapes as again
from _package.shapes import *

print(__name__, shapes.__name__, shapes is again is _package.shapes is sys.modules["_package.shapes"])
print(VERSION, area(2), area.__module__, "unit" in globals(), pi, root(16), mathematics.__name__, type(sys))
shapes.unit = 10
print(area(2), sys.argv, type(time.perf_counter()))
for _ in range(2):
    try:
        import _package.broken
    except ValueError as error:
        print(error, "_package.broken" in sys.modules)
try:
    import _no_such_module
except ImportError as error:
    print(type(error).__name__, error, error.name)
try:
    import _package.absent
except ImportError as error:
    print(error)
try:
    from math import absent
except ImportError as error:
    print(type(error).__name__, str(error).split(" (")[0])
try:
    shapes.absent
except AttributeError as error:
    print(error)
