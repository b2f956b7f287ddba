"""Writes the properties of Unicode that no crate has for this version. Run it with CPython 3.14.

A line of the file is a table: its name, and then entries that each have a first and a last code point and a value.
"""

import sys
import unicodedata
from collections.abc import Callable
from itertools import groupby
from pathlib import Path

VERSION = "16.0.0"
TARGET = Path(__file__).parent.parent / "runtime/formats/src/unicode/tables.txt"
CHARACTERS = [chr(code) for code in range(sys.maxunicode + 1)]
OLD = unicodedata.ucd_3_2_0


def hexadecimal(text: str) -> str:
    return " ".join(f"{ord(character):04X}" for character in text)


def tag(character: str) -> str:
    first = unicodedata.decomposition(character).partition(" ")[0]
    return first if first.startswith("<") else ""


def partial_mapping(character: str) -> str:
    """A compatibility mapping that is not all of the character's NFKD."""
    mapping = unicodedata.decomposition(character).partition(" ")[2]
    return mapping if tag(character) and mapping != hexadecimal(unicodedata.normalize("NFKD", character)) else ""


def number(character: str) -> str:
    """A whole number is given as its distance from the code point, so that a run of them is one entry."""
    value = unicodedata.numeric(character, None)
    if value is None or character.isdecimal():
        return ""
    return f"@{int(value) - ord(character)}" if value.is_integer() and value < 100 else repr(value)


def was_assigned(character: str) -> str:
    return "" if OLD.category(character) == "Cn" else "y"


def changed(name: str) -> Callable[[str], str]:
    def former(character: str) -> str:
        old, new = getattr(OLD, name)(character), getattr(unicodedata, name)(character)
        return str(old) if was_assigned(character) and old != new else ""

    return former


def uncorrected(character: str) -> str:
    old = OLD.normalize("NFD", character)
    return hexadecimal(old) if was_assigned(character) and old != unicodedata.normalize("NFD", character) else ""


def line(name: str, value_of: Callable[[str], str]) -> str:
    runs = ((value, list(run)) for value, run in groupby(CHARACTERS, value_of) if value)
    return ";".join([name, *(f"{ord(run[0]):x},{ord(run[-1]):x},{value}" for value, run in runs)]) + "\n"


def main() -> None:
    if unicodedata.unidata_version != VERSION:
        sys.exit(f"this Python has Unicode {unicodedata.unidata_version}, not {VERSION}")
    functions: list[Callable[[str], str]] = [tag, partial_mapping, number, was_assigned, uncorrected]
    tables = {function.__name__: function for function in functions}
    tables |= {f"old_{name}": changed(name) for name in ("category", "bidirectional", "mirrored", "east_asian_width")}
    TARGET.write_text("".join(line(name, function) for name, function in tables.items()))


if __name__ == "__main__":
    main()
