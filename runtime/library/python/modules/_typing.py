"""Type parameters, `type` statements and `Generic`. Checking and substituting arguments is left to `typing`."""

import sys

import _sidewinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any

    type Evaluator = Callable[[int], Any] | None

VALUE_FORMAT, STRING_FORMAT = 1, 4
aliases: Any = _sidewinder.private_module("_aliases")
Union = aliases.Union


def typing() -> Any:
    import typing

    return typing


# `typing` makes it a method, which like a builtin must not be bound.
@staticmethod  # type: ignore[misc]
def _idfunc(value: Any, /) -> Any:
    return value


class Sealed:
    __slots__ = ()

    def __init_subclass__(cls, /, **keywords: object) -> None:
        for base in cls.__bases__:
            if base.__module__ == "typing" and issubclass(base, Sealed):
                raise TypeError(f"type 'typing.{base.__name__}' is not an acceptable base type")

    def __mro_entries__(self, bases: object) -> Any:
        raise TypeError(f"Cannot subclass an instance of {type(self).__name__}")


class NoDefaultType:
    __module__ = "builtins"
    __slots__ = ()

    def __new__(cls) -> Any:
        return NoDefault

    def __repr__(self) -> str:
        return "typing.NoDefault"

    def __reduce__(self) -> str:
        return "NoDefault"


NoDefault = object.__new__(NoDefaultType)


class Lazy:
    """A value that is given, or that a function computes when it is first asked for."""

    def __init__(self, value: Any, evaluate: Evaluator = None) -> None:
        self.value, self.evaluate, self.is_known = value, evaluate, evaluate is None

    def get(self) -> Any:
        if not self.is_known and self.evaluate:
            self.value, self.is_known = self.evaluate(VALUE_FORMAT), True
        return self.value

    def evaluator(self, is_absent: Callable[[Any], bool]) -> Evaluator:
        return self.evaluate or (None if is_absent(self.value) else self.constant)

    def constant(self, format: int, /) -> Any:
        if format != STRING_FORMAT:
            return self.value
        return f"({aliases.describe_all(self.value)})" if type(self.value) is tuple else aliases.describe(self.value)


def read_only(name: str) -> Any:
    return property(lambda self: self._fields[name])


def lazy(name: str) -> Any:
    return property(lambda self: self._fields[name].get())


def evaluator_of(name: str, is_absent: Callable[[Any], bool]) -> Any:
    return property(lambda self: self._fields[name].evaluator(is_absent))


def make(cls: Any, name: str, module: str | None, **fields: Any) -> Any:
    if not isinstance(name, str):
        raise TypeError(f"{cls.__name__.lower()}() argument 'name' must be str, not {type(name).__name__}")
    made = object.__new__(cls)
    object.__setattr__(made, "_fields", {"name": name, "module": module, **fields})
    return made


def variance(covariant: object, contravariant: object, is_inferred: object) -> dict[str, bool]:
    if covariant and contravariant:
        raise ValueError("Bivariant types are not supported.")
    if is_inferred and (covariant or contravariant):
        raise ValueError("Variance cannot be specified with infer_variance.")
    return {"covariant": bool(covariant), "contravariant": bool(contravariant), "is_inferred": bool(is_inferred)}


def checked_bound(bound: Any) -> Lazy:
    return Lazy(bound if bound is None else typing()._type_check(bound, "Bound must be a type."))


class Named(Sealed):
    """Is pickled as the global of its name, in the module that made it."""

    __slots__ = ("_fields",)
    _fields: dict[str, Any]

    __name__ = read_only("name")

    def __reduce__(self) -> str:
        return self._fields["name"]  # type: ignore[no-any-return]

    def __repr__(self) -> str:
        return self._fields["name"]  # type: ignore[no-any-return]


class Parameter(Named):
    __default__, evaluate_default = lazy("default"), evaluator_of("default", lambda value: value is NoDefault)

    def has_default(self) -> bool:
        return self.evaluate_default is not None


def make_parameter(cls: Any, name: str, **fields: Any) -> Any:
    """For a constructor, whose caller's module the parameter belongs to."""
    parameter = make(cls, name, None, **fields)
    parameter.__module__ = sys._getframemodulename()
    return parameter


class Variant(Parameter):
    __covariant__, __contravariant__ = read_only("covariant"), read_only("contravariant")
    __infer_variance__, __bound__ = read_only("is_inferred"), lazy("bound")

    def __repr__(self) -> str:
        sign = "+" if self.__covariant__ else "-" if self.__contravariant__ else "~"
        return sign * (not self.__infer_variance__) + super().__repr__()

    def __or__(self, other: object) -> Any:
        return Union[self, other]

    def __ror__(self, other: object) -> Any:
        return Union[other, self]


