//! The iterator protocol.

use crate::prelude::*;

/// The commonest iterators, which are advanced without looking for their methods. Their classes are sealed.
macro_rules! sequence_iterators {
    ($($Iterator:ident $name:literal of $Sequence:ident, $length:ident;)*) => {$(
        #[object]
        pub struct $Iterator {
            /// `None` once it is exhausted, so that it stays so.
            pub sequence: Option<$Sequence>,
            pub index: usize,
        }

        crate::builtin_handles!($Iterator $name);

        #[traced]
        impl $Iterator {
            #[inline(always)]
            pub fn advance(self) -> Value {
                let index = self.index();
                if let Some(sequence) = self.sequence() && index < sequence.$length() {
                    self.set_index(index + 1);
                    return sequence.get(index);
                }
                self.set_sequence(None);
                EXHAUSTED
            }
        }
    )*};
}

sequence_iterators! {
    ListIterator "list_iterator" of List, length;
    TupleIterator "tuple_iterator" of Tuple, len;
}

#[traced]
pub fn is_iterable(value: Value) -> bool {
    let class = class_of(value);
    class.special(Name::Iter).is_some() || class.special(Name::GetItem).is_some()
}

/// `iter(iterable)`.
#[traced]
pub fn iterate(cx: Cx, iterable: Value) -> Result<Value> {
    if let Some(list) = List::exactly(iterable) {
        return Ok(ListIterator::new(Some(list), 0).value());
    } else if let Some(tuple) = Tuple::exactly(iterable) {
        return Ok(TupleIterator::new(Some(tuple), 0).value());
    }
    let class = class_of(iterable);
    match class.special(Name::Iter) {
        Some(method) if method != NONE => {
            let iterator = call_method_0(cx, method, iterable)?;
            if class_of(iterator).special(Name::Next).is_none() {
                return Err(Type::TypeError.error_about("iter() returned non-iterator of type '{}'", iterator));
            }
            Ok(iterator)
        }
        None if class.special(Name::GetItem).is_some() => Ok(SequenceIterator::new(iterable, 0).value()),
        _ => Err(Type::TypeError.error_about("'{}' object is not iterable", iterable)),
    }
}

/// Calls `__next__`. The end is either [`EXHAUSTED`] or a `StopIteration`.
#[traced]
#[inline]
pub fn advance(cx: Cx, iterator: Value) -> Result<Value> {
    if let Some(iterator) = ListIterator::of(iterator) {
        return Ok(iterator.advance());
    } else if let Some(iterator) = TupleIterator::of(iterator) {
        return Ok(iterator.advance());
    }
    let Some(method) = class_of(iterator).special(Name::Next) else {
        return Err(Type::TypeError.error_about("'{}' object is not an iterator", iterator));
    };
    let Some(builtin) = Builtin::of(method) else { return call_method_0(cx, method, iterator) };
    if !sidewinder_metainterp::stacks_have_room() {
        return Err(recursion_error());
    }
    let args = Frame::push(1);
    args.set(0, iterator);
    let result = builtin.call(cx, args.args(0, 1), None);
    args.pop();
    result
}

/// `None` at the end.
#[traced]
#[inline(always)]
pub fn next_item(cx: Cx, iterator: Value) -> Result<Option<Value>> {
    if let Some(iterator) = ListIterator::of(iterator) {
        Ok(non_null(iterator.advance()))
    } else {
        next_of_other(cx, iterator)
    }
}

#[traced]
#[inline(never)]
fn next_of_other(cx: Cx, iterator: Value) -> Result<Option<Value>> {
    if let Some(generator) = Generator::exactly(iterator) {
        return Ok(generator.resume(cx, NONE, None)?.item());
    }
    match advance(cx, iterator) {
        Ok(item) => Ok(non_null(item)),
        Err(stop) if stop.is(Type::StopIteration) => Ok(None),
        Err(error) => Err(error),
    }
}

/// The keys and values of a dict, or of anything with `keys` and `__getitem__`. `None` if it has no `keys`.
#[collects]
pub fn mapping_entries(cx: Cx, mapping: Value) -> Result<Option<Vec<(Value, Value)>>> {
    if let Some(dict) = Dict::of(mapping)
        && class_of(mapping).special(Name::Iter) == Type::Dict.class().special(Name::Iter)
    {
        return Ok(Some(dict.to_vec()));
    }
    let Some(keys) = find_attribute(cx, mapping, Name::Keys.str())? else { return Ok(None) };
    let mut entries: Vec<(Value, Value)> = Vec::new();
    for key in List::collect(cx, call_0(cx, keys)?)?.to_vec() {
        entries.push((key, get_item(cx, mapping, key)?));
    }
    Ok(Some(entries))
}

/// How many items it says that it has, by `__len__` or else by `__length_hint__`.
#[collects]
pub fn length_hint(cx: Cx, iterable: Value) -> Result<Option<i64>> {
    if class_of(iterable).special(Name::Len).is_some() {
        match length(cx, iterable) {
            Err(error) if error.is(Type::TypeError) => {}
            outcome => return outcome.map(Some),
        }
    }
    let Some(method) = class_of(iterable).lookup(Str::interned("__length_hint__")) else { return Ok(None) };
    let hint = match call_method_0(cx, method, iterable) {
        Err(error) if error.is(Type::TypeError) => NOT_IMPLEMENTED,
        outcome => outcome?,
    };
    if hint == NOT_IMPLEMENTED {
        return Ok(None);
    } else if as_big(hint).is_none() {
        return Err(Type::TypeError.error_about("__length_hint__ must be an integer, not {}", hint));
    }
    let hint = to_index(cx, hint)?;
    if hint < 0 { Err(Type::ValueError.error("__length_hint__() should return >= 0")) } else { Ok(Some(hint)) }
}
