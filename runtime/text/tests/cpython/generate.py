"""Prints cases.tsv: an operation, its arguments and CPython's answer on each line.

    python3.14 generate.py [RANDOM_CASES_PER_OPERATION] > cases.tsv

Floats are written as their bits. In every column, a character outside printable ASCII, or a backtick, is `hex`.
"""

import math
import random
import struct
import sys

rng = random.Random(314)


def escape(value):
    if isinstance(value, float):
        return "nan" if math.isnan(value) else struct.pack(">d", value).hex()
    return "".join(c if " " <= c <= "~" and c != "`" else f"`{ord(c):x}`" for c in str(value))


def case(operation, function, *arguments):
    try:
        answer = function(*arguments)
    except (ValueError, OverflowError, ZeroDivisionError, MemoryError) as error:
        answer = f"{type(error).__name__}: {error}"
    print(operation, *map(escape, arguments), escape(answer), sep="\t")


class Probe:
    """Formats as the path by which a template reached it."""

    def __init__(self, path):
        self.path = path

    def __getattr__(self, name):
        return Probe(f"{self.path}.{name}")

    def __getitem__(self, key):
        return Probe(f"{self.path}[{'#' if isinstance(key, int) else ''}{key}]")

    def __format__(self, spec):
        return f"<{self.path}:{spec}>"

    def __str__(self):
        return Converted(self.path + "!s")

    def __repr__(self):
        return Converted(self.path + "!r")


class Converted(str):
    def __format__(self, spec):
        return f"<{str.__str__(self)}:{spec}>"


def template(text):
    names = {}
    while True:
        try:
            return text.format(*(Probe(f"#{index}") for index in range(12)), **names)
        except KeyError as error:
            names[error.args[0]] = Probe(error.args[0])


def members(name):
    """The size of a character class, and a checksum of it."""
    test = {
        "istitle": lambda c: c.istitle() and not c.isupper(),
        "continues": lambda c: ("a" + c).isidentifier(),
    }.get(name) or getattr(str, name)
    codes = [code for code in range(0x110000) if test(chr(code))]
    return f"{len(codes)} {sum(code * code for code in codes)}"


def pick(*columns):
    return "".join(rng.choice(column.split("|")) for column in columns)


def jumble(choices, longest):
    return pick(*[choices] * rng.randint(0, longest))


FLOATS = [0.0, -0.0, 0.5, 1.5, 2.5, -0.001, 25.0, 1e15, 1e16, 1e22, 1e23, 1e-4, 1e-5, 2.675, 999999.5, 2.0**-25]
FLOATS += [5e-324, 2.0**-1022, sys.float_info.max, math.inf, -math.inf, math.nan, -1.0, 2.0**53, 2.0**61]


def some_float():
    return rng.choice(
        [
            rng.choice(FLOATS),
            struct.unpack("d", rng.randbytes(8))[0] if rng.random() < 0.3 else rng.uniform(-1, 1),
            rng.randint(-9999, 9999) * 10.0 ** rng.randint(-9, 18),
            rng.randint(-99999, 99999) / 2 ** rng.randint(0, 8),
        ]
    )


def some_int(sizes=(1, 7, 12, 20, 53, 54, 61, 64, 130)):
    bits = rng.choice(sizes)
    near_tie = ((rng.getrandbits(54) | 1) << max(bits - 54, 0)) + rng.randint(-1, 1)
    return rng.choice([1, -1]) * rng.choice([rng.getrandbits(bits), 2**bits - rng.randint(0, 2), near_tie])


def some_text():
    return jumble("a|Z| |'|\"|\\|\n|\t|\r|\0|\x7f|\xa0|\xe9|\u20ac|\u2028|\ud800|\U0001f600|\U000e0001", 6)


def some_spec(types):
    if rng.random() < 0.15:
        return jumble("<|=|+|z|#|0|7|,|_|.|d|f|s|n| |\u20ac", 4)
    precision = "|||||||||||.2|._" if "x" in types else "|||.0|.1|.3|.8|.17|._|.7,"
    return pick(
        "||||<|>|^|=|*^|0=|0<|\u20ac>",
        "||||+|-| ",
        "||||||z",
        "|||#",
        "||0",
        "|1|8|9|12|\u0663",
        "||||,|_",
        precision,
        types,
    )


def some_percent(types):
    return pick("%|%|a%%%", "||-|+| |#|0|-0|+ |#0", "|1|9", "||.|.0|.2|.12", "||||l", types, "|| b")


def compare(a, b):
    return "Some(Less)" if a < b else "Some(Greater)" if a > b else "Some(Equal)" if a == b else "None"


