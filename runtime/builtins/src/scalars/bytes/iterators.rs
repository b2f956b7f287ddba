//! The iterators of `bytes`, `bytearray` and `memoryview`.

use super::array::ByteArray;
use super::view::MemoryView;
use crate::containers::itself;
use sidewinder_core::builtin_handles;
use sidewinder_core::prelude::*;

macro_rules! iterators {
    ($($Iterator:ident $name:literal of $Source:ident by $length:ident, $next:ident, $hint:ident, $item:ident;)*) => {
        $(
            #[object]
            pub(super) struct $Iterator {
                /// `None` once it is exhausted, so that it stays so.
                source: Option<$Source>,
                index: usize,
            }

            builtin_handles!($Iterator $name);

            #[builtin(traced, name = "__next__")]
            #[inline(always)]
            fn $next(this: $Iterator) -> Result<Value> {
                let index = this.index();
                if let Some(source) = this.source() && index < source.$length() {
                    this.set_index(index + 1);
                    return $item(source, index);
                }
                this.set_source(None);
                Ok(EXHAUSTED)
            }

            #[builtin(name = "__length_hint__")]
            fn $hint(this: $Iterator) -> usize {
                this.source().map_or(0, |source| source.$length().saturating_sub(this.index()))
            }
        )*

        #[collects]
        pub(super) fn install(cx: Cx) {
            $(Class::builtin(cx, ClassSpec::of::<$Iterator>($name).sealed(), definitions![itself, $next, $hint]);)*
        }
    };
}

iterators! {
    BytesIterator "bytes_iterator" of Bytes by len, next_in_bytes, left_in_bytes, item_of_bytes;
    ByteArrayIterator "bytearray_iterator" of ByteArray by length, next_in_array, left_in_array, item_of_array;
    MemoryIterator "memory_iterator" of MemoryView by length, next_in_view, left_in_view, item_of_view;
}

#[traced]
fn item_of_bytes(bytes: Bytes, index: usize) -> Result<Value> {
    Ok(from_length(bytes.get(index) as usize))
}

#[traced]
fn item_of_array(array: ByteArray, index: usize) -> Result<Value> {
    Ok(from_length(array.get(index) as usize))
}

#[traced]
fn item_of_view(view: MemoryView, index: usize) -> Result<Value> {
    view.open()?.item(index)
}

#[builtin(traced, name = "__iter__")]
pub(super) fn over_bytes(this: Bytes) -> BytesIterator {
    BytesIterator::new(Some(this), 0)
}

#[builtin(traced, name = "__iter__")]
pub(super) fn over_array(this: ByteArray) -> ByteArrayIterator {
    ByteArrayIterator::new(Some(this), 0)
}

#[builtin(traced, name = "__iter__")]
pub(super) fn over_view(this: MemoryView) -> Result<MemoryIterator> {
    Ok(MemoryIterator::new(Some(this.open()?), 0))
}
