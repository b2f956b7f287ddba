# Methods and class attributes change under a hot loop, on the class, its base and the instance.
class Base:
    rate = 1

    def score(self, i):
        return i * self.rate


class Derived(Base):
    pass


class Other:
    rate = -2

    def score(self, i):
        return self.rate


def change(item, stage):
    if stage == 0:
        Base.rate = 3
    elif stage == 1:
        Base.score = lambda self, i: i + self.rate
    elif stage == 2:
        Derived.rate = 0.5
    elif stage == 3:
        item.rate = 10
    elif stage == 4:
        item.score = lambda i: 1
    elif stage == 5:
        del item.score
        Derived.rate = property(lambda self: 1000)
    else:
        item.__class__ = Other


def run(stage, item):
    total = 0
    for i in range(1500):
        if i == 1100:
            change(item, stage)
        total += item.score(i)
    return total


item = Derived()
for stage in range(7):
    print(stage, run(stage, item), item.rate)
