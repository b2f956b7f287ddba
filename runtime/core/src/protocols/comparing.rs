//! Comparisons, membership and instance tests.

use super::arithmetic::{is_exact_in_float, is_exact_number};
use crate::objects::has_other_length;
use crate::prelude::*;
use sidewinder_metainterp::is_virtual;
use std::cmp::Ordering;

/// How deep in nested tuples the paths without `cx` go, since they cannot raise `RecursionError`.
pub(super) const MAX_SIMPLE_DEPTH: usize = 16;

macro_rules! comparisons {
    ($($name:ident: $ty:ty),*) => {$(
        #[traced]
        #[inline(always)]
        fn $name(operator: Comparison, x: $ty, y: $ty) -> bool {
            match operator {
                Comparison::Less => x < y,
                Comparison::LessOrEqual => x <= y,
                Comparison::Equal => x == y,
                Comparison::NotEqual => x != y,
                Comparison::Greater => x > y,
                Comparison::GreaterOrEqual => x >= y,
            }
        }
    )*};
}

comparisons!(compare_ints: i64, compare_floats: f64);

/// Whether `order` satisfies `operator`. `None` stands for unordered.
pub fn satisfies(operator: Comparison, order: Option<Ordering>) -> bool {
    order.map_or(operator == Comparison::NotEqual, |order| compare_ints(operator, order as i64, 0))
}

#[traced]
#[inline(always)]
fn exact_real(value: Value) -> Option<f64> {
    match value.int() {
        Some(n) => {
            if is_exact_in_float(n) {
                Some(n as f64)
            } else {
                None
            }
        }
        None => value.float(),
    }
}

#[traced]
#[inline(always)]
pub(crate) fn compare_words(operator: Comparison, a: Value, b: Value) -> Option<bool> {
    if let Some(x) = a.int()
        && let Some(y) = b.int()
    {
        return Some(compare_ints(operator, x, y));
    }
    Some(compare_floats(operator, exact_real(a)?, exact_real(b)?))
}

/// `a < b`, and so on.
#[traced]
#[inline(always)]
pub fn compare(cx: Cx, operator: Comparison, a: Value, b: Value) -> Result<Value> {
    if let Some(holds) = compare_words(operator, a, b) {
        Ok(from_bool(holds))
    } else {
        compare_objects(cx, operator, a, b)
    }
}

/// `bool(a < b)`, and so on.
#[traced]
#[inline(always)]
pub fn holds(cx: Cx, operator: Comparison, a: Value, b: Value) -> Result<bool> {
    if let Some(holds) = compare_words(operator, a, b) {
        Ok(holds)
    } else {
        is_true(cx, compare_objects(cx, operator, a, b)?)
    }
}

/// `a is b or a == b`, as containers ask it.
#[traced]
#[inline]
pub fn equal(cx: Cx, a: Value, b: Value) -> Result<bool> {
    if a.is(b) { Ok(true) } else { holds(cx, Comparison::Equal, a, b) }
}

#[traced]
#[inline(never)]
fn compare_objects(cx: Cx, operator: Comparison, a: Value, b: Value) -> Result<Value> {
    if has_other_length(a, b) && matches!(operator, Comparison::Equal | Comparison::NotEqual) {
        return Ok(from_bool(operator == Comparison::NotEqual));
    } else if let Some(x) = Str::exactly(a)
        && let Some(y) = Str::exactly(b)
    {
        return Ok(from_bool(compare_strings(operator, x, y)));
    } else if is_exact_number(a) && is_exact_number(b) {
        return Ok(from_bool(compare_numbers(operator, a, b)));
    } else if (is_virtual(a) || is_virtual(b))
        && let Some(x) = Tuple::exactly(a)
        && let Some(y) = Tuple::exactly(b)
        && x.len() == y.len()
    {
        return compare_in_place(cx, operator, x, y);
    } else if Tuple::exactly(a).is_some()
        && let Some(holds) = compare_simply(operator, a, b)
    {
        return Ok(from_bool(holds));
    }
    let (left, right) = (class_of(a), class_of(b));
    if operator == Comparison::Equal
        && left.inherits(Type::Object, Name::Equal)
        && right.inherits(Type::Object, Name::Equal)
    {
        return Ok(from_bool(a == b));
    }
    let is_reflected_first = left != right && right.is_subclass(left);
    let mut result = NOT_IMPLEMENTED;
    if is_reflected_first {
        result = ask(cx, reflection(operator), b, a)?;
    }
    if result == NOT_IMPLEMENTED {
        result = ask(cx, operator, a, b)?;
    }
    if result == NOT_IMPLEMENTED && !is_reflected_first {
        result = ask(cx, reflection(operator), b, a)?;
    }
    match operator {
        _ if result != NOT_IMPLEMENTED => Ok(result),
        Comparison::Equal => Ok(from_bool(a.is(b))),
        Comparison::NotEqual => Ok(from_bool(!a.is(b))),
        _ => Err(unordered(operator, a, b)),
    }
}

