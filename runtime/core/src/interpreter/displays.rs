//! Displays, and the `*` and `**` in them and in calls.

use crate::prelude::*;
use sidewinder_metainterp::is_virtual;

/// A call with more unpacked arguments than this is not traced through.
const MAX_TRACED_ARGUMENTS: usize = 16;

#[residual]
pub(super) fn build_set(cx: Cx, items: Args) -> Result<Set> {
    let set = Set::empty();
    for index in 0..items.len() {
        set.add(cx, items.get(index))?;
    }
    Ok(set)
}

#[traced]
pub(super) fn build_dict(cx: Cx, items: Args) -> Result<Dict> {
    let dict = Dict::empty();
    #[unroll]
    for index in 0..items.len() / 2 {
        dict.insert(cx, items.get(index * 2), items.get(index * 2 + 1))?;
    }
    Ok(dict)
}

#[residual(writes())]
pub(super) fn build_string(parts: Args) -> Result<Str> {
    Str::join((0..parts.len()).filter_map(|index| Str::of(parts.get(index))))
}

#[traced]
pub(super) fn list_to_tuple(list: List) -> Result<Tuple> {
    if !(is_virtual(list.value()) && is_constant(list.length())) {
        return copy_to_tuple(list);
    }
    let items = Frame::push(list.length());
    #[unroll]
    for index in 0..items.len() {
        items.set(index, list.get(index));
    }
    let tuple = Tuple::from_args(items.args(0, items.len()));
    items.pop();
    Ok(tuple)
}

#[residual(writes())]
fn copy_to_tuple(list: List) -> Result<Tuple> {
    list.to_tuple()
}

/// A trace passes on a tuple that it has made, such as `*args`, item by item.
#[traced]
pub(super) fn extend_display(cx: Cx, list: List, iterable: Value) -> Result<()> {
    if is_virtual(iterable)
        && let Some(tuple) = Tuple::exactly(iterable)
    {
        #[unroll]
        for index in 0..tuple.len() {
            list.push(tuple.get(index))?;
        }
        return Ok(());
    }
    extend_from_any(cx, list, iterable)
}

#[residual]
fn extend_from_any(cx: Cx, list: List, iterable: Value) -> Result<()> {
    if is_iterable(iterable) {
        list.extend(cx, iterable)
    } else {
        Err(Type::TypeError.error_about("Value after * must be an iterable, not {}", iterable))
    }
}

#[residual]
pub(super) fn update_display(cx: Cx, dict: Dict, mapping: Value) -> Result<()> {
    if let Some(source) = Dict::exactly(mapping) {
        return dict.insert_all(cx, source);
    }
    let Some(entries) = mapping_entries(cx, mapping)? else {
        return Err(Type::TypeError.error_about("'{}' object is not a mapping", mapping));
    };
    for (key, value) in entries {
        dict.insert(cx, key, value)?;
    }
    Ok(())
}

#[traced]
pub(super) fn merge_keywords(cx: Cx, dict: Dict, mapping: Value, callee: Value) -> Result<()> {
    match Dict::exactly(mapping) {
        Some(source) if source.length() == 0 => Ok(()),
        _ => merge_some_keywords(cx, dict, mapping, callee),
    }
}

#[residual]
fn merge_some_keywords(cx: Cx, dict: Dict, mapping: Value, callee: Value) -> Result<()> {
    if Dict::exactly(mapping).is_some_and(|source| dict.fill_from(source)) {
        return Ok(());
    }
    let Some(entries) = mapping_entries(cx, mapping)? else {
        return Err(misuse(cx, callee, format!("argument after ** must be a mapping, not {}", type_name(mapping)))?);
    };
    for (key, value) in entries {
        if dict.get(cx, key)?.is_some() {
            let name = to_str(cx, key)?;
            return Err(misuse(cx, callee, format!("got multiple values for keyword argument '{name}'"))?);
        }
        dict.insert(cx, key, value)?;
    }
    Ok(())
}

#[traced]
pub(super) fn call_unpacked(cx: Cx, callee: Value, positional: Value, keywords: Option<Dict>) -> Result<Value> {
    let has_keywords = if let Some(keywords) = keywords { keywords.length() > 0 } else { false };
    if !has_keywords
        && let Some(tuple) = Tuple::exactly(positional)
        && tuple.len() <= MAX_TRACED_ARGUMENTS
    {
        let args = Frame::push(tuple.len());
        #[unroll]
        for index in 0..args.len() {
            args.set(index, tuple.get(index));
        }
        let result = call(cx, callee, args.args(0, args.len()), None);
        args.pop();
        return result;
    }
    call_unpacked_slowly(cx, callee, positional, keywords)
}

#[residual]
fn call_unpacked_slowly(cx: Cx, callee: Value, positional: Value, keywords: Option<Dict>) -> Result<Value> {
    let items = match Tuple::exactly(positional) {
        Some(tuple) => tuple,
        None if is_iterable(positional) => List::collect(cx, positional)?.to_tuple()?,
        None => {
            return Err(misuse(
                cx,
                callee,
                format!("argument after * must be an iterable, not {}", type_name(positional)),
            )?);
        }
    };
    let (given, named) = (items.len(), keywords.map_or(0, Dict::length));
    if keywords.is_some_and(|keywords| keywords.pairs().any(|(key, _)| Str::of(key).is_none())) {
        return Err(Type::TypeError.error("keywords must be strings"));
    } else if !Frame::fits(given + named) {
        return Err(memory_error());
    }
    let args = Frame::push(given + named);
    (0..given).for_each(|index| args.set(index, items.get(index)));
    let names = keywords.filter(|_| named > 0).map(|keywords| {
        let mut pairs = keywords.pairs();
        Tuple::collect((given..args.len()).map(|index| {
            let (key, value) = pairs.next().expect("it has so many");
            args.set(index, value);
            key
        }))
    });
    let result = call(cx, callee, args.args(0, args.len()), names);
    args.pop();
    result
}

/// A `TypeError` that starts with the callee's name.
#[collects]
fn misuse(cx: Cx, callee: Value, problem: String) -> Result<Exception> {
    let Some(name) = find_attribute(cx, callee, Name::QualifiedName.str())? else {
        let described = to_str(cx, callee)?;
        return Ok(Type::TypeError.error(format!("{described} {problem}")));
    };
    let name = to_str(cx, name)?;
    let module =
        find_attribute(cx, callee, Name::Module.str())?.and_then(Str::of).filter(|module| !module.is("builtins"));
    Ok(Type::TypeError
        .error(format!("{}{name}() {problem}", module.map(|module| format!("{module}.")).unwrap_or_default())))
}
