"""The tokenizer under `tokenize`. It reads no line early, since `inspect` stops at the end of a block."""

import re
import token

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    type Place = tuple[int, int]
    type Token = tuple[int, str, Place, Place, str]

DIGITS = r"[0-9](?:_?[0-9])*"
OPERATORS = "|".join(map(re.escape, sorted([*token.EXACT_TOKEN_TYPES, "<>"], key=len, reverse=True)))
NEXT = re.compile(
    rf"""[ \t\f]*(?:
        (?P<quote>(?i:[bft]r?|r[bft]?|u)?(?:'''|\"\"\"|'|"))
        | (?P<name>(?:[A-Za-z_]|[^\0-\x7f])(?:\w|[^\0-\x7f])*)
        | (?P<number>0[xX](?:_?[0-9a-fA-F])+|0[oO](?:_?[0-7])+|0[bB](?:_?[01])+
            | (?:{DIGITS}(?:\.(?:{DIGITS})?)?|\.{DIGITS})(?:[eE][-+]?{DIGITS})?[jJ]?)
        | (?P<comment>\#[^\r\n]*)
        | (?P<end>\r?\n|\Z)
        | (?P<continuation>\\\r?\n)
        | (?P<operator>{OPERATORS}|.)
    )""",
    re.VERBOSE,
)
TAB_SIZE = 8


