//! `str`, as a sequence. Invariant: a method takes any instance, and returns exact strings.

pub(super) mod editing;
mod letters;
pub(super) mod percent;
mod searching;
pub(super) mod spans;
mod splitting;
mod templates;
mod two_way;

use super::bytes::Binary;
use super::codecs::{decode, encode};
use crate::containers::sequences::repetitions;
use crate::containers::{comparison_methods, itself};
use crate::scalars::{format_codes, name_of_class};
use sidewinder_core::prelude::*;
use sidewinder_text as text;

/// Of a string that is one character beyond Latin-1, with its place in a list.
const WIDE_CHARACTER_SIZE: usize = 48;

#[collects]
pub(super) fn install(cx: Cx) {
    let class = Type::Str.class();
    class.define(cx, definitions![new, repr, exact, formatted, hash, len, item, iter, plus, times, reflected_times]);
    class.define(cx, definitions![encode, percent::interpolate, templates::format, templates::format_map]);
    for members in [COMPARISONS, editing::METHODS, letters::METHODS, searching::METHODS, splitting::METHODS] {
        class.define(cx, members);
    }
    class.define(cx, definitions![new_arguments, percent::reflected_interpolate]);
    class.list_with(|text, list| {
        let text = Str::of(text).expect("it is one");
        check_size(if matches!(text.units(), Units::Narrow(_)) { 0 } else { text.length() * WIDE_CHARACTER_SIZE })?;
        list.append_all(text.length(), text.codes().map(|code| Str::character(code).value()))
    });
    let iterator = Class::builtin(cx, ClassSpec::of::<StrIterator>("str_iterator").sealed(), over_text::RESUMING);
    iterator.define(cx, definitions![itself, next_character]);
}

#[builtin(traced, static_method, name = "__new__")]
fn new(
    cx: Cx,
    class: Class,
    #[named] object_: Option<Value>,
    #[named] encoding: Option<Str>,
    #[named] errors: Option<Str>,
) -> Result<Str> {
    let text = match object_ {
        Some(source) if encoding.is_none() && errors.is_none() => to_str(cx, source)?,
        _ => decoded(cx, object_, encoding, errors)?,
    };
    if promote(class) == Type::Str.class() { Ok(text) } else { as_instance_of(class, text) }
}

#[residual]
fn decoded(cx: Cx, source: Option<Value>, encoding: Option<Str>, errors: Option<Str>) -> Result<Str> {
    match source {
        None => Ok(Str::from_text("")),
        Some(source) if let Some(bytes) = Binary::if_readable(source)? => decode(cx, bytes, encoding, errors),
        Some(source) if Str::of(source).is_some() => Err(Type::TypeError.error("decoding str is not supported")),
        Some(other) => Err(Type::TypeError.error_about("decoding to str: need a bytes-like object, {} found", other)),
    }
}

#[residual(writes())]
fn as_instance_of(class: Class, text: Str) -> Result<Str> {
    Ok(text.with_record(class.record_as(Type::Str.class())?))
}

comparison_methods!(compare_text, Str);

#[collects]
fn compare_text(cx: Cx, operator: Comparison, this: Str, other: Value) -> Result<Value> {
    Ok(Str::of(other).map_or(NOT_IMPLEMENTED, |other| from_bool(satisfies(operator, Some(this.compare(other))))))
}

#[builtin(name = "__repr__")]
fn repr(this: Str) -> Result<Str> {
    Ok(Str::from_units(&text::repr::str(&this.working_codes()?)))
}

#[builtin(name = "__str__")]
fn exact(this: Str) -> Str {
    this.exact()
}

#[builtin(name = "__getnewargs__")]
fn new_arguments(this: Str) -> Tuple {
    Tuple::new(&[this.with_record(Record::default_of::<Str>()).value()])
}

#[builtin(name = "__format__")]
fn formatted(cx: Cx, this: Str, spec: Str) -> Result<Str> {
    if spec.length() == 0 {
        return to_str(cx, this.value());
    }
    Ok(Str::from_units(&text::format::str(&this.working_codes()?, &format_codes(spec)?, &name_of_class(this.value()))?))
}

#[builtin(traced, name = "__hash__")]
fn hash(this: Str) -> i64 {
    this.hash()
}

#[builtin(traced, name = "__len__")]
fn len(this: Str) -> usize {
    this.length()
}

#[builtin(traced, name = "__getitem__")]
fn item(cx: Cx, this: Str, key: Value) -> Result<Str> {
    let Some(slice) = Slice::of(key) else { return character_at(cx, this, key) };
    Ok(this.slice(slice.bounds(cx)?.within(this.length())))
}

#[residual]
fn character_at(cx: Cx, text: Str, key: Value) -> Result<Str> {
    let index = try_integer(cx, key)?;
    let index = index.ok_or_else(|| Type::TypeError.error_about("string indices must be integers, not '{}'", key))?;
    let index = index.int().ok_or_else(|| Type::IndexError.error("cannot fit 'int' into an index-sized integer"))?;
    let position = position_in(text.length(), index);
    Ok(Str::character(text.code_at(position.ok_or_else(|| Type::IndexError.error("string index out of range"))?)))
}

#[builtin(traced, name = "__add__")]
fn plus(this: Str, other: Value) -> Result<Value> {
    if let Some(suffix) = Str::of(other) {
        Ok(this.followed_by(suffix)?.value())
    } else {
        Err(crate::cannot_concatenate("str", other))
    }
}

#[builtin(name = "__mul__")]
fn times(cx: Cx, this: Str, count: Value) -> Result<Value> {
    let Some(count) = repetitions(cx, count)? else { return Err(crate::cannot_repeat(count)) };
    if count == 1 {
        return Ok(exact(this).value());
    } else if this.length().saturating_mul(count) > isize::MAX as usize {
        return Err(Type::OverflowError.error("repeated string is too long"));
    }
    cx.make_room(this.size_in_bytes().saturating_mul(count))?;
    Ok(this.repeat(count)?.value())
}

#[builtin(name = "__rmul__")]
fn reflected_times(cx: Cx, this: Str, count: Value) -> Result<Value> {
    times(cx, this, count)
}

#[object]
struct StrIterator {
    /// `None` once it is exhausted.
    text: Option<Str>,
    index: usize,
}

sidewinder_core::builtin_handles!(StrIterator "str_iterator");
crate::resuming_methods!(over_text: StrIterator, text, length, Str::from_text(""));

#[builtin(traced, name = "__iter__")]
fn iter(this: Str) -> StrIterator {
    StrIterator::new(Some(this), 0)
}

#[builtin(traced, name = "__next__")]
#[inline(always)]
fn next_character(this: StrIterator) -> Value {
    let index = this.index();
    if let Some(text) = this.text()
        && index < text.length()
    {
        this.set_index(index + 1);
        return Str::character(text.code_at(index)).value();
    }
    this.set_text(None);
    EXHAUSTED
}
