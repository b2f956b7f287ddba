"""What type syntax evaluates to: `list[int]`, `int | None`, type parameters and `type` statements."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any

    type Evaluator = Callable[[int], Any] | None

VALUE_FORMAT = 1
NoneType = type(None)


def describe(argument: Any) -> str:
    if argument is ...:
        return "..."
    if argument is NoneType:
        return "None"
    if isinstance(argument, list):
        return f"[{describe_all(argument)}]"
    if isinstance(argument, (GenericAlias, Union)) or not hasattr(argument, "__qualname__"):
        return repr(argument)
    module = getattr(argument, "__module__", "builtins")
    return str(argument.__qualname__) if module == "builtins" else f"{module}.{argument.__qualname__}"


def describe_all(arguments: Iterable[object]) -> str:
    return ", ".join(map(describe, arguments))


def parameters_of(arguments: Iterable[Any]) -> tuple[Any, ...]:
    found: list[Any] = []
    for argument in arguments:
        if isinstance(argument, TypeParameter):
            found.append(argument)
        elif isinstance(argument, (list, tuple)):
            found += parameters_of(argument)
        elif type(argument) in (GenericAlias, Union, Unpacked):
            found += argument.__parameters__
    return tuple(dict.fromkeys(found))


def substitute(generic: Any, given: object) -> tuple[Any, ...]:
    """The arguments of `generic`, with the values in `given` in place of its parameters."""
    parameters, values = generic.__parameters__, list(given) if isinstance(given, tuple) else [given]
    if not parameters:
        raise TypeError(f"{generic!r} is not a generic class")
    for index, parameter in enumerate(parameters):
        end = len(values) - (len(parameters) - index - 1)
        if isinstance(parameter, TypeVarTuple) and end >= index:
            values[index:end] = [tuple(values[index:end])]
        elif index == len(values) and parameter.has_default():
            values.append(parameter.__default__)
    if len(values) != len(parameters):
        amount = "many" if len(values) > len(parameters) else "few"
        raise TypeError(f"Too {amount} arguments for {generic!r}; actual {len(values)}, expected {len(parameters)}")
    return replace(generic.__args__, dict(zip(parameters, values, strict=True)))


def replace(arguments: Iterable[Any], values: dict[Any, Any]) -> tuple[Any, ...]:
    replaced: list[Any] = []
    for argument in arguments:
        if isinstance(argument, TypeParameter):
            replaced.append(values[argument])
        elif isinstance(argument, Unpacked):
            replaced += values[argument.__parameters__[0]]
        elif isinstance(argument, list):
            replaced.append(list(replace(argument, values)))
        elif type(argument) is GenericAlias:
            replaced.append(GenericAlias(argument.__origin__, replace(argument.__args__, values)))
        elif type(argument) is Union:
            replaced.append(union_of(replace(argument.__args__, values)))
        else:
            replaced.append(argument)
    return tuple(replaced)


class Unionable:
    __slots__ = ()

    def __or__(self, other: object) -> Any:
        return union_operator(self, other)

    def __ror__(self, other: object) -> Any:
        return union_operator(other, self)


def union_operator(left: object, right: object) -> Any:
    if all(side is None or isinstance(side, (type, Unionable)) for side in (left, right)):
        return union_of((left, right))
    return NotImplemented


def union_of(choices: Iterable[Any]) -> Any:
    distinct: list[Any] = []
    for choice in choices:
        for member in choice.__args__ if type(choice) is Union else [NoneType if choice is None else choice]:
            if member not in distinct:
                distinct.append(member)
    return distinct[0] if len(distinct) == 1 else Union(tuple(distinct))


class Union(Unionable):
    __module__ = "typing"
    __slots__ = ("__args__",)

    def __init__(self, choices: tuple[Any, ...]) -> None:
        self.__args__ = choices

    def __class_getitem__(cls, choices: object) -> Any:
        return union_of(choices if isinstance(choices, tuple) else (choices,))

    @property
    def __origin__(self) -> type:
        return Union

    @property
    def __parameters__(self) -> tuple[Any, ...]:
        return parameters_of(self.__args__)

    def __getitem__(self, given: object) -> Any:
        return union_of(substitute(self, given))

    def __instancecheck__(self, instance: object) -> bool:
        return isinstance(instance, self.__args__)

    def __subclasscheck__(self, candidate: type) -> bool:
        return issubclass(candidate, self.__args__)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Union):
            return NotImplemented
        return len(self.__args__) == len(other.__args__) and all(choice in other.__args__ for choice in self.__args__)

    def __hash__(self) -> int:
        return hash(frozenset(self.__args__))

    def __repr__(self) -> str:
        return " | ".join(map(describe, self.__args__))


class GenericAlias(Unionable):
    """Any attribute that is not its own is its origin's."""

    __module__ = "types"
    __slots__ = ("__args__", "__origin__", "__unpacked__")

    def __init__(self, origin: Any, arguments: object, /) -> None:
        self.__origin__ = origin
        self.__args__ = arguments if isinstance(arguments, tuple) else (arguments,)
        self.__unpacked__ = False

    @property
    def __parameters__(self) -> tuple[Any, ...]:
        return parameters_of(self.__args__)

    def __getattr__(self, name: str) -> Any:
        if name in ("__bases__", "__copy__", "__deepcopy__", "__origin__"):
            raise AttributeError(name)
        return getattr(self.__origin__, name)

    def __getitem__(self, given: object) -> GenericAlias:
        return GenericAlias(self.__origin__, substitute(self, given))

    def __iter__(self) -> Iterator[GenericAlias]:
        starred = GenericAlias(self.__origin__, self.__args__)
        starred.__unpacked__ = True
        yield starred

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
        if not isinstance(other, GenericAlias):
            return NotImplemented
        return (self.__origin__, self.__args__, self.__unpacked__) == (
            other.__origin__,
            other.__args__,
            other.__unpacked__,
        )

    def __hash__(self) -> int:
        return hash(self.__origin__) ^ hash(self.__args__)

    def __repr__(self) -> str:
        return f"{'*' * self.__unpacked__}{describe(self.__origin__)}[{describe_all(self.__args__) or '()'}]"


