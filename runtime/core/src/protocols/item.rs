//! Subscripts. What is not the common case of an exact builtin goes to the special methods, errors included.

use crate::objects::part_of_appended;
use crate::prelude::*;

/// Where `index` is in a sequence of `length`, counting from the end if it is negative.
#[traced]
#[inline(always)]
pub fn position_in(length: usize, index: i64) -> Option<usize> {
    if (index as usize) < length {
        return Some(index as usize);
    }
    let position = index.wrapping_add(length as i64) as usize;
    if index < 0 && position < length { Some(position) } else { None }
}

/// `object[key]`.
#[traced]
#[inline(always)]
pub fn get_item(cx: Cx, object: Value, key: Value) -> Result<Value> {
    if let Some(list) = List::exactly(object)
        && let Some(index) = key.int()
        && let Some(position) = position_in(list.length(), index)
    {
        return Ok(list.get(position));
    }
    get_other_item(cx, object, key)
}

#[traced]
#[inline(never)]
fn get_other_item(cx: Cx, object: Value, key: Value) -> Result<Value> {
    if let Some(tuple) = Tuple::exactly(object)
        && let Some(index) = key.int()
        && let Some(position) = position_in(tuple.len(), index)
    {
        return Ok(tuple.get(position));
    } else if let Some(dict) = Dict::exactly(object) {
        return if let Some(value) = dict.get(cx, key)? { Ok(value) } else { Err(Type::KeyError.error_with(key)) };
    } else if let Some(part) = part_of_appended(cx, object, key)? {
        return Ok(part);
    } else if let Some(text) = Str::exactly(object)
        && let Some(index) = key.int()
        && let Some(position) = position_in(text.length(), index)
    {
        return Ok(Str::character(text.code_at(position)).value());
    } else if let Some(list) = List::exactly(object)
        && let Some(slice) = Slice::of(key)
    {
        return Ok(list.slice(slice.bounds(cx)?.within(list.length()))?.value());
    } else if let Some(text) = Str::exactly(object)
        && let Some(slice) = Slice::of(key)
    {
        return Ok(text.slice(slice.bounds(cx)?.within(text.length())).value());
    }
    match class_of(object).special(Name::GetItem) {
        Some(method) => call_method_1(cx, method, object, key),
        None => subscript_class(cx, object, key),
    }
}

#[residual]
#[cold]
fn subscript_class(cx: Cx, object: Value, key: Value) -> Result<Value> {
    let Some(class) = Class::of(object) else {
        return Err(Type::TypeError.error_about("'{}' object is not subscriptable", object));
    };
    // `type` has no `__class_getitem__`, since every class would find it there. It borrows that of `list`.
    if class == Type::Type.class()
        && let Some(method) = Type::List.class().special(Name::ClassGetItem)
    {
        return call_2(cx, method, object, key);
    }
    match find_attribute(cx, object, Name::ClassGetItem.str())?.filter(|&method| method != NONE) {
        Some(method) => call_1(cx, method, key),
        None => Err(Type::TypeError.error(format!("type '{}' is not subscriptable", class.name()))),
    }
}

/// `object[key] = value`.
#[traced]
#[inline(always)]
pub fn set_item(cx: Cx, object: Value, key: Value, value: Value) -> Result<()> {
    if let Some(list) = List::exactly(object)
        && let Some(index) = key.int()
        && let Some(position) = position_in(list.length(), index)
    {
        list.set(position, value);
        return Ok(());
    }
    set_other_item(cx, object, key, value)
}

#[traced]
#[inline(never)]
fn set_other_item(cx: Cx, object: Value, key: Value, value: Value) -> Result<()> {
    if let Some(dict) = Dict::exactly(object) {
        return dict.insert(cx, key, value);
    } else if let Some(list) = List::exactly(object)
        && let Some(slice) = Slice::of(key)
        && let Some(source) = List::exactly(value)
    {
        return list.assign_slice(slice.bounds(cx)?.within(list.length()), source);
    }
    let Some(method) = class_of(object).special(Name::SetItem) else {
        return Err(Type::TypeError.error_about("'{}' object does not support item assignment", object));
    };
    call_method_2(cx, method, object, key, value)?;
    Ok(())
}

/// `del object[key]`.
#[traced]
pub fn delete_item(cx: Cx, object: Value, key: Value) -> Result<()> {
    let class = class_of(object);
    let Some(method) = class.special(Name::DeleteItem) else {
        let is_sequence = class.special(Name::Len).is_some() && key.int().is_some();
        let template = if is_sequence {
            "'{}' object doesn't support item deletion"
        } else {
            "'{}' object does not support item deletion"
        };
        return Err(Type::TypeError.error_about(template, object));
    };
    call_method_1(cx, method, object, key)?;
    Ok(())
}
