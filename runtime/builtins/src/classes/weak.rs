//! Which weak references each object has, for `__weakref__` and `weakref.getweakrefs`.

use sidewinder_core::prelude::*;
use sidewinder_gc::{Object, WeakTable};

fn table() -> WeakTable {
    vm().extension_or("weak references", WeakTable::empty)
}

/// Those that are still alive, oldest first.
pub fn weak_references(target: Value) -> Vec<Value> {
    let list = target.object().and_then(|target| table().get(target)).and_then(WeakList::of);
    list.into_iter().flat_map(WeakList::living).collect()
}

pub fn note_weak_reference(target: Object, reference: Object) -> Result<()> {
    let list = table().get(target).and_then(WeakList::of).unwrap_or_else(WeakList::empty);
    table().insert(target, list.value());
    list.push(reference)
}
