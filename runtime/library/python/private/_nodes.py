"""The classes of `_ast`. Invariant: they are made from the compiler's grammar, whose format `grammar.rs` describes."""

POSITION = ("lineno", "col_offset", "end_lineno", "end_col_offset")
REPR_DEPTH = 3
NONE_TYPE = type(None)
CLASSES: dict[str, type] = {"identifier": str, "string": str, "int": int, "constant": object}


def deprecated(message: str) -> None:
    from warnings import warn  # noqa: PLC0415 - few programs get here

    warn(f"{message} in Python 3.15.", DeprecationWarning, stacklevel=1)


class AST:
    __module__ = "ast"
    _fields: tuple[str, ...] = ()
    _attributes: tuple[str, ...] = ()
    __match_args__ = ()

    def __init__(self, /, *args: object, **keywords: object) -> None:
        kind = type(self)
        fields, name = kind._fields, kind.__name__
        if len(args) > len(fields):
            plural = "" if len(fields) == 1 else "s"
            raise TypeError(f"{name} constructor takes at most {len(fields)} positional argument{plural}")
        for index, value in enumerate(args):
            setattr(self, fields[index], value)
        missing = list(fields[len(args) :])
        for key, value in keywords.items():
            if key in missing:
                missing.remove(key)
            elif key in fields:
                raise TypeError(f"{name} got multiple values for argument {key!r}")
            elif key not in kind._attributes:
                deprecated(
                    f"{name}.__init__ got an unexpected keyword argument {key!r}. "
                    "Support for arbitrary keyword arguments is deprecated and will be removed"
                )
            setattr(self, key, value)
        types = getattr(kind, "_field_types", None) if missing else None
        for field in missing if types is not None else ():
            holds = types.get(field) if types else None
            if holds is None:
                deprecated(f"Field {field!r} is missing from {name}._field_types. This will become an error")
            elif getattr(holds, "__origin__", None) is list:
                setattr(self, field, [])
            elif holds is CLASSES["expr_context"]:
                setattr(self, field, SHARED["Load"])
            elif not is_union(holds):
                deprecated(
                    f"{name}.__init__ missing 1 required positional argument: {field!r}. This will become an error"
                )

    def __repr__(self) -> str:
        return show(self, REPR_DEPTH, ())

    def __reduce__(self) -> tuple[object, ...]:
        # The placeholders keep the constructor from complaining of missing fields.
        count = 0
        while count < len(self._fields) and self._fields[count] in self.__dict__:
            count += 1
        return type(self), (None,) * count, self.__dict__

    def __replace__(self, /, **changes: object) -> AST:
        kind = type(self)
        known = (*kind._fields, *kind._attributes)
        for key in changes:
            if key not in known:
                raise TypeError(f"{kind.__name__}.__replace__ got an unexpected keyword argument {key!r}.")
        values = {key: value for key, value in self.__dict__.items() if key in known} | changes
        types = getattr(kind, "_field_types", {})
        missing = sorted(
            repr(field) for field in kind._fields if field not in values and not is_union(types.get(field))
        )
        if missing:
            count = f"{len(missing)} keyword argument{'' if len(missing) == 1 else 's'}"
            raise TypeError(f"{kind.__name__}.__replace__ missing {count}: {', '.join(missing)}.")
        return kind(**values)


SHARED: dict[str, AST] = {}


def is_union(holds: object) -> bool:
    return type(holds) is type(int | NONE_TYPE)


def show(value: object, depth: int, outer: tuple[int, ...]) -> str:
    if not isinstance(value, AST):
        return repr(value)
    name = type(value).__name__
    if depth <= 0 or id(value) in outer:
        return f"{name}(...)"
    inner = (*outer, id(value))
    fields = [f"{field}={show_field(getattr(value, field), depth - 1, inner)}" for field in value._fields]
    return f"{name}({', '.join(fields)})"


def show_field(value: object, depth: int, outer: tuple[int, ...]) -> str:
    if not isinstance(value, (list, tuple)) or not value:
        return show(value, depth, outer)
    first, *rest = value
    items = [show(first, depth, outer), *["..." for _ in rest[1:2]], *[show(last, depth, outer) for last in rest[-1:]]]
    return f"[{', '.join(items)}]" if isinstance(value, list) else f"({', '.join(items)})"


class FieldTypes:
    """A class's `_field_types`, which are worked out on first use to keep the import quick."""

    def __init__(self, declared: dict[str, str]) -> None:
        self.declared = declared
        self.types: dict[str, object] | None = None

    def __get__(self, instance: object, owner: type) -> dict[str, object]:
        if self.types is None:
            self.types = {field: self.resolve(holds) for field, holds in self.declared.items()}
        return self.types

    @staticmethod
    def resolve(holds: str) -> object:
        item = CLASSES[holds.rstrip("?*")]
        if holds.endswith("*"):
            return list.__class_getitem__(item)
        return item | NONE_TYPE if holds.endswith("?") else item


def make_class(line: str, base: type) -> type:
    name, *words = line.split()
    declared = dict(word.split(":") for word in words if ":" in word)
    fields = tuple(declared)
    members: dict[str, object] = {"_fields": fields, "__match_args__": fields, "__module__": "ast"}
    members |= {field: None for field, holds in declared.items() if holds.endswith("?")}
    if base is AST:
        members["_attributes"] = POSITION if "@" in line else ()
    if "@" in words:
        members |= {"end_lineno": None, "end_col_offset": None}
    if fields or base is not AST:
        signature = ", ".join([f"{holds} {field}" for field, holds in declared.items()])
        members |= {"_field_types": FieldTypes(declared), "__doc__": f"{name}({signature})" if fields else name}
    return type(name, (base,), members)


def make_classes(grammar: str) -> tuple[tuple[type, ...], tuple[AST | None, ...]]:
    """The class of each line, then `AST`; and the one instance that parsing uses, for those that have no state."""
    classes: list[type] = []
    family: type = AST
    for line in grammar.splitlines():
        is_member = line.startswith(" ")
        made = make_class(line, family if is_member else AST)
        family = family if is_member else made
        CLASSES[made.__name__] = made
        classes.append(made)
        if is_member and ":" not in line and not hasattr(made, "end_lineno"):
            SHARED[made.__name__] = made()
    return (*classes, AST), tuple(SHARED.get(made.__name__) for made in classes)
