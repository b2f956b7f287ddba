"""memoryview, and what it forbids a bytearray to do."""

from _support import attempt


def describe(m):
    return (m.tolist(), m.format, m.itemsize, m.nbytes, m.ndim, m.shape, m.strides, m.suboffsets,
            m.readonly, m.contiguous)


def store(m, key, value):
    m[key] = value
    return m.obj


def fresh(format="B"):
    return memoryview(bytearray(b"abcdefgh")).cast(format)


m = memoryview(b"abcdefg\xf0")
attempt(
    lambda: describe(m), lambda: describe(m[6:1:-2]), lambda: describe(m[::-1][1::3]), lambda: describe(m[3:3]),
    lambda: describe(fresh("@i").toreadonly()), lambda: describe(m[2:6].cast("h", [2]).cast("c")),
    lambda: [m.cast(format)[-1] for format in "bBhHiIlLqQnNPfd?c"],
    lambda: (m[0], m[-1], m[1,], len(m), list(m[::3]), list(reversed(m[:2])), 97 in m, m.count(97), m.index(99, -7)),
    lambda: (m[::2].tobytes(), m.tobytes("F"), m[:3].hex(":"), bytes(m[1:3]), str(m[:2], "ascii"), memoryview[int]),
    lambda: (m == m.obj, m[::7] == b"a\xf0", m == m.cast("b"), m[:2] == m[:2].cast("b"), m != bytearray(m), m == 1),
    lambda: (hash(m[:2]) == hash(b"ab"), {b"ab": 1}[m[:2]]), lambda: hash(fresh()), lambda: hash(m.cast("i")),
    lambda: hash(fresh().toreadonly()), lambda: m < m, lambda: memoryview("a"), lambda: m.index(0),
    lambda: m[8], lambda: m["a"], lambda: m[0, 0], lambda: m[()], lambda: m[:, :], lambda: m.tobytes("x"),
    lambda: m.cast("z"), lambda: m[1:].cast("i"), lambda: m[::2].cast("B"), lambda: m.cast("i").cast("h"),
    lambda: m.cast("B", [3]), lambda: m.cast("B", 8), lambda: m.cast("B", [0]), lambda: m.obj.__buffer__(1),
    lambda: store(m, 0, 1), lambda: store(fresh().toreadonly(), 0, 1), lambda: fresh().__delitem__(0),
    lambda: store(fresh()[::-2], 1, 0), lambda: store(fresh(), 0, 256), lambda: store(fresh(), 0, "a"),
    lambda: store(fresh("h"), 1, -2), lambda: store(fresh("h"), 1, 1 << 15), lambda: store(fresh("Q"), 0, 2**64 - 1),
    lambda: store(fresh("f"), 1, 0.5), lambda: store(fresh("d"), 0, 3), lambda: store(fresh("?"), 0, []),
    lambda: store(fresh("c"), 0, b"z"), lambda: store(fresh("c"), 0, b"zz"), lambda: store(fresh("c"), 0, 1),
    lambda: store(fresh(), slice(1, 3), b"XY"), lambda: store(fresh("h"), slice(None, None, -2), m[:4].cast("h")),
    lambda: store(fresh(), slice(1, 3), b"X"), lambda: store(fresh("b"), slice(1), b"X"),
    lambda: store(fresh(), slice(1), [1]), lambda: store(view := fresh(), slice(1, None), view[:-1]),
)

array = bytearray(b"abc")
with memoryview(array) as outer:
    inner = outer[1:]
    array[1:] = b"yz"
    attempt(lambda: array.append(1), array.clear, array.pop, lambda: array.extend(b""), inner.tobytes)
attempt(lambda: len(outer), lambda: outer[0], lambda: outer.obj, lambda: iter(outer), lambda: bytes(outer))
attempt(lambda: (outer == outer, outer == b"ayz", repr(outer)[:16]), outer.release, lambda: array.resize(1))
array.__release_buffer__(inner)
array.append(33)
print(array)


def peek(source):
    return memoryview(source)[1:].tobytes()


print(peek(array))
array.append(63)
with memoryview(array) as outer:
    outer[:2] = outer[2:4]
array.pop()
print(array)


def running_sums(view):
    for n in range(1, len(view)):
        view[n] = (view[n - 1] + n) & 255
    return sum(view)


print(running_sums(memoryview(bytearray(1200))[::-2]), running_sums(memoryview(bytearray(1200)).cast("i")))
