"""Deleting attributes keeps the others, and their order, wherever they are stored."""


class Plain:
    pass


class Mixed(list):
    __slots__ = ("member", "__dict__")


for kind in Plain, Mixed:
    for count in 1, 3, 12, 70:
        for doomed in {0, count // 2, count - 1}:
            names = [f"a{n}" for n in range(count)]
            it = kind()
            it.member = "kept"
            for name in names:
                setattr(it, name, name)
            gone = names.pop(doomed)
            delattr(it, gone)
            assert not hasattr(it, gone) and [getattr(it, name) for name in names] == names
            setattr(it, gone, gone)
            print(it.member, [name for name in vars(it) if name != "member"] == [*names, gone], end=" ")
    print()


def churn(turns):
    it, total = Plain(), 0
    it.first, it.second = 1, 2
    for turn in range(turns):
        total += it.first * 3 + it.second
        del it.first
        it.first = turn
        if turn % 7 == 0:
            del it.second
            it.second = -turn
    return total, vars(it)


print(churn(400))
