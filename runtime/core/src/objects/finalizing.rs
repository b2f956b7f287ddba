//! Which instances have their `__del__` called. Invariant: each has at most one finalizer, either through its record or, if
//! its class got the method after it was made, of its own.

use crate::prelude::*;
use sidewinder_gc::{Description, entry};

#[collects]
impl Class {
    /// For a class that has just been made.
    pub fn watch_instances(self, cx: Cx) {
        if self.special(Name::Del).is_some() {
            let mut description = Description::default();
            description.hooks.finalizer = Some(entry!(finalize));
            self.set_is_finalized_by_record(true);
            self.instance_record().describe(cx, description);
        }
    }

    /// For a class that has just been assigned a `__del__`.
    pub(crate) fn watch_later_instances(self, cx: Cx) {
        let mut pending: Vec<Class> = vec![self];
        while let Some(class) = pending.pop() {
            if !class.is_finalized_by_record() && !class.is_finalized_late() {
                class.set_is_finalized_late(cx, true);
                pending.extend(class.subclasses());
            }
        }
    }
}

#[residual(writes())]
#[cold]
pub(crate) fn watch_instance(instance: Value) {
    instance.object().into_iter().for_each(|object| object.add_finalizer(entry!(finalize)));
}

#[collects]
fn finalize(cx: Cx, instance: Value) -> std::result::Result<(), Value> {
    let Some(method) = class_of(instance).special(Name::Del) else { return Ok(()) };
    call_method_0(cx, method, instance)
        .map(drop)
        .map_err(|error| unraisable(error, "while calling deallocator", method))
}
