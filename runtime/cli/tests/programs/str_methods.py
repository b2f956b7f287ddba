from _support import attempt

text = "Hello, wide World"
print(len(text), text[0], text[-1], text[7:11], text[::-1], text[1:100:4], repr(text[5:2]), "wide" in text)
print(text.upper(), text.lower(), text.title(), text.capitalize(), text.swapcase())
print(text.find("o"), text.rfind("o"), text.find("o", 5), text.find("z"), text.index("w"), text.count("l"))
print(text.startswith("Hell"), text.endswith(("x", "ld")), text.replace("l", "L", 2), "ab".replace("", "-"))
print(" a  b\tc\n".split(), "a,b,,c".split(","), "a b c".split(" ", 1), "a b c".rsplit(None, 1))
print("a\nb\r\n".splitlines())
print(text.partition(", "), text.rpartition("?"), "-".join("abc"), text.removeprefix("Hello"), text.removesuffix("x"))
print([" a ".strip(), " a ".lstrip(), " a ".rstrip(), "xxayx".strip("xy")])
print(["a".center(4, "*"), "a".ljust(3), "-5".zfill(4)])
for sample in ("abc", "AB1", "12", " \t", "", "_x", "\xb2"):
    print([sample.isalpha(), sample.isalnum(), sample.isdigit(), sample.isspace(), sample.islower(), sample.isupper()])
wide = "a\xe9\u20ac\U0001f600"
print(wide, len(wide), wide[::-1], [ord(c) for c in wide], wide[:1] == "a", wide.upper(), ascii(wide), "\xdf".upper())
print(["it's", 'say "x"', "'\"", "\\\n\0", chr(0xD800)], "ab" * 2, "ab" * -1 == "", "a" < "ab" < "b", max(wide))
built = alias = "x"
for n in range(5):
    alias = built
    built += str(n)
print(built, alias, alias + "!", built)
attempt(lambda: text[99], lambda: text["a"], lambda: text.index("z"), lambda: text.split(""), lambda: "".join([1]))
attempt(lambda: 1 in text, lambda: ord("ab"), lambda: chr(-1))
