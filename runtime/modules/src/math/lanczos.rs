//! The gamma function and its logarithm, by Lanczos's approximation with 13 terms.
//!
//! Invariant: the parameters and the order of roundings are CPython's, so the results agree to the last bit. The C library's
//! do not. A pole gives an infinity or a NaN.

use std::f64::consts::PI;

const G: f64 = 6.02468004077673;
/// The coefficients of a numerator and a denominator, from the constant ones up.
const TERMS: [(f64, f64); 13] = [
    (23531376880.41076, 0.0),
    (42919803642.6491, 39916800.0),
    (35711959237.35567, 120543840.0),
    (17921034426.03721, 150917976.0),
    (6039542586.352028, 105258076.0),
    (1439720407.3117216, 45995730.0),
    (248874557.86205417, 13339535.0),
    (31426415.585400194, 2637558.0),
    (2876370.6289353725, 357423.0),
    (186056.26539522348, 32670.0),
    (8071.672002365816, 1925.0),
    (210.82427775157936, 66.0),
    (2.5066282746310002, 1.0),
];
/// Below this, the function is `1 / x` to within a rounding.
const TINY: f64 = 1e-20;
/// Up to here, a float holds the factorials exactly.
const LAST_EXACT: f64 = 23.0;
/// From here the power overflows before the result does, so it is applied in halves.
const LARGE: f64 = 140.0;
/// Beyond this, the result overflows or underflows.
const HUGE: f64 = 200.0;

/// For a large `x` both polynomials are in `1 / x`, lest they overflow.
fn series(x: f64) -> f64 {
    let (above, below) = if x < 5.0 {
        TERMS.iter().rfold((0.0, 0.0), |sums, term| (sums.0 * x + term.0, sums.1 * x + term.1))
    } else {
        TERMS.iter().fold((0.0, 0.0), |sums, term| (sums.0 / x + term.0, sums.1 / x + term.1))
    };
    above / below
}

/// The sine of `PI * x` for a positive `x`, which is reduced exactly before it is multiplied.
fn sine_of_half_turns(x: f64) -> f64 {
    let within_turn = x % 2.0;
    match (2.0 * within_turn).round() as u8 {
        0 => (PI * within_turn).sin(),
        1 => (PI * (within_turn - 0.5)).cos(),
        2 => (PI * (1.0 - within_turn)).sin(),
        3 => -(PI * (within_turn - 1.5)).cos(),
        _ => (PI * (within_turn - 2.0)).sin(),
    }
}

pub fn gamma(x: f64) -> f64 {
    let (size, is_whole) = (x.abs(), x == x.floor());
    if x.is_nan() || is_whole && x <= 0.0 {
        return f64::NAN;
    } else if is_whole && x <= LAST_EXACT {
        return (1..x as u8).map(f64::from).product();
    } else if size < TINY {
        return 1.0 / x;
    } else if size > HUGE {
        return if x < 0.0 { 0.0_f64.copysign(-sine_of_half_turns(size)) } else { f64::INFINITY };
    }
    let shift = G - 0.5;
    let base = size + shift;
    // What rounding `base` does to the result, to the first order.
    let drift = (base - size.max(shift) - size.min(shift)) * G / base;
    let powers = if size < LARGE { [base.powf(size - 0.5), 1.0] } else { [base.powf(size / 2.0 - 0.25); 2] };
    if x < 0.0 {
        let reflected = -PI / sine_of_half_turns(size) / size * base.exp() / series(size);
        (reflected - drift * reflected) / powers[0] / powers[1]
    } else {
        let scaled = series(size) / base.exp();
        (scaled + drift * scaled) * powers[0] * powers[1]
    }
}

/// Of the function's magnitude.
pub fn log_gamma(x: f64) -> f64 {
    let size = x.abs();
    if !x.is_finite() {
        return size;
    } else if x == x.floor() && x <= 2.0 {
        return if x <= 0.0 { f64::INFINITY } else { 0.0 };
    } else if size < TINY {
        return -size.ln();
    }
    let of_size = series(size).ln() - G + (size - 0.5) * ((size + G - 0.5).ln() - 1.0);
    if x < 0.0 { PI.ln() - sine_of_half_turns(size).abs().ln() - size.ln() - of_size } else { of_size }
}
