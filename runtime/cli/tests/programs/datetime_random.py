import operator
import os
import time as clock
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo

from _seeded import below, between, outcome, pick, record, run

os.environ["TZ"] = "EST5EDT,M3.2.0,M11.1.0"
clock.tzset()

OPERATORS = [getattr(operator, name) for name in "add sub mul truediv floordiv mod eq ne lt ge".split()] + [divmod]
OF_DATES = "toordinal weekday isoweekday isocalendar timetuple ctime isoformat __reduce__ __str__".split()
OF_MOMENTS = "date time timetz utctimetuple timestamp astimezone utcoffset dst tzname".split()


class Seasonal(tzinfo):
    def dst(self, moment):
        return moment and timedelta(hours=3 < moment.month < 11 or moment.fold)

    def utcoffset(self, moment):
        return moment and timedelta(hours=2) + self.dst(moment)

    def tzname(self, moment):
        return "100%"

    def __repr__(self):
        return "Seasonal()"


SEASONAL = Seasonal()


def amount():
    size = 10 ** pick(1, 2, 2, 3, between(0, 12), between(0, 20))
    return pick(1, 1, 0.5, 0.001, 1 / 3) * between(-size, size)


def delta():
    days = pick(0, 0, between(-3, 3), between(-200000, 200000), between(-999999999, 999999998))
    return timedelta(days, pick(0, below(86400)), pick(0, below(10**6)))


def zone():
    offset = pick(60 * 10**6 * between(-1439, 1439), 10**6 * between(-86399, 86399), between(-(10**10), 10**10))
    return pick(None, None, None, UTC, SEASONAL, timezone(timedelta(microseconds=offset), *pick((), ("Here",))))


def day():
    near_jump = pick(date(2021, 3, 14), date(2021, 11, 7)).toordinal()
    return date.fromordinal(pick(between(1, 3652059), between(700000, 750000), near_jump, near_jump, 1, 3652059))


def time_of_day():
    fields = pick(below(24), below(4)), below(60), pick(0, below(60)), pick(0, below(10**6))
    return time(*fields, zone(), fold=below(2))


def moment():
    return datetime.combine(day(), time_of_day())


def iso_text(original):
    year, week, weekday = original.isocalendar()
    first = pick(original.date().isoformat(), f"{year:04}-W{week:02}-{weekday}", f"{year:04}-W{week:02}")
    second = original.timetz().isoformat(pick("auto", "hours", "minutes", "seconds", "milliseconds", "microseconds"))
    first, second = pick(first, first.replace("-", "")), pick(second, second.replace(":", ""), "24:00", "10:20:30,5Z")
    return first, second


def check(kind, function, *arguments):
    # Only the classes' names differ in these messages.
    record(kind, outcome(function, *arguments).replace("'datetime.", "'"), arguments)


def one_round():
    check("timedelta", timedelta, *(pick(0, amount()) for _ in range(between(1, 7))))
    for function in OPERATORS:
        check(function.__name__, function, delta(), pick(delta(), amount()))
    for function in str, hash, abs, operator.neg, timedelta.total_seconds:
        check(function.__name__, function, delta())
    for function in OPERATORS[:2] + OPERATORS[6:10]:
        make = pick(day, moment, moment, time_of_day)
        check("dates " + function.__name__, function, make(), pick(make, make, delta)())
    make, shared = pick(day, delta, moment, time_of_day), zone()
    check("sorted", sorted, [make(), make(), make()])
    check("sorted in one zone", sorted, [(pick(moment(), datetime.min).replace(tzinfo=shared), -n) for n in range(4)])
    it = moment()
    for name in OF_DATES:
        check(name, lambda subject: getattr(subject, name)(), pick(it, it.date()))
    for name in OF_MOMENTS:
        check(name, lambda subject: getattr(subject, name)(), it)
    check("pickled", lambda subject: type(subject)(*subject.__reduce_ex__(4)[1]), pick(it, it.date(), it.timetz()))
    check("other zone", lambda to: (that := it.astimezone(to), that == it, len({that, it})), zone())
    check("fields", datetime, between(0, 2100), below(14), below(33), below(25), below(61), below(61))
    check("replace", lambda month, hour: it.replace(month=month, hour=hour), below(14), below(25))
    check("fromisocalendar", date.fromisocalendar, between(1, 9999), pick(0, 1, 52, 53, below(55)), between(1, 8))
    stamp = pick(amount(), 1636261200 + between(-9000, 9000) + below(2000) / 2000, between(-7 * 10**10, 3 * 10**11))
    check("fromtimestamp", datetime.fromtimestamp, stamp, zone())
    check("date fromtimestamp", date.fromtimestamp, stamp)
    first, second = iso_text(it)
    check("date fromisoformat", date.fromisoformat, pick(first, first, first[:-1]))
    check("time fromisoformat", time.fromisoformat, pick(second, "T" + second, second[: below(9)]))
    separator = pick(*"T é-", "T" if "-W" in first else "5")
    check("fromisoformat", datetime.fromisoformat, first + pick("", separator + second, separator + second))
    form = "".join(pick("-", "é", "%:z", "%-d", *("%" + letter for letter in "YGCFymdjHMSTfzZ%aB")) for _ in range(3))
    check("strftime", format, pick(it, it.date(), it.timetz()), form)


run(one_round, 15)
