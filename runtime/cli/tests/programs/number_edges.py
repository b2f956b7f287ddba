import math

from _support import attempt

print([round(n, -1) for n in (5, 15, -5, -15, -16, 26)], round(9, -30), round(-0.5), round(True), round(0.125, 2))
print(pow(3, -1, 7), pow(-2, 5, -7), pow(2, 0, 1), pow(7, 2**70, 10**40), pow(base=2, exp=3), divmod(7, -2))
print((-129).to_bytes(2, signed=True), (-128).to_bytes(signed=True), (258).to_bytes(3, "little"), (0).to_bytes(0))
print(int.from_bytes(b"\xff\0", signed=True), int.from_bytes([1, 2], "little"), (-8).bit_length(), (-7).bit_count())
print(int(2.0**62), int(-(2.0**62)), abs(-(2**62)), int(b"12"), (1).__add__(1.0), (1.0).__radd__(1), (1).__lt__(2.0))
print(True.real, format(True), format(True, "d"), (5e-324).as_integer_ratio()[0], bool([]), float(), int(), ...)
attempt(lambda: pow(2, -1, 4), lambda: pow(2, 1, 0), lambda: pow(2.0, 1, 3), lambda: pow("a", 1, 3), lambda: abs(""))
attempt(lambda: divmod(1, "a"), lambda: divmod(1, 0), lambda: round("a"), lambda: (128).to_bytes(signed=True))
attempt(lambda: int(1, 2), lambda: int("1", 1), lambda: float([]), lambda: hex(1.0), lambda: bool(NotImplemented))


class Count(int):
    pass


class Length(float):
    def __index__(self):
        return 3


print(Count("7") + 1, type(-Count(1)), Count(2**70), Length(1.5) * 2, hex(Length()), {1: "a"}[Count(1)], type(None)())
print(math.gcd(), math.gcd(0, 0), math.gcd(12, -18, 0), math.lcm(4, 6), math.lcm(0, 3), math.isqrt(10**41))
print(math.factorial(25), math.comb(50, 48), math.comb(2, 3), math.perm(5, 2), math.prod([2, 3], start=0.5))
print(math.fsum([0.1] * 10), math.fsum([1e100, 1, -1e100]), math.fsum([1e16, 1, 1e-16]), math.fsum([]))
print(math.hypot(3, 4), math.hypot(1e300, 1e300), math.hypot(), math.hypot(0.1, 0.2, 0.3), math.dist((0, 1), (2, 3)))
print(math.log(8, 2), math.log2(2**2000), math.log10(1000), math.exp(-math.inf), math.log(math.inf), math.fmod(-7, 2))
print(math.floor(-1e20), math.ceil(-0.5), math.trunc(-1.5), math.floor(True), math.modf(-1.5), math.frexp(8))
print(math.ldexp(1, 3), math.copysign(1, -0.0), math.degrees(math.pi), math.isclose(1, 1 + 1e-10), math.atan2(1, 0))
attempt(lambda: math.log(0), lambda: math.log(-1.0), lambda: math.sin(math.inf), lambda: math.acos(2))
attempt(lambda: math.exp(1000), lambda: math.atanh(1), lambda: math.acosh(0), lambda: math.log1p(-1))
attempt(lambda: math.pow(0, -1), lambda: math.log(2, 1), lambda: math.floor("a"), lambda: math.factorial(-1))
attempt(lambda: math.fsum([math.inf, -math.inf]), lambda: math.fsum([1e308] * 2), lambda: math.ceil(math.nan))
attempt(lambda: math.fsum(iter(lambda: 1e308, 0)), lambda: math.fsum([1e308, 1e308, "a"]))
print(math.fsum([1e308, math.inf, 1e308]), math.fsum([math.inf, math.nan]), math.fsum([1, -math.inf, 2]))
