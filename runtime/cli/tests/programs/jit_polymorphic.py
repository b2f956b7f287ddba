# One call site and one operator meet ever more kinds of operand.
class Shape:
    def __init__(self, size):
        self.size = size

    def area(self):
        return self.size

    def __call__(self, value):
        return value + self.area()


class Square(Shape):
    def area(self):
        return self.size * self.size


class Framed(Square):
    def __init__(self, size):
        self.border = 2
        super().__init__(size)

    def area(self):
        return super().area() + self.border


def numbered(number):
    class Numbered(Shape):
        def area(self):
            return self.size + number

    return Numbered(number)


def total_area(shapes):
    total = 0
    for i in range(1500):
        shape = shapes[i % len(shapes)]
        total += shape.area() + shape.size
    return total


def apply(functions):
    total = 0
    for i in range(1500):
        total += functions[i * len(functions) // 1500](i)
    return total


def double(values):
    return [value + value for value in values]


print(total_area([Square(3)]), total_area([Square(3), Framed(4), Shape(0.5)]))
print(total_area([numbered(n) for n in range(20)]))
print(apply([lambda x: x, lambda x, y=2: x * y, lambda *xs: len(xs), abs, float, Square(2), Framed(1).__call__]))
print(double([1] * 1500 + [1.5, "a", [1], (2,), True, 2**62])[1499:])
