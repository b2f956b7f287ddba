"""Sorting records as plain tuples, by a lambda key and by operator.itemgetter."""

import sys
from operator import itemgetter


def results(count):
    seed, rows = 9, []
    for bib in range(count):
        seed = seed * 48271 % 2147483647
        rows.append((seed % 60 + 18, seed // 60 % 9000, "club%d" % (seed % 211), bib))
    return rows


def digest(rows):
    check = 0
    for row in rows[::97]:
        check = (check * 131 + row[3]) % 1000003
    return check


def main(scale):
    rows = results(200000 * scale)
    print(digest(sorted(rows)))
    print(digest(sorted(rows, key=lambda row: row[1])))
    print(digest(sorted(rows, key=lambda row: (row[2], -row[1]))))
    print(digest(sorted(rows, key=itemgetter(0), reverse=True)))
    order = sorted(range(len(rows)), key=lambda k: rows[k][1] * rows[k][0])
    print(order[0], order[len(order) // 2], order[-1])


main(int(sys.argv[1]) if sys.argv[1:] else 1)
