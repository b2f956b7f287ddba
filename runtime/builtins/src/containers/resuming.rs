//! How iterators are pickled and copied: as a call that makes one afresh, and perhaps a state that moves it on.

use sidewinder_core::prelude::*;

/// What `__reduce__` returns.
pub(crate) fn reduction(maker: Value, arguments: &[Value], state: Option<Value>) -> Tuple {
    Tuple::new(&[maker, Tuple::new(arguments).value()].into_iter().chain(state).collect::<Vec<_>>())
}

/// The same, for one that the builtin `name` makes.
pub fn reduction_by(name: &str, arguments: &[Value], state: Option<Value>) -> Result<Tuple> {
    let maker = vm().builtins().get_name(Str::from_text(name)).ok_or_else(|| Type::AttributeError.error(name))?;
    Ok(reduction(maker, arguments, state))
}

/// For one that is at `index` of its sequence, or has ended and is then made from `empty`.
pub fn reduction_at(sequence: Option<Value>, index: usize, empty: Value) -> Result<Tuple> {
    reduction_by("iter", &[sequence.unwrap_or(empty)], sequence.map(|_| from_length(index)))
}

/// The argument of `__setstate__`, which is an index.
pub fn position_from(state: Value) -> Result<i64> {
    let number = as_big(state).ok_or_else(|| Type::TypeError.error("an integer is required"))?;
    i64::try_from(number).map_err(|_| Type::OverflowError.error("Python int too large to convert to C ssize_t"))
}

/// Defines `$module::RESUMING`, the methods of an iterator that has an `index` into the optional `$source`.
#[macro_export]
macro_rules! resuming_methods {
    ($module:ident: $Iterator:ident, $source:ident, $length:ident, $empty:expr) => {
        mod $module {
            use super::*;

            pub const RESUMING: &[Definition] = definitions![length_hint, reduce, set_state];

            #[builtin(name = "__length_hint__")]
            fn length_hint(this: $Iterator) -> usize {
                this.$source().map_or(0, |source| source.$length().saturating_sub(this.index()))
            }

            #[builtin(name = "__reduce__")]
            fn reduce(this: $Iterator) -> Result<Tuple> {
                $crate::reduction_at(this.$source().map(|source| source.value()), this.index(), $empty.value())
            }

            #[builtin(name = "__setstate__")]
            fn set_state(this: $Iterator, state: Value) -> Result<()> {
                let index = $crate::position_from(state)?.max(0) as usize;
                this.set_index(index.min(this.$source().map_or(0, |source| source.$length())));
                Ok(())
            }
        }
    };
}
