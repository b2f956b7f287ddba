//! `bytes`, as a sequence. It has none of the methods that treat it as text.

use super::codecs::{decode, encode};
use crate::containers::comparison_methods;
use crate::containers::sequences::{index_of, repetitions};
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx) {
    let class = Type::Bytes.class();
    class.define(cx, COMPARISONS);
    class.define(cx, definitions![new, repr, hash, len, item, has, iter, plus, times, reflected_times, decode]);
}

fn byte_of(value: Value, complaint: &str) -> Result<u8> {
    value.int().and_then(|n| u8::try_from(n).ok()).ok_or_else(|| Type::ValueError.error(complaint))
}

/// The contents of bytes, or of an iterable of ints.
#[collects]
pub(super) fn collect(cx: Cx, source: Value) -> Result<Vec<u8>> {
    if let Some(bytes) = Bytes::of(source) {
        return Ok(bytes.bytes().to_vec());
    } else if Str::of(source).is_some() || !is_iterable(source) {
        return Err(Type::TypeError.error_about("cannot convert '{}' object to bytes", source));
    }
    let (iterator, mut contents) = (iterate(cx, source)?, Vec::<u8>::new());
    while let Some(element) = next_item(cx, iterator)? {
        let number = to_integer(cx, element)?;
        contents.push(byte_of(number, "bytes must be in range(0, 256)")?);
    }
    Ok(contents)
}

#[builtin(static_method, name = "__new__")]
fn new(
    cx: Cx,
    class: Class,
    #[named] source: Option<Value>,
    #[named] encoding: Option<Str>,
    #[named] errors: Option<Str>,
) -> Result<Bytes> {
    let record = class.record_as(Type::Bytes.class())?;
    let source = source.unwrap_or(from_length(0));
    let contents = match Str::of(source) {
        Some(_) if encoding.is_none() => return Err(Type::TypeError.error("string argument without an encoding")),
        Some(text) => encode(text, encoding, errors)?.bytes().to_vec(),
        None if encoding.is_some() => return Err(Type::TypeError.error("encoding without a string argument")),
        None if errors.is_some() => return Err(Type::TypeError.error("errors without a string argument")),
        None if let Some(method) = class_of(source).lookup(Str::interned("__bytes__")) => {
            let result = call_method_0(cx, method, source)?;
            let complaint = || Type::TypeError.error_about("__bytes__ returned non-bytes (type {})", result);
            Bytes::of(result).ok_or_else(complaint)?.bytes().to_vec()
        }
        None if class_of(source).special(Name::Index).is_some() => {
            let count = usize::try_from(to_index(cx, source)?).map_err(|_| Type::ValueError.error("negative count"))?;
            cx.make_room(count)?;
            return Bytes::from_fn(record, count, |_| 0).ok_or_else(memory_error);
        }
        None => collect(cx, source)?,
    };
    Bytes::try_new_as(record, &contents).ok_or_else(memory_error)
}

comparison_methods!(compare_bytes, Bytes);

#[collects]
fn compare_bytes(cx: Cx, operator: Comparison, this: Bytes, other: Value) -> Result<Value> {
    let order = Bytes::of(other).map(|other| this.bytes().cmp(other.bytes()));
    Ok(if order.is_some() { from_bool(satisfies(operator, order)) } else { NOT_IMPLEMENTED })
}

#[builtin(name = "__repr__")]
fn repr(this: Bytes) -> Str {
    sidewinder_text::repr::bytes(this.bytes()).into()
}

#[builtin(name = "__hash__")]
fn hash(this: Bytes) -> i64 {
    Str::from_units(this.bytes()).hash()
}

#[builtin(traced, name = "__len__")]
fn len(this: Bytes) -> usize {
    this.len()
}

#[builtin(name = "__getitem__")]
fn item(cx: Cx, this: Bytes, key: Value) -> Result<Value> {
    if let Some(slice) = Slice::of(key) {
        let selection = slice.bounds(cx)?.within(this.len());
        return Ok(Bytes::new(&selection.positions().map(|position| this.get(position)).collect::<Vec<_>>()).value());
    }
    let index = index_of(cx, key, "byte")?;
    let position = position_in(this.len(), index).ok_or_else(|| Type::IndexError.error("index out of range"))?;
    Ok(from_length(this.get(position).into()))
}

#[builtin(name = "__contains__")]
fn has(cx: Cx, this: Bytes, sought: Value) -> Result<bool> {
    if let Some(part) = Bytes::of(sought) {
        return Ok(memchr::memmem::find(this.bytes(), part.bytes()).is_some());
    }
    let number = try_integer(cx, sought)?;
    let number =
        number.ok_or_else(|| Type::TypeError.error_about("a bytes-like object is required, not '{}'", sought))?;
    Ok(this.bytes().contains(&byte_of(number, "byte must be in range(0, 256)")?))
}

#[builtin(name = "__iter__")]
fn iter(this: Bytes) -> SequenceIterator {
    SequenceIterator::new(Bytes::exactly(this.value()).unwrap_or_else(|| Bytes::new(this.bytes())).value(), 0)
}

#[builtin(name = "__add__")]
fn plus(this: Bytes, other: Value) -> Result<Value> {
    let Some(other) = Bytes::of(other) else { return Ok(NOT_IMPLEMENTED) };
    Ok(Bytes::try_new(&[this.bytes(), other.bytes()].concat()).ok_or_else(memory_error)?.value())
}

#[builtin(name = "__mul__")]
fn times(cx: Cx, this: Bytes, count: Value) -> Result<Value> {
    let Some(count) = repetitions(cx, count)? else { return Ok(NOT_IMPLEMENTED) };
    cx.make_room(this.len().saturating_mul(count))?;
    Ok(Bytes::try_new(&repeat_bytes(this.bytes().to_vec(), count)?).ok_or_else(memory_error)?.value())
}

#[builtin(name = "__rmul__")]
fn reflected_times(cx: Cx, this: Bytes, count: Value) -> Result<Value> {
    times(cx, this, count)
}
