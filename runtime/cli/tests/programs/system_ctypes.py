import ctypes
import gc


def attempt(action, *args):
    try:
        print(repr(action(*args)))
    except Exception as error:
        print(type(error).__name__, error)


class Span(ctypes.Structure):
    _fields_ = [("tag", ctypes.c_char), ("size", ctypes.c_long)]


libc = ctypes.CDLL(None, use_errno=True)
libc.strtod.argtypes = ctypes.c_char_p, ctypes.POINTER(ctypes.c_char_p)
libc.strtod.restype = ctypes.c_double
text, rest = ctypes.create_string_buffer(b"2.5 left"), ctypes.c_char_p()
print(libc.strtod(text, ctypes.byref(rest)), rest.value, libc.abs(-7), libc.wcslen("é€"))
attempt(libc.strtod, 1.5, None)
room = ctypes.create_string_buffer(40)
libc.snprintf(room, 40, b"%d %d %d %d %s %.1f", 1, 2, 3, -4, b"five", ctypes.c_double(6))
print(room.value, libc.close(-1), ctypes.get_errno())
spans = (Span * 2)((b"a", 1), (b"b", -2))
print(ctypes.sizeof(spans), ctypes.pointer(spans[1]).contents.size, ctypes.string_at(spans, 1), ctypes.c_ubyte(257))
print(hasattr(libc, "no_such_function"))

# Declared numbers are passed without a foreign-call library.
maths = ctypes.CDLL("libm.so.6")
maths.ldexp.argtypes, maths.ldexp.restype = (ctypes.c_double, ctypes.c_int), ctypes.c_double
maths.fabsf.argtypes, maths.fabsf.restype = (ctypes.c_float,), ctypes.c_float
plain = ctypes.CDLL(None)
plain.labs.argtypes, plain.labs.restype = (ctypes.c_long,), ctypes.c_long
plain.htons.argtypes, plain.htons.restype = (ctypes.c_ushort,), ctypes.c_ushort
plain.toupper.argtypes, plain.toupper.restype = (ctypes.c_int,), ctypes.c_byte
print(sum(maths.ldexp(i, 2) + maths.fabsf(-i / 2) + plain.labs(-i) + plain.htons(i * 300) for i in range(400)))
print(plain.labs(1 - 2**63), plain.labs(2**64 - 5), plain.toupper(200), plain.labs(ctypes.c_long(-3)), plain.labs(True))
attempt(plain.labs, 1.5)
attempt(plain.labs)

# C may keep a pointer into bytes for as long as they live.
text = bytes(bytearray(b"12 and more"))
plain.strchr.restype = ctypes.c_void_p
found, rest = plain.strchr(text, ord("m")), ctypes.c_char_p()
plain.strtol(text, ctypes.byref(rest), 10)
start = ctypes.cast(text, ctypes.c_void_p).value
gc.collect()
print([plain.strlen(b"x" * size) for size in range(9, 13)], ctypes.string_at(found), rest.value, found - start)
print(ctypes.c_float(1e40).value, ctypes.c_float(-1e40).value)
