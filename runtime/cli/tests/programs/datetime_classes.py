import copy
import pickle
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo

from _seeded import outcome


def show(*sources):
    for source in sources:
        print(source, "->", outcome(eval, source, globals()))


def schedule(count):
    moment, days, total = datetime(2023, 12, 20, tzinfo=UTC), set(), timedelta()
    for n in range(count):
        step = timedelta(hours=n % 30 - 9, microseconds=n)
        moment, total = moment + step, total + abs(step)
        if moment.weekday() < 5 and moment.replace(day=1) < moment:
            days.add(moment.date())
    return moment, len(days), max(days) - min(days), total / count


print(schedule(400))

show("date(1, 2)", "date(2023, 2, 29)", "date(2**40, 1, 1)", "date(1.0, 1, 1)", "time(fold=2)", "time(tzinfo=1)")
show("date.max + date.resolution", "datetime.min - timedelta.max", "-timedelta.max", "timedelta('1')")
show("timedelta(1) / 0")
show("date.min == datetime.min", "datetime.now(UTC) < datetime.min", "timezone(timedelta(1))", "timezone.min")
show("UTC.dst(1)")
show("timezone(timedelta()) is UTC", "tzinfo().dst(None)", "datetime.min.isoformat('ab')", "time().isoformat('days')")
show("datetime.fromisoformat('2020-01-01 12:30:10 +01:00')", "datetime.fromisoformat('9999-12-31T24:00')")
show("copy.replace(datetime.max, year=1)", "abs(datetime.now() - datetime.today()) < timedelta(minutes=10)")


class Offset(tzinfo):
    def __init__(self, answer):
        self.answer = answer

    def __getinitargs__(self):
        return (self.answer,)

    def utcoffset(self, moment):
        return self.answer


show("time(tzinfo=Offset(1)).utcoffset()", "str(time(tzinfo=Offset(timedelta(-1))))")
show("time(tzinfo=Offset(None)) == time()")


class Stamped(datetime):
    def __new__(cls, *fields, **named):
        self = super().__new__(cls, *fields, **named)
        self.given = fields, named
        return self


stamped = Stamped(2020, 1, 1, fold=1)
for made in stamped + timedelta(1), stamped.replace(hour=3), Stamped.fromordinal(7), Stamped.fromtimestamp(0, UTC):
    print(repr(made), made.given)

named = timezone(timedelta(hours=1), "CET")
for original in stamped, date.max, time(1, fold=1, tzinfo=named), timedelta.min, UTC, date.min.isocalendar():
    print([repr(pickle.loads(pickle.dumps(original, protocol))) for protocol in (0, 5)])
print(copy.deepcopy(datetime(2020, 1, 1, tzinfo=Offset(timedelta(hours=-3)))))
