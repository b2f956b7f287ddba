//! Arrays to and from bytes, lists, strings, files and pickles.

use super::items::{bits_for, code_point, is_text, item_at, meaning};
use sidewinder_builtins::system::import_name;
use sidewinder_builtins::{Buffer, ItemKind, TypedArray, call_named};
use sidewinder_core::prelude::*;

pub(super) const METHODS: &[Definition] =
    definitions![frombytes, tobytes, fromlist, tolist, fromunicode, tounicode, fromfile, tofile, byteswap, reduce];

#[collects]
pub(super) fn append_bytes(cx: Cx, array: TypedArray, bytes: Vec<u8>) -> Result<()> {
    if !bytes.len().is_multiple_of(array.item_size()) {
        return Err(Type::ValueError.error("bytes length not a multiple of item size"));
    }
    let end = array.size();
    array.splice(cx, array.length(), 0, bytes.len() / array.item_size()).map(|()| array.write(end, &bytes))
}

#[builtin]
fn frombytes(cx: Cx, this: TypedArray, buffer: Value) -> Result<()> {
    if TypedArray::of(buffer).is_some_and(|other| other.item_size() > 1) {
        return Err(Type::TypeError.error("a bytes-like object is required"));
    }
    append_bytes(cx, this, Buffer::of(cx, buffer)?.to_vec())
}

#[builtin]
fn tobytes(this: TypedArray) -> Result<Bytes> {
    Bytes::try_new(&this.read(0..this.size())).ok_or_else(memory_error)
}

/// It adds all of the items or none.
#[builtin]
fn fromlist(cx: Cx, this: TypedArray, list: Value) -> Result<()> {
    let list = List::of(list).ok_or_else(|| Type::TypeError.error("arg must be list"))?;
    let (length, mut bytes) = (list.length(), Vec::<u8>::new());
    for position in 0..length {
        let bits = bits_for(cx, this, list.get(position))?;
        if list.length() != length {
            return Err(Type::RuntimeError.error("list changed size during iteration"));
        }
        bytes.extend(&bits.to_le_bytes()[..this.item_size()]);
    }
    append_bytes(cx, this, bytes)
}

#[builtin]
pub(super) fn tolist(this: TypedArray) -> Result<List> {
    let list = List::with_length(this.length())?;
    (0..this.length())
        .try_for_each(|position| item_at(this, position).map(|item| list.set(position, item)))
        .and(Ok(list))
}

fn require_text(array: TypedArray, method: &str) -> Result<()> {
    let complaint = || format!("{method}() may only be called on unicode type arrays ('u' or 'w')");
    is_text(array).then_some(()).ok_or_else(|| Type::ValueError.error(complaint()))
}

#[builtin]
fn fromunicode(cx: Cx, this: TypedArray, text: Str) -> Result<()> {
    require_text(this, "fromunicode")?;
    append_bytes(cx, this, text.codes().flat_map(u32::to_ne_bytes).collect())
}

#[builtin]
pub(super) fn tounicode(this: TypedArray) -> Result<Str> {
    require_text(this, "tounicode")?;
    Ok(Str::from_units(&(0..this.length()).map(|position| code_point(this.get(position))).collect::<Result<Vec<_>>>()?))
}

#[builtin]
fn fromfile(cx: Cx, this: TypedArray, file: Value, n: i64) -> Result<()> {
    if n < 0 {
        return Err(Type::ValueError.error("negative count"));
    }
    let wanted = n.checked_mul(this.item_size() as i64).ok_or_else(memory_error)?;
    let read = Bytes::of(call_named(cx, file, "read", vec![from_i64(wanted)])?);
    let read = read.ok_or_else(|| Type::TypeError.error("read() didn't return bytes"))?;
    frombytes(cx, this, read.value())?;
    if read.len() as i64 == wanted { Ok(()) } else { Err(Type::EOFError.error("read() didn't return enough bytes")) }
}

