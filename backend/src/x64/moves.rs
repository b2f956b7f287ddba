//! Orders moves that are meant to happen at once. Invariant: nothing is overwritten before all its readers have read
//! it.

use super::location::{Location, R11};

/// `moves` are pairs of destination and source, with no destination twice.
pub(super) fn sequence(mut moves: Vec<(Location, Location)>, mut emit: impl FnMut(Location, Location)) {
    moves.retain(|(to, from)| to != from);
    while !moves.is_empty() {
        match moves.iter().rposition(|(to, _)| moves.iter().all(|(_, from)| from != to)) {
            Some(ready) => {
                let (to, from) = moves.swap_remove(ready);
                emit(to, from);
            }
            // Only cycles are left. Setting one source aside opens its cycle, which then unwinds before any other.
            None => {
                let (aside, from) = (Location::Register(R11), moves[0].1);
                emit(aside, from);
                moves[0].1 = aside;
            }
        }
    }
}
