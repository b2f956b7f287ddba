//! `range` and `slice`.

use super::sequences::index_of;
use super::{comparison_methods, itself, show};
use sidewinder_core::builtin_handles;
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx) {
    Type::Range.class().define(
        cx,
        definitions![
            new,
            repr,
            hash,
            range_equals,
            size,
            truth,
            iter,
            reversed,
            has,
            subscript,
            index,
            count,
            start,
            stop,
            step
        ],
    );
    Class::builtin(cx, ClassSpec::of::<RangeIterator>("range_iterator").sealed(), definitions![itself, next]);
    Type::Slice.class().define(cx, COMPARISONS);
    Type::Slice
        .class()
        .define(cx, definitions![new_slice, slice_repr, slice_hash, indices, slice_start, slice_stop, slice_step]);
}

#[traced]
#[inline(always)]
fn limit(cx: Cx, value: Value) -> Result<i64> {
    if let Some(n) = value.int() { Ok(n) } else { limit_slowly(cx, value) }
}

#[residual]
fn limit_slowly(cx: Cx, value: Value) -> Result<i64> {
    to_integer(cx, value)?.int().ok_or_else(too_wide)
}

fn too_wide() -> Exception {
    unsupported("a range whose bounds or step need more than 62 bits")
}

#[builtin(traced, static_method, name = "__new__")]
fn new(cx: Cx, _class: Class, arguments: Args) -> Result<Range> {
    let range = match arguments.len() {
        0 => return Err(Type::TypeError.fixed_error("range expected at least 1 argument, got 0")),
        1 => Range::new(0, limit(cx, arguments.get(0))?, 1),
        2 => Range::new(limit(cx, arguments.get(0))?, limit(cx, arguments.get(1))?, 1),
        3 => Range::new(limit(cx, arguments.get(0))?, limit(cx, arguments.get(1))?, limit(cx, arguments.get(2))?),
        _ => return Err(too_many("range", arguments.len())),
    };
    if range.step() == 0 { Err(Type::ValueError.fixed_error("range() arg 3 must not be zero")) } else { Ok(range) }
}

#[residual(writes())]
fn too_many(name: &'static str, given: usize) -> Exception {
    Type::TypeError.error(format!("{name} expected at most 3 arguments, got {given}"))
}

#[builtin(name = "__repr__")]
fn repr(this: Range) -> Str {
    let step = if this.step() == 1 { String::new() } else { format!(", {}", this.step()) };
    format!("range({}, {}{step})", this.start(), this.stop()).into()
}

/// What decides the numbers in a range.
fn essence(range: Range) -> Tuple {
    let parts = [range.start(), range.step()].map(from_i64);
    Tuple::new(&[
        from_i64(range.length()),
        if range.length() > 0 { parts[0] } else { NONE },
        if range.length() > 1 { parts[1] } else { NONE },
    ])
}

#[builtin(name = "__hash__")]
fn hash(cx: Cx, this: Range) -> Result<i64> {
    hash_of(cx, essence(this).value())
}

#[builtin(name = "__eq__")]
fn range_equals(cx: Cx, this: Range, other: Value) -> Result<Value> {
    let Some(other) = Range::of(other) else { return Ok(NOT_IMPLEMENTED) };
    compare(cx, Comparison::Equal, essence(this).value(), essence(other).value())
}

#[builtin(traced, name = "__len__")]
fn size(this: Range) -> i64 {
    this.length()
}

#[builtin(name = "__bool__")]
fn truth(this: Range) -> bool {
    this.length() > 0
}

#[object]
struct RangeIterator {
    next: i64,
    remaining: i64,
    #[immutable]
    step: i64,
}

builtin_handles!(RangeIterator "range_iterator");

#[builtin(traced, name = "__iter__")]
fn iter(this: Range) -> RangeIterator {
    RangeIterator::new(this.start(), this.length(), this.step())
}

#[builtin(traced, name = "__reversed__")]
fn reversed(this: Range) -> RangeIterator {
    RangeIterator::new(this.start() + (this.length() - 1) * this.step(), this.length(), -this.step())
}

#[builtin(traced, name = "__next__")]
#[inline(always)]
fn next(this: RangeIterator) -> Value {
    if this.remaining() <= 0 {
        return EXHAUSTED;
    }
    let current = this.next();
    this.set_next(current + this.step());
    this.set_remaining(this.remaining() - 1);
    Value::from_small_i64(current)
}

