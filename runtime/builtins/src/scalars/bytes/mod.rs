//! `bytes`, `bytearray` and `memoryview`. Invariant: what the first two have alike is written once, over [`Binary`],
//! and returns exact instances of the receiver's kind.

mod array;
mod binary;
mod buffer;
mod creation;
mod editing;
mod exports;
mod formats;
mod hexadecimal;
mod iterators;
mod lending;
mod letters;
mod memory;
mod mutation;
mod percent;
mod region;
mod searching;
mod sequence;
mod shapes;
mod splitting;
mod typed;
mod view;
mod view_items;
mod view_methods;

use super::codecs::decode;
pub use array::ByteArray;
pub(super) use binary::Binary;
pub use binary::copy_bytes;
pub use buffer::Buffer;
pub(super) use creation::collect;
pub use formats::{ItemKind, narrow_real, widen_real};
pub use hexadecimal::hexadecimal;
pub use lending::ViewHolder;
pub(super) use percent::{narrowed, render};
pub use region::Region;
use sidewinder_core::prelude::*;
pub use typed::TypedArray;
use view::MemoryView;
pub use view_methods::view_of;

/// For a class whose instances are [`TypedArray`]s.
pub const BUFFER_METHODS: &[Definition] = definitions![view_methods::buffer, view_methods::release_buffer];

const SHARED: [&[Definition]; 8] = [
    sequence::METHODS,
    sequence::ORDERINGS,
    searching::METHODS,
    splitting::METHODS,
    editing::METHODS,
    letters::METHODS,
    percent::METHODS,
    definitions![decode, hexadecimal::hex, hexadecimal::fromhex, view_methods::buffer],
];

#[collects]
pub(super) fn install(cx: Cx, builtins: Module) {
    let bytes = Type::Bytes.class();
    bytes.define(cx, definitions![creation::new_bytes, creation::exact_bytes, sequence::hash, iterators::over_bytes]);
    bytes.define(cx, definitions![creation::new_arguments]);
    let array = Class::builtin(cx, ClassSpec::of::<ByteArray>("bytearray"), mutation::METHODS);
    array.define(cx, definitions![creation::new_array, creation::fill_array, iterators::over_array]);
    array.define(cx, definitions![view_methods::release_buffer]);
    array.set_own(cx, Name::Hash.str(), Some(NONE));
    for members in SHARED {
        bytes.define(cx, members);
        array.define(cx, members);
    }
    let view = Class::builtin(cx, ClassSpec::of::<MemoryView>("memoryview").sealed().weak(), view_methods::METHODS);
    view.define(cx, view_items::METHODS);
    view.define(cx, definitions![iterators::over_view]);
    iterators::install(cx);
    builtins.add_class(cx, array);
    builtins.add_class(cx, view);
}

/// Whether `class` is `bytes` or `bytearray`, or derives from one.
pub(crate) fn is_binary(class: Class) -> bool {
    [Type::Bytes.class().layout(), Record::default_of::<ByteArray>()].contains(&class.layout())
}
