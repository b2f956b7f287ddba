# Sites that meet more classes and functions than a trace has bridges for.


def make_class(n):
    class Shape:
        sides = n

        def __init__(self, size):
            if n % 3 == 0:
                self.padding = n
            self.size = size

        def area(self):
            return self.size * n

    if n % 5 == 0:
        Shape.size = property(lambda self: n + 1, lambda self, value: None)
    if n % 7 == 0:
        Shape.__getattr__ = lambda self, name: len(name)
    return Shape


shapes = [make_class(n)(n + 2) for n in range(40)]
total = 0
for turn in range(150):
    for shape in shapes:
        shape.size = shape.size + 1
        shape.seen = turn
        total += shape.area() + shape.sides + getattr(shape, "padding", 0) + shape.seen
        try:
            total += shape.absent
        except AttributeError:
            total += 1
    if turn == 100:
        type(shapes[11]).sides = 1000
        type(shapes[12]).area = lambda self: -1
print(total)

functions = [
    lambda x: x + 1, lambda x: x * 3, lambda x: x - 7, lambda x: x ^ 5, lambda x: x % 1001, lambda x: -x,
    lambda x, y=2: x + y, lambda *xs: xs[0] + len(xs), lambda x: x // 2, lambda x: x | 8, lambda x: x & 4095,
    lambda x: x + 100, lambda x: 1 // (x % 50), lambda x: x << 1, lambda: 0, abs,
]  # fmt: skip
value, errors = 1, []
for turn in range(5000):
    try:
        value += functions[turn % len(functions)](value) % 997
    except (ZeroDivisionError, TypeError) as error:
        errors.append(type(error).__name__)
print(value, len(errors), sorted(set(errors)))
