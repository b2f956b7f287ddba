from _support import attempt


class Stack(list):
    def __getitem__(self, index):
        return "item", super().__getitem__(index)


class Counts(dict):
    def __missing__(self, key):
        return 0


class Metres(int):
    def __new__(cls, value, label):
        self = super().__new__(cls, value)
        self.label = label
        return self

    def __add__(self, other):
        return Metres(int(self) + other, self.label)


class Shout(str):
    def __str__(self):
        return self.upper()


class Point(tuple):
    def __new__(cls, x, y):
        return tuple.__new__(cls, (x, y))

    @property
    def x(self):
        return self[0]


stack = Stack([1, 2])
stack.append(3)
stack.note = "extra"
print(stack, stack[0], list(stack), len(stack), stack == [1, 2, 3], type(stack + [4]), stack.note)
counts = Counts(a=1)
for letter in "abb":
    counts[letter] += 1
print(counts, counts["z"], counts.get("z"), "z" in counts, isinstance(counts, dict), type(counts.copy()))
metres = Metres(5, "m")
print(metres, (metres + 1).label, type(1 + metres), metres * 2, {5: "five"}[metres], "a" * metres, Metres(2**70, "m"))
shout = Shout("hi")
print(shout, repr(shout), f"{shout}", shout + "!", type(shout[:1]), {"hi": 1}[shout], "-".join([shout, shout]))
point = Point(1, 2)
x, y = point
print(point, point.x, y, point == (1, 2), hash(point) == hash((1, 2)), type(point[:]), "%d %d" % point)
attempt(lambda: type("Both", (list, dict), {}), lambda: list.append((), 1))
