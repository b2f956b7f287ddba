"""A long string that `+` has made is like any other."""

import _json
import marshal
import sys


def grow(pieces, count):
    text, kept = "", []
    for index in range(count):
        text += pieces[index % len(pieces)]
        if index % 97 == 0 and text:
            kept += [text, text + "!", text + "?"]
    return text, kept


def digest(text):
    return len(text), sum(index * ord(character) for index, character in enumerate(text[::7]))


for pieces in ["abcdefgh", "", "é"], ["abcdefghijk"] * 150 + ["€"], ["€uro €uro", "a"] * 120 + ["😀"]:
    text, kept = grow(pieces, 400)
    print(digest(text), [digest(one[-40:]) for one in kept[-6:]], digest(text + text), digest("a" + text))

text, plain = "x" * 2000, "x" * 2000 + "yz"
text += "y"
text += "z"
print(type(text), text.__class__, isinstance(text, str), text == plain, plain == text, hash(text) == hash(plain))
print({plain: 1}[text], text in {plain}, text in [plain], (text,) == (plain,), sorted([text, "y", "w"])[0], text[-3:])
print(len(f"{text}"), len("%s" % text), len("".join([text, text])), len(str(text)), len(repr(text)), text.count("x"))
print(_json.encode_basestring(text) == f'"{plain}"', marshal.loads(marshal.dumps(text)) == plain)
print(sys.intern(text) == plain, getattr(text, "upper")()[-2:], (text * 2)[-1], max(text), text.encode()[-1])
match text:
    case str(whole):
        print(len(whole))
try:
    text += 1
except TypeError as error:
    print(error)
