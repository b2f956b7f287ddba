//! `range`. Invariant: it is a `Range`, which loops step through in words, unless a bound or the step is a big int.

use super::itself;
use super::resuming::{position_from, reduction_by};
use super::slices::exact_indices;
use dashu_int::IBig;
use sidewinder_core::builtin_handles;
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx) {
    Type::Range.class().adopt(Record::default_of::<WideRange>());
    Type::Range.class().define(
        cx,
        definitions![
            new, repr, hash, equals, size, truth, iter, reversed, has, subscript, index, count, start, stop, step,
            reduce
        ],
    );
    let members = definitions![itself, next, left, reduce_iterator, skip];
    Class::builtin(cx, ClassSpec::of::<RangeIterator>("range_iterator").sealed(), members);
    let members = definitions![itself, next_wide, left_wide, reduce_wide, skip_wide];
    Class::builtin(cx, ClassSpec::of::<WideIterator>("longrange_iterator").sealed(), members);
}

#[object]
struct WideRange {
    #[immutable]
    parts: Tuple,
}

/// A range of either layout.
#[derive(Clone, Copy, Data, Root)]
struct AnyRange {
    value: Value,
}

#[traced]
impl FromValue for AnyRange {
    const EXPECTED: &'static str = "range";

    fn from_value(cx: Cx, value: Value) -> Result<Option<AnyRange>> {
        Ok(if Range::of(value).is_some() || WideRange::of(value).is_some() { Some(AnyRange { value }) } else { None })
    }
}

/// The numbers of a range, exactly.
struct Progression {
    start: IBig,
    stop: IBig,
    step: IBig,
}

impl AnyRange {
    fn exact(self) -> Progression {
        let [start, stop, step] = match (Range::of(self.value), WideRange::of(self.value)) {
            (Some(range), _) => [range.start(), range.stop(), range.step()].map(IBig::from),
            (_, wide) => {
                std::array::from_fn(|at| wide.and_then(|wide| as_big(wide.parts().get(at))).expect("it has ints"))
            }
        };
        Progression { start, stop, step }
    }
}

impl Progression {
    fn length(&self) -> IBig {
        ((&self.stop - &self.start - self.step.signum() + &self.step) / &self.step).max(IBig::ZERO)
    }

    fn at(&self, index: impl Into<IBig>) -> IBig {
        &self.start + index.into() * &self.step
    }

    fn to_value(&self) -> Result<Value> {
        make(from_big(&self.start)?, from_big(&self.stop)?, from_big(&self.step)?)
    }
}

/// From exact ints.
#[traced]
fn make(start: Value, stop: Value, step: Value) -> Result<Value> {
    match (start.int(), stop.int(), step.int()) {
        (_, _, Some(0)) => Err(Type::ValueError.fixed_error("range() arg 3 must not be zero")),
        (Some(first), Some(end), Some(stride)) => Ok(Range::new(first, end, stride).value()),
        _ => Ok(make_wide(start, stop, step)),
    }
}

#[residual(writes())]
fn make_wide(start: Value, stop: Value, step: Value) -> Value {
    WideRange::new(Tuple::new(&[start, stop, step])).value()
}

#[traced]
#[inline(always)]
fn integer(cx: Cx, value: Value) -> Result<Value> {
    if value.int().is_some() { Ok(value) } else { to_integer(cx, value) }
}

#[builtin(traced, static_method, name = "__new__")]
fn new(cx: Cx, _class: Class, given: Args) -> Result<Value> {
    match given.len() {
        1 => make(from_length(0), integer(cx, given.get(0))?, from_length(1)),
        2 => make(integer(cx, given.get(0))?, integer(cx, given.get(1))?, from_length(1)),
        3 => make(integer(cx, given.get(0))?, integer(cx, given.get(1))?, integer(cx, given.get(2))?),
        _ => Err(wrong_count("range", given.len())),
    }
}

#[builtin(name = "__reduce__")]
fn reduce(this: AnyRange) -> Result<Tuple> {
    let exact = this.exact();
    let arguments = Tuple::new(&[from_big(&exact.start)?, from_big(&exact.stop)?, from_big(&exact.step)?]);
    Ok(Tuple::pair(Type::Range.class().value(), arguments.value()))
}

