import cmath
import math

for function in cmath.sqrt, cmath.exp, cmath.log, cmath.asin, cmath.acosh, cmath.atan, cmath.tan:
    print(format(function(0.5 - 2j), ".12g"), function(complex(math.nan, math.nan)))
print(cmath.sqrt(-4), cmath.polar(1j), cmath.rect(2, 0), cmath.isclose(1j, 1j + 1e-12))
print(math.gamma(6), round(math.lgamma(0.5), 12), math.remainder(7, 2), math.fma(2, 3, 4), math.ulp(1))
print(math.nextafter(0, -1, steps=2), math.sumprod([0.1] * 10, [1] * 10), math.sumprod([1, 2], [3, 4]))
for bad in lambda: cmath.log(0), lambda: cmath.exp(1000), lambda: math.gamma(-1), lambda: math.sumprod([1], []):
    try:
        bad()
    except (ValueError, OverflowError) as error:
        print(type(error).__name__, error)
