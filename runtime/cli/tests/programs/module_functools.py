import _operator
from _functools import Placeholder, _lru_cache_wrapper, cmp_to_key, partial, reduce


def show(*args, **keywords):
    return args, keywords


for n in range(4):
    print(partial(show, 1)(n, k=2), partial(partial(show, Placeholder, 2, a=1), n)(3, a=5))
    print(_operator.itemgetter(1, 0)((n, "b")), _operator.attrgetter("real.imag", "real")(n))
    print(_operator.methodcaller("split", "b", maxsplit=n)("abcbd"), _operator.mod(7, n + 1), _operator.iadd([n], "a"))
print(reduce(_operator.mul, range(1, 6)), sorted("bca", key=cmp_to_key(lambda a, b: ord(b) - ord(a))))
print(partial(abs, 1, a="b"), _operator.methodcaller("m", 1, k=2), _operator.length_hint(iter([1, 2])))
print(_operator._compare_digest(b"ab", bytearray(b"ab")), _operator._compare_digest("ab", "ac"))


def fibonacci(n):
    return n if n < 2 else cached(n - 1) + cached(n - 2)


for limit in None, 3, 0:
    cached = _lru_cache_wrapper(fibonacci, limit, False, lambda *fields: fields)
    print(cached(12), cached(n=3), cached.cache_info())
