"""C's scalars, strings, arrays, pointers and plain structures, and calls that take and return scalars.

Invariant: an instance's memory is outside the heap, and the instance that owns it keeps alive all that it points to.
"""

import posix
from operator import index
from struct import Struct

import _foreign
from _foreign import dlclose, dlopen, dlsym, get_errno, set_errno  # noqa: F401

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__version__ = "1.1.0"
RTLD_LOCAL, RTLD_GLOBAL = posix.RTLD_LOCAL, posix.RTLD_GLOBAL
FUNCFLAG_CDECL, FUNCFLAG_PYTHONAPI, FUNCFLAG_USE_ERRNO, FUNCFLAG_USE_LASTERROR = 1, 4, 8, 16
SIZEOF_TIME_T = WORD = 8
WIDE = 4
ADDRESS = Struct("Q")
FORMATS = {**{code: Struct(code) for code in "bBhHiIlLqQfd?c"}, **dict.fromkeys("zZP", ADDRESS), "u": Struct("I")}
FORMATS["v"] = Struct("h")
# The size and the alignment of the types that can be named and not used.
OPAQUE = {
    "g": (16, 16, "long double"),
    "O": (8, 8, "py_object"),
    "F": (8, 4, "complex numbers"),
    "D": (16, 8, "complex numbers"),
    "G": (32, 16, "complex numbers"),
}


class ArgumentError(Exception):
    __module__ = "ctypes"


def unsupported(what: str) -> Exception:
    return NotImplementedError(f"Sidewinder does not support {what} in ctypes")


def memory_at(address: int, size: int) -> memoryview:
    memory = _foreign.Memory()
    _foreign.point(memory, address, size, None)
    return memoryview(memory)


def copy_of(data: bytes) -> Any:
    """With a null after it."""
    memory = _foreign.Memory()
    _foreign.allocate(memory, len(data) + WIDE)
    memoryview(memory)[: len(data)] = data
    return memory


def widen(text: str) -> bytes:
    return b"".join(ord(letter).to_bytes(WIDE, "little") for letter in text)


def string_at(address: int, size: int = -1) -> bytes:
    return bytes(memory_at(address, _foreign.string_length(address, 1) if size == -1 else size))


def wstring_at(address: int, size: int = -1) -> str:
    size = _foreign.string_length(address, WIDE) if size == -1 else size
    return "".join(map(chr, memory_at(address, size * WIDE).cast("I")))


def pack(code: str, value: Any) -> tuple[bytes, Any]:
    """With what must live for as long as the bytes are used."""
    if code in OPAQUE:
        raise unsupported(OPAQUE[code][2])
    if code in "zZP":
        if isinstance(value, bytes) and code == "z":
            return ADDRESS.pack(_foreign.lasting_copy(value)), value
        if isinstance(value, str) and code == "Z":
            copy = copy_of(widen(value))
            return ADDRESS.pack(_foreign.address_of(copy)), copy
        if value is not None and not isinstance(value, int):
            wanted = {"z": "bytes or ", "Z": "unicode string or ", "P": ""}[code]
            raise TypeError(f"{wanted}integer address expected instead of {type(value).__name__} instance")
        value = value or 0
    elif code == "c":
        if isinstance(value, int) and 0 <= value < 256:
            return bytes([value]), None
        if not isinstance(value, (bytes, bytearray)) or len(value) != 1:
            raise TypeError("one character bytes, bytearray, or an integer in range(256) expected")
        return bytes(value), None
    elif code == "u":
        if not isinstance(value, str) or len(value) != 1:
            raise TypeError("a unicode character expected")
        return widen(value), None
    elif code == "v":
        value = -bool(value)
    elif code == "?":
        return FORMATS[code].pack(value), None
    elif code in "fd":
        real = value * 1.0
        try:
            return FORMATS[code].pack(real), None
        except OverflowError:
            return FORMATS[code].pack(real * float("inf")), None
    size = FORMATS[code].size
    return (index(value) % (1 << size * 8)).to_bytes(size, "little"), None


def unpack(code: str, data: Any) -> Any:
    if code in OPAQUE:
        raise unsupported(OPAQUE[code][2])
    (value,) = FORMATS[code].unpack_from(data)
    if code in "zZP":
        return None if not value else string_at(value) if code == "z" else wstring_at(value) if code == "Z" else value
    return chr(value) if code == "u" else bool(value) if code == "v" else value


