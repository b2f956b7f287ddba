//! `dict`.

use super::show;
use super::views::{DictItems, DictIterator, DictKeys, DictValues, Part};
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx) {
    Type::Dict.class().define(
        cx,
        definitions![
            new,
            init,
            repr,
            size,
            iter,
            reversed,
            has,
            subscript,
            assign,
            delete,
            equals,
            differs,
            union,
            union_reflected,
            union_in_place,
            get,
            setdefault,
            pop,
            popitem,
            update,
            clear,
            copy,
            keys,
            values,
            items,
            fromkeys,
        ],
    );
}

#[builtin(traced, static_method, name = "__new__")]
fn new(class: Class, _rest: Args, _keywords: Keywords) -> Result<Dict> {
    Ok(Dict::empty_as(class.record_as(Type::Dict.class())?))
}

#[builtin(name = "__init__")]
fn init(cx: Cx, this: Dict, source: Option<Value>, keywords: Keywords) -> Result<()> {
    update(cx, this, source, keywords)
}

#[builtin]
fn update(cx: Cx, this: Dict, source: Option<Value>, keywords: Keywords) -> Result<()> {
    if let Some(source) = source {
        merge(cx, this, source)?;
    }
    for (name, value) in keywords.to_vec() {
        this.insert(cx, name.value(), value)?;
    }
    Ok(())
}

/// From a mapping, or else from pairs.
#[collects]
fn merge(cx: Cx, dict: Dict, source: Value) -> Result<()> {
    if let Some(source) = Dict::exactly(source) {
        return dict.insert_all(cx, source);
    } else if let Some(entries) = mapping_entries(cx, source)? {
        for (key, value) in entries {
            dict.insert(cx, key, value)?;
        }
        return Ok(());
    }
    let (pairs, mut number) = (iterate(cx, source)?, -1);
    while let Some(pair) = next_item(cx, pairs)? {
        number += 1;
        if let Some(pair) = Tuple::exactly(pair).filter(|pair| pair.len() == 2) {
            dict.insert(cx, pair.get(0), pair.get(1))?;
            continue;
        } else if !is_iterable(pair) {
            return Err(Type::TypeError.error("object is not iterable"));
        }
        let parts = List::collect(cx, pair)?;
        if parts.length() != 2 {
            return Err(Type::ValueError.error(format!(
                "dictionary update sequence element #{number} has length {}; 2 is required",
                parts.length()
            )));
        }
        dict.insert(cx, parts.get(0), parts.get(1))?;
    }
    Ok(())
}

#[builtin(name = "__repr__")]
fn repr(cx: Cx, this: Dict) -> Result<Str> {
    let flat: Vec<Value> = this.to_vec().into_iter().flat_map(<[Value; 2]>::from).collect();
    show(cx, this.value(), flat, 2, ["{", "}", "{...}"].map(String::from))
}

#[builtin(traced, name = "__len__")]
fn size(this: Dict) -> usize {
    this.length()
}

#[builtin(traced, name = "__iter__")]
fn iter(this: Dict) -> Value {
    DictIterator::over(this, Part::Keys, false)
}

#[builtin(name = "__reversed__")]
fn reversed(this: Dict) -> Value {
    DictIterator::over(this, Part::Keys, true)
}

#[builtin(traced, name = "__contains__")]
fn has(cx: Cx, this: Dict, key: Value) -> Result<bool> {
    Ok(this.get(cx, key)?.is_some())
}

#[builtin(traced, name = "__getitem__")]
fn subscript(cx: Cx, this: Dict, key: Value) -> Result<Value> {
    match this.get(cx, key)? {
        Some(value) => Ok(value),
        None => match class_of(this.value()).special(Name::Missing) {
            Some(missing) => call_method_1(cx, missing, this.value(), key),
            None => Err(Type::KeyError.error_with(key)),
        },
    }
}

#[builtin(traced, name = "__setitem__")]
fn assign(cx: Cx, this: Dict, key: Value, value: Value) -> Result<()> {
    this.insert(cx, key, value)
}

