//! The functions of many numbers. Invariant: a sum of floats is rounded once, at the end.

use sidewinder_core::prelude::*;

pub(super) const FUNCTIONS: &[Definition] = definitions![fsum, prod, sumprod, hypot, dist];

/// The rounded sum, and exactly what rounding lost.
fn two_sum(a: f64, b: f64) -> (f64, f64) {
    let (large, small) = if a.abs() < b.abs() { (b, a) } else { (a, b) };
    let sum = large + small;
    (sum, small - (sum - large))
}

/// Shewchuk's method: a total is kept exactly, as parts that grow in magnitude and share no bit. One that is not finite
/// is its only part.
fn add_exactly(parts: &mut Vec<f64>, mut carried: f64) {
    if parts.last().is_some_and(|part| !part.is_finite()) {
        return;
    }
    parts.retain_mut(|part| {
        (carried, *part) = two_sum(carried, *part);
        *part != 0.0
    });
    if !carried.is_finite() {
        parts.clear();
    }
    parts.extend((carried != 0.0).then_some(carried));
}

fn exact_sum(terms: impl Iterator<Item = f64>) -> f64 {
    let mut parts = Vec::new();
    terms.for_each(|term| add_exactly(&mut parts, term));
    rounded(parts)
}

fn rounded(mut parts: Vec<f64>) -> f64 {
    let (mut total, mut lost) = (0.0, 0.0);
    while let Some(part) = parts.pop_if(|_| lost == 0.0) {
        (total, lost) = two_sum(total, part);
    }
    // What looked like a tie is none if smaller parts lie on the same side.
    let is_past_tie = parts.last().is_some_and(|&rest| (rest < 0.0) == (lost < 0.0));
    if is_past_tie && (total + lost * 2.0) - total == lost * 2.0 { total + lost * 2.0 } else { total }
}

#[collects]
fn floats(cx: Cx, iterable: Value) -> Result<Vec<f64>> {
    let (iterator, mut numbers) = (iterate(cx, iterable)?, Vec::<f64>::new());
    while let Some(item) = next_item(cx, iterator)? {
        let x = to_float(cx, item)?;
        try_extend(&mut numbers, &[x])?;
    }
    Ok(numbers)
}

#[builtin]
fn fsum(cx: Cx, iterable: Value) -> Result<f64> {
    let (iterator, mut parts) = (iterate(cx, iterable)?, Vec::<f64>::new());
    let (mut infinities, mut nans) = (0.0_f64, 0.0_f64);
    while let Some(item) = next_item(cx, iterator)? {
        let x = to_float(cx, item)?;
        if x.is_finite() {
            add_exactly(&mut parts, x);
        } else {
            parts.clear();
            if x.is_nan() { nans += x } else { infinities += x }
        }
        if parts.last().is_some_and(|part| !part.is_finite()) {
            return Err(Type::OverflowError.error("intermediate overflow in fsum"));
        }
    }
    if infinities.is_nan() {
        return Err(Type::ValueError.error("-inf + inf in fsum"));
    }
    Ok(if infinities + nans == 0.0 { rounded(parts) } else { infinities + nans })
}

#[builtin]
fn prod(cx: Cx, iterable: Value, #[keyword] start: Option<Value>) -> Result<Value> {
    let (iterator, mut product) = (iterate(cx, iterable)?, start.unwrap_or(from_length(1)));
    while let Some(item) = next_item(cx, iterator)? {
        product = multiply(cx, product, item, false)?;
    }
    Ok(product)
}

/// Products of floats and small ints are summed exactly, until some other kind of number comes.
#[builtin]
fn sumprod(cx: Cx, p: Value, q: Value) -> Result<Value> {
    let (left, right, mut total) = (iterate(cx, p)?, iterate(cx, q)?, from_length(0));
    let mut terms: Vec<f64> = Vec::new();
    loop {
        let pair = match (next_item(cx, left)?, next_item(cx, right)?) {
            (None, None) => None,
            (Some(a), Some(b)) => Some((a, b)),
            _ => return Err(Type::ValueError.error("Inputs are not the same length")),
        };
        if let Some(product) = pair.and_then(|(a, b)| exact_product(a, b)) {
            terms.extend(product);
            continue;
        } else if !terms.is_empty() {
            total = add(cx, total, Value::from_f64(exact_sum(terms.drain(..))), false)?;
        }
        let Some((a, b)) = pair else { return Ok(total) };
        total = add(cx, total, multiply(cx, a, b, false)?, false)?;
    }
}

/// The rounded product and what rounding lost, if either factor is a float and the product is finite.
fn exact_product(a: Value, b: Value) -> Option<[f64; 2]> {
    let real = |factor: Value| match factor {
        TRUE | FALSE => Some(f64::from(factor == TRUE)),
        _ => factor.float().or(factor.int().map(|n| n as f64)),
    };
    let (x, y) = real(a).zip(real(b)).filter(|(x, y)| (a.is_float() || b.is_float()) && (x * y).is_finite())?;
    Some([x * y, x.mul_add(y, -(x * y))])
}

/// The Euclidean length. Scaling by a power of two is exact, and keeps the squares in range.
fn norm(coordinates: &[f64]) -> f64 {
    let largest = coordinates.iter().fold(0.0, |largest, x| x.abs().max(largest));
    if largest.is_infinite() {
        return largest;
    } else if coordinates.iter().any(|x| x.is_nan()) {
        return f64::NAN;
    } else if largest == 0.0 {
        return 0.0;
    }
    let exponent = libm::frexp(largest).1;
    let square = |x: f64| [x * x, x.mul_add(x, -(x * x))];
    let squares = || coordinates.iter().flat_map(|&x| square(libm::ldexp(x, -exponent)));
    let root = exact_sum(squares()).sqrt();
    let residue = exact_sum(squares().chain(square(root).map(|part| -part)));
    libm::ldexp(root + residue / (2.0 * root), exponent)
}

#[builtin]
fn hypot(cx: Cx, coordinates: Args) -> Result<f64> {
    let coordinates = floats(cx, Tuple::from_args(coordinates).value())?;
    Ok(norm(&coordinates))
}

#[builtin]
fn dist(cx: Cx, p: Value, q: Value) -> Result<f64> {
    let p = floats(cx, p)?;
    let q = floats(cx, q)?;
    if p.len() != q.len() {
        return Err(Type::ValueError.error("both points must have the same number of dimensions"));
    }
    Ok(norm(&p.iter().zip(q).map(|(a, b)| a - b).collect::<Vec<_>>()))
}
