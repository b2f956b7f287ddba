# globals() finds its caller however it is called, and whether or not that is inlined.
import _support

mine = globals
count = 0


def bump():
    mine()["count"] += 1


for turn in range(1000):
    bump()
    assert next(map(lambda function: function(), [globals]))["turn"] == turn
    assert next(iter(globals, None)) is not vars(_support)
print(count, mine() is globals())
