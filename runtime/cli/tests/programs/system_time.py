import posix
import time


def attempt(action, *args):
    try:
        print(repr(action(*args)))
    except Exception as error:
        print(type(error).__name__, error)


moment = time.gmtime(1_700_000_000.9)
print(moment, moment.tm_gmtoff, time.asctime(moment), time.strftime("%Y-%m-%d %H:%M:%S é %j %%", moment))
posix.putenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
time.tzset()
summer = time.localtime(1_690_000_000)
print(time.tzname, time.timezone, time.altzone, time.daylight, summer.tm_zone, time.mktime(summer), time.ctime(0))
attempt(time.strftime, "%b", (2000, 13, 1, 0, 0, 0, 0, 1, 0))
attempt(time.gmtime, 1e30)
attempt(time.sleep, -1)
attempt(time.sleep, float("nan"))
start = time.monotonic_ns()
time.sleep(0.001)
print(time.monotonic_ns() - start >= 1_000_000)
