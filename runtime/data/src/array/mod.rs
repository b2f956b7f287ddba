//! `array`. How one is stored, and lent to views, is with the builtin buffers.

mod conversion;
mod items;
mod sequence;

use sidewinder_builtins::system::{import_name, warn};
use sidewinder_builtins::{BUFFER_METHODS, Buffer, TypedArray, call_named, class_get_item};
use sidewinder_core::prelude::*;
use sidewinder_gc::Pinned;

#[builtin(name = "array")]
pub(crate) fn initialize(cx: Cx, module: Module) -> Result<()> {
    let class = Class::builtin(cx, ClassSpec::of::<TypedArray>("array.array").weak(), BUFFER_METHODS);
    class.define(cx, definitions![new, repr, typecode, itemsize, buffer_info, footprint, class_get_item]);
    class.define(cx, conversion::METHODS);
    sequence::install(cx, class);
    class.set_own(cx, Name::Hash.str(), Some(NONE));
    module.add_class(cx, class);
    module.add(cx, "ArrayType", class.value());
    module.add(cx, "typecodes", Str::from_text(items::LETTERS).value());
    module.define(cx, definitions![conversion::reconstruct]);
    call_named(cx, import_name(cx, "_collections_abc", "MutableSequence")?, "register", vec![class.value()]).map(drop)
}

/// An empty one.
fn with_code(class: Class, code: Value, caller: &str, position: usize) -> Result<TypedArray> {
    let found = match Str::of(code) {
        Some(text) if text.length() == 1 => {
            let letter = u8::try_from(text.code_at(0)).unwrap_or(0);
            let complaint = "bad typecode (must be b, B, u, w, h, H, i, I, l, L, q, Q, f or d)";
            let (kind, size) = items::meaning(letter).ok_or_else(|| Type::ValueError.error(complaint))?;
            return Ok(TypedArray::empty(record_for::<TypedArray>(class)?, letter, kind, size));
        }
        Some(text) => format!("a string of length {}", text.length()),
        None => type_name(code),
    };
    Err(Type::TypeError.error(format!("{caller}() argument {position} must be a unicode character, not {found}")))
}

#[builtin(static_method, name = "__new__")]
fn new(cx: Cx, class: Class, code: Value, initializer: Option<Value>) -> Result<TypedArray> {
    let array = with_code(class, code, "array", 1)?;
    if array.letter() == b'u' {
        warn(
            cx,
            Type::DeprecationWarning,
            "The 'u' type code is deprecated and will be removed in Python 3.16".into(),
        )?;
    }
    let Some(source) = initializer else { return Ok(array) };
    let (other, text) = (TypedArray::of(source), Str::of(source));
    if !items::is_text(array) && (text.is_some() || other.is_some_and(items::is_text)) {
        let (what, letter) = (if text.is_some() { "a str" } else { "a unicode array" }, char::from(array.letter()));
        return Err(Type::TypeError.error(format!("cannot use {what} to initialize an array with typecode '{letter}'")));
    } else if let Some(bytes) = Buffer::of_binary(source) {
        conversion::append_bytes(cx, array, bytes.to_vec())?;
    } else if other.is_some_and(|other| other.letter() == array.letter()) {
        sequence::extend(cx, array, source)?;
    } else {
        sequence::append_each(cx, array, source)?;
    }
    Ok(array)
}

#[builtin(getter)]
fn typecode(this: TypedArray) -> Str {
    Str::character(this.letter().into())
}

#[builtin(getter)]
fn itemsize(this: TypedArray) -> usize {
    this.item_size()
}

#[builtin(name = "__repr__")]
fn repr(cx: Cx, this: TypedArray) -> Result<Str> {
    let contents =
        if items::is_text(this) { conversion::tounicode(this)?.value() } else { conversion::tolist(this)?.value() };
    let shown = [to_repr(cx, typecode(this).value())?, to_repr(cx, contents)?];
    crate::listed(&format!("{}(", class_of(this.value()).name()), &shown[..1 + this.length().min(1)], ")")
}

/// The address holds until the array is resized, since an object that has once been pinned is old and stays in place.
#[builtin]
fn buffer_info(cx: Cx, this: TypedArray) -> Tuple {
    let address = Pinned::new(cx, this.storage().object()).bytes().addr();
    Tuple::pair(from_length(if this.length() == 0 { 0 } else { address }), from_length(this.length()))
}

#[builtin(name = "__sizeof__")]
fn footprint(this: TypedArray) -> usize {
    this.object().size() + this.storage().object().size()
}
