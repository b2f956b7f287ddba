//! The builtins that CPython has and this VM lacks. Invariant: calling one says so, where a `NameError` would mislead.

use sidewinder_core::prelude::*;

macro_rules! absent {
    ($($function:ident)*) => {
        $(
            #[builtin]
            fn $function(_args: Args, _keywords: Keywords) -> Result<()> {
                Err(unsupported(concat!("the builtin ", stringify!($function), "()")))
            }
        )*

        const FUNCTIONS: &[Definition] = definitions![$($function),*];
    };
}

absent!(input open);

#[collects]
pub(super) fn install(cx: Cx, builtins: Module) {
    builtins.define(cx, FUNCTIONS);
}
