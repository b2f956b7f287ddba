"""A ledger in `datetime` and `decimal`, which CPython has in C."""

import sys
from datetime import datetime, timedelta
from decimal import Decimal


def main(scale):
    moment, balance, months = datetime(2020, 1, 1), Decimal("100.00"), {}
    for n in range(300000 * scale):
        moment += timedelta(minutes=n % 90)
        balance = (balance * Decimal("1.000001") + Decimal(n % 100) / 8).quantize(Decimal("0.01"))
        if moment.weekday() < 5:
            months[moment.isoformat()[:7]] = balance
    print(moment, balance, len(months))


main(int(sys.argv[1]) if sys.argv[1:] else 1)
