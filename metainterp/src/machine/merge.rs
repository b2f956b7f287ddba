//! Merge points, where a guest instruction begins. Only here can native code take over, or a trace end in a jump.

use super::Machine;
use crate::Frame;
use crate::anchor::Anchor;
use crate::depth::add_calls_left;
use crate::explain::{Activity, doing};
use crate::inspect::with_call;
use crate::jit::jit;
use crate::jitcode::{JitCode, Operand, PORTAL_STATE};
use crate::portal::{Flow, Position};
use crate::record::Verdict;
use crate::statistics::Abort;
use sidewinder_backend::{CompileError, Finished};
use sidewinder_gc::raw::{self, Cx, with_roots};
use std::rc::Rc;

impl Machine {
    pub(super) fn merge_point(&mut self, cx: Cx, code: &'static JitCode) -> Option<Flow<Finished>> {
        let at = self.top().step;
        let pc = self.promote(self.read(code, Operand::register(PORTAL_STATE[2])), at);
        self.write(PORTAL_STATE[2], pc);
        let looped = std::mem::take(&mut self.stack.looped);
        let call = self.stack.calls.last_mut().expect("only a portal has merge points");
        call.position.pc = pc.bits as usize;
        let (frame, position, is_root) = (call.frame(), call.position, self.stack.activations.len() == 1);

        match self.record(|recorder, stack| recorder.merge_point(position, frame, looped, stack)) {
            Some(Verdict::Continue) => {
                self.top().step += 1;
                return None;
            }
            Some(verdict) if is_root => self.end_trace(cx, verdict, position, frame),
            _ => {}
        }
        if Cx::collection_is_due() {
            self.waiting_for(|| cx.collect_if_due());
        }
        if is_root {
            return Some(Flow::Resume(position.pc));
        }
        // An inlined call finishes natively. Its callers then go on here, each in the middle of an instruction.
        self.pop_activation();
        let names = self.record_call(position, frame, false);
        let finish = || position.finish(cx, frame, Flow::Resume(position.pc));
        let finished = self.waiting_for(|| with_call(frame, position, finish));
        frame.pop();
        add_calls_left(1);
        self.resume_after_portal(finished, names);
        None
    }

    /// Closes the loop, or else hands the root frame to the trace that starts at `position`.
    fn end_trace(&mut self, cx: Cx, verdict: Verdict, position: Position, frame: Frame) {
        let is_closed = matches!(verdict, Verdict::CloseLoop)
            && self.record(|recorder, stack| recorder.close_loop(frame, stack)) == Some(true);
        if !is_closed && let Some(anchor) = self.anchor(position, false, frame) {
            self.record(|recorder, _| recorder.link(anchor, frame));
        }
        self.install(cx);
    }

    /// Aborts the trace if there is no room for one.
    pub(super) fn anchor(&mut self, position: Position, is_call: bool, frame: Frame) -> Option<Rc<Anchor>> {
        let anchor = jit().anchor(position, is_call, frame.len());
        match &anchor {
            Some(anchor) => {
                assert!(anchor.frame_length == frame.len(), "every frame of one program must have the same length")
            }
            None => self.abort(&Abort::Backend(CompileError::OutOfCodeMemory)),
        }
        anchor
    }

    /// Compiles the finished recording, and drops the recorder.
    pub(super) fn install(&mut self, cx: Cx) {
        self.recorder.iter_mut().for_each(|recorder| recorder.effort.stop_tracing());
        if self.recorder.as_ref().is_some_and(|recorder| recorder.optimizer.has_young_constants()) {
            // SAFETY: a collection cannot reach this machine otherwise.
            unsafe { with_roots(self, || raw::promote_all(cx)) };
        }
        if let Some(Err(reason)) = doing(Activity::Compiling, || self.record(|recorder, _| jit().compile(recorder))) {
            self.abort(&reason);
        }
        self.recorder = None;
    }
}
