//! Which weak references each object has. Invariant: its entry is a [`Weak`] while it has had only one, as most do, and
//! otherwise a [`WeakList`].

use sidewinder_core::prelude::*;
use sidewinder_gc::{Object, Weak};

/// Those that are still alive: the plain one first, and then the oldest.
pub fn weak_references(target: Value) -> Vec<Value> {
    match target.object().and_then(|target| vm().weak_references().get(target)) {
        Some(entry) if let Some(list) = WeakList::of(entry) => list.living().collect(),
        entry => entry.and_then(weak_target).map(Object::value).into_iter().collect(),
    }
}

/// The plain one, if it has that.
pub fn first_weak_reference(target: Object) -> Option<Object> {
    let entry = vm().weak_references().get(target)?;
    WeakList::of(entry).map_or_else(|| weak_target(entry), WeakList::first)
}

pub fn note_weak_reference(target: Object, reference: Object, is_plain: bool) -> Result<()> {
    let list = match vm().weak_references().get(target) {
        Some(entry) if let Some(list) = WeakList::of(entry) => list,
        Some(entry) if let Some(earlier) = weak_target(entry) => {
            let list = WeakList::empty();
            vm().weak_references().insert(target, list.value());
            list.push(earlier).and(Ok(list))?
        }
        _ => {
            vm().weak_references().insert(target, Weak::to(reference).value());
            return Ok(());
        }
    };
    if is_plain { list.push_front(reference) } else { list.push(reference) }
}
