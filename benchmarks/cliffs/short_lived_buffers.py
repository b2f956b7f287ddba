"""Large strings, bytes and lists that are garbage at once, which reference counts would reuse."""

import sys


def main(scale):
    data, text, row, check = bytes(range(256)) * 1200, "abcdefghij" * 20000, [0] * 20000, 0
    for n in range(9000 * scale):
        packet = b"head" + data[n % 100 :]
        text = text[1:] + text[0]
        row = row[1:] + [n]
        check += packet[n % 1000] + ord(text[5]) + row[-3 % len(row)]
    print(check)


main(int(sys.argv[1]) if sys.argv[1:] else 1)