array_types: dict[tuple[type, int], type] = {}


class CType(type):
    _size: int
    _alignment: int

    def __mul__(cls, length: int) -> type:
        if length < 0:
            raise ValueError(f"Array length must be >= 0, not {length}")
        if (cls, length) not in array_types:
            members = {"_type_": cls, "_length_": length}
            array_types[cls, length] = PyCArrayType(f"{cls.__name__}_Array_{length}", (Array,), members)
        return array_types[cls, length]

    __rmul__ = __mul__

    @property
    def __pointer_type__(cls) -> type:
        if "_pointer_type" not in cls.__dict__:
            raise AttributeError(f"{cls!r} has no attribute '__pointer_type__'")
        return cls._pointer_type

    @__pointer_type__.setter
    def __pointer_type__(cls, pointer_type: type) -> None:
        cls._pointer_type = pointer_type

    def _at(cls, address: int, base: Any, keeper: Any = None) -> Any:
        instance = _foreign.Memory.__new__(cls)
        _foreign.point(instance, address, sizeof(cls), (base, keeper))
        instance._b_base_, instance._kept = base, {} if base is None else base._kept
        return instance

    def from_address(cls, address: int) -> Any:
        return cls._at(address, None)

    def from_buffer(cls, buffer: Any, offset: int = 0) -> Any:
        view = cls._part_of(buffer, offset)
        address = _foreign.address_of(view)
        if address is None:
            raise unsupported(f"from_buffer() of a {type(buffer).__name__}, which may move; from_buffer_copy() works")
        return cls._at(address, None, view)

    def from_buffer_copy(cls, buffer: Any, offset: int = 0) -> Any:
        instance = _CData.__new__(cls)  # type: ignore[arg-type]
        memoryview(instance)[:] = cls._part_of(buffer, offset)
        return instance

    def _part_of(cls, buffer: Any, offset: int) -> memoryview:
        view, end = memoryview(buffer).cast("B"), offset + sizeof(cls)
        if offset < 0:
            raise ValueError("offset cannot be negative")
        if end > len(view):
            raise ValueError(f"Buffer size too small ({len(view)} instead of at least {end} bytes)")
        return view[offset:end]

    def in_dll(cls, library: Any, name: str) -> Any:
        try:
            return cls.from_address(dlsym(library._handle, name))
        except OSError as error:
            raise ValueError(*error.args) from None

    def from_param(cls, value: Any) -> Any:
        if isinstance(value, cls):
            return value
        if hasattr(value, "_as_parameter_"):
            return cls.from_param(value._as_parameter_)
        return cls._convert(value)  # type: ignore[attr-defined]


class _CData(_foreign.Memory, metaclass=CType):
    _size: int
    _alignment: int
    _b_base_: Any = None
    # What its pointers point to, by their addresses. Its parts share this.
    _kept: dict[int, Any]
    __hash__ = None  # type: ignore[assignment]

    def __new__(cls, *args: Any, **keywords: Any) -> Any:
        if not hasattr(cls, "_size"):
            raise TypeError("abstract class")
        self = _foreign.Memory.__new__(cls)
        _foreign.allocate(self, cls._size)
        self._kept = {}
        return self

    @classmethod
    def _convert(cls, value: Any) -> Any:
        raise TypeError(f"expected {cls.__name__} instance instead of {type(value).__name__}")

    def _load(self, kind: Any, address: int) -> Any:
        """A part of it, or of what it points to."""
        if _SimpleCData in kind.__bases__:
            return unpack(kind._type_, memory_at(address, kind._size))
        return kind._at(address, self)

    def _store(self, kind: Any, address: int, value: Any) -> None:
        if isinstance(value, tuple):
            value = kind(*value)
        if isinstance(value, kind):
            data, kept = bytes(value), value._kept
        elif issubclass(kind, _SimpleCData):
            data, kept = pack(kind._type_, value)
        elif issubclass(kind, _Pointer) and (value is None or points_to(value, kind._type_)):
            data, kept = ADDRESS.pack(target_of(value)), value
        else:
            raise TypeError(f"incompatible types, {type(value).__name__} instance instead of {kind.__name__} instance")
        memory_at(address, kind._size)[:] = data
        if kept is not None:
            self._kept[address] = kept

    def __reduce__(self) -> Any:
        if isinstance(self, (_Pointer, CFuncPtr)) or getattr(self, "_type_", None) in ("z", "Z", "P"):
            raise ValueError("ctypes objects containing pointers cannot be pickled")
        return type(self).from_buffer_copy, (bytes(self),)


