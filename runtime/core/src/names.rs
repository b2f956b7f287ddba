//! The names that the runtime itself looks up. Each is interned once, at boot.

use crate::prelude::*;
use sidewinder_compiler::{BinaryOperator, Comparison, UnaryOperator};

macro_rules! names {
    ($($Name:ident $text:literal)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Debug, Data)]
        pub enum Name { $($Name),* }

        impl Name {
            pub(crate) const ALL: &[Name] = &[$(Name::$Name),*];

            pub fn text(self) -> &'static str {
                [$($text),*][self as usize]
            }
        }
    };
}

names! {
    Add "__add__" ReflectedAdd "__radd__" InPlaceAdd "__iadd__"
    Subtract "__sub__" ReflectedSubtract "__rsub__" InPlaceSubtract "__isub__"
    Multiply "__mul__" ReflectedMultiply "__rmul__" InPlaceMultiply "__imul__"
    MatrixMultiply "__matmul__" ReflectedMatrixMultiply "__rmatmul__" InPlaceMatrixMultiply "__imatmul__"
    TrueDivide "__truediv__" ReflectedTrueDivide "__rtruediv__" InPlaceTrueDivide "__itruediv__"
    FloorDivide "__floordiv__" ReflectedFloorDivide "__rfloordiv__" InPlaceFloorDivide "__ifloordiv__"
    Modulo "__mod__" ReflectedModulo "__rmod__" InPlaceModulo "__imod__"
    Power "__pow__" ReflectedPower "__rpow__" InPlacePower "__ipow__"
    ShiftLeft "__lshift__" ReflectedShiftLeft "__rlshift__" InPlaceShiftLeft "__ilshift__"
    ShiftRight "__rshift__" ReflectedShiftRight "__rrshift__" InPlaceShiftRight "__irshift__"
    And "__and__" ReflectedAnd "__rand__" InPlaceAnd "__iand__"
    Or "__or__" ReflectedOr "__ror__" InPlaceOr "__ior__"
    Xor "__xor__" ReflectedXor "__rxor__" InPlaceXor "__ixor__"
    Less "__lt__" LessOrEqual "__le__" Equal "__eq__" NotEqual "__ne__" Greater "__gt__" GreaterOrEqual "__ge__"
    Negative "__neg__" Positive "__pos__" Invert "__invert__" Abs "__abs__"
    DivMod "__divmod__" ReflectedDivMod "__rdivmod__" Round "__round__"
    Bool "__bool__" Index "__index__" Int "__int__" Float "__float__" Hash "__hash__"
    Repr "__repr__" Str "__str__" Format "__format__"
    Len "__len__" GetItem "__getitem__" SetItem "__setitem__" DeleteItem "__delitem__" Contains "__contains__"
    Missing "__missing__" ClassGetItem "__class_getitem__" Keys "keys"
    Reversed "__reversed__" Iter "__iter__" Next "__next__" Send "send" Throw "throw" Close "close" Value "value"
    GetAttribute "__getattribute__" GetAttr "__getattr__" SetAttr "__setattr__" DeleteAttr "__delattr__"
    Get "__get__" Set "__set__" Delete "__delete__"
    Call "__call__" New "__new__" Init "__init__" Enter "__enter__" Exit "__exit__"
    InstanceCheck "__instancecheck__" SubclassCheck "__subclasscheck__"
    Class "__class__" Dict "__dict__" Slots "__slots__" WeakRef "__weakref__" StaticAttributes "__static_attributes__"
    Name "__name__" QualifiedName "__qualname__" Module "__module__" Doc "__doc__" All "__all__" File "__file__"
    Await "__await__" AsyncIter "__aiter__" AsyncNext "__anext__" AsyncEnter "__aenter__" AsyncExit "__aexit__"
    MatchArgs "__match_args__" MappingGet "get"
    Del "__del__" Builtins "__builtins__"
    Sys "sys" Stdin "stdin" Stdout "stdout" Stderr "stderr" Write "write"
    Import "__import__" BuildClass "__build_class__"
}

#[residual(pure)]
impl Name {
    #[inline(always)]
    pub fn str(self) -> Str {
        Str::of(vm().names().get(self as usize)).expect("every name is interned")
    }

    /// The plain, reflected and in-place methods. The table above follows the order of the operators.
    pub fn of_binary(operator: BinaryOperator) -> (Name, Name, Name) {
        let first = Name::Add as usize + operator as usize * 3;
        (Name::ALL[first], Name::ALL[first + 1], Name::ALL[first + 2])
    }

    pub fn of_comparison(operator: Comparison) -> Name {
        Name::ALL[Name::Less as usize + operator as usize]
    }

    pub fn of_unary(operator: UnaryOperator) -> Name {
        Name::ALL[Name::Negative as usize + operator as usize]
    }
}

impl Name {
    /// Whether CPython's types have a slot for the special method with this name.
    pub(crate) fn is_slot(name: &str) -> bool {
        let plain_methods = [
            "format",
            "dir",
            "sizeof",
            "reduce",
            "reduce_ex",
            "getstate",
            "setstate",
            "getnewargs",
            "enter",
            "exit",
            "round",
            "trunc",
            "floor",
            "ceil",
            "reversed",
            "length_hint",
            "missing",
            "instancecheck",
            "subclasscheck",
            "subclasses",
            "set_name",
            "bytes",
            "complex",
            "copy",
            "deepcopy",
            "replace",
            "alloc",
            "fspath",
        ];
        name.strip_prefix("__")
            .and_then(|name| name.strip_suffix("__"))
            .is_some_and(|name| !plain_methods.contains(&name))
    }
}
