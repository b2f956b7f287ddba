from _support import attempt


class Real(float):
    pass


class Pair(tuple):
    pass


for x in [0.0, -0.0, 1.0, -0.1, 5e-324, 2.2250738585072014e-308, 1.7976931348623157e308, float("-inf"), float("nan")]:
    print(x.hex(), float.fromhex(x.hex()))
for text in [
    *[" -0X1.8P1 ", "ff", ".8", "1.", "+Infinity", "0x1.00000000000008", "0x1.00000000000018", "1p-1075", "1.1p-1075"],
    *["0p" + "9" * 30, "1p-" + "9" * 30, "1p" + "9" * 30, "1.fffffffffffff8p1023", "", "0x", ".", "1p", "1_0", "--1"],
]:
    attempt(lambda: float.fromhex(text))
print(type(Real.fromhex("1")).__name__, type(Real.from_number(1)).__name__, float.from_number(3),
        float.from_number(Real(2)))
attempt(lambda: float.from_number("1"), lambda: float.from_number(1j), lambda: float.__getformat__("int"))
print(float.__getformat__("double"))

for value in [True, 2**70, Real(1.5), Pair((1, 2))]:
    (argument,) = value.__getnewargs__()
    print(type(argument).__name__, argument)
print(range(1, 2**70, 3).__reduce__(), range(4).__reduce__(), slice("a", 2).__reduce__())

ages = {"a": 1}
proxies = [view.mapping for view in (ages.keys(), ages.values(), ages.items())]
ages["b"] = 2
print(proxies)
