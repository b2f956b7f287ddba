//! What lists and tuples share. Invariant: a length is read again after anything that may run Python code.

use super::itself;
use super::resuming::{position_from, reduction_by};
use sidewinder_core::prelude::*;

#[traced]
pub(super) trait Sequence: Data + Root + IntoValue {
    const NAME: &'static str;

    fn size(self) -> usize;
    fn item(self, index: usize) -> Value;
}

#[traced]
impl Sequence for List {
    const NAME: &'static str = "list";

    fn size(self) -> usize {
        self.length()
    }

    fn item(self, index: usize) -> Value {
        self.get(index)
    }
}

#[traced]
impl Sequence for Tuple {
    const NAME: &'static str = "tuple";

    fn size(self) -> usize {
        self.len()
    }

    fn item(self, index: usize) -> Value {
        self.get(index)
    }
}

/// The index that `key` stands for, which is no slice.
#[collects]
pub fn index_of(cx: Cx, key: Value, name: &'static str) -> Result<i64> {
    let Some(index) = try_integer(cx, key)? else {
        return Err(Type::TypeError.error(format!("{name} indices must be integers or slices, not {}", type_name(key))));
    };
    let fitting = index.int().or_else(|| i64::try_from(as_big(index)?).ok());
    fitting.ok_or_else(|| Type::IndexError.error("cannot fit 'int' into an index-sized integer"))
}

#[collects]
pub(super) fn item_at<S: Sequence>(cx: Cx, sequence: S, key: Value) -> Result<Value> {
    let index = index_of(cx, key, S::NAME)?;
    let position = position_in(sequence.size(), index);
    Ok(sequence.item(position.ok_or_else(|| Type::IndexError.error(format!("{} index out of range", S::NAME)))?))
}

/// The first position of `item` between two slice bounds.
#[collects]
pub(super) fn find<S: Sequence>(
    cx: Cx,
    sequence: S,
    item: Value,
    start: Option<Value>,
    stop: Option<Value>,
) -> Result<Option<usize>> {
    let (start, stop) = (bound(cx, start.unwrap_or(NONE), 0)?, bound(cx, stop.unwrap_or(NONE), Value::MAX_INT)?);
    let [mut position, stop] =
        [start, stop].map(|index| if index < 0 { (index + sequence.size() as i64).max(0) } else { index } as usize);
    while position < stop.min(sequence.size()) {
        let candidate = sequence.item(position);
        let matches =
            if let Some(matches) = simple_equal(candidate, item) { matches } else { equal(cx, candidate, item)? };
        if matches {
            return Ok(Some(position));
        }
        position += 1;
    }
    Ok(None)
}

#[collects]
pub(super) fn occurrences<S: Sequence>(cx: Cx, sequence: S, item: Value) -> Result<usize> {
    let (mut count, mut next) = (0, 0);
    while let Some(position) = find(cx, sequence, item, Some(from_length(next)), None)? {
        (count, next) = (count + 1, position + 1);
    }
    Ok(count)
}

/// The first items that differ decide, or else the lengths.
#[collects]
pub(super) fn compare_sequences<S: Sequence>(cx: Cx, operator: Comparison, a: S, b: Option<S>) -> Result<Value> {
    let Some(b) = b else { return Ok(NOT_IMPLEMENTED) };
    let (_deeper, is_equality) = (deeper()?, matches!(operator, Comparison::Equal | Comparison::NotEqual));
    if is_equality && S::NAME == List::NAME && a.size() != b.size() {
        return Ok(from_bool(operator == Comparison::NotEqual));
    }
    let mut index = 0;
    while index < a.size().min(b.size()) {
        let (x, y) = (a.item(index), b.item(index));
        if x != y && !equal(cx, x, y)? {
            // Comparing them may have shortened either.
            if index >= a.size().min(b.size()) {
                break;
            }
            return if is_equality {
                Ok(from_bool(operator == Comparison::NotEqual))
            } else {
                compare(cx, operator, x, y)
            };
        }
        index += 1;
    }
    Ok(from_bool(satisfies(operator, Some(a.size().cmp(&b.size())))))
}

/// How many copies `sequence * count` has, or `None` if `count` is no integer.
#[collects]
pub fn repetitions(cx: Cx, count: Value) -> Result<Option<usize>> {
    let Some(count) = try_integer(cx, count)? else { return Ok(None) };
    let count = as_big(count).and_then(|count| i64::try_from(count).ok());
    let count = count.ok_or_else(|| Type::OverflowError.error("cannot fit 'int' into an index-sized integer"))?;
    Ok(Some(count.max(0) as usize))
}

/// The length of `sequence * count`, for which there is room.
#[collects]
pub(super) fn repeated_length<S: Sequence>(cx: Cx, sequence: S, count: Value) -> Result<usize> {
    let count = repetitions(cx, count)?.ok_or_else(|| crate::cannot_repeat(count))?;
    let length = sequence.size().saturating_mul(count);
    cx.make_room(length.saturating_mul(size_of::<Value>()))?;
    Ok(length)
}

#[builtin(traced, name = "__next__")]
fn next_in_list(this: ListIterator) -> Value {
    this.advance()
}

#[builtin(traced, name = "__next__")]
fn next_in_tuple(this: TupleIterator) -> Value {
    this.advance()
}

#[builtin(name = "__next__")]
fn next_by_index(cx: Cx, this: SequenceIterator) -> Result<Value> {
    let Some(sequence) = non_null(this.sequence()) else { return Ok(EXHAUSTED) };
    if this.index() == i64::MAX {
        return Err(Type::OverflowError.error("iter index too large"));
    }
    match get_item(cx, sequence, from_i64(this.index())) {
        Err(end) if end.is(Type::IndexError) || end.is(Type::StopIteration) => {
            this.set_sequence(Value::NULL);
            Ok(EXHAUSTED)
        }
        outcome => outcome.inspect(|_| this.set_index(this.index() + 1)),
    }
}

crate::resuming_methods!(over_list: ListIterator, sequence, length, List::empty());
crate::resuming_methods!(over_tuple: TupleIterator, sequence, len, Tuple::new(&[]));

#[builtin(name = "__length_hint__")]
fn left_by_index(cx: Cx, this: SequenceIterator) -> Result<Value> {
    match non_null(this.sequence()) {
        Some(sequence) if class_of(sequence).special(Name::Len).is_none() => Ok(NOT_IMPLEMENTED),
        Some(sequence) => Ok(from_i64((length(cx, sequence)? - this.index()).max(0))),
        None => Ok(from_length(0)),
    }
}

#[builtin(name = "__reduce__")]
fn reduce_by_index(this: SequenceIterator) -> Result<Tuple> {
    let sequence = non_null(this.sequence());
    reduction_by("iter", &[sequence.unwrap_or(Tuple::new(&[]).value())], sequence.map(|_| from_i64(this.index())))
}

#[builtin(name = "__setstate__")]
fn resume_by_index(this: SequenceIterator, state: Value) -> Result<()> {
    position_from(state).map(|index| this.set_index(index.max(0)))
}

#[collects]
pub(super) fn install(cx: Cx) {
    let class = Class::builtin(cx, ClassSpec::of::<ListIterator>("list_iterator").sealed(), over_list::RESUMING);
    class.define(cx, definitions![itself, next_in_list]);
    let class = Class::builtin(cx, ClassSpec::of::<TupleIterator>("tuple_iterator").sealed(), over_tuple::RESUMING);
    class.define(cx, definitions![itself, next_in_tuple]);
    let members = definitions![itself, next_by_index, left_by_index, reduce_by_index, resume_by_index];
    Type::SequenceIterator.class().define(cx, members);
}
