//! The iterators of a deque. Invariant: one that finds the deque changed raises, and gives no more.

use super::ring::Deque;
use sidewinder_builtins::itself;
use sidewinder_core::prelude::*;

#[residual(writes())]
#[cold]
pub(super) fn mutated(class: Type) -> Exception {
    class.error("deque mutated during iteration")
}

macro_rules! iterators {
    ($($Iterator:ident $name:literal, $make:ident $method:literal, in $module:ident, |$deque:ident, $left:ident| $position:expr;)*) => {
        $(
            #[object]
            pub(super) struct $Iterator {
                #[immutable]
                deque: Deque,
                remaining: usize,
                #[immutable]
                changes: usize,
            }

            sidewinder_core::builtin_handles!($Iterator $name);

            #[builtin(traced, name = $method)]
            pub(super) fn $make(this: Deque) -> $Iterator {
                $Iterator::new(this, this.length(), this.changes())
            }

            mod $module {
                use super::*;

                #[builtin(static_method, name = "__new__")]
                fn new(_class: Class, deque: Deque, index: Option<i64>) -> $Iterator {
                    let remaining = deque.length().saturating_sub(index.unwrap_or(0).max(0) as usize);
                    $Iterator::new(deque, remaining, deque.changes())
                }

                #[builtin(traced, name = "__next__")]
                fn next(this: $Iterator) -> Result<Value> {
                    let ($deque, $left) = (this.deque(), this.remaining());
                    if $deque.changes() != this.changes() && ($left > 0 || !$Iterator::ENDS_QUIETLY) {
                        this.set_remaining(0);
                        return Err(mutated(Type::RuntimeError));
                    } else if $left == 0 {
                        return Ok(EXHAUSTED);
                    }
                    this.set_remaining($left - 1);
                    Ok($deque.get($position))
                }

                #[builtin(name = "__length_hint__")]
                fn length_hint(this: $Iterator) -> usize {
                    this.remaining()
                }

                #[builtin(name = "__reduce__")]
                fn reduce(this: $Iterator) -> Tuple {
                    let taken = from_length(this.deque().length().saturating_sub(this.remaining()));
                    Tuple::pair(class_of(this.value()).value(), Tuple::pair(this.deque().value(), taken).value())
                }

                pub const MEMBERS: &[Definition] = definitions![new, itself, next, length_hint, reduce];
            }
        )*

        #[collects]
        pub(super) fn install(cx: Cx, module: Module) {
            $(module.add_class(cx, Class::builtin(cx, ClassSpec::of::<$Iterator>($name).sealed(), $module::MEMBERS));)*
        }
    };
}

iterators! {
    DequeIterator "collections._deque_iterator", forwards "__iter__", in rightwards, |deque, left| deque.length() - left;
    DequeReverser "collections._deque_reverse_iterator", backwards "__reversed__", in leftwards, |deque, left| left - 1;
}

impl DequeIterator {
    /// Whether a change after its last item goes unnoticed.
    const ENDS_QUIETLY: bool = false;
}

impl DequeReverser {
    const ENDS_QUIETLY: bool = true;
}
