"""Validation that raises through generator context managers and inspects tracebacks."""

import sys
from contextlib import contextmanager


class Rejected(Exception):
    pass


@contextmanager
def transaction(ledger):
    mark = len(ledger)
    try:
        yield ledger
    except ValueError as error:
        del ledger[mark:]
        raise Rejected(mark) from error


def parse(text):
    amount = int(text)
    if amount % 7 == 0:
        raise ValueError("reserved amount %d" % amount)
    return amount


def main(scale):
    ledger, frames = [], 0
    for row in range(350000 * scale):
        try:
            with transaction(ledger) as entries:
                entries.append(1)
                entries.append(parse("n/a" if row % 3 == 0 else str(row)))
        except Rejected:
            trace = sys.exc_info()[1].__cause__.__traceback__
            while trace is not None:
                frames += trace.tb_frame.f_code.co_name == "parse"
                trace = trace.tb_next
    print(len(ledger), sum(ledger), frames)


main(int(sys.argv[1]) if sys.argv[1:] else 1)
