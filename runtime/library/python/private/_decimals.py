"""The part of `_decimal` that does no arithmetic: the signals, and the views of a context's flags and traps."""

from _collections_abc import MutableMapping
from collections import namedtuple
from numbers import Number
from numbers import Rational as Rational

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

__name__ = "decimal"

IEEE_CONTEXT_MAX_BITS = 512
NO_MORE_GROUPS = 127

DecimalTuple = namedtuple("DecimalTuple", "sign digits exponent", module=__name__)


class DecimalException(ArithmeticError): ...


class Clamped(DecimalException): ...


class Rounded(DecimalException): ...


class Inexact(DecimalException): ...


class Subnormal(DecimalException): ...


class Underflow(Inexact, Rounded, Subnormal): ...


class Overflow(Inexact, Rounded): ...


class DivisionByZero(DecimalException, ZeroDivisionError): ...


class FloatOperation(DecimalException, TypeError): ...


class InvalidOperation(DecimalException): ...


class ConversionSyntax(InvalidOperation): ...


class DivisionImpossible(InvalidOperation): ...


class DivisionUndefined(InvalidOperation, ZeroDivisionError): ...


class InvalidContext(InvalidOperation): ...


# In the order of the native module's status bits.
SIGNALS = (InvalidOperation, FloatOperation, DivisionByZero, Overflow, Underflow, Subnormal, Inexact, Rounded, Clamped)
CLASSES_BY_BIT = (*SIGNALS, ConversionSyntax, DivisionImpossible, DivisionUndefined)
BITS: dict[object, int] = {signal: 1 << index for index, signal in enumerate(SIGNALS)}
SHOWN = (Clamped, InvalidOperation, DivisionByZero, Inexact, FloatOperation, Overflow, Rounded, Subnormal, Underflow)


def bit_of(signal: object) -> int:
    if isinstance(signal, type) and signal in BITS:
        return BITS[signal]
    raise KeyError(
        "valid values for signals are:\n  [InvalidOperation, FloatOperation, DivisionByZero,\n"
        "   Overflow, Underflow, Subnormal, Inexact, Rounded,\n   Clamped]"
    )


def bits_of_mapping(mapping: object) -> int:
    if not isinstance(mapping, (dict, SignalDict)):
        raise TypeError("argument must be a signal dict")
    if mapping.keys() != BITS.keys():
        raise KeyError("invalid signal dict")
    return sum(bit for signal, bit in BITS.items() if mapping[signal])


def bits_of(signals: object) -> int:
    return sum({bit_of(signal) for signal in signals}) if isinstance(signals, list) else bits_of_mapping(signals)


class SignalDict(MutableMapping["Any", bool]):
    __slots__ = ("_attribute", "_context")

    def __init__(self, context: Any, attribute: str) -> None:
        self._context, self._attribute = context, attribute

    def __getitem__(self, signal: object) -> bool:
        return bool(getattr(self._context, self._attribute) & bit_of(signal))

    def __setitem__(self, signal: object, is_set: object) -> None:
        bit, bits = bit_of(signal), getattr(self._context, self._attribute)
        setattr(self._context, self._attribute, bits | bit if is_set else bits & ~bit)

    def __delitem__(self, signal: object) -> None:
        raise ValueError("signal keys cannot be deleted")

    def __iter__(self) -> Iterator[Any]:
        return iter(SIGNALS)

    def __len__(self) -> int:
        return len(SIGNALS)

    def __eq__(self, other: object) -> bool:
        try:
            return bits_of_mapping(other) == bits_of_mapping(self)
        except KeyError, TypeError:
            return NotImplemented

    def __repr__(self) -> str:
        return "{" + ", ".join(f"{signal!r}:{is_set}" for signal, is_set in self.items()) + "}"

    def copy(self) -> dict[Any, bool]:
        return dict(self)


def represent(self: Any) -> str:
    flags, traps = (", ".join(it.__name__ for it in SHOWN if bits & BITS[it]) for bits in (self._flags, self._traps))
    return (
        f"Context(prec={self.prec}, rounding={self.rounding}, Emin={self.Emin}, Emax={self.Emax}, "
        f"capitals={self.capitals}, clamp={self.clamp}, flags=[{flags}], traps=[{traps}])"
    )


def reduce(self: Any) -> tuple[type, tuple[Any, ...]]:
    flags, traps = ([it for it in SIGNALS if bits & BITS[it]] for bits in (self._flags, self._traps))
    return type(self), (self.prec, self.rounding, self.Emin, self.Emax, self.capitals, self.clamp, flags, traps)


def punctuation(conventions: Any) -> tuple[Any, ...]:
    """The point, the separator, and then the size of each group, of which the last repeats."""
    if conventions is None:
        from _locale import localeconv

        conventions = localeconv()
    elif not isinstance(conventions, dict):
        raise TypeError("optional argument must be a dict")
    marks = conventions.get("decimal_point", "."), conventions.get("thousands_sep", "")
    sizes = [ord(size) if isinstance(size, str) else size for size in conventions.get("grouping", ())]
    if not all(isinstance(mark, str) and len(mark.encode()) <= 4 for mark in marks):
        raise ValueError("invalid override dict")
    if not all(type(size) is int and 0 <= size <= NO_MORE_GROUPS for size in sizes):
        raise ValueError("invalid override dict")
    return *marks, *(1 << 60 if size == NO_MORE_GROUPS else size for size in sizes[: (*sizes, 0).index(0)])


def complete(module: Any) -> None:
    def IEEEContext(bits: int, /) -> Any:
        if not isinstance(bits, int):
            raise TypeError("an integer is required")
        if not 0 < bits <= IEEE_CONTEXT_MAX_BITS or bits % 32:
            raise ValueError(f"argument must be a multiple of 32, with a maximum of {IEEE_CONTEXT_MAX_BITS}")
        greatest = 3 << bits // 16 + 3
        return module.Context(bits // 32 * 9 - 2, module.ROUND_HALF_EVEN, 1 - greatest, greatest, 1, 1, [], [])

    IEEEContext.__qualname__ = IEEEContext.__name__
    vars(module).update(
        {it.__name__: it for it in (*CLASSES_BY_BIT, DecimalException, InvalidContext, DecimalTuple, IEEEContext)},
        IEEE_CONTEXT_MAX_BITS=IEEE_CONTEXT_MAX_BITS,
        HAVE_THREADS=True,
        HAVE_CONTEXTVAR=True,
        # Of the specification, and of the library whose behaviour this has.
        __version__="1.70",
        __libmpdec_version__="4.0.0",
    )
    basic_traps = [InvalidOperation, DivisionByZero, Overflow, Underflow, Clamped]
    module.BasicContext.__init__(prec=9, rounding=module.ROUND_HALF_UP, traps=basic_traps)
    module.ExtendedContext.__init__(prec=9, traps=[])
    Number.register(module.Decimal)
