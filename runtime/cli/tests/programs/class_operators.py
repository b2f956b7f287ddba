from _support import attempt


class Number:
    def __init__(self, value):
        self.value = value

    def __repr__(self):
        return f"Number({self.value})"

    def __add__(self, other):
        return Number(self.value + other.value) if isinstance(other, Number) else NotImplemented

    def __radd__(self, other):
        return "radd", other

    def __imul__(self, other):
        self.value *= other
        return self

    def __matmul__(self, other):
        return "matmul"

    def __neg__(self):
        return Number(-self.value)

    def __eq__(self, other):
        return self.value == other.value if isinstance(other, Number) else NotImplemented

    def __lt__(self, other):
        return self.value < other.value

    def __hash__(self):
        return self.value

    def __bool__(self):
        return self.value != 0

    def __index__(self):
        return self.value


class Special(Number):
    def __radd__(self, other):
        return "subclass first"

    def __eq__(self, other):
        return "equal"


class Squares:
    def __len__(self):
        return 4

    def __getitem__(self, index):
        if not isinstance(index, int):
            return index
        if index >= 4:
            raise IndexError(index)
        return index * index

    def __setitem__(self, index, value):
        print("set", index, value)

    def __delitem__(self, index):
        print("delete", index)


one, two = Number(1), Number(2)
print(one + two, 5 + one, one + Special(1), one @ 1, -one, one == Special(3), one == 1, one != two, two > one)
alias = added = two
two *= 3
added += one
print(alias, added, alias is two, not Number(0), Number(0) or one, "abc"[one], {one: "found"}[Number(1)])
print(sorted([two, one, Number(-1)]), str(one), 1 < 2 < 2, 1 == 1.0 != 2)
squares = Squares()
squares[2] += 1
del squares[1:]
print(list(squares), list(reversed(squares)), 9 in squares, 5 not in squares, squares[1:2, ..., ::3], bool(squares))
attempt(lambda: one + 1, lambda: one <= two, lambda: ~one, lambda: hash(Special(1)), lambda: one[0], lambda: len(one))
attempt(lambda: 1 + "a", lambda: "a" + 1, lambda: [] + (), lambda: None < 1, lambda: 1 in one, lambda: 2 ** "a")