class NoDefaultType:
    def __repr__(self) -> str:
        return "typing.NoDefault"


NoDefault = NoDefaultType()


class Lazy:
    """An attribute that the function in the attribute `evaluator` computes, once."""

    def __init__(self, evaluator: str, absent: object) -> None:
        self.evaluator, self.absent = evaluator, absent

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, instance: object, owner: type) -> Any:
        if instance is None:
            return self
        evaluate = getattr(instance, self.evaluator)
        value = self.absent if evaluate is None else evaluate(VALUE_FORMAT)
        setattr(instance, self.name, value)
        return value


class TypeParameter(Unionable):
    __default__ = Lazy("evaluate_default", NoDefault)
    __covariant__ = __contravariant__ = False
    __infer_variance__ = True

    def __init__(self, name: str, default: Evaluator) -> None:
        self.__name__, self.evaluate_default = name, default

    def has_default(self) -> bool:
        return self.evaluate_default is not None

    def __repr__(self) -> str:
        return self.__name__


class TypeVar(TypeParameter):
    __module__ = "typing"
    __bound__ = Lazy("evaluate_bound", None)
    __constraints__ = Lazy("evaluate_constraints", ())

    def __init__(self, name: str, bound: Evaluator, constraints: Evaluator, default: Evaluator) -> None:
        super().__init__(name, default)
        self.evaluate_bound, self.evaluate_constraints = bound, constraints


class TypeVarTuple(TypeParameter):
    __module__ = "typing"

    def __init__(self, name: str, default: Evaluator) -> None:
        super().__init__(name, default)
        self._unpacked = Unpacked(self)

    def __iter__(self) -> Iterator[Unpacked]:
        yield self._unpacked


class Unpacked:
    def __init__(self, parameter: TypeVarTuple) -> None:
        self.__args__ = self.__parameters__ = (parameter,)

    def __repr__(self) -> str:
        return f"typing.Unpack[{self.__args__[0]!r}]"


class ParamSpec(TypeParameter):
    __module__ = "typing"
    __bound__ = None

    def __init__(self, name: str, default: Evaluator) -> None:
        super().__init__(name, default)
        self.args, self.kwargs = ParamSpecPart(self, "args"), ParamSpecPart(self, "kwargs")


class ParamSpecPart:
    def __init__(self, origin: ParamSpec, part: str) -> None:
        self.__origin__, self._part = origin, part

    def __repr__(self) -> str:
        return f"{self.__origin__!r}.{self._part}"


def as_arguments(parameters: Iterable[TypeParameter]) -> tuple[Any, ...]:
    return tuple(next(iter(each)) if isinstance(each, TypeVarTuple) else each for each in parameters)


class TypeAliasType(Unionable):
    __module__ = "typing"
    __value__ = Lazy("evaluate_value", None)

    def __init__(self, name: str, parameters: tuple[TypeParameter, ...], value: Any) -> None:
        self.__name__, self.__type_params__, self.evaluate_value = name, parameters, value
        self.__parameters__, self.__module__ = as_arguments(parameters), value.__module__

    def __getitem__(self, arguments: object) -> GenericAlias:
        if not self.__type_params__:
            raise TypeError("Only generic type aliases are subscriptable")
        return GenericAlias(self, arguments)

    def __repr__(self) -> str:
        return self.__name__


class Generic:
    __module__ = "typing"
    __slots__ = ()
    __parameters__: tuple[Any, ...]

    def __init_subclass__(cls, /, **keywords: object) -> None:
        super().__init_subclass__(**keywords)
        bases = vars(cls).get("__orig_bases__", ())
        declared = [base for base in bases if getattr(base, "__origin__", None) is Generic]
        cls.__parameters__ = parameters_of(declared or bases)

    def __class_getitem__(cls, arguments: object) -> GenericAlias:
        if cls is not Generic and not cls.__parameters__:
            raise TypeError(f"{cls} is not a generic class")
        return GenericAlias(cls, arguments)


def generic_base(parameters: tuple[TypeParameter, ...]) -> GenericAlias:
    return GenericAlias(Generic, as_arguments(parameters))


make_type_var, make_type_var_tuple, make_param_spec, make_type_alias = TypeVar, TypeVarTuple, ParamSpec, TypeAliasType
