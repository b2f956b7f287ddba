"""A rule engine with a long run of independent branches that each go both ways."""

import sys


def premium(flags, base):
    notes = []
    if flags & 1:
        base += 120
    if flags & 2:
        base -= base // 20
    if flags & 4:
        notes.append("garage")
    if flags & 8:
        base += 35
    if flags & 16:
        base = base * 11 // 10
    if flags & 32:
        notes.append("young")
    if flags & 64:
        base -= 15
    if flags & 128:
        base += base % 7
    if flags & 256:
        notes.append("claims")
    if flags & 512:
        base = max(base, 640)
    if flags & 1024:
        base += 9 * len(notes)
    if flags & 2048:
        notes.append("fleet")
    if flags & 4096:
        base -= 42
    if flags & 8192:
        base = min(base, 910)
    if flags & 16384:
        notes.append("abroad")
    if flags & 32768:
        base += 77
    if flags & 65536:
        base -= len(notes)
    if flags & 131072:
        base += base // 50
    return base, len(notes)


def main(scale):
    seed, income, remarks = 21, 0, 0
    for customer in range(350000 * scale):
        seed = seed * 48271 % 2147483647
        price, count = premium(seed >> 4, 500 + customer % 300)
        income += price
        remarks += count
    print(income, remarks)


main(int(sys.argv[1]) if sys.argv[1:] else 1)
