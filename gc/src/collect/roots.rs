//! Where tracing starts. Invariant: a root that a minor collection skips holds only old objects.

use crate::Value;
use crate::finalize::Finalizers;
use crate::heap::shared;
use crate::persistent::Persistents;
use crate::record::table;
use crate::thread::thread;

/// What [`Scan`](crate::Scan) shows its values to.
pub struct Visitor<'a> {
    action: &'a mut dyn FnMut(&mut Value),
    is_thorough: bool,
    /// Of the value stack that is being scanned: where the part that may have changed starts.
    pub(crate) floor: *mut Value,
}

impl<'a> Visitor<'a> {
    pub(crate) fn new(is_thorough: bool, action: &'a mut dyn FnMut(&mut Value)) -> Visitor<'a> {
        Visitor { action, is_thorough, floor: std::ptr::null_mut() }
    }

    pub(crate) fn thorough(action: &'a mut dyn FnMut(&mut Value)) -> Visitor<'a> {
        Visitor::new(true, action)
    }

    /// Keeps `value` alive, and updates it if its object moves. Visiting a value twice is harmless.
    #[inline(always)]
    pub fn visit(&mut self, value: &mut Value) {
        if value.is_traced() {
            (self.action)(value);
        }
    }

    /// If not, this is a minor collection, and what holds only old objects may be skipped.
    pub fn wants_old_objects(&self) -> bool {
        self.is_thorough
    }

    /// # Safety
    /// No slot of the value stack below `floor` has been written since a minor collection visited it.
    #[doc(hidden)]
    pub unsafe fn skip_slots_below(&mut self, floor: *mut Value) {
        self.floor = self.floor.max(floor);
    }
}

/// What keeps an object alive from outside the heap.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum RootKind {
    /// See [`globals`](crate::globals).
    Globals,
    /// The locals and frames of a thread.
    Stacks,
    /// A [`Persistent`](crate::Persistent) or a [`Pinned`](crate::Pinned).
    Persistent,
    /// What a finalizer or a callback is waiting to be given.
    Finalizers,
    /// What a layout's default record holds.
    Records,
    /// The constants of compiled code, and the programs that a profile has seen.
    Jit,
}

impl RootKind {
    pub(crate) const ALL: [RootKind; 6] = {
        use RootKind::*;
        [Globals, Stacks, Persistent, Finalizers, Records, Jit]
    };
}

pub(crate) fn scan_roots(
    kind: RootKind,
    persistents: &mut Persistents,
    finalizers: &mut Finalizers,
    visitor: &mut Visitor,
) {
    match kind {
        RootKind::Globals => {
            let mut globals = thread().globals.get();
            visitor.visit(&mut globals);
            thread().globals.set(globals);
        }
        RootKind::Stacks => shared().stacks.scan(visitor),
        RootKind::Persistent => persistents.scan(visitor),
        RootKind::Finalizers => finalizers.scan(visitor),
        RootKind::Records if visitor.wants_old_objects() => {
            table::defaults().for_each(|record| record.for_each_referent(|mut old| visitor.visit(&mut old)))
        }
        RootKind::Records => {}
        RootKind::Jit => shared().host.iter().for_each(|host| host.scan(visitor)),
    }
}
