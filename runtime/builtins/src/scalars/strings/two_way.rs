//! Crochemore and Perrin's two-way search, for characters of any width. Searching the bytes of wide characters would also
//! match between them. Invariant: it takes linear time and no memory, however long the part is.

use std::cmp::Ordering;

/// Where the part first starts in the text. Each is given as its length, and the code at each index.
pub(super) fn find(
    (text_length, text): (usize, impl Fn(usize) -> u32),
    (length, part): (usize, impl Fn(usize) -> u32),
) -> Option<usize> {
    if length == 0 {
        return Some(0);
    }
    let ascending = greatest_suffix(length, |a, b| part(a).cmp(&part(b)));
    let descending = greatest_suffix(length, |a, b| part(b).cmp(&part(a)));
    // Cut here, a mismatch in the right half rules out every start up to it.
    let (cut, period) = ascending.max(descending);
    // How far a mismatch in the left half moves the start, and how much of the part is then known to match.
    let (shift, overlap) = if (0..cut).all(|index| part(index) == part(index + period)) {
        (period, length - period)
    } else {
        (cut.max(length - cut) + 1, 0)
    };
    let (mut start, mut known, last_start, at_cut) = (0, 0, text_length.checked_sub(length)?, part(cut));
    while start <= last_start {
        if known == 0 {
            start = (start..last_start + 1).find(|&start| text(start + cut) == at_cut)?;
        }
        let differs = |index: usize| part(index) != text(start + index);
        (start, known) = match (cut.max(known)..length).find(|&index| differs(index)) {
            Some(index) => (start + index - cut + 1, 0),
            None if (known..cut).any(differs) => (start + shift, overlap),
            None => return Some(start),
        };
    }
    None
}

/// Its start and its period. `compare` orders the characters at two indices.
fn greatest_suffix(length: usize, compare: impl Fn(usize, usize) -> Ordering) -> (usize, usize) {
    let (mut best, mut rival, mut matched, mut period) = (0, 1, 0, 1);
    while rival + matched < length {
        (best, rival, matched, period) = match compare(rival + matched, best + matched) {
            Ordering::Equal if matched + 1 < period => (best, rival, matched + 1, period),
            Ordering::Equal => (best, rival + period, 0, period),
            Ordering::Less => (best, rival + matched + 1, 0, rival + matched + 1 - best),
            Ordering::Greater => (rival, rival + 1, 0, 1),
        };
    }
    (best, period)
}
