"""Keeps making and dropping classes, functions and hot loops for so many seconds, and reports memory twenty times."""

import sys
import time

import jit

SOURCE = """
class Shape{n}:
    def __init__(self, size):
        self.size_{n} = size

    def __del__(self):
        pass

    @property
    def area_{n}(self):
        return self.size_{n} * {n}

def make_{n}(step):
    def add(total, shape):
        return total + step + (shape.area_{n} if total % {period} else 1)
    return add

def loop_{n}(turns):
    total, add, shapes = 0, make_{n}({n}), [Shape{n}(size) for size in range(8)]
    for turn in range(turns):
        total = add(total, shapes[turn % 8]) % 1000003
    return total

result = loop_{n}({turns})
"""
TURNS = 10000


def resident_megabytes():
    """Of all that is mapped from no file, and of the machine code among that."""
    total = code = 0
    with open("/proc/self/smaps") as maps:
        for line in maps:
            fields = line.split()
            if not fields[0].endswith(":"):
                is_code = "x" in fields[1] and len(fields) == 5
            elif fields[0] == "Anonymous:":
                total += int(fields[1])
                code += int(fields[1]) * is_code
    return total / 1024, code / 1024


def main(seconds):
    # Otherwise they would rise until nothing was compiled.
    jit.set_thresholds(300, 60)
    start, rounds = time.monotonic(), 0
    print("seconds rounds traces freed memory_MB code_MB")
    for report in range(1, 21):
        while time.monotonic() - start < seconds * report / 20:
            exec(SOURCE.format(n=rounds, period=2 + rounds % 5, turns=TURNS), {"__name__": "made"})
            rounds += 1
        counters = jit.counters()
        traces = counters["loops"] + counters["functions"]
        memory, code = resident_megabytes()
        elapsed = round(time.monotonic() - start)
        print(elapsed, rounds, traces, counters["freed"], f"{memory:.1f} {code:.1f}", flush=True)


main(float(sys.argv[1]) if sys.argv[1:] else 1800)
