import _struct

from _support import attempt

for layout, values in [
    ("<bHiQ", (-1, 2, -3, 2**64 - 1)),
    ("@b0lc?", (1, b"x", True)),
    (">efdD", (0.1, 0.1, 0.1, 1j)),
    ("3s 2x 4p", (b"a", b"bcdef")),
]:
    packed = _struct.pack(layout, *values)
    print(packed.hex(), _struct.unpack(layout, packed), _struct.calcsize(layout))

target = bytearray(6)
_struct.Struct(">H").pack_into(memoryview(target)[2:], -2, 258)
print(target, _struct.unpack_from(">H", target, 4), list(_struct.iter_unpack("3B", target)))
for layout, value in ("B", 256), ("z", 0), ("<e", 1e9), ("i", 1.0), ("2i", 1):
    try:
        _struct.pack(layout, value)
    except (_struct.error, OverflowError) as error:
        print(type(error).__name__, error)
attempt(lambda: _struct.pack("<F", 1e300), lambda: _struct.pack(">F", 1e300))

for offset in 1, 5:
    target = bytearray(b"abcdef")
    try:
        _struct.pack_into("3B", target, offset, 7, 256, 9)
    except _struct.error as error:
        print(error, target)
