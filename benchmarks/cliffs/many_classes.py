"""One loop that calls methods and reads attributes of sixty classes."""

import sys

TEMPLATE = """
class Rule{n}(Rule):
    def __init__(self):
        self.extra{n} = {n}
        super().__init__({n} % 7)
    def apply(self, value):
        return (value * {n} + self.extra{n}) % 10007
"""


class Rule:
    def __init__(self, weight):
        self.weight = weight

    def score(self, value):
        return self.apply(value) + self.weight


def main(scale):
    namespace = {"Rule": Rule}
    for n in range(60):
        exec(TEMPLATE.format(n=n), namespace)
    classes, value = Rule.__subclasses__(), 1
    for turn in range(25 * scale):
        rules = [classes[(n * n + turn) % 60]() for n in range(5000)]
        for _ in range(25):
            for rule in rules:
                value = rule.score(value) + rule.weight
    print(value)


main(int(sys.argv[1]) if sys.argv[1:] else 1)
