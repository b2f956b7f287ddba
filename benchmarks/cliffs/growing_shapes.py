"""Objects that gain the same attributes in every order, so that no two have one shape."""

import sys


class Options:
    pass


def main(scale):
    seed, check = 5, 0
    for _ in range(450000 * scale):
        options = Options()
        for _ in range(5):
            seed = seed * 48271 % 2147483647
            choice = seed % 6
            if choice == 0:
                options.width = seed
            elif choice == 1:
                options.height = 2
            elif choice == 2:
                options.color = "red"
            elif choice == 3:
                options.margin = 1.5
            elif choice == 4:
                options.label = None
            else:
                options.depth = 4
        options.done = 1
        check += options.done + getattr(options, "height", 0)
    print(check)


main(int(sys.argv[1]) if sys.argv[1:] else 1)
