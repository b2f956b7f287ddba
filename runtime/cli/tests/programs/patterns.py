class Point:
    __match_args__ = ("x", "y")

    def __init__(self, x, y):
        self.x, self.y = x, y


class Colour:
    RED = "red"


class Growing(dict):
    def __missing__(self, key):
        raise AssertionError("patterns use get")


def describe(subject):
    match subject:
        case None | True:
            return "singleton"
        case 0 | -1 | 1.5 | b"b" as literal:
            return f"literal {literal}"
        case Colour.RED:
            return "constant"
        case []:
            return "empty"
        case [x] | [x, 0]:
            return f"one {x}"
        case ["first", *_, last]:
            return f"last {last}"
        case [Point(0, y), *rest, _] if rest:
            return f"axis {y} {rest}"
        case (_, _):
            return "pair"
        case {"kind": "a" | "b" as kind, **others}:
            return f"kind {kind} {others}"
        case {1: [a, b], Colour.RED: c}:
            return f"keys {a} {b} {c}"
        case {}:
            return "mapping"
        case Point(x=0, z=_):
            return "has z"
        case Point(x, y=y) if x == y:
            return "diagonal"
        case Point(x, y):
            return f"point {x} {y}"
        case bool(flag) | int(flag):
            return f"int {flag}"
        case str() | float():
            return "scalar"
        case _:
            return "other"


subjects = [
    None, True, False, 1, -1, 1.5, b"b", "red", "ab", [], (), range(1), [7, 0], ["first", 1, 2], ("first", 3),
    [Point(0, 4), 5, 6], [1, 2], [1, 2, 3], {"kind": "a", "n": 1}, Growing(z=1), {1: (2, 3), "red": 4}, {},
    Point(2, 2), Point(0, 1), {1}, iter([]),
]
for subject in subjects:
    print(describe(subject))
print(sum(len(describe(subject)) for _ in range(40) for subject in subjects))


def unbound_until_matched():
    a = b = "old"
    match [1, 2]:
        case [a, 3]: ...
        case [_, b] if False: ...
    return a, b


print(unbound_until_matched())
match {"k": 1}:
    case {"k": top}:
        print(top)


class Wrong:
    __match_args__ = ["x"]


for source in ["Point(1, 2, 3)", "Point(1, x=2)", "len()", "Wrong(1)", "object(1)"]:
    try:
        exec(f"for s in Point(1, 2), Wrong():\n match s:\n  case {source}: ...")
    except TypeError as error:
        print(error)
for source in ["x: ...\n case 1", "_: ...\n case 1", "[a, a]", "[a] | [b]",
               "[*a, *b]", "{1: a, 1: b}", "C(a=1, a=2)", "(a | 1)"]:
    try:
        compile(f"match s:\n case {source}: ...", "patterns", "exec")
    except SyntaxError as error:
        print(error.msg, error.lineno, error.offset)

for subject in bytearray(b"7"), memoryview(b"7"), 1 + 2j:
    match subject:
        case bytearray(whole):
            print(int(whole), float(whole), ord(whole), eval(whole))
        case [byte]:
            print(byte, int(subject))
        case 1 + 2j:
            print("complex")