/// For equally long tuples, one of which a trace can then do without.
#[traced]
fn compare_in_place(cx: Cx, operator: Comparison, x: Tuple, y: Tuple) -> Result<Value> {
    #[unroll]
    for index in 0..promote(x.len()) {
        if !equal(cx, x.get(index), y.get(index))? {
            return match operator {
                Comparison::Equal => Ok(FALSE),
                Comparison::NotEqual => Ok(TRUE),
                _ => compare(cx, operator, x.get(index), y.get(index)),
            };
        }
    }
    Ok(from_bool(compare_ints(operator, 0, 0)))
}

#[traced]
fn ask(cx: Cx, operator: Comparison, a: Value, b: Value) -> Result<Value> {
    if let Some(method) = class_of(a).special(Name::of_comparison(operator)) {
        call_method_1(cx, method, a, b)
    } else {
        Ok(NOT_IMPLEMENTED)
    }
}

#[traced]
fn reflection(operator: Comparison) -> Comparison {
    match operator {
        Comparison::Less => Comparison::Greater,
        Comparison::LessOrEqual => Comparison::GreaterOrEqual,
        Comparison::Greater => Comparison::Less,
        Comparison::GreaterOrEqual => Comparison::LessOrEqual,
        Comparison::Equal | Comparison::NotEqual => operator,
    }
}

#[traced]
#[inline]
fn compare_strings(operator: Comparison, a: Str, b: Str) -> bool {
    match operator {
        Comparison::Equal => a.equals(b),
        Comparison::NotEqual => !a.equals(b),
        _ if a.length() == 1 && b.length() == 1 => compare_ints(operator, a.code_at(0) as i64, b.code_at(0) as i64),
        _ => compare_ints(operator, order_of_strings(a, b), 0),
    }
}

#[residual(pure)]
fn order_of_strings(a: Str, b: Str) -> i64 {
    a.compare(b) as i64
}

#[residual(pure)]
fn compare_numbers(operator: Comparison, a: Value, b: Value) -> bool {
    satisfies(operator, numeric::order(a, b).flatten())
}

#[residual(writes())]
#[cold]
fn unordered(operator: Comparison, a: Value, b: Value) -> Exception {
    let symbol = ["<", "<=", "==", "!=", ">", ">="][operator as usize];
    Type::TypeError.error(format!(
        "'{symbol}' not supported between instances of '{}' and '{}'",
        type_name(a),
        type_name(b)
    ))
}

/// [`equal`] for exact strings, bytes and numbers, objects that compare by identity, and tuples of those. `None` if it
/// would take Python code.
#[inline(always)]
pub fn simple_equal(a: Value, b: Value) -> Option<bool> {
    equal_within(a, b, MAX_SIMPLE_DEPTH)
}

#[inline(always)]
fn equal_within(a: Value, b: Value, depth: usize) -> Option<bool> {
    if a == b || a.int().is_some() && b.int().is_some() {
        Some(a == b)
    } else if let Some((x, y)) = Str::exactly(a).zip(Str::exactly(b)) {
        Some(x.equals(y))
    } else {
        others_equal_within(a, b, depth)
    }
}