def sizeof(subject: Any, /) -> int:
    if not isinstance(subject, (CType, _CData)) or not hasattr(subject, "_size"):
        raise TypeError("this type has no size")
    return subject._size


def alignment(subject: Any, /) -> int:
    return sizeof(subject) and subject._alignment or 1


def addressof(instance: Any, /) -> int:
    if not isinstance(instance, _CData):
        raise TypeError(f"addressof() argument must be _ctypes._CData, not {type(instance).__name__}")
    return _foreign.address_of(instance)  # type: ignore[no-any-return]


def resize(instance: Any, size: int, /) -> None:
    data = bytes(instance)
    _foreign.allocate(instance, size)
    memoryview(instance)[: len(data)] = data
    instance._size = size


class CArgObject:
    def __init__(self, target: Any, offset: int) -> None:
        self._obj, self._address = target, addressof(target) + offset

    def __repr__(self) -> str:
        return f"<cparam 'P' ({self._address:#x})>"


def byref(instance: Any, offset: int = 0, /) -> CArgObject:
    if not isinstance(instance, _CData):
        raise TypeError(f"byref() argument 1 must be _ctypes._CData, not {type(instance).__name__}")
    return CArgObject(instance, offset)


def is_pointer(value: Any) -> bool:
    is_scalar = isinstance(value, _SimpleCData) and value._type_ in "zZP"
    return is_scalar or isinstance(value, (CArgObject, Array, _Pointer, CFuncPtr))


def points_to(value: Any, kind: Any) -> bool:
    """`kind` is a type, or the code of a scalar."""
    target = (
        type(value._obj)
        if isinstance(value, CArgObject)
        else value._type_
        if isinstance(value, (Array, _Pointer))
        else None
    )
    return (
        getattr(target, "_type_", None) == kind if isinstance(kind, str) else bool(target and issubclass(target, kind))
    )


def target_of(pointer: Any) -> int:
    if isinstance(pointer, CArgObject):
        return pointer._address
    return 0 if pointer is None else addressof(pointer) if isinstance(pointer, Array) else ADDRESS.unpack(pointer)[0]


class _SimpleCData(_CData):
    _type_: str

    def __init_subclass__(cls) -> None:
        code = cls._type_
        if code not in FORMATS and code not in OPAQUE:
            raise AttributeError(
                f"class must define a '_type_' attribute which is one of {''.join([*FORMATS, *OPAQUE])!r}"
            )
        cls._size, cls._alignment = OPAQUE[code][:2] if code in OPAQUE else [FORMATS[code].size] * 2

    def __init__(self, *value: Any) -> None:
        if value:
            (self.value,) = value

    @property
    def value(self) -> Any:
        return unpack(self._type_, self)

    @value.setter
    def value(self, value: Any) -> None:
        memoryview(self)[:], self._kept[addressof(self)] = pack(self._type_, value)

    @classmethod
    def _convert(cls, value: Any) -> Any:
        code = cls._type_
        if code == "P" and (is_pointer(value) or isinstance(value, (bytes, str))):
            return value
        if code in "zZ" and points_to(value, "c" if code == "z" else "u"):
            return value
        try:
            if code not in "zZ" or not isinstance(value, int):
                return cls(value)
        except TypeError:
            if code not in "zZPcu":
                raise
        raise TypeError(f"{type(value).__name__!r} object cannot be interpreted as ctypes.{cls.__name__}")

    def __bool__(self) -> bool:
        return any(bytes(self))

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}({self.value!r})" if _SimpleCData in type(self).__bases__ else object.__repr__(self)
        )


def joined(kind: Any, items: list[Any]) -> Any:
    code = getattr(kind, "_type_", None)
    return b"".join(items) if code == "c" else "".join(items) if code == "u" else items


