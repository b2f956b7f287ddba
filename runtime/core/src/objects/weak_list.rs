//! A list that keeps none of its items alive. Invariant: it drops the dead before it grows, so its size follows the living.

use crate::prelude::*;
use sidewinder_gc::{Object, Weak};

#[object]
pub struct WeakList {
    references: List,
    #[zeroed]
    has_dropped_any: bool,
}

/// `None` once it has died, or if `reference` is no [`Weak`].
pub fn weak_target(reference: Value) -> Option<Object> {
    Weak::of(reference)?.target()
}

impl WeakList {
    pub fn empty() -> WeakList {
        WeakList::new(List::empty())
    }

    pub fn push(self, item: Object) -> Result<()> {
        if self.references().length() == self.references().storage().len() {
            self.retain(|_| true);
            self.references().reserve(self.references().length() * 2)?;
        }
        self.references().push(Weak::to(item).value())
    }

    pub fn push_front(self, item: Object) -> Result<()> {
        self.retain(|_| true);
        self.references().splice(0, 0, 1)?;
        self.references().set(0, Weak::to(item).value());
        Ok(())
    }

    /// Some of them may have died.
    pub fn length(self) -> usize {
        self.references().length()
    }

    /// `None` if that one has died.
    pub fn first(self) -> Option<Object> {
        weak_target((self.references().length() > 0).then(|| self.references().get(0))?)
    }

    pub fn retain(self, is_kept: impl Fn(Object) -> bool) {
        let (references, mut kept) = (self.references(), 0);
        for reference in (0..references.length()).map(|index| references.get(index)) {
            if weak_target(reference).is_some_and(&is_kept) {
                references.set(kept, reference);
                kept += 1;
            }
        }
        self.set_has_dropped_any(self.has_dropped_any() || kept < references.length());
        references.splice(kept, references.length() - kept, 0).expect("shrinking takes no memory");
    }

    /// Whether an item has ever died, or been removed.
    pub fn has_lost_any(self) -> bool {
        self.has_dropped_any() || self.references().with_items(|all| all.iter().any(|it| weak_target(it).is_none()))
    }

    /// In order.
    pub fn living(self) -> impl Iterator<Item = Value> {
        self.references().to_vec().into_iter().filter_map(weak_target).map(Object::value)
    }
}
