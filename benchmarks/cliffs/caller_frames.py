"""A logging helper that reads its caller's frame, and formatting from locals()."""

import sys

calls = {}


def note(message):
    caller = sys._getframe(1)
    place = caller.f_code.co_name, caller.f_lineno
    calls[place] = calls.get(place, 0) + len(message)


def label(item, count):
    return "%(item)d x%(count)d" % locals()


def restock(item, batches):
    count = 0
    for batch in range(batches):
        count += batch * item % 13
        if batch % 4 == 0:
            note("checkpoint")
    note(label(item, count))
    return count


def main(scale):
    total = sum(restock(item, 5 + item % 9) for item in range(350000 * scale))
    print(total, sorted(calls.values()))


main(int(sys.argv[1]) if sys.argv[1:] else 1)