/// For what takes from one to three arguments.
#[residual(writes())]
pub(super) fn wrong_count(name: &'static str, given: usize) -> Exception {
    let limit = if given == 0 { "least 1 argument" } else { "most 3 arguments" };
    Type::TypeError.error(format!("{name} expected at {limit}, got {given}"))
}

#[builtin(name = "__repr__")]
fn repr(this: AnyRange) -> Str {
    let Progression { start, stop, step } = this.exact();
    if step.is_one() { format!("range({start}, {stop})") } else { format!("range({start}, {stop}, {step})") }.into()
}

/// What decides the numbers in a range.
fn essence(range: AnyRange) -> Result<Value> {
    let range = range.exact();
    let length = range.length();
    let start = if length > IBig::ZERO { from_big(&range.start)? } else { NONE };
    let step = if length > IBig::ONE { from_big(&range.step)? } else { NONE };
    Ok(Tuple::new(&[from_big(&length)?, start, step]).value())
}

#[builtin(name = "__hash__")]
fn hash(cx: Cx, this: AnyRange) -> Result<i64> {
    hash_of(cx, essence(this)?)
}

#[builtin(name = "__eq__")]
fn equals(cx: Cx, this: AnyRange, other: Value) -> Result<Value> {
    let Some(other) = AnyRange::from_value(cx, other)? else { return Ok(NOT_IMPLEMENTED) };
    compare(cx, Comparison::Equal, essence(this)?, essence(other)?)
}

#[builtin(traced, name = "__len__")]
fn size(this: AnyRange) -> Result<Value> {
    if let Some(range) = Range::of(this.value) { Ok(from_i64(range.length())) } else { exact_size(this) }
}

#[residual(writes())]
fn exact_size(range: AnyRange) -> Result<Value> {
    from_big(&range.exact().length())
}

#[builtin(name = "__bool__")]
fn truth(this: AnyRange) -> bool {
    !this.exact().length().is_zero()
}

#[object]
struct RangeIterator {
    next: i64,
    remaining: i64,
    #[immutable]
    step: i64,
}

#[object]
struct WideIterator {
    /// The range of what is left.
    rest: Value,
}

builtin_handles!(RangeIterator "range_iterator", WideIterator "longrange_iterator");

#[builtin(traced, name = "__iter__")]
fn iter(this: AnyRange) -> Value {
    match Range::of(this.value) {
        Some(range) => RangeIterator::new(range.start(), range.length(), range.step()).value(),
        None => WideIterator::new(this.value).value(),
    }
}

#[builtin(traced, name = "__reversed__")]
fn reversed(this: AnyRange) -> Result<Value> {
    let Some(range) = Range::of(this.value) else { return Ok(WideIterator::new(backwards(this)?).value()) };
    Ok(RangeIterator::new(range.start() + (range.length() - 1) * range.step(), range.length(), -range.step()).value())
}

