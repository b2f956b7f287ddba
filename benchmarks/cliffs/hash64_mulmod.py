"""Hashing and modular products whose intermediates just overflow a 64-bit word."""

import sys

MASK = (1 << 64) - 1
PRIME = (1 << 61) - 1


def fnv1a(data):
    state = 0xCBF29CE484222325
    for byte in data:
        state = ((state ^ byte) * 0x100000001B3) & MASK
    return state


def distinct_windows(data, width):
    base = 912345678987654321
    drop = pow(base, width, PRIME)
    prefix = [0]
    for byte in data:
        prefix.append((prefix[-1] * base + byte) % PRIME)
    return len({(prefix[k + width] - prefix[k] * drop) % PRIME for k in range(len(data) - width + 1)})


def main(scale):
    state, check = 88172645463325252, 0
    for _ in range(16):
        data = bytearray()
        for _ in range(60000 * scale):
            state ^= (state << 13) & MASK
            state ^= state >> 7
            state ^= (state << 17) & MASK
            data.append(state % 4)
        check ^= fnv1a(data) + distinct_windows(data, 9)
    print(check)


main(int(sys.argv[1]) if sys.argv[1:] else 1)