#[builtin]
fn tofile(cx: Cx, this: TypedArray, file: Value) -> Result<()> {
    const BLOCK_SIZE: usize = 1 << 16;
    let mut start = 0;
    while start < this.size() {
        let block = Bytes::new(&this.read(start..this.size().min(start + BLOCK_SIZE)));
        call_named(cx, file, "write", vec![block.value()])?;
        start += BLOCK_SIZE;
    }
    Ok(())
}

#[builtin]
fn byteswap(this: TypedArray) {
    let unused = 64 - 8 * this.item_size();
    (0..this.length()).for_each(|position| this.set(position, this.get(position).swap_bytes() >> unused));
}

/// The type codes of the machine formats that pickles name by number. From the third on, each has two numbers, of which
/// the second is big-endian. `U` stands for UTF-16.
const MACHINE_FORMATS: &[u8; 22] = b"BbHHhhIIiiLLllffddUUww";

#[builtin(name = "__reduce_ex__")]
fn reduce(cx: Cx, this: TypedArray, protocol: Value) -> Result<Tuple> {
    let protocol =
        as_big(protocol).ok_or_else(|| Type::TypeError.error("__reduce_ex__ argument should be an integer"))?;
    let attributes = find_attribute(cx, this.value(), Name::Dict.str())?.unwrap_or(NONE);
    let (class, code) = (class_of(this.value()).value(), super::typecode(this).value());
    if protocol < 3.into() {
        return Ok(Tuple::new(&[class, Tuple::pair(code, tolist(this)?.value()).value(), attributes]));
    }
    let maker = import_name(cx, "array", "_array_reconstructor")?;
    let is_same = |&letter: &u8| if is_text(this) { letter == b'w' } else { meaning(letter) == meaning(this.letter()) };
    let format = MACHINE_FORMATS.iter().position(is_same).expect("each type has a format");
    let arguments = Tuple::new(&[class, code, from_length(format), tobytes(this)?.value()]);
    Ok(Tuple::new(&[maker, arguments.value(), attributes]))
}

/// Where the type code has another size on this machine, the array gets the code that has the pickle's.
#[builtin(name = "_array_reconstructor")]
pub(super) fn reconstruct(cx: Cx, class: Value, code: Value, format: i64, items: Value) -> Result<TypedArray> {
    let complaint = "first argument must be a type object, not {}";
    let class = Class::of(class).ok_or_else(|| Type::TypeError.error_about(complaint, class))?;
    let mut array = super::with_code(class, code, "_array_reconstructor", 2)?;
    let letter = usize::try_from(format).ok().and_then(|format| MACHINE_FORMATS.get(format).copied());
    let letter = letter.ok_or_else(|| Type::ValueError.error("third argument must be a valid machine format code."))?;
    let complaint = "fourth argument should be bytes, not {}";
    let bytes = Bytes::of(items).ok_or_else(|| Type::TypeError.error_about(complaint, items))?;
    let is_big_endian = format >= 2 && format % 2 == 1;
    let Some((kind, size)) = meaning(letter) else {
        let encoding = Str::from_text(if is_big_endian { "utf-16-be" } else { "utf-16-le" }).value();
        let text = call_named(cx, items, "decode", vec![encoding, Str::from_text("surrogatepass").value()])?;
        return super::sequence::append_each(cx, array, text).and(Ok(array));
    };
    let stored = TypedArray::empty(array.record(), letter, kind, size);
    append_bytes(cx, stored, bytes.bytes().to_vec())?;
    if is_big_endian {
        byteswap(stored);
    }
    if (kind, size) == (array.kind(), array.item_size()) {
        append_bytes(cx, array, stored.read(0..stored.size()))?;
    } else if kind == ItemKind::Real || letter == b'w' {
        super::sequence::append_each(cx, array, tolist(stored)?.value())?;
    } else {
        array = stored;
    }
    Ok(array)
}
