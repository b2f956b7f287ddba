"""A line counter, as coverage tools have, over ordinary loops and calls."""

import sys

hits = {}


def tracer(frame, event, argument):
    if event == "line":
        place = frame.f_code.co_name, frame.f_lineno
        hits[place] = hits.get(place, 0) + 1
    return tracer


def steps(n):
    count = 0
    while n > 1:
        if n % 2:
            n = 3 * n + 1
        else:
            n //= 2
        count += 1
    return count


def main(scale):
    sys.settrace(tracer)
    longest = max(steps(n % 7000) for n in range(7000 * scale))
    sys.settrace(None)
    print(longest, sorted(count for (name, _), count in hits.items() if name == "steps"))


main(int(sys.argv[1]) if sys.argv[1:] else 1)