class TokenizerIter:
    def __init__(self, readline: Callable[[], Any], /, *, extra_tokens: bool, encoding: str | None = None) -> None:
        self.readline, self.has_extras, self.encoding = readline, extra_tokens, encoding
        self.line, self.row, self.column = "", 0, 0
        self.depth = 0
        self.tokens = self.statements()

    def __iter__(self) -> TokenizerIter:
        return self

    def __next__(self) -> Token:
        return next(self.tokens)

    def read_line(self) -> bool:
        try:
            line = self.readline()
        except StopIteration:
            line = b"" if self.encoding else ""
        if not isinstance(line, bytes if self.encoding else str):
            raise TypeError(f"readline() returned a non-{'bytes' if self.encoding else 'string'} object")
        self.line = line.decode(self.encoding, "replace") if isinstance(line, bytes) and self.encoding else str(line)
        self.row, self.column = self.row + 1, 0
        if "\0" in self.line:
            raise self.error("source code cannot contain null bytes")
        return bool(line)

    def error(self, message: str, place: Place | None = None, kind: type[SyntaxError] = SyntaxError) -> SyntaxError:
        row, column = place or (self.row, self.column)
        return kind(message, ("<string>", row, column + 1, self.line.rstrip("\n")))

    def take(self, kind: int, end: int) -> Token:
        start, self.column = self.column, end
        return kind, self.line[start:end], (self.row, start), (self.row, end), self.line

    def statements(self) -> Iterator[Token]:
        indents = [(0, 0)]
        while self.read_line():
            rest = self.line.lstrip(" \t\f")
            is_blank = rest[:1] in "#\r\n"
            if not is_blank:
                yield from self.indentation(indents, len(self.line) - len(rest))
            yield from self.code(is_blank, in_field=False)
        place = (self.row, 0) if self.has_extras else (self.row - 1, -1)
        yield from [(token.DEDENT, "", place, place, "")] * (len(indents) - 1)
        yield token.ENDMARKER, "", place, place, ""

    def indentation(self, indents: list[tuple[int, int]], end: int) -> Iterator[Token]:
        """An indent is measured twice, with wide tabs and with narrow ones, and the two must agree."""
        margin = self.line[:end].rpartition("\f")[2]
        indent = len(margin.expandtabs(TAB_SIZE)), len(margin)
        if indent[0] > indents[-1][0] and indent[1] > indents[-1][1]:
            indents.append(indent)
            yield self.take(token.INDENT, end)
        self.column = end
        kept = [outer for outer in indents if outer[0] <= indent[0]]
        if kept[-1][0] != indent[0] and len(kept) < len(indents):
            message = "unindent does not match any outer indentation level"
            raise self.error(message, (self.row, len(self.line.rstrip("\n"))), IndentationError)
        if kept[-1] != indent:
            raise self.error("inconsistent use of tabs and spaces in indentation", None, TabError)
        yield from [self.take(token.DEDENT, end)] * (len(indents) - len(kept))
        indents[:] = kept

    def code(self, is_blank: bool, in_field: bool) -> Iterator[Token]:
        """Up to the end of the statement, or up to the `:` or `}` that ends the expression in a replacement field."""
        outer_depth = self.depth
        while found := NEXT.match(self.line, self.column):
            kind = found.lastgroup or ""
            text, self.column, end = found[kind], found.start(kind), found.end()
            if kind == "quote":
                yield from self.string(text)
            elif kind in ("name", "number"):
                yield self.take(token.NAME if kind == "name" else token.NUMBER, end)
            elif kind == "comment":
                yield from [self.take(token.COMMENT, end)] * self.has_extras
            elif kind == "operator":
                if in_field and self.depth == outer_depth and text[0] in ":}":
                    return
                if text == "\\" and end < len(self.line):
                    raise self.error("unexpected character after line continuation character")
                yield self.operator(end)
            else:
                goes_on = kind == "continuation" or self.depth > 0
                if kind == "end" and (self.has_extras or not (goes_on or is_blank)):
                    line_end = self.take(token.NL if goes_on or is_blank else token.NEWLINE, end)
                    # A line end that was only implied is given a width.
                    yield (*line_end[:3], (self.row, end + (not text and not is_blank)), self.line)
                if not goes_on:
                    return
                if not self.read_line():
                    raise self.error("unexpected EOF in multi-line statement", (self.row - 1, -1))

    def operator(self, end: int) -> Token:
        text = self.line[self.column : end]
        self.depth = max(0, self.depth + (text in ("(", "[", "{")) - (text in (")", "]", "}")))
        return self.take(token.OP if self.has_extras else token.EXACT_TOKEN_TYPES.get(text, token.OP), end)

    def string(self, opening: str) -> Iterator[Token]:
        quote, start = opening.lstrip("bfrtuBFRTU"), (self.row, self.column)
        prefix = opening.removesuffix(quote).lower()
        if "f" not in prefix and "t" not in prefix:
            yield self.text(token.STRING, start, rf"(?s:\\.|(?!{quote})[^\\\n])*", quote, len(opening))
            return
        first = token.FSTRING_START if "f" in prefix else token.TSTRING_START
        yield self.take(first, self.column + len(opening))
        yield from self.template(first + 1, start, quote, "r" in prefix, in_format=False)
        yield self.take(first + 2, self.column + len(quote))

    def text(self, kind: int, opened_at: Place, body: str, quote: str, skipped: int) -> Token:
        """Matches `body` on each line. A string takes its closing quote too."""
        start, lines, self.column = (self.row, self.column), [self.line], self.column + skipped
        while found := re.compile(body).match(self.line, self.column):
            self.column, rest = found.end(), self.line[found.end() :]
            if rest not in ("", "\n", "\\"):
                break
            may_go_on = len(quote) == 3 or not rest and self.line.endswith("\n") or self.line.endswith("\\\r\n")
            if not may_go_on or not self.read_line():
                what = "triple-quoted " * (len(quote) == 3) + ("string" if kind == token.STRING else "f-string")
                raise self.error(f"unterminated {what} literal (detected at line {self.row - may_go_on})", opened_at)
            lines.append(self.line)
        self.column += len(quote) * (kind == token.STRING)
        whole = "".join(lines)
        return kind, whole[start[1] : len(whole) - len(self.line) + self.column], start, (self.row, self.column), whole

    def template(self, kind: int, opened_at: Place, quote: str, is_raw: bool, in_format: bool) -> Iterator[Token]:
        """The inside of an f-string or a t-string, or the format in one of its fields."""
        named = "" if is_raw else r"\\N\{[^}\n]*\}|"
        body = rf"(?s:{named}\\[^{{}}]|\\(?=[{{}}])|(?!{quote})[^\\\n{{}}])*"
        while True:
            middle = self.text(kind, opened_at, body, quote, 0)
            brace = self.line[self.column]
            if not in_format and self.line.startswith(("{{", "}}"), self.column):
                yield kind, middle[1] + brace, middle[2], (self.row, self.column + 1), middle[4]
                self.column += 2
                continue
            if middle[1] or in_format and brace == "}":
                yield middle
            if brace != "{":
                if (brace == "}") != in_format:
                    raise self.error("f-string: expecting '}'" if in_format else "f-string: single '}' is not allowed")
                return
            yield self.operator(self.column + 1)
            yield from self.code(is_blank=False, in_field=True)
            if self.line[self.column] == ":":
                yield self.operator(self.column + 1)
                yield from self.template(kind, opened_at, quote, is_raw, in_format=True)
            yield self.operator(self.column + 1)
