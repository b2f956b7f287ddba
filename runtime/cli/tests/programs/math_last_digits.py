import math

for x in 1e-30, 0.1, 0.5, 1.3, 4.9, 5.7, 23.0, 24.0, 77.7, 150.2, 171.5, -0.3, -0.9, -1.6, -5.2, -150.7, -200.5, -201.5:
    print(x, math.gamma(x), math.lgamma(x))
print(math.gamma(math.inf), math.lgamma(-math.inf), math.lgamma(1), math.lgamma(2), math.gamma(math.nan))
for x in 0.0, -3.0, -math.inf, 172.0, 1e-320:
    try:
        math.gamma(x)
    except (ValueError, OverflowError) as error:
        print(repr(error))