class PyCArrayType(CType):
    pass


class Array(_CData, metaclass=PyCArrayType):
    _type_: Any
    _length_: int

    def __init_subclass__(cls) -> None:
        cls._size, cls._alignment = sizeof(cls._type_) * cls._length_, alignment(cls._type_)

    def __init__(self, *items: Any) -> None:
        for position, item in enumerate(items):
            self[position] = item

    def __len__(self) -> int:
        return self._length_

    def _address_of(self, position: int) -> int:
        if not -self._length_ <= index(position) < self._length_:
            raise IndexError("invalid index")
        return addressof(self) + position % self._length_ * self._type_._size  # type: ignore[no-any-return]

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return joined(self._type_, [self[position] for position in range(self._length_)[key]])
        return self._load(self._type_, self._address_of(key))

    def __setitem__(self, key: Any, value: Any) -> None:
        if not isinstance(key, slice):
            return self._store(self._type_, self._address_of(key), value)
        positions = range(self._length_)[key]
        if len(positions) != len(value):
            raise ValueError("Can only assign sequence of same size")
        for position, item in zip(positions, value, strict=True):
            self[position] = item

    def _code(self, attribute: str, codes: tuple[str, ...]) -> str:
        if getattr(self._type_, "_type_", None) not in codes:
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {attribute!r}")
        return self._type_._type_  # type: ignore[no-any-return]

    def _fill(self, data: bytes, ending: bytes) -> None:
        if len(data) > self._size:
            raise ValueError("string too long" if len(ending) == WIDE else "byte string too long")
        data = (data + ending)[: self._size]
        memoryview(self)[: len(data)] = data

    @property
    def raw(self) -> bytes:
        self._code("raw", ("c",))
        return bytes(self)

    @raw.setter
    def raw(self, data: Any) -> None:
        self._fill(bytes(memoryview(data)), b"")

    @property
    def value(self) -> Any:
        return bytes(self).partition(b"\0")[0] if self._code("value", ("c", "u")) == "c" else self[:].partition("\0")[0]

    @value.setter
    def value(self, text: Any) -> None:
        is_wide = self._code("value", ("c", "u")) == "u"
        if not isinstance(text, str if is_wide else bytes):
            raise TypeError(
                f"{'unicode string' if is_wide else 'bytes'} expected instead of {type(text).__name__} instance"
            )
        self._fill(widen(text) if isinstance(text, str) else text, bytes(self._type_._size))


class _Pointer(_CData):
    _type_: Any

    def __init_subclass__(cls) -> None:
        cls._size = cls._alignment = WORD
        if "_type_" in cls.__dict__:
            if not isinstance(cls._type_, CType):
                raise TypeError("_type_ must have storage info")
            if not hasattr(cls._type_, "__pointer_type__"):
                cls._type_.__pointer_type__ = cls

    def __init__(self, *target: Any) -> None:
        if target:
            (self.contents,) = target

    @classmethod
    def _convert(cls, value: Any) -> Any:
        if isinstance(value, cls._type_):
            return byref(value)
        return value if value is None or points_to(value, cls._type_) else super()._convert(value)

    def _address_of(self, position: int) -> int:
        if not self:
            raise ValueError("NULL pointer access")
        return target_of(self) + index(position) * sizeof(self._type_)

    @property
    def contents(self) -> Any:
        return self._type_._at(self._address_of(0), self)

    @contents.setter
    def contents(self, target: Any) -> None:
        if not isinstance(target, self._type_):
            raise TypeError(f"expected {self._type_.__name__} instead of {type(target).__name__}")
        self._store(type(self), addressof(self), byref(target))

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, slice):
            return self._load(self._type_, self._address_of(key))
        if key.stop is None:
            raise ValueError("slice stop is required")
        return joined(self._type_, [self[position] for position in range(key.start or 0, key.stop, key.step or 1)])

    def __setitem__(self, position: int, value: Any) -> None:
        self._store(self._type_, self._address_of(position), value)

    def __bool__(self) -> bool:
        return target_of(self) != 0


