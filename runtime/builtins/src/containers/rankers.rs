//! How the native classes of other crates take part in [ranking](super::ranking), and so are sorted with no calls.

use sidewinder_core::prelude::*;
use sidewinder_gc::Native;

/// A word for `key`, in a sort whose first key is `first`. Any two keys that get one must compare exactly as those do, with
/// no other effect. So an instance of a subclass gets none.
pub type Rank = fn(first: Value, key: Value) -> Option<i64>;

#[object]
struct Ranker {
    #[immutable]
    rank: Native<Rank>,
}

fn rankers() -> Dict {
    vm().extension_or("rankers", Dict::empty)
}

#[collects]
pub fn register_rank(cx: Cx, class: Class, rank: Rank) {
    rankers().insert(cx, class.value(), Ranker::new(Native::new(rank)).value()).expect("a builtin class is hashable");
}

pub(super) fn rank_for(first: Value) -> Option<Rank> {
    let class = Some(class_of(first)).filter(|class| class.is_builtin())?;
    Some(*Ranker::of(rankers().try_get(class.value()))?.rank().get())
}
