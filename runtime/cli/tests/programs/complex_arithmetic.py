from _support import attempt

inf, nan = float("inf"), float("nan")
z, w = 3 + 4j, 0.5 - 2j
print(z + w, z - w, z * w, z / w, w / z, -z, +z, abs(z), z.conjugate(), z.real, z.imag, bool(z), bool(-0j))
print(z + 1, 1 - z, 2.5 * z, z / 2, 2 / z, True + z, z * 2**70, sum([z, w, 1]))

# A real operand has no imaginary part to change a zero's sign, or to make a NaN of an infinity.
print(complex(1, -0.0) + 1, 1 - complex(1, 0.0), complex(inf, 1) * 2, complex(inf, 1) * (2 + 0j), complex(inf, 1) / 2)
print(complex(inf, nan) * z, complex(nan, 1e200) * complex(1e200, 1e200), complex(nan, nan) * z)
print(complex(inf, inf) / 1j, z / complex(inf, -inf), 1 / complex(-inf, inf), z / complex(nan, 1))
print(complex(1e300, 1e300) / complex(1e300, 1e300), abs(complex(nan, -inf)), abs(complex(nan, 1)))

print(z**2, z**0, z**-3, z**100, 0j**0, 0j**2.5, pow(z, 2, None))
print(f"{z**101:.10g} {z**w:.10g} {2**z:.10g} {(-8) ** (1 / 3):.10g} {(-4.0) ** -0.25:.10g}", (-8.0) ** 3.0)
attempt(lambda: z / 0, lambda: 1 / 0j, lambda: 0j**-1, lambda: 0j**1j, lambda: (1e200 + 1j) ** 2, lambda: z**1e9)
attempt(lambda: (-1e200) ** 2.5, lambda: (-1e200) ** 3.0, lambda: pow(z, 2, 3), lambda: pow(2, z, 3))
attempt(lambda: abs(complex(1.5e308, 1.5e308)), lambda: z + 10**400, lambda: z // 2, lambda: z % 2, lambda: z + "1")
attempt(lambda: z < w, lambda: divmod(z, 2), lambda: float(z), lambda: int(z), lambda: round(z), lambda: ~z)

print(z == 3 + 4j, z != w, 2 + 0j == 2, 2.5 == 2.5 + 0j, 1j == 0, complex(2**53) == 2**53 + 1, z == 10**400, z == "z")
print(complex(nan) == complex(nan), hash(z), hash(-1 + 0j), hash(complex(-1000004, 1)), hash(complex(0.1, 1e300)))
print({1: "int", z: "z"}[1 + 0j], {1.5 + 0j: "complex"}[1.5], len({2, 2.0, 2 + 0j, 2j}))


def escape_time(c):
    z = 0j
    for turn in range(30):
        z = z * z + c
        if abs(z) > 2:
            return turn
    return 30


print([sum(escape_time(complex(x / 4, y / 4)) for x in range(-8, 3)) for y in range(5)])

# The operand's type, and the exponent, change under compiled code.
total = 0j
for turn in range(60):
    other = [2, 0.5, 1j, True, 2**64][turn // 12]
    total += (w * other - other) / other + w ** (turn % 7 - 3) + (total.real > total.imag)
print(total)
