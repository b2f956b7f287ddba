from itertools import (
    accumulate,
    batched,
    chain,
    combinations,
    combinations_with_replacement,
    compress,
    count,
    cycle,
    dropwhile,
    filterfalse,
    groupby,
    islice,
    pairwise,
    permutations,
    product,
    repeat,
    starmap,
    takewhile,
    tee,
    zip_longest,
)

for _ in range(3):
    print(list(islice(count(2, 3), 1, 9, 3)), list(islice(cycle("abc"), 7)), list(repeat(1, 2)), count(1.5))
    print(list(chain("ab", (), [1])), list(chain.from_iterable([[1], [], [2]])), list(zip_longest("abc", [1])))
    print(
        list(accumulate([1, 2, 3])), list(accumulate([2, 3], max, initial=9)), list(starmap(pow, [(2, 3), [3, 2, 5]]))
    )
    print(list(compress("abc", [1, 0, 1])), list(dropwhile(bool, [1, 0, 2])), list(takewhile(bool, [1, 0, 2])))
    print(list(filterfalse(None, [0, 1, ""])), list(pairwise("abc")), list(batched("abcde", 2)))
    print([(key, "".join(group)) for key, group in groupby("aAbcC", str.lower)])
    for made in (
        product("ab", "xy"),
        permutations("abc"),
        combinations("abcd", 3),
        combinations_with_replacement("ab", 2),
    ):
        print(*map("".join, made))

first, second = tee(range(130))
print(sum(first), sum(second), list(permutations([1], 2)), list(product()))

for bad in lambda: islice([], -1), lambda: count("a"), lambda: list(batched("a", 2, strict=True)), lambda: tee([], -1):
    try:
        bad()
    except (TypeError, ValueError) as error:
        print(type(error).__name__, error)


class Labelled(chain):
    def __init__(self, *iterables, label):
        self.label = label


print(list(Labelled("a", "b", label=1)))