#[builtin(name = "__delitem__")]
fn delete(cx: Cx, this: Dict, key: Value) -> Result<()> {
    pop(cx, this, key, None).map(drop)
}

#[builtin(name = "__eq__")]
fn equals(cx: Cx, this: Dict, other: Value) -> Result<Value> {
    let Some(other) = Dict::of(other) else { return Ok(NOT_IMPLEMENTED) };
    let (_deeper, mut position) = (deeper()?, 0);
    if this.length() != other.length() {
        return Ok(FALSE);
    }
    while let Some((next, key, value)) = this.next_entry(position) {
        let Some(counterpart) = other.get(cx, key)? else { return Ok(FALSE) };
        if !equal(cx, value, counterpart)? {
            return Ok(FALSE);
        }
        position = next;
    }
    Ok(TRUE)
}

#[builtin(name = "__ne__")]
fn differs(cx: Cx, this: Dict, other: Value) -> Result<Value> {
    let answer = equals(cx, this, other)?;
    Ok(if answer == NOT_IMPLEMENTED { answer } else { from_bool(answer == FALSE) })
}

#[builtin(name = "__or__")]
fn union(cx: Cx, this: Dict, other: Value) -> Result<Value> {
    if Dict::of(other).is_some() { Ok(union_in_place(cx, this.copy(), other)?.value()) } else { Ok(NOT_IMPLEMENTED) }
}

#[builtin(name = "__ror__")]
fn union_reflected(cx: Cx, this: Dict, other: Value) -> Result<Value> {
    if let Some(other) = Dict::of(other) { union(cx, other, this.value()) } else { Ok(NOT_IMPLEMENTED) }
}

#[builtin(name = "__ior__")]
fn union_in_place(cx: Cx, this: Dict, other: Value) -> Result<Dict> {
    merge(cx, this, other).map(|()| this)
}

#[builtin(traced)]
fn get(cx: Cx, this: Dict, key: Value, default: Option<Value>) -> Result<Value> {
    Ok(this.get(cx, key)?.unwrap_or(default.unwrap_or(NONE)))
}

#[builtin(traced)]
fn setdefault(cx: Cx, this: Dict, key: Value, default: Option<Value>) -> Result<Value> {
    if let Some(value) = this.get(cx, key)? {
        return Ok(value);
    }
    this.insert(cx, key, default.unwrap_or(NONE))?;
    Ok(default.unwrap_or(NONE))
}

#[builtin]
fn pop(cx: Cx, this: Dict, key: Value, default: Option<Value>) -> Result<Value> {
    this.remove(cx, key)?.or(default).ok_or_else(|| Type::KeyError.error_with(key))
}

#[builtin]
fn popitem(cx: Cx, this: Dict) -> Result<Tuple> {
    let (key, value) = this.remove_last(cx).ok_or_else(|| Type::KeyError.error("popitem(): dictionary is empty"))?;
    Ok(Tuple::pair(key, value))
}

#[builtin]
fn clear(cx: Cx, this: Dict) {
    while this.remove_last(cx).is_some() {}
}

#[builtin(writes())]
fn copy(this: Dict) -> Dict {
    this.copy()
}

#[builtin(traced)]
fn keys(this: Dict) -> Value {
    DictKeys::new(this).value()
}

#[builtin(traced)]
fn values(this: Dict) -> Value {
    DictValues::new(this).value()
}

#[builtin(traced)]
fn items(this: Dict) -> Value {
    DictItems::new(this).value()
}

#[builtin(class_method)]
fn fromkeys(cx: Cx, this: Class, keys: Value, value: Option<Value>) -> Result<Value> {
    let (dict, keys) = (call_0(cx, this.value())?, iterate(cx, keys)?);
    while let Some(key) = next_item(cx, keys)? {
        set_item(cx, dict, key, value.unwrap_or(NONE))?;
    }
    Ok(dict)
}
