//! The "Did you mean" of error messages. Invariant: it weighs edits as CPython does, so that both suggest the same name.

const EDIT_COST: usize = 2;
const CASE_COST: usize = 1;
/// Beyond these, CPython suggests nothing.
const MAX_CANDIDATES: usize = 750;
const MAX_LENGTH: usize = 40;

/// The first of the nearest candidates, if no more than a third of the characters involved need changing.
pub fn closest<'a>(name: &str, candidates: &'a [String]) -> Option<&'a str> {
    let near = candidates
        .iter()
        .filter(|candidate| *candidate != name && candidates.len() < MAX_CANDIDATES)
        .filter_map(|candidate| {
            let distance = distance(name.as_bytes(), candidate.as_bytes())?;
            (distance <= (name.len() + candidate.len() + 3) * EDIT_COST / 6).then_some((distance, candidate.as_str()))
        });
    near.min_by_key(|&(distance, _)| distance).map(|(_, candidate)| candidate)
}

fn distance(mut a: &[u8], mut b: &[u8]) -> Option<usize> {
    let prefix = a.iter().zip(b).take_while(|(x, y)| x == y).count();
    (a, b) = (&a[prefix..], &b[prefix..]);
    let suffix = a.iter().rev().zip(b.iter().rev()).take_while(|(x, y)| x == y).count();
    (a, b) = (&a[..a.len() - suffix], &b[..b.len() - suffix]);
    if a.len().max(b.len()) > MAX_LENGTH {
        return None;
    }
    let mut row: Vec<_> = (0..=b.len()).map(|length| length * EDIT_COST).collect();
    for x in a {
        let mut diagonal = row[0];
        row[0] += EDIT_COST;
        for (index, y) in b.iter().enumerate() {
            let change = if x == y {
                0
            } else if x.eq_ignore_ascii_case(y) {
                CASE_COST
            } else {
                EDIT_COST
            };
            let best = (diagonal + change).min(row[index].min(row[index + 1]) + EDIT_COST);
            diagonal = std::mem::replace(&mut row[index + 1], best);
        }
    }
    row.last().copied()
}