class TypeVar(Variant):
    __module__ = "typing"
    __constraints__, evaluate_constraints = lazy("constraints"), evaluator_of("constraints", lambda value: not value)
    evaluate_bound = evaluator_of("bound", lambda value: value is None)

    def __new__(
        cls,
        name: str,
        *constraints: Any,
        bound: Any = None,
        default: Any = NoDefault,
        covariant: bool = False,
        contravariant: bool = False,
        infer_variance: bool = False,
    ) -> Any:
        fields = {**variance(covariant, contravariant, infer_variance), "bound": checked_bound(bound)}
        if len(constraints) == 1:
            raise TypeError("A single constraint is not allowed")
        if constraints and bound is not None:
            raise TypeError("Constraints cannot be combined with bound=...")
        return make_parameter(cls, name, constraints=Lazy(constraints), default=Lazy(default), **fields)

    def __typing_subst__(self, argument: Any) -> Any:
        return typing()._typevar_subst(self, argument)

    def __typing_prepare_subst__(self, alias: Any, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
        index = alias.__parameters__.index(self)
        if index < len(arguments):
            return arguments
        if index == len(arguments) and self.has_default():
            return (*arguments, self.__default__)
        raise TypeError(f"Too few arguments for {alias!r}; actual {len(arguments)}, expected at least {index + 1}")


class ParamSpecPart(Sealed):
    __slots__ = ("__origin__", "__weakref__")

    def __init__(self, origin: Any) -> None:
        self.__origin__ = origin

    def __eq__(self, other: Any) -> bool:
        return self.__origin__ == other.__origin__ if type(other) is type(self) else NotImplemented

    def __repr__(self) -> str:
        origin = self.__origin__.__name__ if type(self.__origin__) is ParamSpec else repr(self.__origin__)
        return f"{origin}.{type(self).__name__.removeprefix('ParamSpec').lower()}"

    def __reduce__(self) -> Any:
        return type(self), (self.__origin__,)


class ParamSpecArgs(ParamSpecPart):
    __module__ = "typing"
    __slots__ = ()


class ParamSpecKwargs(ParamSpecPart):
    __module__ = "typing"
    __slots__ = ()


class ParamSpec(Variant):
    __module__ = "typing"
    args, kwargs = property(ParamSpecArgs), property(ParamSpecKwargs)

    def __new__(
        cls,
        name: str,
        *,
        bound: Any = None,
        default: Any = NoDefault,
        covariant: bool = False,
        contravariant: bool = False,
        infer_variance: bool = False,
    ) -> Any:
        fields = variance(covariant, contravariant, infer_variance)
        return make_parameter(cls, name, bound=checked_bound(bound), default=Lazy(default), **fields)

    def __typing_subst__(self, argument: Any) -> Any:
        return typing()._paramspec_subst(self, argument)

    def __typing_prepare_subst__(self, alias: Any, arguments: Any) -> Any:
        return typing()._paramspec_prepare_subst(self, alias, arguments)


class TypeVarTuple(Parameter):
    __module__ = "typing"

    def __new__(cls, name: str, *, default: Any = NoDefault) -> Any:
        return make_parameter(cls, name, default=Lazy(default))

    def __iter__(self) -> Iterator[Any]:
        yield typing().Unpack[self]

    def __typing_subst__(self, argument: Any) -> Any:
        raise TypeError("Substitution of bare TypeVarTuple is not supported")

    def __typing_prepare_subst__(self, alias: Any, arguments: Any) -> Any:
        return typing()._typevartuple_prepare_subst(self, alias, arguments)


def as_arguments(parameters: Iterable[Any]) -> tuple[Any, ...]:
    return tuple(next(iter(each)) if type(each) is TypeVarTuple else each for each in parameters)


class TypeAliasType(Named, aliases.Unionable):  # type: ignore[misc]
    __module__ = "typing"
    __slots__ = ()
    __value__, evaluate_value = lazy("value"), evaluator_of("value", lambda value: False)
    __type_params__ = read_only("parameters")

    def __new__(cls, name: str, value: Any, *, type_params: tuple[Any, ...] = ()) -> Any:
        if not isinstance(type_params, tuple):
            raise TypeError("type_params must be a tuple")
        follows_default = False
        for parameter in type_params:
            if not isinstance(parameter, Parameter):
                raise TypeError(f"Expected a type param, got {parameter!r}")
            if follows_default and not parameter.has_default():
                raise TypeError(f"non-default type parameter '{parameter!r}' follows default type parameter")
            follows_default = parameter.has_default()
        return make(cls, name, sys._getframemodulename(), value=Lazy(value), parameters=type_params)

    def __getattribute__(self, name: str) -> Any:
        return self._fields["module"] if name == "__module__" else object.__getattribute__(self, name)

    @property
    def __parameters__(self) -> tuple[Any, ...]:
        return as_arguments(self.__type_params__)

    def __getitem__(self, arguments: object) -> Any:
        if not self.__type_params__:
            raise TypeError("Only generic type aliases are subscriptable")
        return aliases.GenericAlias(self, arguments)


class Generic:
    """The base of classes that have type parameters."""

    __module__ = "typing"
    __slots__ = ()

    def __init_subclass__(cls, /, *args: object, **keywords: object) -> None:
        typing()._generic_init_subclass(cls, *args, **keywords)

    def __class_getitem__(cls, arguments: object) -> Any:
        return typing()._generic_class_getitem(cls, arguments)


# What the compiled code of type syntax calls.
INFERRED = variance(covariant=False, contravariant=False, is_inferred=True)


def make_type_var(name: str, bound: Evaluator, constraints: Evaluator, default: Evaluator) -> Any:
    fields = {"bound": Lazy(None, bound), "constraints": Lazy((), constraints), "default": Lazy(NoDefault, default)}
    return make(TypeVar, name, None, **fields, **INFERRED)


def make_type_var_tuple(name: str, default: Evaluator) -> Any:
    return make(TypeVarTuple, name, None, default=Lazy(NoDefault, default))


def make_param_spec(name: str, default: Evaluator) -> Any:
    return make(ParamSpec, name, None, bound=Lazy(None), default=Lazy(NoDefault, default), **INFERRED)


def make_type_alias(name: str, parameters: tuple[Any, ...], value: Any) -> Any:
    return make(TypeAliasType, name, value.__module__, value=Lazy(None, value), parameters=parameters)


def generic_base(parameters: tuple[Any, ...]) -> Any:
    return typing()._GenericAlias(Generic, as_arguments(parameters))
