"""Gives seeded random input to each of the small parsers.

With FIRST and COUNT it prints every case, for `scripts/fuzz parsers` to compare with CPython's. Without, it prints a
checksum of the first few for each parser.
"""

import codecs
import csv
import io
import json
import struct
import sys
import warnings
from random import Random
from zlib import crc32

QUICK_COUNT = 250
FLOATS = [0.0, -0.0, 0.5, 2.5, -1234567.891, 1e-7, 9.9995, 1e16, 1e300, 5e-324, float("inf"), float("nan")]
INTS = [0, 1, -1, 65, 255, 256, -129, 65536, 1234567, 2**31, -(2**63), 2**64, 10**30, True]
TEXTS = ["", "a", "abc", "é€", "\U0001f600", "\ud800", "a\0'\n"]
OTHERS = [None, b"", b"x", b"abc\xff", 1.5 - 2j, -0j, complex("nan+1e20j"), (1, "a")]
VALUES = FLOATS + INTS + TEXTS + OTHERS


def some(random, pieces, most):
    return "".join(random.choices(pieces, k=random.randint(0, most)))


def maybe(random, pieces, chance=0.35):
    return random.choice(pieces) if random.random() < chance else ""


def damaged(random, text, pieces):
    """Most are left whole, so that the parser gets past its first checks."""
    while random.random() < 0.3:
        at = random.randint(0, len(text))
        text = text[:at] + maybe(random, pieces, 0.7) + text[at + random.randrange(2) :]
    return text


def spec(random):
    parts = [
        maybe(random, ["<", ">", "^", "=", "*<", "0>", "0=", "€^", "\0<", "<<"]),
        maybe(random, "+- "),
        maybe(random, "z", 0.1),
        maybe(random, "#", 0.2),
        maybe(random, "0", 0.25),
        maybe(random, ["1", "5", "8", "12", "21", "٣"], 0.6),
        maybe(random, ",_", 0.25),
        maybe(random, [".0", ".1", ".3", ".17", ".40", ".5_", ".,", "."]),
        maybe(random, "bcdeEfFgGnosxX%", 0.7),
    ]
    return damaged(random, "".join(parts), ",_.z#0+ é\n")


def format_specs(random):
    return format, random.choice(VALUES), spec(random)


def format_template(template, values):
    return template.format(*values, a=values[0], items={"k": 1, 0: "zero", "-1": 2})


def templates(random):
    def field():
        name = maybe(random, ["0", "1", "5", "a", "b", "00", "items[k]", "items[0]", "items[-1]", "a.real", "[0]"], 0.6)
        return "{" + name + maybe(random, ["!r", "!s", "!a", "!x"], 0.2) + maybe(random, specs) + "}"

    specs = [":", ":{}", ":>{1}", ":{:{}}", ":" + spec(random)]
    text = "".join(field() + maybe(random, ["{{", "}}", "é", " "]) for _ in range(random.randint(1, 2)))
    # A field may become a width, so none is huge.
    first = random.choice([*TEXTS, *OTHERS, *FLOATS[:3], *INTS[:6]])
    return format_template, damaged(random, text, "{}[]!:."), [first, 7, "x"]


def percent(template, values):
    return template % values


def percents(random):
    def conversion():
        width, precision = maybe(random, ["1", "7", "12", "*"]), maybe(random, [".", ".0", ".2", ".20", ".*"])
        return "%" + key + some(random, "-+ #0", 2) + width + precision + maybe(random, "hlL", 0.05) + kind()

    def kind():
        return random.choice("diuoxXeEfFgGcrsab%")

    key, count = maybe(random, ["(a)", "(a)", "(b)", "((a))"], 0.15), random.choice([1, 1, 2])
    text = damaged(random, "".join(conversion() + maybe(random, ["%%", "é"]) for _ in range(count)), "%()y\0é")
    values = (*random.choices([3, -6, "a"], k=text.count("*")), *random.choices(VALUES, k=count))
    if "*" in text:
        values = tuple(9 if type(value) is int and abs(value) > 300 else value for value in values)
    if key:
        values = dict.fromkeys(["a", b"a", "(a)"], values[-1])
    # CPython's message for an unknown conversion of bytes has the raw byte, or fails to.
    return percent, text.replace("\0", "").encode("ascii", "ignore") if random.random() < 0.3 else text, values


def pack_and_unpack(layout, values, data):
    size = struct.calcsize(layout)
    return size, outcome(struct.pack, layout, *values), outcome(struct.unpack, layout, (data * size)[:size])


def structs(random):
    layout, values = maybe(random, "@=<>!", 0.8), []
    for code in some(random, "xcbB?hHiIlLqQnNefdFDspP", 3):
        count = maybe(random, "0123")
        layout += count + code + maybe(random, " \t", 0.1)
        fitting = [b"", b"x", b"abc"] if code in "csp" else FLOATS if code in "efdFD" else INTS
        wanted = 0 if code == "x" else 1 if code in "sp" else int(count or 1)
        values += random.choices(fitting if random.random() < 0.9 else VALUES, k=wanted)
    return pack_and_unpack, damaged(random, layout, "1 <z\0"), values, random.randbytes(7)


