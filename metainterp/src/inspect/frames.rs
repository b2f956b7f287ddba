//! Frame objects: heap objects that stand for guest calls, and outlive them. Each is made when it is first asked for.
//!
//! Invariant: while its call is active, a frame object is in that frame's hidden slot and holds no slots of its own. A
//! trace reaches the calls that it has inlined with no call of its own, and so can keep the object virtual.

use super::interpreted_hidden_slot;
use super::walk::{Found, find_call};
use crate::hints::{visible_call, visible_calls};
use crate::stage::Place;
use crate::{Frame, object, residual, traced, tracing};
use sidewinder_backend::FieldId;
use sidewinder_gc::Value;
use sidewinder_gc::raw;

/// A guest call. Finding an active one takes time in proportion to the number of calls inside it. It may be another
/// thread's. One that no thread is running, and that has not ended, has null slots and is at its first instruction.
///
/// A slot that [`Program::is_live`](crate::Program::is_live) has denied may hold null, or an earlier value.
#[object(sealed)]
pub struct FrameObject {
    /// The [`Program`](crate::Program) that the call runs.
    #[immutable]
    pub code: Value,
    #[immutable]
    pub frame_length: usize,
    /// The guest's own. It starts as null.
    pub data: Value,
    ending: Option<FrameEnding>,
}

/// What a call's frame held when it ended.
#[object]
struct FrameEnding {
    #[immutable]
    pc: usize,
    slots: [Value],
}

/// The frame object of the call that is `depth` calls out from the innermost. `None` if there are not so many.
#[traced]
pub fn frame_object(cx: Cx, depth: usize) -> Option<FrameObject> {
    if depth >= visible_calls() {
        return find_frame_object(cx, depth);
    }
    let (slots, code, _) = visible_call(depth);
    Some(FrameObject::of_slots(slots, code))
}

/// The frame object of the innermost call, if one has been asked for. It is quick, for use as a generator yields.
#[traced]
#[inline(always)]
#[allow(clippy::collapsible_if, reason = "only the body of a bare `if !tracing()` needs no twin")]
pub fn existing_frame_object(cx: Cx) -> Option<FrameObject> {
    if !tracing() {
        if let Some(hidden) = interpreted_hidden_slot() {
            return FrameObject::exactly(hidden);
        }
    }
    if visible_calls() == 0 {
        return find_existing(cx);
    }
    let (slots, ..) = visible_call(0);
    FrameObject::exactly(slots.get(slots.len() - 1))
}

/// The program and the pc of the call that is `depth` calls out from the innermost. It needs no frame object.
#[traced]
pub fn call_position(cx: Cx, depth: usize) -> Option<(Value, usize)> {
    if depth >= visible_calls() {
        return find_position(cx, depth);
    }
    let (_, code, pc) = visible_call(depth);
    Some((code, pc))
}

#[traced]
impl FrameObject {
    /// Whether the call has yet to end.
    pub fn is_active(self) -> bool {
        self.ending().is_none()
    }

    /// Of the instruction in progress, or of the last one.
    pub fn pc(self, cx: Cx) -> usize {
        match (self.ending(), self.visible_depth()) {
            (Some(ending), _) => ending.pc(),
            (_, Some(depth)) => visible_call(depth).2,
            _ => self.find_pc(cx),
        }
    }

    /// # Panics
    /// Unless `slot` is below the frame's length.
    pub fn get(self, cx: Cx, slot: usize) -> Value {
        match (self.ending(), self.visible_depth()) {
            _ if slot >= self.frame_length() => panic!("frame index out of range"),
            (Some(ending), _) => ending.get(slot),
            (_, Some(depth)) => visible_call(depth).0.get(slot),
            _ => self.find_slot(cx, slot),
        }
    }

    /// # Panics
    /// Unless `slot` is below the frame's length.
    pub fn set(self, cx: Cx, slot: usize, value: Value) {
        match (self.ending(), self.visible_depth()) {
            _ if slot >= self.frame_length() => panic!("frame index out of range"),
            (Some(ending), _) => ending.set(slot, value),
            (_, Some(depth)) => visible_call(depth).0.set(slot, value),
            _ => self.find_and_set_slot(cx, slot, value),
        }
    }

    /// `None` for the outermost call, and for one that has ended.
    pub fn caller(self, cx: Cx) -> Option<FrameObject> {
        match self.visible_depth() {
            _ if !self.is_active() => None,
            Some(depth) => frame_object(cx, depth + 1),
            None => self.find_caller(cx),
        }
    }

    /// Makes it stand for the innermost call, which goes on where its own call left off, as a generator's does.
    ///
    /// # Panics
    /// If it is active, or if that call runs another program or has a frame object already.
    pub fn resume(self, cx: Cx) {
        let Some((code, _)) = call_position(cx, 0) else { panic!("there is no call to resume a frame in") };
        if self.is_active() || code != self.code() || existing_frame_object(cx).is_some() {
            panic!("this frame cannot be resumed in this call");
        }
        if visible_calls() == 0 {
            self.find_and_attach(cx);
        } else {
            let (slots, ..) = visible_call(0);
            slots.set(slots.len() - 1, self.value());
        }
        self.set_ending(None);
    }

