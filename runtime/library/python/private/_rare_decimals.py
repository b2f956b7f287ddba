"""The operations that `_decimal` leaves to the library's `_pydecimal`, which nothing else has to import."""

import _pydecimal

from _sidewinder import private_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

BITS = {getattr(_pydecimal, signal.__name__): bit for signal, bit in private_module("_decimals").BITS.items()}


def calculate(context: Any, name: str, *numerals: str) -> tuple[str, int]:
    """Returns the result's numeral, and the status bits."""
    twin = _pydecimal.Context(context.prec, context.rounding, context.Emin, context.Emax, 1, context.clamp, [], [])
    result = getattr(twin, name)(*map(_pydecimal.Decimal, numerals))
    return twin.to_sci_string(result), sum(bit for signal, bit in BITS.items() if twin.flags[signal])
