class Outer:
    class Failure(Exception):
        __module__ = "library"

        def __str__(self):
            raise TypeError


def descend(depth):
    if depth:
        return descend(depth - 1)
    result = max(
        1,
        2,
        3,
        4,
        "five",
    )
    return result


def misspell():
    colour = "漢字"
    return "漢字" + colour.uper()


try:
    try:
        descend(6)
    except TypeError as error:
        first = error
        misspell()
except AttributeError as second:
    first.__context__ = second
    failure = Outer.Failure()
    failure.add_note("one\ntwo")
    raise failure  # noqa: B904
