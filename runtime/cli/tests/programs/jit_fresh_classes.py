# Every turn of a hot loop meets a class, and so a shape, that no trace has seen.
def make(offset):
    class Point:
        def __init__(self, x):
            self.x = x

        def shifted(self):
            return self.x + offset

    return Point


total = 0
for n in range(400):
    total += make(n)(n % 7).shifted()
print(total)
