//! Sorting keys that need no Python code: small ints, floats, exact strings, what has a [ranker](super::rankers), and tuples
//! of those, a column at a time. Each key gets a word that ranks it, so the sort itself follows no pointers.
//!
//! Invariant: a key with a lower rank is less. Only strings can differ and have the same one.

use sidewinder_core::prelude::*;

/// Tuples that agree for longer are left to the general sort.
const MAX_COLUMNS: usize = 8;
const SIGN: u64 = 1 << 63;

/// A rank, and the position of its key.
type Ranked = (u64, usize);

/// Says whether it could. If not, `order` is as it was.
pub(super) fn sort(keys: &[Value], order: &mut [usize]) -> bool {
    let mut ranked: Vec<Ranked> = order.iter().map(|&position| (0, position)).collect();
    let is_sorted = if keys.iter().all(|&key| Tuple::exactly(key).is_some()) {
        sort_rows(keys, &mut ranked, 0)
    } else {
        sort_by_part(&mut ranked, |position| Some(keys[position]), |_| true)
    };
    order.iter_mut().zip(ranked).filter(|_| is_sorted).for_each(|(place, (_, position))| *place = position);
    is_sorted
}

/// The tuples are equal up to `column`.
fn sort_rows(keys: &[Value], rows: &mut [Ranked], column: usize) -> bool {
    let part = |position: usize| Tuple::exactly(keys[position])?.items().get(column).copied();
    rows.iter().all(|row| part(row.1).is_none())
        || column < MAX_COLUMNS && sort_by_part(rows, part, |ties| sort_rows(keys, ties, column + 1))
}

fn sort_by_part(
    items: &mut [Ranked],
    part: impl Fn(usize) -> Option<Value>,
    break_ties: impl Fn(&mut [Ranked]) -> bool,
) -> bool {
    let mut rank_by = |rank: fn(Value) -> Option<u64>| {
        items.iter_mut().all(|item| part(item.1).and_then(rank).map(|rank| item.0 = rank).is_some())
    };
    let are_numbers = rank_by(rank_of_int) || rank_by(rank_of_real);
    let are_texts = !are_numbers && rank_by(rank_of_text);
    if !are_numbers && !are_texts && rank_by_class(items, &part).is_none() {
        return false;
    }
    items.sort_by_key(|item| item.0);
    let text = |item: &Ranked| part(item.1).and_then(Str::of).expect("it has been ranked");
    let settle = |ties: &mut [Ranked]| ties.len() == 1 || break_ties(ties);
    items.chunk_by_mut(|a, b| a.0 == b.0).filter(|close| close.len() > 1).all(|close| {
        if !are_texts {
            return settle(close);
        }
        close.sort_by(|a, b| text(a).compare(text(b)));
        close.chunk_by_mut(|a, b| text(a).equals(text(b))).all(settle)
    })
}

fn rank_of_int(key: Value) -> Option<u64> {
    Some(small_int(key)?.cast_unsigned() ^ SIGN)
}

fn rank_by_class(items: &mut [Ranked], part: impl Fn(usize) -> Option<Value>) -> Option<()> {
    let first = part(items.first()?.1)?;
    let rank = super::rankers::rank_for(first)?;
    items.iter_mut().try_for_each(|item| rank(first, part(item.1)?).map(|word| item.0 = word.cast_unsigned() ^ SIGN))
}

/// Of a float other than NaN, or an int that is one exactly.
fn rank_of_real(key: Value) -> Option<u64> {
    let exact = || key.int().filter(|n| n.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS).map(|n| n as f64);
    // Adding zero turns -0.0 into 0.0, to which it is equal.
    let bits = (key.float().filter(|x| !x.is_nan()).or_else(exact)? + 0.0).to_bits();
    Some(if bits & SIGN == 0 { bits | SIGN } else { !bits })
}

/// The first bytes of its UTF-8, which keeps the order of code points. All from the first surrogate on count as the same.
fn rank_of_text(key: Value) -> Option<u64> {
    let (text, mut bytes, mut filled) = (Str::exactly(key)?, [0; 12], 0);
    for code in text.codes() {
        match char::from_u32(code).filter(|_| code < 0xd800) {
            _ if filled >= 8 => break,
            Some(character) => filled += character.encode_utf8(&mut bytes[filled..]).len(),
            None => {
                bytes[filled] = u8::MAX;
                break;
            }
        }
    }
    bytes.first_chunk().copied().map(u64::from_be_bytes)
}
