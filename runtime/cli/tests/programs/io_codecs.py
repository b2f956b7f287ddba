import _codecs


def attempt(action, *args):
    try:
        print(ascii(action(*args)))
    except (ValueError, LookupError, IndexError) as error:
        print(type(error).__name__, error)


text = "a+é€\U0001f40d\\\n"
for name in "utf_7", "utf_8", "utf_16", "utf_32_be", "unicode_escape", "raw_unicode_escape":
    data, _ = getattr(_codecs, name + "_encode")(text)
    decode = getattr(_codecs, name + "_decode")
    print(data, decode(data, None, True) == (text, len(data)), ascii(decode(data[:-5], None, False)))
for errors in "strict", "replace", "xmlcharrefreplace", "backslashreplace", "namereplace", "surrogateescape", "absent":
    attempt("é€\udcff.".encode, "ascii", errors)
for errors in "strict", "ignore", "replace", "backslashreplace", "surrogateescape", "surrogatepass":
    attempt(b"a\xed\xb3\xbfb\xe2\x82".decode, "utf-8", errors)
attempt(_codecs.utf_16_le_decode, b"\x00\xd8a\x00", None, True)
attempt(_codecs.utf_7_decode, b"+AA", None, True)
attempt(_codecs.unicode_escape_decode, rb"\N{SNAKE}\101\x4")
attempt(_codecs.escape_decode, rb"\x41\101\n")
attempt(_codecs.charmap_decode, b"\0\1\2", "replace", "xy\ufffe")
attempt(_codecs.charmap_encode, "yxzz", None, _codecs.charmap_build("xy"))

_codecs.register_error("skip", lambda error: (f"<{error.start}:{error.end}>", error.end + 1))
attempt("aéébc".encode, "ascii", "skip")
attempt("aé".encode, "ascii", "skip")
error = UnicodeTranslateError("abc", 1, 2, "why")
error.end = 3
print(error, error.object, error.args)
