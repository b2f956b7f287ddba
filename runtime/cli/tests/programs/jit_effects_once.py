# Effects just before and after a failing guard happen exactly once.
class Meter:
    def __init__(self):
        self.reads = self.before = self.after = 0

    @property
    def reading(self):
        self.reads += 1
        return self.reads if self.reads % 577 else 0.5


def noted(log, value):
    log.append(value)
    return value


def run():
    meter, log, table, source = Meter(), [], {"n": 0}, iter(range(10000))
    stack = list(range(2000))
    total = 0
    for i in range(2000):
        meter.before += 1
        table["n"] += 1
        total += noted(log, i) + stack.pop() * meter.reading + next(source)
        if noted(log, i % 811) == 810 and noted(log, True):
            print("rare", i, len(log), meter.before, meter.after)
        meter.after += 1
    print(total, meter.reads, meter.before, meter.after, table, len(log), sum(log), stack, next(source))


def overflow_after_store():
    counts, value = [0, 0], 2**62 - 1200
    for i in range(1500):
        counts[0], value, counts[1] = counts[0] + 1, value + 1, counts[1] + 2
    print(counts, value)


run()
overflow_after_store()