def edge_cases():
    for name in "isspace isalpha isdecimal isdigit isalnum islower isupper istitle isprintable isidentifier".split():
        case("class", members, name)
    case("class", members, "continues")
    for value in FLOATS:
        case("float_repr", repr, value)
        case("int_from_float", int, value)
        for places in (-400, -308, -1, 0, 2, 323, 2000):
            case("round", round, value, places)
    for text in [
        "1" * 4301,
        "0x",
        "0_0",
        "0_7",
        "0x_f",
        "0x__f",
        "-0B1",
        "+-1",
        "\x1c1",
        "1\0",
        "\U0001d7d9",
        "x" * 300,
    ]:
        for base in (0, 10) if len(text) < 4000 else (10,):
            case("parse_int", int, text, base)
    for base in (-1, 1, 37):
        case("parse_int", int, "0", base)
    for text in [
        "-iNf",
        "+Infinity",
        "infinit",
        "nan",
        "-nan",
        "1e999",
        "1e-999",
        ".",
        "1.e1",
        "0x1",
        "1_e1",
        "1_0.0_1",
    ]:
        case("parse_float", float, text)
    for digits in (4300, 4301, 100_000):
        case("nines_length", lambda n: len(repr(10**n - 1)), digits)
    for value in (2**1024 - 2**970 - 1, 2**1024 - 2**970):
        case("int_to_float", float, value)
    for a, b in [(1, 0), (0, -1), (1, 2**1074), (1, 2**1075), (3, 2**1075), (2**53 - 1, 2**1075)]:
        case("divide", lambda a, b: a / b, a, b)
    for spec in ["9" * 20, "9" * 18, ".3000000000f", ".1200f", ".70000g", ",_", "._,", ".", "._n", "\0"]:
        case("format_float", format, 0.1, spec)
    for text in ["%", "%y", "%5%", "%\u20ac", "%" + "9" * 20 + "d", "%.3000000000d", "%(a", "%(a(b))5d"]:
        case("percent_int", lambda text, value: text % ({"a(b)": value} if "(" in text else value), text, 7)
    for width, precision in [(8, 2), (-8, 2), (0, -1), (1, 2**40)]:
        case("percent_stars", lambda *sizes: str.__mod__("%*.*f|", (*sizes, 1.5)), width, precision)
    for text in ["{:{}{}}{}", "{:{:{}}}", "{0}{}", "{}{0}", "{a[}]!r:>{w}}", "{0[0]x}", "{" + "9" * 20 + "}", "{0.}"]:
        case("template", template, text)


def random_cases():
    case("float_repr", repr, some_float())
    case("round", round, some_float(), rng.randint(-6, 9))
    case(
        "parse_float", float, pick("| |\u2003", "|-|+", "|1|1_0|\u0663|007|_1", "|.|.5|._5|.2_5", "||e3|E-2|e|_", "|\n")
    )
    literal = pick("| |\xa0", "|-|+", "|||0x|0o|0b|0", "|||_", "1|10|1_1|\u0661|7|fF|z|0|1__0", "||\t|_")
    case("parse_int", int, literal, rng.choice([0, 0, 2, 8, 10, 16, 36]))
    case("format_int", format, some_int(), some_spec("|d|d|b|o|x|X|n|c|e|%|s"))
    for _ in range(3):
        case("format_float", format, some_float(), some_spec("|||e|E|f|F|g|G|n|%"))
    case("format_str", format, some_text(), rng.choice([some_spec("|s"), pick("|<|*^|>", "|0", "|9", "|.2", "|s")]))
    case("percent_int", str.__mod__, some_percent("d|i|u|o|x|X|c"), some_int())
    case("percent_float", str.__mod__, some_percent("e|E|f|F|g|G"), some_float())
    case("percent_str", str.__mod__, some_percent("s|r|a"), some_text())
    inside = jumble("{|}|{}|[|]|.|!|!r|!s|:|:|a|[2]|.b|x1", 4)
    case("template", template, pick("|x|{{|}}|{}|{1}", "{|{|{0|") + inside + pick("}|}|}|"))
    case("str_repr", repr, some_text())
    case("bytes_repr", lambda text: repr(text.encode("latin-1")), jumble("a|'|\"|\\|\n|\0|\x7f|\xff| ", 5))
    case("hash_int", hash, some_int())
    if not math.isnan(value := some_float()):
        case("hash_float", hash, value)
    case("hash_tuple", lambda *items: hash(items), *(some_int() for _ in range(rng.randint(0, 3))))
    sizes = (3, 53, 54, 55, 64, 130, 130, 1024, 1080)
    case("int_to_float", float, some_int(sizes))
    case("divide", lambda a, b: a / b, some_int(sizes), some_int(sizes))
    whole = some_int()
    case("compare", compare, whole, rng.choice([float(whole), whole + 0.5, some_float()]))


edge_cases()
for _ in range(int(sys.argv[1]) if len(sys.argv) > 1 else 100):
    random_cases()
