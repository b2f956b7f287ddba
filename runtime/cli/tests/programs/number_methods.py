import math

from _support import attempt

big = 3**80
print(big, -big // 7**20, -big % 7**20, big >> 70, -big >> 70, big & -(2**65), ~big, big ^ big, big / 3**78)
print((255).bit_length(), big.bit_length(), divmod(-7, 2), divmod(7.5, -2), pow(3, 200, 1001), 2**-2, (-2) ** 63, 0**0)
print(int("  -1_000 "), int("ff", 16), int("0b11", 0), int(-2.9), int(1e20), float("1e-3"), float(big), int(True))
print(True + True, True & False, True | 2, -True, hex(-255), oct(8), bin(5), abs(-(2**63)))
print(0.1 + 0.2, 1e16, 1e-5, 123456789.125, -0.0, 2**0.5, (2.0).is_integer(), (0.75).as_integer_ratio())
print(round(2.5), round(-3.5), round(2.675, 2), round(1250, -2), round(1e300, -299), round(7))
print(2**53 + 1 == 2.0**53, 2**53 + 1 > 2.0**53, 10**400 > 1e308, hash(-1), hash(2**61), hash(1.5), hash(2.0))
print(math.floor(-1.5), math.ceil(1.2), math.sqrt(2), math.sin(0), math.cos(0), math.isnan(math.nan), -math.inf)
attempt(lambda: int("1.5"), lambda: int(None), lambda: float("x"), lambda: int(math.inf), lambda: int(math.nan))
attempt(lambda: 1 % 0, lambda: 0.0**-1, lambda: 1 << -1, lambda: 10**400 * 1.0, lambda: 1.5 & 1, lambda: math.sqrt(-1))
