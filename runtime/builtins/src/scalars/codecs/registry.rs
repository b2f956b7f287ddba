//! The codecs and the error handlers, by name. Invariant: `encodings` is imported when it is first needed, and its search
//! function comes first.

use super::checked_name;
use super::handlers::HANDLERS;
use crate::call_named;
use crate::system::import_name;
use sidewinder_core::prelude::*;

/// Those of `_codecs`.
pub const FUNCTIONS: &[Definition] =
    definitions![register, unregister, lookup, encode, decode, register_error, unregister_error, lookup_error];

fn searchers() -> List {
    vm().extension_or("codec search functions", List::empty)
}

fn cache() -> Dict {
    vm().extension_or("codecs", Dict::empty)
}

fn handlers() -> Dict {
    vm().extension_or("codec error handlers", || {
        let all = Dict::empty();
        for (name, definition) in HANDLERS {
            all.append_name(Str::interned(name), Builtin::function(definition, None).value());
        }
        all
    })
}

fn require_callable(value: Value, what: &str) -> Result<()> {
    let complaint = || Type::TypeError.error(format!("{what} must be callable"));
    class_of(value).special(Name::Call).map(drop).ok_or_else(complaint)
}

#[builtin]
fn register(cx: Cx, search_function: Value) -> Result<()> {
    require_callable(search_function, "argument")?;
    if vm().modules().get_name(Str::interned("encodings")).is_none() && searchers().length() == 0 {
        import_name(cx, "encodings", "search_function")?;
    }
    searchers().push(search_function)
}

#[builtin]
fn unregister(cx: Cx, search_function: Value) -> Result<()> {
    let Some(index) = searchers().to_vec().iter().position(|&known| known == search_function) else { return Ok(()) };
    call_named(cx, cache().value(), "clear", Vec::new())?;
    searchers().splice(index, 1, 0)
}

#[builtin]
pub fn lookup(cx: Cx, encoding: Str) -> Result<Tuple> {
    let lowered = checked_name(encoding)?.to_string().to_ascii_lowercase();
    let words = lowered.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '.');
    let key = Str::from(words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_"));
    if let Some(known) = cache().get_name(key).and_then(Tuple::of) {
        return Ok(known);
    } else if searchers().length() == 0 {
        import_name(cx, "encodings", "search_function")?;
    }
    for search in searchers().to_vec() {
        let Some(found) = present(Some(call_1(cx, search, key.value())?)) else { continue };
        let codec = Tuple::of(found).filter(|codec| codec.len() == 4);
        let codec = codec.ok_or_else(|| Type::TypeError.error("codec search functions must return 4-tuples"))?;
        cache().insert_name(cx, key, found);
        return Ok(codec);
    }
    Err(Type::LookupError.error(format!("unknown encoding: {encoding}")))
}

/// Refuses a codec that is not between `str` and `bytes`, and points to `alternative`.
#[collects]
pub fn lookup_text(cx: Cx, encoding: Str, alternative: &'static str) -> Result<Tuple> {
    let codec = lookup(cx, encoding)?;
    if let Some(flag) = find_attribute(cx, codec.value(), Str::interned("_is_text_encoding"))?
        && !is_true(cx, flag)?
    {
        let message = format!("'{encoding}' is not a text encoding; use {alternative} to handle arbitrary codecs");
        return Err(Type::LookupError.error(message));
    }
    Ok(codec)
}

/// In the order of a codec's functions.
#[derive(Clone, Copy)]
pub(super) enum Direction {
    Encode,
    Decode,
}

#[collects]
pub(super) fn apply(
    cx: Cx,
    codec: Tuple,
    direction: Direction,
    name: Str,
    input: Value,
    errors: Option<Str>,
) -> Result<Value> {
    let (activity, complaint) = match direction {
        Direction::Encode => ("encoding", "encoder must return a tuple (object, integer)"),
        Direction::Decode => ("decoding", "decoder must return a tuple (object,integer)"),
    };
    let arguments: Vec<Value> = [input].into_iter().chain(errors.map(Str::value)).collect();
    match call_with(cx, codec.get(direction as usize), arguments, Vec::new()) {
        Ok(result) => {
            Ok(Tuple::of(result).filter(|pair| pair.len() == 2).ok_or_else(|| Type::TypeError.error(complaint))?.get(0))
        }
        Err(error) => {
            let note = Str::from(format!("{activity} with '{name}' codec failed"));
            call_named(cx, error.value(), "add_note", vec![note.value()]).and(Err(error))
        }
    }
}

#[builtin]
fn encode(cx: Cx, #[named] obj: Value, #[named] encoding: Option<Str>, #[named] errors: Option<Str>) -> Result<Value> {
    let name = encoding.unwrap_or_else(|| Str::interned("utf-8"));
    apply(cx, lookup(cx, name)?, Direction::Encode, name, obj, errors)
}

#[builtin]
fn decode(cx: Cx, #[named] obj: Value, #[named] encoding: Option<Str>, #[named] errors: Option<Str>) -> Result<Value> {
    let name = encoding.unwrap_or_else(|| Str::interned("utf-8"));
    apply(cx, lookup(cx, name)?, Direction::Decode, name, obj, errors)
}

#[builtin]
fn register_error(cx: Cx, errors: Str, handler: Value) -> Result<()> {
    require_callable(handler, "handler")?;
    handlers().insert_name(cx, checked_name(errors)?.intern(), handler);
    Ok(())
}

#[builtin(name = "_unregister_error")]
fn unregister_error(cx: Cx, errors: Str) -> Result<bool> {
    if HANDLERS.iter().any(|(name, _)| errors.is(name)) {
        return Err(Type::ValueError.error(format!("cannot un-register built-in error handler '{errors}'")));
    }
    Ok(handlers().remove_name(cx, errors.intern()).is_some())
}

#[builtin]
pub fn lookup_error(name: Str) -> Result<Value> {
    let complaint = || Type::LookupError.error(format!("unknown error handler name '{name}'"));
    handlers().get_name(checked_name(name)?).ok_or_else(complaint)
}
