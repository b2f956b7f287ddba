//! `slice`.

use super::ranges::wrong_count;
use super::{comparison_methods, show};
use sidewinder_core::prelude::*;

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

#[builtin(name = "__hash__")]
fn hash(cx: Cx, this: Slice) -> Result<i64> {
    hash_of(cx, parts(this).value())
}

#[builtin(name = "__reduce__")]
fn reduce(this: Slice) -> Tuple {
    Tuple::pair(Type::Slice.class().value(), parts(this).value())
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