class CField:
    def __init__(self, name: str, kind: Any, offset: int) -> None:
        self.name, self.type, self.offset, self.size = name, kind, offset, sizeof(kind)
        self._is_text = issubclass(kind, Array) and getattr(kind._type_, "_type_", None) in ("c", "u")

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        if instance is None:
            return self
        value = instance._load(self.type, addressof(instance) + self.offset)
        return value.value if self._is_text else value

    def __set__(self, instance: Any, value: Any) -> None:
        if self._is_text and not isinstance(value, self.type):
            instance._load(self.type, addressof(instance) + self.offset).value = value
        else:
            instance._store(self.type, addressof(instance) + self.offset, value)


class PyCStructType(CType):
    _names: tuple[str, ...]

    def __init__(cls, name: str, bases: tuple[type, ...], members: dict[str, Any]) -> None:
        if "_fields_" in members:
            cls._lay_out(members["_fields_"])

    def __setattr__(cls, name: str, value: Any) -> None:
        if name == "_fields_":
            if name in cls.__dict__:
                raise AttributeError("_fields_ is final")
            cls._lay_out(value)
        super().__setattr__(name, value)

    def _lay_out(cls, fields: Any) -> None:
        for feature in "_anonymous_", "_swappedbytes_":
            if hasattr(cls, feature):
                raise unsupported(f"structures with {feature}")
        size, strictest = cls._size, max(cls._alignment, getattr(cls, "_align_", 1))
        for name, kind, *bits in fields:
            if bits:
                raise unsupported("bit fields")
            step = min(alignment(kind), getattr(cls, "_pack_", 0) or alignment(kind))
            offset = 0 if issubclass(cls, Union) else size + -size % step
            setattr(cls, name, CField(name, kind, offset))
            size, strictest = max(size, offset + sizeof(kind)), max(strictest, step)
        cls._size, cls._alignment = size + -size % strictest, strictest
        cls._names += tuple(field[0] for field in fields)


class Aggregate(_CData, metaclass=PyCStructType):
    _size, _alignment = 0, 1
    _names: tuple[str, ...] = ()

    def __init__(self, *values: Any, **named: Any) -> None:
        if len(values) > len(self._names):
            raise TypeError("too many initializers")
        for name, value in zip(self._names, values, strict=False):
            if name in named:
                raise TypeError(f"duplicate values for field {name!r}")
            setattr(self, name, value)
        for name, value in named.items():
            setattr(self, name, value)


class Structure(Aggregate):
    pass


class Union(Aggregate):
    pass


def to_word(value: Any) -> tuple[bytes, bool, Any]:
    """An argument as C takes it, whether it is a float, and what must outlive the call."""
    if value is None or is_pointer(value):
        return ADDRESS.pack(target_of(value)), False, value
    if isinstance(value, _SimpleCData):
        if value._type_ in "bhi" or value._type_ in OPAQUE:
            return pack("q", value.value)[0], False, None
        return bytes(value).ljust(WORD, b"\0"), value._type_ in "fd", None
    if isinstance(value, int):
        return pack("q", unpack("i", pack("i", value)[0]))[0], False, None
    if isinstance(value, (bytes, str)):
        word, copy = pack("z" if isinstance(value, bytes) else "Z", value)
        return word, False, copy
    if isinstance(value, _CData):
        raise unsupported("passing a structure by value")
    if hasattr(value, "_as_parameter_"):
        return to_word(value._as_parameter_)
    raise TypeError("Don't know how to convert parameter")


def from_registers(kind: Any, registers: bytes) -> Any:
    if kind is None:
        return None
    if not isinstance(kind, CType):
        return kind(unpack("i", registers))
    if issubclass(kind, _SimpleCData) and kind._type_ in "fd":
        registers = registers[WORD:]
    result = unpack(kind._type_, registers) if _SimpleCData in kind.__bases__ else kind.from_buffer_copy(registers)
    return kind._check_retval_(result) if hasattr(kind, "_check_retval_") else result


def prototype_of(function: CFuncPtr) -> object:
    """What a direct call needs, if it is declared to take and return plain numbers and nothing else is asked of it."""
    if function.argtypes is None or function.errcheck is not None or function._flags_ & FUNCFLAG_USE_ERRNO:
        return None
    arguments = "".join(map(number_code, function.argtypes))
    result = "" if function.restype is None else number_code(function.restype)
    return _foreign.prototype(target_of(function), arguments, result)


