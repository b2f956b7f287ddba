//! Virtual references: a way to put an object where other code can find it, without making a trace allocate it.
//!
//! Invariant: an open reference's target is not in the reference, but on the value stack, after `MARK` and the
//! reference. So it is as virtual as a local, and is built only if code outside the trace does ask for it.

use super::walk::find_call;
use crate::hints::visible_target;
use crate::{Data, Frame, object, traced};
use sidewinder_gc::{Root, Value};

// SAFETY: it is an immediate, and one that no guest can make.
pub(crate) const MARK: Value = unsafe { Value::from_bits(1 << 63) };

/// Refers to its target until its [`VirtualScope`] is closed.
#[object(sealed)]
pub struct VirtualRef {
    is_open: bool,
}

/// It is a run of the value stack, so it must be closed within the guest instruction that opened it.
#[derive(Clone, Copy, Data, Root)]
pub struct VirtualScope {
    slots: Frame,
    reference: VirtualRef,
}

#[traced]
impl VirtualScope {
    /// `target` need not be allocated until other code asks the reference for it.
    pub fn open(target: Value) -> VirtualScope {
        let (slots, reference) = (Frame::push(3), VirtualRef::new(true));
        slots.set(0, MARK);
        slots.set(1, reference.value());
        slots.set(2, target);
        VirtualScope { slots, reference }
    }

    /// It may be stored anywhere.
    pub fn reference(self) -> VirtualRef {
        self.reference
    }

    /// Also pops any frames that were pushed since it was opened.
    ///
    /// # Panics
    /// If it is closed already.
    pub fn close(self) {
        if !self.reference.is_open() {
            panic!("this scope was closed before");
        }
        self.reference.set_is_open(false);
        self.slots.pop();
    }
}

#[traced]
impl VirtualRef {
    /// `None` once its scope is closed.
    pub fn target(self, cx: Cx) -> Option<Value> {
        match visible_target(self.value()) {
            _ if !self.is_open() => None,
            Some(target) => Some(target),
            None => self.find_target(cx),
        }
    }

    #[residual]
    fn find_target(self, cx: Cx) -> Option<Value> {
        search(cx, self.value())
    }
}

fn search(cx: sidewinder_gc::raw::Cx, reference: Value) -> Option<Value> {
    let in_calls = find_call(cx, |call| {
        let is_scope = |&slot: &usize| call.peek(slot) == Some(MARK) && call.peek(slot + 1) == Some(reference);
        (call.frame_length..call.slot_count).find(is_scope).map(|slot| call.get(slot + 2))
    });
    // One that was opened outside every call is below all their frames.
    let stack = Frame::whole_stack();
    let is_scope = |&slot: &usize| stack.get(slot) == MARK && stack.get(slot + 1) == reference;
    in_calls.or_else(|| (0..stack.len()).find(is_scope).map(|slot| stack.get(slot + 2)))
}