    /// `slots` ends with the hidden one.
    fn of_slots(slots: Frame, code: Value) -> FrameObject {
        if let Some(existing) = FrameObject::exactly(slots.get(slots.len() - 1)) {
            return existing;
        }
        let object = FrameObject::new(code, slots.len() - 1, Value::NULL, None);
        slots.set(slots.len() - 1, object.value());
        object
    }

    fn visible_depth(self) -> Option<usize> {
        if self.is_active() {
            #[unroll]
            for depth in 0..visible_calls() {
                let (slots, ..) = visible_call(depth);
                if slots.get(slots.len() - 1) == self.value() {
                    return Some(depth);
                }
            }
        }
        None
    }
}

/// What jitcode does when the innermost call ends.
#[traced]
#[allow(dead_code, reason = "only its twin is called")]
#[inline(always)]
pub(crate) fn leave() {
    let (slots, _, pc) = visible_call(0);
    detach(slots, pc);
}

/// Gives a call's frame object, if it has one, what it must remember. `slots` ends with the hidden one.
#[traced]
#[inline(always)]
pub(crate) fn detach(slots: Frame, pc: usize) {
    if !slots.get(slots.len() - 1).is_null() {
        save(slots, pc);
    }
}

/// A trace that has ended the call has done this already, and has left the frame out of date.
#[traced]
#[cold]
fn save(slots: Frame, pc: usize) {
    if let Some(object) = FrameObject::exactly(slots.get(slots.len() - 1))
        && object.is_active()
    {
        let ending = FrameEnding::new(pc, slots.len() - 1);
        #[unroll]
        for slot in 0..slots.len() - 1 {
            ending.set(slot, slots.get(slot));
        }
        object.set_ending(Some(ending));
    }
}

impl Found<'_> {
    fn has(&self, object: FrameObject) -> bool {
        self.peek(self.frame_length) == Some(object.value())
    }

    fn frame_object(&self) -> FrameObject {
        FrameObject::exactly(self.get(self.frame_length)).unwrap_or_else(|| {
            let object = FrameObject::new(self.position.program(), self.frame_length, Value::NULL, None);
            self.set(self.frame_length, object.value());
            object
        })
    }
}

impl FrameObject {
    /// One for a call of `code` that ended at `pc` without one, and may be resumed. Its slots are null.
    pub fn suspended(code: Value, pc: usize, frame_length: usize) -> FrameObject {
        FrameObject::new(code, frame_length, Value::NULL, Some(FrameEnding::new(pc, frame_length)))
    }

    /// Those that `new` is given, for the tracer to do the same.
    pub(crate) fn immutable_fields() -> [FieldId; 2] {
        [Place::id_of(FrameObject::FIELD_CODE), Place::id_of(FrameObject::FIELD_FRAME_LENGTH)]
    }
}

fn at_depth<R>(cx: raw::Cx, depth: usize, mut action: impl FnMut(&Found) -> R) -> Option<R> {
    let mut depths = 0..;
    find_call(cx, |call| (depths.next() == Some(depth)).then(|| action(call)))
}

/// `None` if a panic or a fork has abandoned the call, or its coroutine is suspended.
fn at_frame<R>(cx: raw::Cx, object: FrameObject, mut action: impl FnMut(&Found) -> R) -> Option<R> {
    // SAFETY: a walk does not collect, and every other thread waits in a call that may.
    unsafe { raw::find_in_threads(|| find_call(cx, |call| call.has(object).then(|| action(call)))) }
}

fn set_slot(cx: raw::Cx, object: FrameObject, slot: usize, value: Value) {
    at_frame(cx, object, |call| call.set(slot, value));
}

fn caller_of(cx: raw::Cx, object: FrameObject) -> Option<FrameObject> {
    let on_this_stack = || {
        let mut is_next = false;
        find_call(cx, |call| std::mem::replace(&mut is_next, call.has(object)).then(|| call.frame_object()))
    };
    // SAFETY: as in `at_frame`.
    unsafe { raw::find_in_threads(on_this_stack) }
}

#[residual]
fn find_frame_object(cx: Cx, depth: usize) -> Option<FrameObject> {
    at_depth(cx, depth, |call| call.frame_object())
}

#[residual]
fn find_existing(cx: Cx) -> Option<FrameObject> {
    at_depth(cx, 0, |call| FrameObject::exactly(call.get(call.frame_length)))?
}

fn attach(cx: raw::Cx, object: FrameObject) {
    at_depth(cx, 0, |call| {
        assert!(call.frame_length == object.frame_length(), "every frame of one program must have the same length");
        call.set(call.frame_length, object.value());
    });
}

#[residual]
fn find_position(cx: Cx, depth: usize) -> Option<(Value, usize)> {
    at_depth(cx, depth, |call| (call.position.program(), call.position.pc))
}

#[residual]
impl FrameObject {
    fn find_pc(self, cx: Cx) -> usize {
        at_frame(cx, self, |call| call.position.pc).unwrap_or(0)
    }

    fn find_slot(self, cx: Cx, slot: usize) -> Value {
        at_frame(cx, self, move |call| call.get(slot)).unwrap_or(Value::NULL)
    }

    fn find_and_set_slot(self, cx: Cx, slot: usize, value: Value) {
        set_slot(cx, self, slot, value);
    }

    fn find_and_attach(self, cx: Cx) {
        attach(cx, self);
    }

    fn find_caller(self, cx: Cx) -> Option<FrameObject> {
        caller_of(cx, self)
    }
}
