//! The iterators of `bytes`, `bytearray` and `memoryview`.

use super::array::ByteArray;
use super::view::MemoryView;
use super::view_items::flat;
use crate::containers::itself;
use sidewinder_core::builtin_handles;
use sidewinder_core::prelude::*;

macro_rules! iterators {
    ($($Iterator:ident $name:literal of $Source:ident by $length:ident, $next:ident, $item:ident;)*) => {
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
        )*
    };
}

iterators! {
    BytesIterator "bytes_iterator" of Bytes by len, next_in_bytes, item_of_bytes;
    ByteArrayIterator "bytearray_iterator" of ByteArray by length, next_in_array, item_of_array;
    MemoryIterator "memory_iterator" of MemoryView by length, next_in_view, item_of_view;
}

crate::resuming_methods!(in_bytes: BytesIterator, source, len, Tuple::new(&[]));
crate::resuming_methods!(in_array: ByteArrayIterator, source, length, Tuple::new(&[]));

#[collects]
pub(super) fn install(cx: Cx) {
    let class = Class::builtin(cx, ClassSpec::of::<BytesIterator>("bytes_iterator").sealed(), in_bytes::RESUMING);
    class.define(cx, definitions![itself, next_in_bytes]);
    let class =
        Class::builtin(cx, ClassSpec::of::<ByteArrayIterator>("bytearray_iterator").sealed(), in_array::RESUMING);
    class.define(cx, definitions![itself, next_in_array]);
    Class::builtin(cx, ClassSpec::of::<MemoryIterator>("memory_iterator").sealed(), definitions![itself, next_in_view]);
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
    Ok(MemoryIterator::new(Some(flat(this)?), 0))
}
