//! The builtins that CPython has and this VM lacks. Invariant: calling one says so, where a `NameError` would mislead.

use sidewinder_core::prelude::*;

macro_rules! absent {
    (functions { $($function:ident)* } classes { $($class:ident)* }) => {
        $(
            #[builtin]
            fn $function(_args: Args, _keywords: Keywords) -> Result<()> {
                Err(refusal(stringify!($function)))
            }
        )*

        const FUNCTIONS: &[Definition] = definitions![$($function),*];
        /// They are real classes with no instances, so `isinstance` can be asked about them.
        const CLASSES: &[&str] = &[$(stringify!($class)),*];
    };
}

absent! {
    functions { breakpoint help input open }
    classes { bytearray complex memoryview }
}

#[collects]
pub(super) fn install(cx: Cx, builtins: Module) {
    builtins.define(cx, FUNCTIONS);
    for index in 0..CLASSES.len() {
        let class = Class::builtin(cx, ClassSpec::derived(CLASSES[index], Type::Object), definitions![new]);
        builtins.add_class(cx, class);
    }
}

#[builtin(static_method, name = "__new__")]
fn new(class: Class, _args: Args, _keywords: Keywords) -> Result<()> {
    let builtin = class.mro().find(|base| base.is_builtin()).expect("`object` is one");
    Err(refusal(&builtin.name().to_string()))
}

fn refusal(name: &str) -> Exception {
    unsupported(format!("the builtin {name}()"))
}
