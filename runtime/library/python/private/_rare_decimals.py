"""The operations that `_decimal` leaves to the library's `_pydecimal`, which nothing else has to import."""

import _pydecimal

from _sidewinder import private_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

BITS = {getattr(_pydecimal, signal.__name__): bit for signal, bit in private_module("_decimals").BITS.items()}


def digits_needed(context: Any, name: str, operands: list[Any]) -> int | None:
    """A precision past which the result is the same, if there is one. `_pydecimal` pads these to the full one."""
    if len(operands) != 2 or not all(operand.is_finite() for operand in operands):
        return None
    (_, digits, exponent), (_, other_digits, other_exponent) = (operand.as_tuple() for operand in operands)
    longest = max(len(digits), len(other_digits))
    if name.startswith("logical_"):
        return longest
    if other_exponent == 0 and (name == "shift" or name == "rotate" and operands[1] >= 0):
        return longest + abs(int(operands[1]))
    if name == "remainder_near" and not context.clamp:
        quotient_digits = operands[0].adjusted() - operands[1].adjusted() + 2
        return int(max(longest, quotient_digits, context.Emin - min(exponent, other_exponent) + 1))
    return None


def calculate(context: Any, name: str, *numerals: str) -> tuple[str, int]:
    """Returns the result's numeral, and the status bits."""
    operands = [_pydecimal.Decimal(numeral) for numeral in numerals]
    precision = min(context.prec, digits_needed(context, name, operands) or context.prec)
    twin = _pydecimal.Context(precision, context.rounding, context.Emin, context.Emax, 1, context.clamp, [], [])
    result = getattr(twin, name)(*operands)
    return twin.to_sci_string(result), sum(bit for signal, bit in BITS.items() if twin.flags[signal])