def json_text(random, depth):
    kind = random.randrange(5 if depth else 3)
    if kind == 0:
        return random.choice(["true", "false", "null", "NaN", "Infinity", "-Infinity"])
    if kind == 1:
        whole = random.choice(["0", "7", "12345678901234567890", "01"])
        fractions, exponents = [".5", ".000", "."], ["e5", "E-3", "e+999", "e"]
        return maybe(random, "-") + whole + maybe(random, fractions) + maybe(random, exponents)
    if kind == 2:
        return json_string(random)
    items = [maybe(random, " \n\t\r") + json_text(random, depth - 1) for _ in range(random.randrange(4))]
    if kind == 3:
        return "[" + ",".join(items) + "]"
    return "{" + ", ".join(json_string(random) + ":" + item for item in items) + "}"


def json_string(random):
    escapes = ["\\n", '\\"', "\\\\", "\\/", "\\u00e9", "\\ud83d", "\\uDE00", "\\u0000"]
    return '"' + some(random, [*escapes, "a", "é", "\U0001f600", "\x7f"], 3) + '"'


def load_and_dump(text, strict, options):
    value = json.loads(text, strict=strict)
    return value, outcome(json.dumps, value, **options)


def json_documents(random):
    text = damaged(random, json_text(random, 3), [*'[]{},:"\\u-.e0 \n\0\ufeff٣', "\\u12", "\\x"])
    options = {name: random.random() < 0.5 for name in ("ensure_ascii", "sort_keys", "allow_nan")}
    return load_and_dump, text, random.random() < 0.7, options | {"indent": random.choice([None, 0, 2, "\t"])}


def read_and_write(lines, row, dialect):
    reader, written = csv.reader(lines, **dialect), io.StringIO()
    rows = outcome(list, reader)
    return rows, reader.line_num, outcome(csv.writer(written, **dialect).writerow, row), written.getvalue()


def csv_files(random):
    choices = {
        "delimiter": ";\t €",
        "quotechar": ["'", None],
        "escapechar": "\\\\'",
        "doublequote": [False],
        "skipinitialspace": [True],
        "strict": [True],
        "quoting": range(6),
        "lineterminator": ["\n", "", "a"],
    }
    dialect = {name: random.choice(values) for name, values in choices.items() if random.random() < 0.35}
    pieces = [*",,,;\t €\"\"\"'\\a1\r\n\0", "\r\n", "2.5"]
    text = some(random, pieces, 12)
    lines = text.splitlines(random.random() < 0.8) if random.random() < 0.9 else [text]
    row = random.choices([None, 1, 2.5, "", *(some(random, pieces, 3) for _ in range(4))], k=random.randrange(4))
    return read_and_write, lines, row, dialect


ENCODINGS = "utf-8 utf-8-sig ascii latin-1 cp1252 utf-7 utf-16 utf-16-be utf-32 utf-32-be".split()
ENCODINGS += ["unicode-escape", "raw-unicode-escape"]
HANDLERS = "strict ignore replace backslashreplace surrogateescape surrogatepass xmlcharrefreplace namereplace".split()


def decode_in_two(data, encoding, errors, split):
    decoder = codecs.getincrementaldecoder(encoding)(errors)
    return decoder.decode(data[:split]), decoder.decode(data[split:], True)


def encode_and_decode(text, data, encoding, errors, split):
    whole = outcome(text.encode, encoding, errors), outcome(data.decode, encoding, errors)
    return *whole, outcome(decode_in_two, data, encoding, errors, split), outcome(codecs.escape_decode, data, errors)


def encodings(random):
    encoding, text = random.choice(ENCODINGS), some(random, "a+-\\\n\0~\x81é€\ufeff\ud800\udc80\U0001f600", 5)
    clean = text.encode(encoding, "surrogatepass" if encoding.startswith("utf") else "ignore").decode("latin-1")
    noise = [*"+-\\A0\0\x80\xc2\xd8\xdc\xe0\xed\xf4\xff", "\\x4", "\\u", "\\U0011", "\\N{", "\\N{DIGIT ONE}", "\\777"]
    data = damaged(random, damaged(random, clean, noise), noise).encode("latin-1")
    return encode_and_decode, text, data, encoding, random.choice(HANDLERS), random.randint(0, len(data))


def outcome(function, /, *arguments, **keywords):
    try:
        return function(*arguments, **keywords)
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def cases(generate, seeds):
    for seed in seeds:
        function, *arguments = generate(Random(seed))
        yield f"{generate.__name__} {seed}: {arguments!a} -> {outcome(function, *arguments)!a}\n"


warnings.simplefilter("ignore")
for generate in format_specs, templates, percents, structs, json_documents, csv_files, encodings:
    if sys.argv[1:]:
        first, count = map(int, sys.argv[1:])
        sys.stdout.writelines(cases(generate, range(first, first + count)))
    else:
        print(generate.__name__, crc32("".join(cases(generate, range(QUICK_COUNT))).encode()))
