from _support import attempt

inf, nan = float("inf"), float("nan")


class Derived(complex):
    def __radd__(self, other):
        return "reflected"


class Answers:
    def __init__(self, answer):
        self.answer = answer

    def __complex__(self):
        return self.answer


class Real:
    def __float__(self):
        return 1.5


class Whole:
    def __index__(self):
        return 7


z = 1 + 2j
print(complex(), complex(1), complex(1, -0.0), complex(imag=2), complex(1, imag=2), complex(imag=1, real=2))
print(complex(z) is z, complex(Answers(z)), complex(Real()), complex(Whole(), Real()), complex(True, 2**70))
attempt(lambda: complex([]), lambda: complex(b"1"), lambda: complex("1", 1), lambda: complex(1, "1"))
attempt(lambda: complex(real="1"), lambda: complex(1, 2, 3), lambda: complex(1, x=2), lambda: complex(1, real=2))
attempt(lambda: complex(Answers(1)), lambda: complex(1, Answers(z)), lambda: complex(10**400),
        lambda: complex.__new__(int))
print(complex.from_number(z) is z, complex.from_number(2), complex.from_number(Answers(z)), complex.from_number(Real()))
attempt(lambda: complex.from_number("1"), z.__getnewargs__, z.__complex__)

for text in ["1", "-j", "J", "1+j", " ( 1e-3-2E+2j ) ", "1_0.5j", "-Infinity+nanj", "\u0661+\u0662j",
        "-0-0j", "1e999j"]:
    print(complex(text))
for text in ["", "()", "1+", "1+2", "1 + 2j", "1j+2", "1+-2j", "1e+j", "(1", "1jj", "1_j", "\u20ac"]:
    attempt(lambda: complex(text))

derived = Derived(1, 2)
derived.label = "kept"
print(derived, derived.label, derived == z, hash(derived) == hash(z), z + derived, isinstance(derived, complex))
for result in [Derived("1j"), Derived(z), Derived.from_number(1), +derived, derived * 1, complex(derived)]:
    print(type(result).__name__, result)

print(0j, -0j, 1e16j, complex(1e15, 1e-5), complex(-0.0, 1), complex(nan, -inf), complex(0, -nan), 0.1 + 0.2 + 1j)
for spec in ["", "+", " ", "#", ".3", "z.1f", "e", ".0E", "G", "n", ",.2f", "_.5_f", "*^24", "<24.2"]:
    print([format(number, spec) for number in (1234.5 - 0.01j, 2j, complex(-inf, nan))])
for spec in ["010", "0<9", "=9", "%", "d", ",n"]:
    attempt(lambda: format(z, spec))
