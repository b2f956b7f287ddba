//! `None`, `...` and `NotImplemented`, each the only instance of its class.

use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx, builtins: Module) {
    Type::NoneType.class().define(cx, definitions![new_none, show_none, none_is_true, hash_none]);
    Type::Ellipsis.class().define(cx, definitions![new_ellipsis, show_ellipsis, reduce]);
    let members = definitions![new_not_implemented, show_not_implemented, not_implemented_is_true, reduce];
    Type::NotImplementedType.class().define(cx, members);
    let constants =
        [("None", NONE), ("True", TRUE), ("False", FALSE), ("Ellipsis", ELLIPSIS), ("NotImplemented", NOT_IMPLEMENTED)];
    for index in 0..constants.len() {
        builtins.add(cx, constants[index].0, constants[index].1);
    }
}

macro_rules! singletons {
    ($($CONSTANT:ident $text:literal $new:ident $show:ident;)*) => {$(
        #[builtin(static_method, name = "__new__")]
        fn $new(class: Class, args: Args, keywords: Keywords) -> Result<Value> {
            class.record_as(class_of($CONSTANT))?;
            if args.is_empty() && keywords.names.is_none() {
                return Ok($CONSTANT);
            }
            Err(Type::TypeError.error_about("{} takes no arguments", $CONSTANT))
        }

        #[builtin(name = "__repr__")]
        fn $show(_this: Value) -> Str {
            Str::interned($text)
        }
    )*};
}

singletons! {
    NONE "None" new_none show_none;
    ELLIPSIS "Ellipsis" new_ellipsis show_ellipsis;
    NOT_IMPLEMENTED "NotImplemented" new_not_implemented show_not_implemented;
}

#[builtin(name = "__bool__")]
fn none_is_true(_this: Value) -> bool {
    false
}

#[builtin(name = "__hash__")]
fn hash_none(_this: Value) -> Option<i64> {
    simple_hash(NONE)
}

#[builtin(name = "__bool__")]
fn not_implemented_is_true(_this: Value) -> Result<bool> {
    Err(Type::TypeError.error("NotImplemented should not be used in a boolean context"))
}

/// It is pickled as the builtin of its name.
#[builtin(name = "__reduce__")]
fn reduce(cx: Cx, this: Value) -> Result<Str> {
    to_repr(cx, this)
}
