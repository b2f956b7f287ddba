"""A lexer on one big alternation, and searches through a long text."""

import re
import sys

TOKEN = re.compile(
    r"(?P<number>\d+(?:\.\d*)?)|(?P<name>[A-Za-z_]\w*)|(?P<string>\"(?:[^\"\\]|\\.)*\")"
    r"|(?P<comment>#.*)|(?P<operator>[-+*/=<>]=?|[(),;])|(?P<space>\s+)"
)


def main(scale):
    line = 'total_{0} = price({0}.5, "a \\"b\\" {0}") * 17 >= rate; # write to user{0}@example.org\n'
    text, counts = "".join(line.format(n) for n in range(9000 * scale)), {}
    for _ in range(5):
        position = 0
        while position < len(text):
            match = TOKEN.match(text, position)
            counts[match.lastgroup] = counts.get(match.lastgroup, 0) + len(match.group())
            position = match.end()
        counts["mail"] = len(re.findall(r"[\w.]+@\w+\.org", text))
        counts["absent"] = re.search(r"(?i)total_\d+x", text)
        counts["short"] = len(re.sub(r"\b(\w)\w+\b", lambda match: match[1], text))
    print(counts)


main(int(sys.argv[1]) if sys.argv[1:] else 1)