#[residual(writes())]
fn backwards(range: AnyRange) -> Result<Value> {
    let range = range.exact();
    Progression { start: range.at(range.length() - 1), stop: range.at(-1), step: -&range.step }.to_value()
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

#[builtin(name = "__next__")]
fn next_wide(this: WideIterator) -> Result<Value> {
    let rest = AnyRange { value: this.rest() }.exact();
    if rest.length().is_zero() {
        return Ok(EXHAUSTED);
    }
    let current = from_big(&rest.start)?;
    this.set_rest(Progression { start: rest.at(1), ..rest }.to_value()?);
    Ok(current)
}

#[builtin(name = "__length_hint__")]
fn left(this: RangeIterator) -> i64 {
    this.remaining()
}

#[builtin(name = "__length_hint__")]
fn left_wide(this: WideIterator) -> Result<Value> {
    exact_size(AnyRange { value: this.rest() })
}

#[builtin(name = "__reduce__")]
fn reduce_iterator(this: RangeIterator) -> Result<Tuple> {
    let stop = IBig::from(this.remaining()) * this.step() + this.next();
    reduction_by(
        "iter",
        &[Progression { start: this.next().into(), stop, step: this.step().into() }.to_value()?],
        Some(NONE),
    )
}

#[builtin(name = "__reduce__")]
fn reduce_wide(this: WideIterator) -> Result<Tuple> {
    reduction_by("iter", &[this.rest()], Some(NONE))
}

#[builtin(name = "__setstate__")]
fn skip(this: RangeIterator, count: Value) -> Result<()> {
    let count = position_from(count)?.clamp(0, this.remaining());
    this.set_next(this.next().wrapping_add(count.wrapping_mul(this.step())));
    this.set_remaining(this.remaining() - count);
    Ok(())
}

#[builtin(name = "__setstate__")]
fn skip_wide(this: WideIterator, count: Value) -> Result<()> {
    let count = as_big(count).ok_or_else(|| Type::TypeError.error_about("state must be an int, not {}", count))?;
    let rest = AnyRange { value: this.rest() }.exact();
    this.set_rest(Progression { start: rest.at(count.clamp(IBig::ZERO, rest.length())), ..rest }.to_value()?);
    Ok(())
}

#[residual]
fn search(cx: Cx, range: AnyRange, item: Value) -> Result<bool> {
    Ok(position(cx, range, item)?.is_some())
}

#[collects]
fn position(cx: Cx, range: AnyRange, item: Value) -> Result<Option<IBig>> {
    let range = range.exact();
    let length = range.length();
    if class_of(item).is_builtin()
        && let Some(n) = as_big(item)
    {
        let index = (&n - &range.start) / &range.step;
        return Ok((range.at(index.clone()) == n && IBig::ZERO <= index && index < length).then_some(index));
    }
    let mut index = IBig::ZERO;
    while index < length && !equal(cx, from_big(&range.at(index.clone()))?, item)? {
        index += 1;
    }
    Ok((index < length).then_some(index))
}

#[builtin(traced, name = "__contains__")]
fn has(cx: Cx, this: AnyRange, item: Value) -> Result<bool> {
    if let Some(range) = Range::of(this.value)
        && let Some(n) = item.int()
        && range.step() == 1
    {
        return Ok(range.start() <= n && n < range.stop());
    }
    search(cx, this, item)
}

#[builtin]
fn index(cx: Cx, this: AnyRange, item: Value) -> Result<Value> {
    from_big(&position(cx, this, item)?.ok_or_else(|| Type::ValueError.error("range.index(x): x not in range"))?)
}

#[builtin]
fn count(cx: Cx, this: AnyRange, item: Value) -> Result<i64> {
    if class_of(item).is_builtin() && as_big(item).is_some() {
        return Ok(has(cx, this, item)?.into());
    }
    let (numbers, mut total) = (iter(this), 0);
    while let Some(number) = next_item(cx, numbers)? {
        total += i64::from(equal(cx, number, item)?);
    }
    Ok(total)
}

#[builtin(traced, name = "__getitem__")]
fn subscript(cx: Cx, this: AnyRange, key: Value) -> Result<Value> {
    if let Some(range) = Range::of(this.value)
        && let Some(number) = key.int()
        && let Some(place) = position_in(range.length() as usize, number)
    {
        return Ok(Value::from_small_i64(range.start() + place as i64 * range.step()));
    }
    other_item(cx, this, key)
}

#[residual]
fn other_item(cx: Cx, this: AnyRange, key: Value) -> Result<Value> {
    let range = this.exact();
    let length = range.length();
    if let Some(slice) = Slice::of(key) {
        let [start, stop, step] = exact_indices(cx, slice, length)?;
        return Progression { start: range.at(start), stop: range.at(stop), step: &range.step * step }.to_value();
    }
    let Some(index) = try_integer(cx, key)?.and_then(as_big) else {
        return Err(Type::TypeError.error_about("range indices must be integers or slices, not {}", key));
    };
    let index = if index < IBig::ZERO { index + &length } else { index };
    if index < IBig::ZERO || index >= length {
        return Err(Type::IndexError.error("range object index out of range"));
    }
    from_big(&range.at(index))
}

#[builtin(getter)]
fn start(this: AnyRange) -> Result<Value> {
    from_big(&this.exact().start)
}

#[builtin(getter)]
fn stop(this: AnyRange) -> Result<Value> {
    from_big(&this.exact().stop)
}

#[builtin(getter)]
fn step(this: AnyRange) -> Result<Value> {
    from_big(&this.exact().step)
}
