"""What type syntax evaluates to: `list[int]` and `int | None`."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

NoneType = type(None)


def describe(argument: Any) -> str:
    if argument is ...:
        return "..."
    if argument is NoneType:
        return "None"
    if type(argument) is list:
        return f"[{describe_all(argument)}]"
    is_alias = hasattr(argument, "__origin__") and hasattr(argument, "__args__")
    name, module = getattr(argument, "__qualname__", None), getattr(argument, "__module__", None)
    if is_alias or name is None or module is None:
        return repr(argument)
    return str(name) if module == "builtins" else f"{module}.{name}"


def describe_all(arguments: Iterable[object]) -> str:
    return ", ".join(map(describe, arguments))


def parameters_of(arguments: Iterable[Any]) -> tuple[Any, ...]:
    found: dict[int, Any] = {}
    for argument in arguments:
        if isinstance(argument, type):
            continue
        if hasattr(argument, "__typing_subst__"):
            inner: object = (argument,)
        elif isinstance(argument, (list, tuple)):
            inner = parameters_of(argument)
        else:
            inner = getattr(argument, "__parameters__", ())
        found.update({id(parameter): parameter for parameter in inner} if isinstance(inner, tuple) else {})
    return tuple(found.values())


def is_variadic(parameter: object) -> bool:
    return hasattr(type(parameter), "__iter__")


def substitute(generic: Any, given: object) -> tuple[Any, ...]:
    """The arguments of `generic`, with the values in `given` in place of its parameters."""
    parameters = generic.__parameters__
    if not parameters:
        raise TypeError(f"{generic!r} is not a generic class")
    values: Any = ()
    for value in given if isinstance(given, tuple) else (given,):
        inner = None if isinstance(value, type) else getattr(value, "__typing_unpacked_tuple_args__", None)
        values += inner if isinstance(inner, tuple) and inner[-1:] != (...,) else (value,)
    for parameter in parameters:
        if prepare := getattr(parameter, "__typing_prepare_subst__", None):
            values = prepare(generic, values)
            values = values if isinstance(values, tuple) else (values,)
    if len(values) != len(parameters):
        amount = "many" if len(values) > len(parameters) else "few"
        raise TypeError(f"Too {amount} arguments for {generic!r}; actual {len(values)}, expected {len(parameters)}")
    return replace(generic.__args__, dict(zip(map(id, parameters), values, strict=True)))


def replace(arguments: Iterable[Any], values: dict[int, Any]) -> tuple[Any, ...]:
    replaced: list[Any] = []
    for argument in arguments:
        if isinstance(argument, type):
            replaced.append(argument)
        elif isinstance(argument, (list, tuple)):
            items = replace(argument, values)
            replaced.append(list(items) if isinstance(argument, list) else items)
        elif getattr(argument, "__typing_is_unpacked_typevartuple__", False):
            replaced += replace_in(argument, values)
        else:
            replaced.append(replace_in(argument, values))
    return tuple(replaced)


def replace_in(argument: Any, values: dict[int, Any]) -> Any:
    if hasattr(argument, "__typing_subst__"):
        return argument.__typing_subst__(values[id(argument)])
    parameters = getattr(argument, "__parameters__", ())
    if not isinstance(parameters, tuple) or not parameters:
        return argument
    inner: list[Any] = []
    for parameter in parameters:
        value = values.get(id(parameter), parameter)
        inner += value if is_variadic(parameter) and isinstance(value, tuple) else [value]
    return argument[tuple(inner)]


class Unionable:
    __slots__ = ()

    def __or__(self, other: object) -> Any:
        return union_operator(self, other)

    def __ror__(self, other: object) -> Any:
        return union_operator(other, self)


# `isinstance(x, int | str)` evaluates its union each time. An entry keeps its operands, and so their ids.
recent_unions: dict[tuple[int, int], tuple[Any, object, object]] = {}
MOST_RECENT_UNIONS = 128


def union_operator(left: object, right: object) -> Any:
    key = id(left), id(right)
    if recent := recent_unions.get(key):
        return recent[0]
    if not all(side is None or isinstance(side, (type, Unionable)) for side in (left, right)):
        return NotImplemented
    union = union_of((left, right))
    if type(union) is Union and all(isinstance(choice, type) for choice in union._choices) and not union._unhashable:
        if len(recent_unions) >= MOST_RECENT_UNIONS:
            recent_unions.clear()
        recent_unions[key] = union, left, right
    return union


def as_type(choice: object) -> Any:
    if choice is None or isinstance(choice, (type, Unionable)):
        return choice
    import typing

    return typing._type_check(choice, "Union[arg, ...]: each arg must be a type.")  # type: ignore[attr-defined]


def union_of(choices: Iterable[Any]) -> Any:
    distinct: list[Any] = []
    hashable: set[object] = set()
    unhashable: list[object] = []
    for choice in map(as_type, choices):
        for member in choice.__args__ if type(choice) is Union else [NoneType if choice is None else choice]:
            try:
                is_new = member not in hashable
                hashable.add(member)
            except TypeError:
                is_new = member not in unhashable
                unhashable += [member] * is_new
            distinct += [member] * is_new
    if not distinct:
        raise TypeError("Cannot take a Union of no types.")
    if len(distinct) == 1:
        return distinct[0]
    union = object.__new__(Union)
    union._choices, union._hashable, union._unhashable = tuple(distinct), frozenset(hashable), unhashable
    union.__name__ = union.__qualname__ = "Union"  # type: ignore[attr-defined]
    return union


class Union(Unionable):
    __module__ = "typing"
    __slots__ = ("__name__", "__qualname__", "__weakref__", "_choices", "_hashable", "_unhashable")
    _choices: tuple[Any, ...]
    _hashable: frozenset[object]
    _unhashable: list[object]
    __iter__ = None

    def __new__(cls, *args: object, **keywords: object) -> Any:
        raise TypeError("cannot create 'typing.Union' instances")

    def __init_subclass__(cls) -> None:
        raise TypeError("type 'typing.Union' is not an acceptable base type")

    def __class_getitem__(cls, choices: object) -> Any:
        return union_of(choices if type(choices) is tuple else (choices,))

    @property
    def __args__(self) -> tuple[Any, ...]:
        return self._choices

    @property
    def __origin__(self) -> type:
        return Union

    @property
    def __parameters__(self) -> tuple[Any, ...]:
        return parameters_of(self._choices)

    def __getitem__(self, given: object) -> Any:
        return union_of(substitute(self, given))

    def __or__(self, other: object) -> Any:
        return union_operator(self, other) if isinstance(other, type) else union_of((self, other))

    def __ror__(self, other: object) -> Any:
        return union_of((other, self))

    def __mro_entries__(self, bases: object) -> Any:
        raise TypeError(f"Cannot subclass {self!r}")

    def __instancecheck__(self, instance: object) -> bool:
        return isinstance(instance, self._choices)

    def __subclasscheck__(self, candidate: type) -> bool:
        return issubclass(candidate, self._choices)

    def __eq__(self, other: object) -> bool:
        if type(other) is not Union:
            return NotImplemented
        mine, theirs = self._unhashable, other._unhashable
        return self._hashable == other._hashable and len(mine) == len(theirs) and all(each in theirs for each in mine)

    def __hash__(self) -> int:
        return hash((self._hashable, *self._unhashable))

    def __repr__(self) -> str:
        return " | ".join(map(describe, self._choices))


# An alias has these itself. Those of its origin that it never has come first.
HIDDEN = frozenset(["__bases__", "__copy__", "__deepcopy__"])
OWN = HIDDEN | {
    *"__class__ __origin__ __args__ __unpacked__ __parameters__ __typing_unpacked_tuple_args__".split(),
    *"__mro_entries__ __reduce_ex__ __reduce__ _alias_parts".split(),
}


class GenericAlias(Unionable):
    __module__ = "types"
    __slots__ = ("__weakref__", "_alias_parts")
    _alias_parts: tuple[Any, tuple[Any, ...], bool]

    def __new__(cls, origin: Any, arguments: object, /) -> Any:
        alias = object.__new__(cls)
        parts = origin, arguments if isinstance(arguments, tuple) else (arguments,), False
        object.__setattr__(alias, "_alias_parts", parts)
        return alias

    @property
    def __origin__(self) -> Any:
        return self._alias_parts[0]

    @property
    def __args__(self) -> tuple[Any, ...]:
        return self._alias_parts[1]

    @property
    def __unpacked__(self) -> bool:
        return self._alias_parts[2]

    @property
    def __parameters__(self) -> tuple[Any, ...]:
        return parameters_of(self.__args__)

    @property
    def __typing_unpacked_tuple_args__(self) -> tuple[Any, ...] | None:
        return self.__args__ if self.__unpacked__ and self.__origin__ is tuple else None

    def __getattribute__(self, name: str) -> Any:
        return object.__getattribute__(self, name) if name in OWN else getattr(self.__origin__, name)

    def __dir__(self) -> list[str]:
        return list({*dir(self.__origin__), *(name for name in OWN - HIDDEN if name.endswith("__"))})

    def __getitem__(self, given: object) -> GenericAlias:
        alias: GenericAlias = GenericAlias(self.__origin__, substitute(self, given))
        return starred(alias) if self.__unpacked__ else alias

    def __iter__(self) -> Iterator[GenericAlias]:
        return iter([starred(self)])

    def __call__(self, /, *args: object, **keywords: object) -> Any:
        instance = self.__origin__(*args, **keywords)
        try:
            instance.__orig_class__ = self
        except AttributeError, TypeError:
            pass
        return instance

    def __mro_entries__(self, bases: tuple[object, ...]) -> tuple[Any, ...]:
        return (self.__origin__,)

    def __instancecheck__(self, instance: object) -> bool:
        raise TypeError("isinstance() argument 2 cannot be a parameterized generic")

    def __subclasscheck__(self, candidate: type) -> bool:
        raise TypeError("issubclass() argument 2 cannot be a parameterized generic")

    def __eq__(self, other: object) -> bool:
        return self._alias_parts == other._alias_parts if isinstance(other, GenericAlias) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.__origin__) ^ hash(self.__args__)

    def __reduce__(self) -> Any:
        if self.__unpacked__:
            return next, (Starring(self),)
        return type(self), (self.__origin__, self.__args__)

    def __repr__(self) -> str:
        return f"{'*' * self.__unpacked__}{describe(self.__origin__)}[{describe_all(self.__args__) or '()'}]"


class Starring:
    """Is pickled as the iterator whose one item is the starred alias."""

    def __init__(self, alias: GenericAlias) -> None:
        self.plain = GenericAlias(alias.__origin__, alias.__args__)

    def __next__(self) -> GenericAlias:
        return starred(self.plain)

    def __reduce__(self) -> Any:
        return iter, (self.plain,)


def starred(plain: GenericAlias) -> GenericAlias:
    alias = object.__new__(GenericAlias)
    alias._alias_parts = plain.__origin__, plain.__args__, True
    return alias
