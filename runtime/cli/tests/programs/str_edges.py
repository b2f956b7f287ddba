from _support import attempt

for text in ("", "aaa", " a b  ", "\u20aca\u20aca\u20ac", "\u0100\u0100 \U0001f600a"):
    for part in ("", "a", "aa", "\u20aca\u20ac", "\x01"):
        print(
            text.find(part), text.rfind(part), text.count(part), text.find(part, 4), text.rfind(part, -9, -1), end=" "
        )
        print(text.startswith(part, 9), text.endswith(part, 0, 2), ascii(text.replace(part, "-", 2)), part in text)
        if part:
            print(ascii([text.split(part), text.rsplit(part, 1), text.partition(part), text.rpartition(part)]))
    print(ascii([text.split(None, 1), text.rsplit(None, 1), text.split(None, 0), text.strip("a\u20ac"), text[::-2]]))
for text in (
    "\u01c6a \xdf\ufb01",
    "\u03a3\u0391\u03a3 \u0391\u03a3'\u0391",
    "\u0130x",
    "They're 2B",
    "\ud800a",
    "\u4e09",
):
    print(ascii([text.lower(), text.upper(), text.title(), text.capitalize(), text.swapcase(), text.casefold()]))
    print(text.istitle(), text.title().istitle(), text.isnumeric(), text.isascii(), text.isprintable())
print("a\r\nb\rc\x0bd\n".splitlines(True), ["ab".center(5), "a".center(4), "+".zfill(3), "a\tbc\n\td".expandtabs(4)])
print("abcd".translate(str.maketrans("ab", "xy", "c")), "ab".translate(str.maketrans({"a": "zz"})))
print(
    "%s %5.1f %-4d| %#x %c%c %r %%" % ("a", 2.25, 3.9, 255, 65, "b", "c"), "%(k)s" % {"k": 1}, "%*d" % (4, 1), "x" % []
)
print("{1}{0!r:>{w}} {p.real} {q[0]}".format("a", "b", w=5, p=3, q=[4]), "{a}".format_map({"a": 1}))
attempt(lambda: "%d" % "a", lambda: "%x" % 1.0, lambda: "%c" % "ab", lambda: "%s %s" % 1, lambda: "a" % 1)
attempt(lambda: "%(a)s" % 1, lambda: "%f" % "a", lambda: "{}".format(), lambda: "{a}".format(), lambda: "{".format())
attempt(lambda: "a".split(1), lambda: "a".strip(1), lambda: "a".startswith(1), lambda: "a".center(3, "ab"))
attempt(lambda: "a".join(1), lambda: "a" * 2**63, lambda: "ab" * 2**62, lambda: "a".find(1), lambda: "a".partition(""))
attempt(lambda: "\xe9".encode(), lambda: "a\xe9\xe9".encode("ascii"), lambda: "\ud800".encode())
attempt(lambda: b"\xc3\xa9".decode() == "\xe9", lambda: b"a\xff".decode(), lambda: str(b"a\xe2\x82", "utf-8"))
print(b"a\0" + b"'", b"abc"[1], b"abc"[::-1], list(b"ab"), bytes(2), bytes([1]) * 2, b"a" < b"b", {b"a": 1}[b"a"])


class Name(str):
    pass


name = Name(12)
name.extra = 1
print(name, [type(x).__name__ for x in (name, name + "", name[:], str(name), name.strip())], {"12": 5}[name])
