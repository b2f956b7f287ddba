//! Frames that a call looks at while it is recorded. Invariant: no trace is compiled that such a call has disturbed,
//! and the next one is ready for it.

use super::{Held, Machine};
use crate::Frame;
use crate::counters::Lesson;
use crate::inspect::FrameObject;
use crate::jit::jit;
use crate::portal::Position;
use sidewinder_gc::Record;

impl Machine {
    /// Before a call that may look at frames: where one is known to, makes real all that would have to be forced.
    /// `callee` is the frame that the call is given, if it is a guest's.
    pub(super) fn expose_frames(&mut self, callee: Option<Frame>) {
        if self.recorder.is_none() {
            return;
        }
        for index in 0..self.stack.calls.len() {
            let (call, next) =
                (self.stack.calls[index], self.stack.calls.get(index + 1).map(|inner| inner.frame()).or(callee));
            if !call.position.counters().knows(call.position.pc, Lesson::FrameEscapes) {
                continue;
            }
            let (slots, length) = (call.frame().with_hidden_slots(), call.frame().len());
            let hidden = self.slot(slots, length);
            if hidden.is_constant() && hidden.bits == 0 {
                let object = self.allocate(Record::default_of::<FrameObject>(), Held::int(0));
                let [code, frame_length] = FrameObject::immutable_fields();
                self.store(object, None, code, call.position.program().into());
                self.store(object, None, frame_length, Held::int(length as u64));
                self.set_slot(slots, length, object);
            }
            self.record(|recorder, _| recorder.materialize_slots(call.frame(), next));
        }
    }

    /// Whether the recorder takes the object in this slot to be one that nothing else can reach. Once it is disturbed,
    /// any of its objects may have been reached.
    pub fn has_virtual_in(&self, slots: Frame, slot: usize) -> bool {
        self.recorder
            .as_ref()
            .is_some_and(|recorder| !recorder.is_disturbed.get() && recorder.has_virtual_in(slots, slot))
    }

    /// Something that this machine has called has got at the frame of the call at `position`.
    pub fn disturb(&self, position: Position) {
        if let Some(recorder) = &self.recorder {
            jit().learn_escape(position);
            recorder.is_disturbed.set(true);
        }
    }
}
