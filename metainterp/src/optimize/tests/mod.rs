//! The optimizer's judges. Invariant: what they expect comes from the operation table, and never from the optimizer.

#![allow(unsafe_code)]

mod callees;
mod direct;
mod exits;
mod files;
mod generate;
mod integers;
mod random;
mod recording;
mod report;
mod rules;
mod scene;
mod transfer;
mod verifier;
mod world;

use fastrand::Rng;
use std::cell::RefCell;
use std::collections::HashSet;

thread_local!(pub(super) static FIRED: RefCell<HashSet<&'static str>> = RefCell::default());

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

fn choose<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// Mostly at an edge, or next to one.
fn number(rng: &mut Rng) -> i64 {
    let magnitude = match rng.u8(..4) {
        0 => rng.i64(..) >> rng.u32(..64),
        1 => 1 << rng.u32(..64),
        _ => choose(rng, &[0, 1, 2, 3, 7, 10, 63, 64, 255, 1 << 31, 1 << 62, i64::MAX]),
    };
    let near = magnitude.wrapping_add(if rng.bool() { 0 } else { rng.i64(-1..=1) });
    if rng.u8(..4) == 0 { near.wrapping_neg() } else { near }
}
