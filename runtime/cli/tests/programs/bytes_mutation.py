"""Changing a bytearray."""

from _support import attempt


def change(*statements):
    for statement in statements:
        b = bytearray(b"abcdef")
        attempt(lambda: exec(statement, {"b": b, "Emptying": Emptying}) or b)


class Emptying:
    def __init__(self, array):
        self.array = array

    def __index__(self):
        self.array.clear()
        return 1


change(
    "b[0] = 65; b[-1] = True", "b[6] = 0", "b[0] = 256", "b[0] = 'a'", "b['a'] = 0", "b[0] = Emptying(b)",
    "b[1:3] = b'XYZ'", "b[:2] = [1]", "b[4:2] = b'-'", "b[2:] = b", "b[::-1] = b", "b[::2] = b'123'", "b[::2] = b''",
    "b[::2] = b'1'", "b[:] = 3", "b[:] = 'a'", "b[:] = None", "b[1:2] = memoryview(b'xyz')[::2]",
    "del b[0]", "del b[-2]", "del b[9]", "del b[1:4]", "del b[::-2]", "del b[1::3]", "del b[3:1:2]",
    "b += b'x'", "b += b", "b += [1]", "b *= 2", "b *= 0", "b *= 'a'",
    "b.append(0)", "b.append(-1)", "b.append(Emptying(b))", "b.extend(b)", "b.extend(range(2))", "b.extend('a')",
    "b.extend(1)", "b.extend([1, 300])", "b.insert(0, 1); b.insert(-1, 2); b.insert(99, 3)",
    "b.append(b.pop(0)); b.append(b.pop())", "b.pop(6)", "b.clear(); b.pop()", "b.remove(99)", "b.remove(0)",
    "b.reverse()", "del b[0]; b.reverse()", "b.resize(2); b.resize(4)", "b.resize(-1)", "b.copy().clear()",
    "b.__init__(b'new')", "i = iter(b); list(i); b.append(1); b.extend(i)",
)


def churn(count):
    queue, total = bytearray(), 0
    for n in range(count):
        queue.append(n & 255)
        queue[-1] ^= queue[0]
        if n % 3 == 0:
            del queue[:2]
        total += len(queue)
    for byte in queue:
        total += byte
    frozen = bytes(queue)
    for n in range(len(frozen)):
        total += frozen[n] * n
    return total


print(churn(1500))