fn others_equal_within(a: Value, b: Value, depth: usize) -> Option<bool> {
    let tuple = |value| Tuple::inheriting(value, Name::Equal);
    let is_simple = |value| {
        is_exact_number(value)
            || Str::exactly(value).is_some()
            || tuple(value).is_some()
            || class_of(value).inherits(Type::Object, Name::Equal)
    };
    if let Some((x, y)) = tuple(a).zip(tuple(b)) {
        let depth = depth.checked_sub(1)?;
        let mut answers = x.items().iter().zip(y.items()).map(|(&x, &y)| equal_within(x, y, depth));
        answers.find(|&answer| answer != Some(true)).unwrap_or(Some(x.len() == y.len()))
    } else if let Some((x, y)) = Bytes::exactly(a).zip(Bytes::exactly(b)) {
        Some(x.bytes() == y.bytes())
    } else if is_exact_number(a) && is_exact_number(b) {
        Some(
            a.is(b)
                || compare_words(Comparison::Equal, a, b).unwrap_or_else(|| compare_numbers(Comparison::Equal, a, b)),
        )
    } else {
        (is_simple(a) && is_simple(b)).then_some(false)
    }
}

/// For two small ints, floats or exact strings, or tuples that first differ in such items.
#[inline(always)]
pub fn simple_order(a: Value, b: Value) -> Option<Ordering> {
    match a.int().zip(b.int()) {
        Some((x, y)) => Some(x.cmp(&y)),
        None => order_within(a, b, MAX_SIMPLE_DEPTH),
    }
}

fn order_within(a: Value, b: Value, depth: usize) -> Option<Ordering> {
    if let Some((x, y)) = a.int().zip(b.int()) {
        Some(x.cmp(&y))
    } else if let Some((x, y)) = a.float().zip(b.float()) {
        x.partial_cmp(&y)
    } else if let Some((x, y)) = Tuple::exactly(a).zip(Tuple::exactly(b)) {
        let (depth, pairs) = (depth.checked_sub(1)?, x.items().iter().zip(y.items()));
        let mut orders =
            pairs.filter(|(left, right)| left != right).map(|(&left, &right)| order_within(left, right, depth));
        orders.find(|&order| order != Some(Ordering::Equal)).unwrap_or(Some(x.len().cmp(&y.len())))
    } else {
        Some(Str::exactly(a)?.compare(Str::exactly(b)?))
    }
}

#[residual(pure)]
fn compare_simply(operator: Comparison, a: Value, b: Value) -> Option<bool> {
    Some(satisfies(operator, Some(simple_order(a, b)?)))
}

#[residual(writes())]
fn simple_search(tuple: Tuple, item: Value) -> Option<bool> {
    let mut answers = tuple.items().iter().map(|&candidate| simple_equal(candidate, item));
    answers.find(|&answer| answer != Some(false)).unwrap_or(Some(false))
}

/// `item in container`.
#[traced]
pub fn contains(cx: Cx, container: Value, item: Value) -> Result<bool> {
    if let Some(dict) = Dict::exactly(container) {
        return Ok(dict.get(cx, item)?.is_some());
    } else if let Some(set) = Set::exactly(container)
        && let Some(is_there) = set.try_contains(item)
    {
        return Ok(is_there);
    } else if let Some(tuple) = Tuple::exactly(container)
        && let Some(is_there) = simple_search(tuple, item)
    {
        return Ok(is_there);
    }
    match class_of(container).special(Name::Contains) {
        Some(method) if method != NONE => is_true(cx, call_method_1(cx, method, container, item)?),
        Some(_) => Err(Type::TypeError.error_about("'{}' object is not a container", container)),
        None => search(cx, container, item),
    }
}

#[residual]
fn search(cx: Cx, container: Value, item: Value) -> Result<bool> {
    if !is_iterable(container) {
        return Err(Type::TypeError.error_about("argument of type '{}' is not a container or iterable", container));
    }
    let iterator = iterate(cx, container)?;
    while let Some(candidate) = next_item(cx, iterator)? {
        if equal(cx, candidate, item)? {
            return Ok(true);
        }
    }
    Ok(false)
}
