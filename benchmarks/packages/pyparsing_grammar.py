"""Parses assignments whose expressions have calls, lists and several levels of operators."""

import sys

import pyparsing as pp

SCALE = int(sys.argv[1]) if sys.argv[1:] else 1
expression = pp.Forward()
name = pp.common.identifier
items = pp.Opt(pp.DelimitedList(expression))
call = pp.Group(name + pp.Suppress("(") + items + pp.Suppress(")"))
operand = call | name | pp.common.number | pp.QuotedString('"') | pp.Group(pp.Suppress("[") + items + pp.Suppress("]"))
expression <<= pp.infix_notation(operand, [(pp.one_of(level), 2, pp.OpAssoc.LEFT) for level in ("* /", "+ -")])
program = pp.OneOrMore(pp.Group(name("target") + "=" + expression("value") + pp.Suppress(";")))
size = 0
for turn in range(24 * SCALE):
    text = "".join(f'v{n} = {turn} * (x + {n}.5) - f(a, "b") / [1, y];\n' for n in range(20))
    size += len(str(program.parse_string(text, parse_all=True).as_list()))
print(size)
