"""What bytes and bytearray have alike."""

from _support import attempt


class Reflected:
    def __radd__(self, other):
        return "radd"

    def __rmul__(self, other):
        return "rmul"


class Convertible:
    def __bytes__(self):
        return b"made"


for T in bytes, bytearray:
    b = T(b" ab,Cd\t\xe9,ab \x0b")
    attempt(
        lambda: (T(), T(2), T([1, 2]), T("é", "utf-8"), T(b), T(memoryview(b)[::3]), T(source=range(3))),
        lambda: T(Convertible()), lambda: T(-1), lambda: T(1 << 70), lambda: T(1.5), lambda: T("a"), lambda: T([256]),
        lambda: T(["a"]), lambda: T(errors="strict"), lambda: T("a", errors="strict"), lambda: T(b"a", "ascii"),
        lambda: (T(b"'"), T(b"'\""), str(T(b"\\\n")), str(b, "latin-1"), b.decode(errors="replace")),
        lambda: (b[1], b[-1], b[True], b[2:5], b[::-2], b[5:2], len(b), list(reversed(b[:3])), bool(T())),
        lambda: b[99], lambda: b["a"], lambda: b[1 << 70],
        lambda: (b[:2] + b"x", b[:2] + bytearray(b"y"), b[:2] + memoryview(b"z"), b[:2] * 2, 2 * b[:2], b * -1),
        lambda: (b + Reflected(), b * Reflected()), lambda: b + "a", lambda: b + 1, lambda: b * 1.5,
        lambda: T(b"aaaa") * (1 << 62),
        lambda: [(T(b"ab") == x, T(b"ab") != x) for x in (b"ab", bytearray(b"ab"), memoryview(b"ab"), b"a", "ab")],
        lambda: [(T(b"ab") < x, T(b"ab") >= x) for x in (b"ab", bytearray(b"abc"), b"b", b"")],
        lambda: T(b"a") < memoryview(b"b"), lambda: hash(T(b"a")) == hash(b"a"),
        lambda: (97 in b, b"Cd" in b, bytearray(b"x") in b, b"" in b), lambda: "a" in b, lambda: 256 in b,
        lambda: (b.find(b"ab"), b.rfind(b"ab"), b.find(44, 4), b.find(b"", 99), b.index(b"b", -4), b.rindex(97, 0, 5)),
        lambda: (b.count(b"ab"), b.count(b""), b.count(44, None, 5)),
        lambda: b.index(b"z"), lambda: b.find("a"), lambda: b.find(-1), lambda: b.find(memoryview(b)[::2]),
        lambda: (b.startswith(b" a"), b.startswith((b"x", b"ab"), 1), b.endswith(b"ab", 0, -2), b.endswith(())),
        lambda: b.startswith("a"), lambda: b.endswith(("a",)),
        lambda: (b.removeprefix(b" a"), b.removesuffix(b"\x0b"), b.removeprefix(b"x")),
        lambda: (b.split(), b.rsplit(None, 1), b.split(b","), b.rsplit(sep=b",", maxsplit=1), T(b"a\x1cb\x85").split()),
        lambda: b.split(b""), lambda: b.split(","),
        lambda: (T(b"a\r\nb\x0bc\r\n\n").splitlines(), T(b"a\r\nb\rc").splitlines(keepends=True)),
        lambda: (b.partition(b","), b.rpartition(bytearray(b",")), b.partition(b"z"), b.rpartition(b"z")),
        lambda: T(b"-").join([b"a", bytearray(b"b"), memoryview(b"c")]), lambda: b.join(["a"]), lambda: b.join(1),
        lambda: (b.replace(b"ab", b"x"), b.replace(b"", b"-", 3), b.replace(b",", b"", 1)),
        lambda: (b.strip(), b.lstrip(b"a "), b.rstrip(None), b.strip(b"")), lambda: b.strip("a"),
        lambda: (T(b"a").center(4, b"*"), T(b"\xff").ljust(3), T(b"a").rjust(3, bytearray(b"\xff")), T(b"-1").zfill(4)),
        lambda: b.center(3, "a"), lambda: b.ljust(3, b"ab"), lambda: b.expandtabs(tabsize=4),
        lambda: (b.translate(T.maketrans(b"ab", b"xy"), b","), b.translate(None, delete=b"ab")),
        lambda: b.translate(b"a"), lambda: T.maketrans(b"a", b""),
        lambda: (b.lower(), b.upper(), b.title(), b.swapcase(), b[1:].capitalize()),
        lambda: (b.hex(), b.hex(":"), b.hex(b" ", 5), b.hex(sep="-", bytes_per_sep=-5), b.hex(":", 0)),
        lambda: b.hex("ab"), lambda: b.hex("é"), lambda: b.hex([1]),
        lambda: (T.fromhex(" 0a Ff\n"), T.fromhex(b"61")), lambda: T.fromhex("a"), lambda: T.fromhex("a b"),
        lambda: T.fromhex("zzé"), lambda: T.fromhex(1),
        lambda: T(b"%s|%-4b|%.2s|%r|%a") % (b"\xff", bytearray(b"x"), Convertible(), "é", 1.5),
        lambda: T(b"%c%c %03d %#x %.1f %%") % (255, b"a", 7, 255, 2.25), lambda: T(b"%(k)s") % {b"k": memoryview(b"v")},
        lambda: T(b"%s") % "a", lambda: T(b"%c") % 256, lambda: T(b"%c") % b"ab", lambda: T(b"%f") % "a",
        lambda: T(b"%d") % "a", lambda: T(b"") % b"a", lambda: T(b"%y") % 1,
        lambda: (type(iter(b)).__name__, iter(b).__length_hint__(), int.from_bytes(b[:2])),
    )
    for sample in b"", b"ab", b"AB", b"Ab Cd", b"aB", b"12", b"a1", b" \x0b", b"\xe9":
        s = T(sample)
        print(s.isalpha(), s.isalnum(), s.isdigit(), s.isspace(), s.isascii(), s.islower(), s.isupper(), s.istitle())

    class Derived(T):
        pass

    d = Derived(b"ab")
    d.note = 1
    print(repr(d), d.note, d == b"ab", list(d), type(Derived.fromhex("61")).__name__)
    print([type(x).__name__ for x in (d[:], d + b"", d * 1, d.strip(), d.upper(), bytes(d), d.center(1))])
