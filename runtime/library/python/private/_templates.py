"""What a t-string evaluates to."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any


class _Frozen:
    __slots__ = ()
    __class_getitem__: Any = classmethod(type(list[int]))

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("readonly attribute")

    def __delattr__(self, name: str) -> None:
        raise AttributeError("readonly attribute")

    def _fill(self, **fields: object) -> None:
        for name, value in fields.items():
            object.__setattr__(self, name, value)


class Interpolation(_Frozen):
    __module__ = "string.templatelib"
    __slots__ = __match_args__ = ("value", "expression", "conversion", "format_spec")
    value: object
    expression: str
    conversion: str | None
    format_spec: str

    def __init__(
        self, value: object, expression: str = "", conversion: str | None = None, format_spec: str = ""
    ) -> None:
        if conversion not in (None, "s", "r", "a"):
            raise ValueError("Interpolation() argument 'conversion' must be one of 's', 'a' or 'r'")
        self._fill(value=value, expression=expression, conversion=conversion, format_spec=format_spec)

    def __repr__(self) -> str:
        return f"Interpolation({self.value!r}, {self.expression!r}, {self.conversion!r}, {self.format_spec!r})"


class Template(_Frozen):
    """There is one more string than there are interpolations, so that the two alternate."""

    __module__ = "string.templatelib"
    __slots__ = ("interpolations", "strings")
    strings: tuple[str, ...]
    interpolations: tuple[Interpolation, ...]

    def __init__(self, *parts: object) -> None:
        strings, interpolations = [""], []
        for part in parts:
            if isinstance(part, str):
                strings[-1] += part
            elif isinstance(part, Interpolation):
                interpolations.append(part)
                strings.append("")
            else:
                raise TypeError(
                    f"Template.__new__ *args need to be of type 'str' or 'Interpolation', got {type(part).__name__}"
                )
        self._fill(strings=tuple(strings), interpolations=tuple(interpolations))

    @property
    def values(self) -> tuple[object, ...]:
        return tuple(interpolation.value for interpolation in self.interpolations)

    def __iter__(self) -> Iterator[str | Interpolation]:
        for index, text in enumerate(self.strings):
            if text:
                yield text
            yield from self.interpolations[index : index + 1]

    def __add__(self, other: object) -> Template:
        if not isinstance(other, Template):
            name = "string.templatelib.Template"
            raise TypeError(f'can only concatenate {name} (not "{type(other).__name__}") to {name}')
        return Template(*self, *other)

    def __repr__(self) -> str:
        return f"Template(strings={self.strings!r}, interpolations={self.interpolations!r})"


make_interpolation = Interpolation


def make_template(parts: list[Any]) -> Template:
    return Template(*parts)