def number_code(kind: Any) -> str:
    is_plain = isinstance(kind, CType) and kind.__bases__ == (_SimpleCData,) and kind.__module__ == "ctypes"
    return kind._type_ if is_plain else "-"


class CFuncPtr(_CData):
    _flags_: int
    _size = _alignment = WORD
    argtypes: Any
    restype: Any
    errcheck: Any = None
    _prototype: object = None

    def __new__(cls, source: Any = 0, flags: Any = None) -> Any:
        if isinstance(source, Helper):
            return source.function
        if callable(source) or flags is not None:
            raise unsupported("callbacks" if callable(source) else "paramflags")
        if isinstance(source, tuple):
            try:
                source = dlsym(source[1]._handle, source[0])
            except OSError as error:
                raise AttributeError(*error.args) from None
        self = super().__new__(cls)
        memoryview(self)[:] = pack("P", source)[0]
        self._prototype = prototype_of(self)
        return self

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if name in ("argtypes", "restype", "errcheck"):
            self._prototype = prototype_of(self)

    def __init__(self, *source: Any) -> None:
        pass

    def __init_subclass__(cls) -> None:
        cls.argtypes, cls.restype = getattr(cls, "_argtypes_", None), getattr(cls, "_restype_", None)

    def __bool__(self) -> bool:
        return target_of(self) != 0

    def __call__(self, *args: Any) -> Any:
        result = NotImplemented if self._prototype is None else _foreign.call_directly(self._prototype, *args)
        return self._convert_and_call(args) if result is NotImplemented else result

    def _convert_and_call(self, args: tuple[Any, ...]) -> Any:
        declared, kind = self.argtypes or (), self.restype
        if len(args) < len(declared):
            raise TypeError(
                f"this function takes at least {len(declared)} argument{'s' * (len(declared) != 1)} ({len(args)} given)"
            )
        if isinstance(kind, CType) and issubclass(kind, (Aggregate, Array)):
            raise unsupported("returning a structure by value")
        if getattr(kind, "_type_", None) in OPAQUE:
            raise unsupported(OPAQUE[kind._type_][2])
        converted = []
        for position, value in enumerate(args):
            try:
                converted.append(to_word(declared[position].from_param(value) if position < len(declared) else value))
            except (TypeError, ValueError, OverflowError) as error:
                raise ArgumentError(f"argument {position + 1}: {type(error).__name__}: {error}") from None
        words, kinds = b"".join([word for word, _, _ in converted]), bytes([is_float for _, is_float, _ in converted])
        result = from_registers(kind, _foreign.call(target_of(self), words, kinds, self._flags_ & FUNCFLAG_USE_ERRNO))
        return result if self.errcheck is None else self.errcheck(result, self, args)


class Helper:
    """Stands for the address of a function that CPython has in C and that takes Python's objects."""

    def __init__(self, function: Any) -> None:
        self.function = function


def address_in(pointer: Any) -> tuple[int, Any]:
    """With what must live for as long as it is used."""
    word, _, kept = (pack("P", pointer)[0], False, None) if isinstance(pointer, int) else to_word(pointer)
    return ADDRESS.unpack(word)[0], kept


def cast(pointer: Any, source: Any, kind: Any) -> Any:
    result: Any = kind() if isinstance(kind, CType) else None
    if not is_pointer(result) or isinstance(result, Array):
        raise TypeError(
            f"cast() argument 2 must be a pointer type, not {getattr(kind, '__name__', type(kind).__name__)}"
        )
    address, result._kept[addressof(result)] = address_in(pointer)
    memoryview(result)[:] = ADDRESS.pack(address)
    return result


def reading(function: Any) -> Helper:
    def read(pointer: Any, *args: Any) -> Any:
        address, _kept = address_in(pointer)
        return function(address, *args)

    return Helper(read)


def memoryview_at(address: int, size: int, readonly: bool) -> memoryview:
    return memory_at(address, size).toreadonly() if readonly else memory_at(address, size)


_memmove_addr, _memset_addr = (dlsym(dlopen(None), name) for name in ("memmove", "memset"))
_string_at_addr, _wstring_at_addr, _memoryview_at_addr = map(reading, (string_at, wstring_at, memoryview_at))
_cast_addr = Helper(cast)
