//! `slice`.

use super::ranges::wrong_count;
use super::{comparison_methods, show};
use dashu_int::IBig;
use sidewinder_core::prelude::*;
use sidewinder_text::hash::{TUPLE_START, tuple_step};

#[collects]
pub(super) fn install(cx: Cx) {
    Type::Slice.class().define(cx, COMPARISONS);
    Type::Slice.class().define(cx, definitions![new, repr, hash, indices, start, stop, step, reduce]);
}

#[builtin(getter)]
fn start(this: Slice) -> Value {
    this.start()
}

#[builtin(getter)]
fn stop(this: Slice) -> Value {
    this.stop()
}

#[builtin(getter)]
fn step(this: Slice) -> Value {
    this.step()
}

#[builtin(static_method, name = "__new__")]
fn new(_class: Class, arguments: Args) -> Result<Slice> {
    match arguments.iter().collect::<Vec<_>>()[..] {
        [stop] => Ok(Slice::new(NONE, stop, NONE)),
        [start, stop] => Ok(Slice::new(start, stop, NONE)),
        [start, stop, step] => Ok(Slice::new(start, stop, step)),
        _ => Err(wrong_count("slice", arguments.len())),
    }
}

fn parts(slice: Slice) -> Tuple {
    Tuple::new(&[slice.start(), slice.stop(), slice.step()])
}

#[builtin(name = "__repr__")]
fn repr(cx: Cx, this: Slice) -> Result<Str> {
    let items: Vec<Value> = parts(this).items().to_vec();
    show(cx, this.value(), items, 1, ["slice(", ")", "slice(...)"].map(String::from))
}

/// A tuple's, less the part for its length.
#[builtin(name = "__hash__")]
fn hash(cx: Cx, this: Slice) -> Result<i64> {
    let (_deeper, mut state) = (deeper()?, TUPLE_START);
    for part in [this.start(), this.stop(), this.step()] {
        state = tuple_step(state, hash_of(cx, part)?);
    }
    Ok(state)
}

#[builtin(name = "__reduce__")]
fn reduce(this: Slice) -> Tuple {
    Tuple::pair(Type::Slice.class().value(), parts(this).value())
}

#[builtin]
fn indices(cx: Cx, this: Slice, length: Value) -> Result<Tuple> {
    let length = as_big(to_integer(cx, length)?).expect("it is an int");
    if length < IBig::ZERO {
        return Err(Type::ValueError.error("length should not be negative"));
    }
    let exact = exact_indices(cx, this, length)?;
    Ok(Tuple::new(&exact.iter().map(from_big).collect::<Result<Vec<_>>>()?))
}

#[collects]
fn exact_part(cx: Cx, part: Value) -> Result<Option<IBig>> {
    if part == NONE {
        return Ok(None);
    }
    let complaint = "slice indices must be integers or None or have an __index__ method";
    try_integer(cx, part)?.map(as_big).ok_or_else(|| Type::TypeError.error(complaint))
}

/// The start, stop and step in a sequence of any length.
#[collects]
pub(super) fn exact_indices(cx: Cx, slice: Slice, length: IBig) -> Result<[IBig; 3]> {
    let step: IBig = exact_part(cx, slice.step())?.unwrap_or(IBig::ONE);
    if step.is_zero() {
        return Err(Type::ValueError.error("slice step cannot be zero"));
    }
    let start: Option<IBig> = exact_part(cx, slice.start())?;
    let stop: Option<IBig> = exact_part(cx, slice.stop())?;
    let is_backwards = step < IBig::ZERO;
    let (lowest, highest) = (-IBig::from(is_backwards), &length - IBig::from(is_backwards));
    let clamp =
        |index: IBig| if index < IBig::ZERO { index + &length } else { index }.clamp(lowest.clone(), highest.clone());
    let (first, last) = if is_backwards { (&highest, &lowest) } else { (&lowest, &highest) };
    Ok([start.map_or_else(|| first.clone(), clamp), stop.map_or_else(|| last.clone(), clamp), step])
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
