"""The operations that `_decimal` leaves to the library's `_pydecimal`, which nothing else has to import."""

import _pydecimal
import sys

from _sidewinder import private_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

BITS = {getattr(_pydecimal, signal.__name__): bit for signal, bit in private_module("_decimals").BITS.items()}
# Its working numbers have at most about this many times the digits of its operands and results.
GROWTH = 8


def calculate(context: Any, name: str, *numerals: str) -> tuple[str, int]:
    """Returns the result's numeral, and the status bits."""
    twin = _pydecimal.Context(context.prec, context.rounding, context.Emin, context.Emax, 1, context.clamp, [], [])
    # It turns ints into strings and back, which the limit that guards programs' own input must not stop.
    limit = sys.get_int_max_str_digits()
    is_lifted = 0 < limit < GROWTH * max(context.prec, *map(len, numerals))
    if is_lifted:
        sys.set_int_max_str_digits(0)
    try:
        result = getattr(twin, name)(*map(_pydecimal.Decimal, numerals))
        return twin.to_sci_string(result), sum(bit for signal, bit in BITS.items() if twin.flags[signal])
    finally:
        if is_lifted:
            sys.set_int_max_str_digits(limit)
