//! Merge points, where a guest instruction begins. Only here can native code take over, or a trace end in a jump.

use super::Machine;
use super::calls::portal_results;
use crate::Frame;
use crate::anchor::Anchor;
use crate::jit::jit;
use crate::jitcode::{JitCode, Operand, PORTAL_STATE};
use crate::portal::{Flow, Position};
use crate::record::Verdict;
use crate::report::Abort;
use sidewinder_backend::{CompileError, Finished};
use sidewinder_gc::raw::{self, Cx};
use std::rc::Rc;

impl Machine {
    pub(super) fn merge_point(&mut self, cx: Cx, code: &'static JitCode) -> Option<Flow<Finished>> {
        let (at, looped) = (self.top().step, std::mem::take(&mut self.looped));
        let [frame, program, pc] = PORTAL_STATE.map(|register| self.read(code, Operand::register(register)));
        let pc = self.promote(pc, at);
        self.write(PORTAL_STATE[2], pc);
        let portal = code.portal.expect("only a portal has merge points");
        let (frame, position) = (frame.frame(), Position { portal, code: program.bits, pc: pc.bits as usize });
        let is_root = self.stack.activations.len() == 1;

        if let Some(recorder) = &mut self.recorder {
            match recorder.merge_point(position, frame, looped, &mut self.stack) {
                Verdict::Continue => {
                    self.top().step += 1;
                    return None;
                }
                Verdict::CloseLoop => recorder.close_loop(),
                Verdict::Link if is_root => self.link(position, frame),
                Verdict::Link => {}
            }
            if is_root {
                self.install(cx);
            }
        }
        let names = self.record_call(position, frame, false);
        self.rooted(|| cx.poll());
        if is_root {
            return Some(Flow::Resume(position.pc));
        }
        // An inlined call finishes natively. Its callers then go on here, each in the middle of an instruction.
        let finished = self.rooted(|| position.finish(cx, frame, Flow::Resume(position.pc)));
        frame.pop();
        self.return_to_caller(&portal_results(finished, names));
        None
    }

    /// Ends the trace by handing its root frame to the trace that starts at `position`.
    fn link(&mut self, position: Position, frame: Frame) {
        if let Some(anchor) = self.anchor(position, false, frame)
            && let Some(recorder) = &mut self.recorder
        {
            recorder.link(&anchor, frame);
        }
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
        if self.recorder.as_ref().is_some_and(|recorder| recorder.optimizer.has_young_constants()) {
            self.rooted(|| raw::promote_all(cx));
        }
        if let Some(Err(reason)) = self.recorder.as_mut().map(|recorder| jit().compile(recorder)) {
            self.abort(&reason);
        }
        self.recorder = None;
    }
}
