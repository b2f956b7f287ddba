"""Answering queries one line at a time with input() and print() on text streams."""

import io
import sys
import zlib


def solve():
    balance = 0
    for case in range(int(input())):
        kind, a, b = input().split()
        if kind == "add":
            balance += int(a) * int(b)
            print("ok", case)
        else:
            print(balance % int(a), balance // int(b) % 1000, sep=" ")


def main(scale):
    count = 350000 * scale
    lines = ["%s %d %d" % ("ask" if n % 3 else "add", n % 997 + 1, n % 89 + 1) for n in range(count)]
    source = io.BytesIO(("%d\n%s\n" % (count, "\n".join(lines))).encode())
    sink = io.BytesIO()
    saved = sys.stdin, sys.stdout
    reader = sys.stdin = io.TextIOWrapper(io.BufferedReader(source), "utf-8")
    writer = sys.stdout = io.TextIOWrapper(io.BufferedWriter(sink), "utf-8", newline="\n")
    try:
        solve()
        writer.flush()
    finally:
        sys.stdin, sys.stdout = saved
    print(len(sink.getvalue()), zlib.crc32(sink.getvalue()), repr(reader.read()))


main(int(sys.argv[1]) if sys.argv[1:] else 1)
