import _csv
import _json
import unicodedata


class Settings:
    strict, object_hook, object_pairs_hook, parse_float, parse_int, parse_constant = True, None, None, float, int, float


value, end = _json.make_scanner(Settings)('{"a": [1, -2.5e1, null, "\\ud83d\\ude00\\n"], "b": {}, "c": -Infinity} ', 0)
print(ascii(value), end)
for indent in None, " ":
    encode = _json.make_encoder({}, sorted, _json.encode_basestring_ascii, indent, ": ", ",", False, True, True)
    print("".join(encode({**value, 1: {2, 3}, (): "skipped"}, 0)))


class Lines(list):
    write = list.append


lines = Lines()
_csv.writer(lines).writerows([["a,b", 'c"d', None, 1.5], [""], ["e\nf"]])
print(lines, list(_csv.reader("".join(lines).splitlines(True))))
print(list(_csv.reader([r'1;"2";"a\"b"'], delimiter=";", escapechar="\\", quoting=_csv.QUOTE_NONNUMERIC)))

for character in "é½ǆ가":
    name = unicodedata.name(character)
    print(name, unicodedata.lookup(name) == character, unicodedata.decomposition(character))
    print(
        unicodedata.category(character),
        unicodedata.numeric(character, None),
        ascii(unicodedata.normalize("NFKD", character)),
    )
print(unicodedata.ucd_3_2_0.category("\U0001f600"), unicodedata.east_asian_width("\U0001f600"))
