import re

CASES = [
    (r"(\w+)@(?P<host>\w+)\.com", "to bob@example.com, ann@host.org"),
    (r"(a|ab)(c|bcd)(d*)", "abcd"),
    (r"(?:(a)|b)*", "ab"),
    (r"(a*)*b|(a*)+", "aaac"),
    (r"(x{2,3}?)(x*?)y", "xxxxy"),
    (r"(?:ab){2,}?c", "abababc"),
    (r"(?>a*)a|b++c", "aaa bbc"),
    (r"(?<=\$)\d+(?!\d|%)", "$12% $345"),
    (r"(?i)stra\u00dfe|\u03a3+", "STRA\u1e9eE \u03c3\u03c2"),
    (r"(?im)^(\w)\w*\1$", "level\nAnna\nno"),
    (r"(<)?\w+(?(1)>|;)", "<a> b; <c;"),
    (r"[^\W\d]\b|\B[\U0001f600-\U0001f64f]", "é1 ß \U0001f600"),
    (r"\s*", "a  b"),
    (rb"[\x80-\xff]+|\Z", b"a\xe9\xff"),
]
for pattern, text in CASES:
    compiled = re.compile(pattern)
    print([(found.regs, found.lastindex, found.lastgroup) for found in compiled.finditer(text)])
    print(ascii((compiled.findall(text), compiled.split(text), compiled.fullmatch(text), compiled.match(text, 1))))

print(re.subn(r"(?P<word>\w+) (\w+)", r"\2\t\g<word>", "a b c d e"), re.sub("x*", "-", "axb"))
print(re.sub(rb"\d", lambda found: found[0] * 2, bytearray(b"a1b2"), count=1))
print(re.compile("a", re.I | re.M), re.match("(?P<a>.)(b)?", "x").groupdict(), re.search("b", "abc").span())
print(re.fullmatch("(?:a|b)*", "ab" * 20000).end())
for mistake in lambda: re.match("a", b"a"), lambda: re.match("a", 1), lambda: re.match("a", "a")[1]:
    try:
        mistake()
    except (TypeError, IndexError) as error:
        print(repr(error))
