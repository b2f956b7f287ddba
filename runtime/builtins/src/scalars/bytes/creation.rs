//! Making `bytes` and `bytearray` from other values.

use super::array::ByteArray;
use super::binary::{BYTE_RANGE, fixed, to_byte};
use super::lending;
use super::view::MemoryView;
use crate::containers::sequences::repetitions;
use crate::scalars::codecs::encode;
use sidewinder_core::prelude::*;

/// The bytes of a buffer, which need not be contiguous.
#[collects]
pub(super) fn buffer_contents(cx: Cx, source: Value) -> Result<Option<Vec<u8>>> {
    if let Some(view) = MemoryView::onto(source)? {
        let view = view.open()?;
        return check_scratch(view.size(), view.size() * 2).map(|()| Some(view.to_vec()));
    }
    let Some(view) = lending::borrow(cx, source, lending::FULL_READ_ONLY)? else { return Ok(None) };
    let contents = view.to_vec();
    lending::release(cx, view);
    Ok(Some(contents))
}

#[collects]
pub(super) fn drain(cx: Cx, iterable: Value, complaint: &'static str) -> Result<Vec<u8>> {
    let numbers = List::empty();
    let consumer = Consumer::start(cx, Purpose::AppendByte, numbers.value(), iterable)?;
    let mut contents = Vec::<u8>::new();
    loop {
        let refused = consumer.next_refused(cx)?;
        make_room(&mut contents, numbers.length() + 1)?;
        contents.extend(numbers.to_vec().into_iter().filter_map(|number| Some(number.int()? as u8)));
        numbers.splice(0, numbers.length(), 0)?;
        let Some(element) = refused else { return Ok(contents) };
        let byte = to_byte(cx, element, complaint)?;
        contents.push(byte);
    }
}

/// What `__bytes__` returns, if there is one.
#[collects]
pub(super) fn converted(cx: Cx, source: Value) -> Result<Option<Bytes>> {
    let Some(method) = class_of(source).lookup(Str::interned("__bytes__")) else { return Ok(None) };
    let result = call_method_0(cx, method, source)?;
    Bytes::of(result)
        .map(Some)
        .ok_or_else(|| Type::TypeError.error_about("__bytes__ returned non-bytes (type {})", result))
}

/// The contents of `bytes(source)`, where that is neither a string nor a count.
#[collects]
pub(in crate::scalars) fn collect(cx: Cx, source: Value) -> Result<Vec<u8>> {
    if let Some(bytes) = converted(cx, source)? {
        return Ok(bytes.bytes().to_vec());
    } else if let Some(contents) = buffer_contents(cx, source)? {
        return Ok(contents);
    } else if Str::of(source).is_some() || !is_iterable(source) {
        return Err(Type::TypeError.error_about("cannot convert '{}' object to bytes", source));
    }
    drain(cx, source, "bytes must be in range(0, 256)")
}

/// The same for `bytearray(source)`.
#[collects]
pub(super) fn collect_for_array(cx: Cx, source: Value) -> Result<Vec<u8>> {
    if let Some(contents) = buffer_contents(cx, source)? {
        return Ok(contents);
    } else if !is_iterable(source) {
        return Err(Type::TypeError.error_about("cannot convert '{}' object to bytearray", source));
    }
    drain(cx, source, BYTE_RANGE)
}

/// `None` if there is no encoding, and so `source` must be something else than a string.
#[collects]
fn encoded(cx: Cx, source: Option<Value>, encoding: Option<Str>, errors: Option<Str>) -> Result<Option<Bytes>> {
    match source.and_then(Str::of) {
        Some(text) if encoding.is_some() => encode(cx, text, encoding, errors).map(Some),
        Some(_) if errors.is_some() => Err(missing_encoding()),
        _ if encoding.is_some() => Err(Type::TypeError.error("encoding without a string argument")),
        _ if errors.is_some() => Err(Type::TypeError.error("errors without a string argument")),
        _ => Ok(None),
    }
}

fn missing_encoding() -> Exception {
    Type::TypeError.error("string argument without an encoding")
}

/// How many zeros `source` asks for, if it is an integer.
#[collects]
fn zero_count(cx: Cx, source: Value) -> Result<Option<usize>> {
    if Str::of(source).is_some() {
        return Err(missing_encoding());
    }
    let integer = match try_integer(cx, source) {
        Ok(Some(integer)) => integer,
        Err(error) if !error.is(Type::TypeError) => return Err(error),
        _ => return Ok(None),
    };
    let count = repetitions(cx, integer)?;
    if count == Some(0) && integer.int() != Some(0) { Err(Type::ValueError.error("negative count")) } else { Ok(count) }
}

#[builtin(static_method, name = "__new__")]
pub(super) fn new_bytes(
    cx: Cx,
    class: Class,
    #[named] source: Option<Value>,
    #[named] encoding: Option<Str>,
    #[named] errors: Option<Str>,
) -> Result<Bytes> {
    let (record, given) = (class.record_as(Type::Bytes.class())?, source.unwrap_or(from_length(0)));
    let bytes = if let Some(bytes) = encoded(cx, source, encoding, errors)? {
        bytes
    } else if let Some(bytes) = converted(cx, given)? {
        bytes
    } else if let Some(count) = zero_count(cx, given)? {
        cx.make_room(count)?;
        return Bytes::from_fn(record, count, |_| 0).ok_or_else(memory_error);
    } else {
        let contents = collect(cx, given)?;
        return Bytes::try_new_as(record, &contents).ok_or_else(memory_error);
    };
    if record.is_default() { Ok(bytes) } else { Bytes::try_new_as(record, bytes.bytes()).ok_or_else(memory_error) }
}

#[builtin(name = "__bytes__")]
pub(super) fn exact_bytes(this: Bytes) -> Result<Bytes> {
    Bytes::exactly(this.value()).map_or_else(|| fixed(this.bytes()), Ok)
}

#[builtin(name = "__getnewargs__")]
pub(super) fn new_arguments(this: Bytes) -> Result<Tuple> {
    Ok(Tuple::new(&[exact_bytes(this)?.value()]))
}

#[residual(pure)]
fn array_class() -> Class {
    class_of_record(Record::default_of::<ByteArray>())
}

#[builtin(traced, static_method, name = "__new__")]
pub(super) fn new_array(class: Class, _rest: Args, _keywords: Keywords) -> Result<ByteArray> {
    Ok(ByteArray::empty(class.record_as(array_class())?))
}

#[builtin(name = "__init__")]
pub(super) fn fill_array(
    cx: Cx,
    this: ByteArray,
    #[named] source: Option<Value>,
    #[named] encoding: Option<Str>,
    #[named] errors: Option<Str>,
) -> Result<()> {
    this.resize(cx, 0)?;
    let Some(given) = encoded(cx, source, encoding, errors)?.map(Bytes::value).or(source) else { return Ok(()) };
    if let Some(count) = zero_count(cx, given)? {
        return this.resize(cx, count);
    }
    let contents = collect_for_array(cx, given)?;
    this.replace(cx, this.length(), 0, contents)
}
