//! Calls and returns. The tracer steps into traced functions and, within limits, into guest calls. The blackhole leaves
//! every guest call to native code.

use super::{Held, Machine};
use crate::data::Kind;
use crate::hints::add_calls_left;
use crate::jit::jit;
use crate::jitcode::{Call, Callee, JitCode, Operand, PORTAL_STATE};
use crate::portal::{Flow, PortalInfo, Position};
use sidewinder_backend::{CallDescr, CallId, Finished, MAX_CALL_WORDS, Ref};
use sidewinder_gc::raw::Cx;
use smallvec::SmallVec;

/// The most guest calls that are inlined into one another.
const MAX_INLINE_DEPTH: usize = 10;
/// The most of those that run the same code.
const MAX_RECURSIVE_DEPTH: usize = 2;

type Helds = SmallVec<[Held; 8]>;

impl Machine {
    pub(super) fn call(&mut self, cx: Cx, code: &'static JitCode, call: &'static Call) -> Option<Flow<Finished>> {
        let arguments: Helds = call.arguments.iter().map(|&argument| self.read(code, argument)).collect();
        let callee = match call.callee {
            Callee::Direct { build, code: ref callee } => {
                *callee.get_or_init(|| jit().jitcode((build as usize, 0), None, build))
            }
            Callee::Indirect { pointer, build } => {
                let word = self.read(code, pointer).bits;
                jit().jitcode((build as usize, word), None, || build(word))
            }
            Callee::Portal(portal) => {
                self.call_portal(cx, portal, &arguments);
                return None;
            }
            Callee::Residual(id, ref descr) => {
                let results = self.call_residual(id, descr, &arguments);
                self.resume_caller(&results);
                return None;
            }
        };
        self.push_activation(callee, 0);
        self.stack.registers[self.base..][..arguments.len()].copy_from_slice(&arguments);
        None
    }

    fn call_residual(&mut self, id: CallId, descr: &CallDescr, arguments: &[Held]) -> Helds {
        let mut words = [0; MAX_CALL_WORDS];
        words.iter_mut().zip(arguments).for_each(|(word, argument)| *word = argument.bits);
        // Recorded first, since the call may move what the constants among the arguments refer to.
        let names = self.recorder.as_mut().and_then(|recorder| recorder.call(id, descr, arguments, self.portal_depth));
        // SAFETY: the twin that made the descr has the function's signature.
        self.rooted(|| unsafe { descr.call(&mut words) });
        let results = descr.results.iter().zip(words).map(|(&ty, bits)| Held::constant(bits, Kind::of(ty)));
        match (names, &self.recorder) {
            (Some(names), Some(recorder)) => {
                results.zip(names).map(|(result, name)| recorder.named(result, name)).collect()
            }
            _ => results.collect(),
        }
    }

    fn call_portal(&mut self, cx: Cx, portal: &'static PortalInfo, state: &[Held]) {
        let (frame, position) =
            (state[0].frame(), Position { portal, code: state[1].bits, pc: state[2].bits as usize });
        if self.should_inline(position) {
            add_calls_left(-1);
            return self.push_portal(position, frame);
        }
        let names = self.record_call(position, frame, true);
        let finished = self.rooted(|| position.call(cx, frame));
        self.resume_caller(&portal_results(finished, names));
    }

    fn should_inline(&self, callee: Position) -> bool {
        let portals = self.stack.activations.iter().filter(|activation| activation.code.portal.is_some());
        let codes = portals.map(|activation| self.stack.registers[activation.base + usize::from(PORTAL_STATE[1])].bits);
        self.recorder.as_ref().is_some_and(|recorder| !recorder.is_too_long())
            && self.portal_depth < MAX_INLINE_DEPTH
            && codes.filter(|&code| code == callee.code).count() < MAX_RECURSIVE_DEPTH
    }

    /// Records running the topmost frame to its return, and popping it. Returns the names of a `Finished`.
    pub(super) fn record_call(&mut self, position: Position, frame: crate::Frame, is_call: bool) -> [Ref; 2] {
        if self.recorder.is_some()
            && let Some(anchor) = self.anchor(position, is_call, frame)
        {
            // A call that has not begun is not among the portals yet.
            let callers = self.portal_depth - usize::from(!is_call);
            return self
                .recorder
                .as_mut()
                .map_or([Ref::NONE; 2], |recorder| recorder.call_trace(&anchor, frame, callers));
        }
        [Ref::NONE; 2]
    }

    pub(super) fn leave(&mut self, cx: Cx, code: &'static JitCode, results: &[Operand]) -> Option<Flow<Finished>> {
        let read_all =
            |machine: &Machine| -> Helds { results.iter().map(|&result| machine.read(code, result)).collect() };
        let mut held = read_all(self);
        if self.stack.activations.len() == 1 {
            if let Some(recorder) = &mut self.recorder {
                recorder.finish(held[0], held[1]);
                self.install(cx);
            }
            // Installing may have moved the payload.
            return Some(Flow::Return(Finished { succeeded: held[0].bits, value: read_all(self)[1].bits }));
        }
        if code.portal.is_some()
            && let Some(frame) = held.pop()
        {
            self.pop_frame(frame.frame());
        }
        self.return_to_caller(&held);
        None
    }

    /// A portal's frame has been popped.
    pub(super) fn return_to_caller(&mut self, results: &[Held]) {
        if self.stack.activations.pop().is_some_and(|callee| callee.code.portal.is_some()) {
            self.portal_depth -= 1;
            add_calls_left(1);
            self.recorder.iter_mut().for_each(|recorder| recorder.leave_portal());
        }
        self.base = self.top().base;
        self.resume_caller(results);
    }

    #[inline]
    fn resume_caller(&mut self, results: &[Held]) {
        let caller = self.top();
        let first = caller.base + usize::from(caller.code.steps[caller.step].writes().start);
        (caller.step, caller.level) = (caller.step + 1, None);
        self.stack.registers[first..][..results.len()].copy_from_slice(results);
    }
}

pub(super) fn portal_results(finished: Finished, [succeeded, value]: [Ref; 2]) -> [Held; 2] {
    [
        Held { bits: finished.succeeded, kind: Kind::Int, name: succeeded },
        Held { bits: finished.value, kind: Kind::Value, name: value },
    ]
}