#[collects]
fn position(cx: Cx, range: Range, item: Value) -> Result<Option<i64>> {
    if class_of(item).is_builtin()
        && let Some(n) = as_big(item)
    {
        let offset = i64::try_from(n - range.start()).ok().filter(|offset| offset.wrapping_rem(range.step()) == 0);
        return Ok(offset
            .map(|offset| offset.wrapping_div(range.step()))
            .filter(|index| (0..range.length()).contains(index)));
    }
    for index in 0..range.length() {
        if equal(cx, from_i64(range.start() + index * range.step()), item)? {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

#[builtin(name = "__contains__")]
fn has(cx: Cx, this: Range, item: Value) -> Result<bool> {
    Ok(position(cx, this, item)?.is_some())
}

#[builtin]
fn index(cx: Cx, this: Range, item: Value) -> Result<i64> {
    position(cx, this, item)?.ok_or_else(|| Type::ValueError.error("range.index(x): x not in range"))
}

#[builtin]
fn count(cx: Cx, this: Range, item: Value) -> Result<i64> {
    Ok(has(cx, this, item)?.into())
}

#[builtin(name = "__getitem__")]
fn subscript(cx: Cx, this: Range, key: Value) -> Result<Value> {
    let scaled = |origin: i64, count: i64, step: i64| {
        count.checked_mul(step)?.checked_add(origin).and_then(Value::from_i64)?.int()
    };
    if let Some(slice) = Slice::of(key) {
        let (start, stop, step) = slice.bounds(cx)?.indices(this.length());
        let parts = [(this.start(), start), (this.start(), stop), (0, step)]
            .map(|(origin, count)| scaled(origin, count, this.step()));
        let [Some(start), Some(stop), Some(step)] = parts else { return Err(too_wide()) };
        return Ok(Range::new(start, stop, step).value());
    }
    let position = position_in(this.length() as usize, index_of(cx, key, "range")?);
    position
        .map(|position| from_i64(this.start() + position as i64 * this.step()))
        .ok_or_else(|| Type::IndexError.error("range object index out of range"))
}

macro_rules! getters {
    ($($name:ident $python_name:literal: $This:ident.$field:ident -> $ty:ty;)*) => {$(
        #[builtin(getter, name = $python_name)]
        fn $name(this: $This) -> $ty {
            this.$field()
        }
    )*};
}

getters! {
    start "start": Range.start -> i64;
    stop "stop": Range.stop -> i64;
    step "step": Range.step -> i64;
    slice_start "start": Slice.start -> Value;
    slice_stop "stop": Slice.stop -> Value;
    slice_step "step": Slice.step -> Value;
}

#[builtin(static_method, name = "__new__")]
fn new_slice(_class: Class, arguments: Args) -> Result<Slice> {
    match arguments.iter().collect::<Vec<_>>()[..] {
        [] => Err(Type::TypeError.error("slice expected at least 1 argument, got 0")),
        [stop] => Ok(Slice::new(NONE, stop, NONE)),
        [start, stop] => Ok(Slice::new(start, stop, NONE)),
        [start, stop, step] => Ok(Slice::new(start, stop, step)),
        _ => Err(too_many("slice", arguments.len())),
    }
}

fn parts(slice: Slice) -> Tuple {
    Tuple::new(&[slice.start(), slice.stop(), slice.step()])
}

#[builtin(name = "__repr__")]
fn slice_repr(cx: Cx, this: Slice) -> Result<Str> {
    let items: Vec<Value> = parts(this).items().to_vec();
    show(cx, this.value(), items, 1, ["slice(", ")", "slice(...)"].map(String::from))
}

#[builtin(name = "__hash__")]
fn slice_hash(cx: Cx, this: Slice) -> Result<i64> {
    hash_of(cx, parts(this).value())
}

#[builtin]
fn indices(cx: Cx, this: Slice, length: i64) -> Result<Tuple> {
    if length < 0 {
        return Err(Type::ValueError.error("length should not be negative"));
    }
    Ok(Tuple::new(&<[i64; 3]>::from(this.bounds(cx)?.indices(length)).map(from_i64)))
}

#[collects]
fn compare_slices(cx: Cx, operator: Comparison, slice: Slice, other: Value) -> Result<Value> {
    if let Some(other) = Slice::of(other) {
        compare(cx, operator, parts(slice).value(), parts(other).value())
    } else {
        Ok(NOT_IMPLEMENTED)
    }
}

comparison_methods!(compare_slices, Slice);
