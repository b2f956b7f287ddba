"""The two parsers under `string.Formatter`."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    type Piece = tuple[str, str | None, str | None, str | None]


def find_any(text: str, characters: str, start: int) -> int:
    while start < len(text) and text[start] not in characters:
        start += 1
    return start


def checked(text: object) -> str:
    if not isinstance(text, str):
        raise TypeError(f"expected str, got {type(text).__name__}")
    return text


def formatter_parser(text: str, /) -> Iterator[Piece]:
    return pieces(checked(text))


def pieces(text: str) -> Iterator[Piece]:
    start = 0
    while start < len(text):
        brace = find_any(text, "{}", start)
        if brace == len(text) or text.startswith(text[brace], brace + 1):
            yield text[start : brace + 1], None, None, None
            start = brace + 2
        elif text[brace] == "}" or brace + 1 == len(text):
            raise ValueError(f"Single '{text[brace]}' encountered in format string")
        else:
            name, spec, conversion, end = field(text, brace + 1)
            yield text[start:brace], name, spec, conversion
            start = end


def field(text: str, start: int) -> tuple[str, str, str | None, int]:
    """Its name, format and conversion, and where it ends."""
    end = find_any(text, "{}:![", start)
    while text.startswith("[", end):
        end = find_any(text, "{}:![", find_any(text, "]", end))
    if end == len(text):
        raise ValueError("expected '}' before end of string")
    if text[end] == "{":
        raise ValueError("unexpected '{' in field name")
    name, conversion = text[start:end], None
    if text[end] == "!":
        if end + 1 == len(text):
            raise ValueError("end of string while looking for conversion specifier")
        conversion, end = text[end + 1], end + 2
        if end < len(text) and text[end] not in ":}":
            raise ValueError("expected ':' after conversion specifier")
    if text.startswith("}", end):
        return name, "", conversion, end + 1
    depth = 1
    for index in range(end + 1, len(text)):
        depth += (text[index] == "{") - (text[index] == "}")
        if depth == 0:
            return name, text[end + 1 : index], conversion, index + 1
    raise ValueError("unmatched '{' in format spec")


def key(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


def formatter_field_name_split(name: str, /) -> tuple[int | str, Iterator[tuple[bool, int | str]]]:
    end = find_any(checked(name), ".[", 0)
    return key(name[:end]), accessors(name, end)


def accessors(name: str, start: int) -> Iterator[tuple[bool, int | str]]:
    """Each with whether it is an attribute."""
    while start < len(name):
        if name[start] not in ".[":
            raise ValueError("Only '.' or '[' may follow ']' in format field specifier")
        is_attribute = name[start] == "."
        end = find_any(name, ".[" if is_attribute else "]", start + 1)
        if end == len(name) and not is_attribute:
            raise ValueError("Missing ']' in format string")
        if end == start + 1:
            raise ValueError("Empty attribute in format string")
        yield is_attribute, name[start + 1 : end] if is_attribute else key(name[start + 1 : end])
        start = end if is_attribute else end + 1
