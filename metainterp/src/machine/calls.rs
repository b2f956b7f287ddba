//! Calls and returns. The tracer steps into traced functions and, within limits, into guest calls. The blackhole leaves
//! every guest call to native code.

use super::{GuestCall, Held, Machine};
use crate::Frame;
use crate::data::Kind;
use crate::depth::add_calls_left;
use crate::explain::Note;
use crate::jit::jit;
use crate::jitcode::{Call, Callee, JitCode, Operand, Step};
use crate::portal::{Flow, PortalInfo, Position};
use crate::record::Recorder;
use crate::statistics::{Abort, NotInlined};
use crate::tree::Crowding;
use sidewinder_backend::{CallDescr, CallId, Effects, Finished, Inst, MAX_CALL_WORDS, Op, Ref};
use sidewinder_gc::raw::Cx;
use smallvec::SmallVec;

/// The most guest calls that are inlined into one another.
const MAX_INLINE_DEPTH: usize = 10;
/// The most of those that run the same code.
const MAX_RECURSIVE_DEPTH: usize = 2;
/// A callee that has led to this many bridges is called from then on, so that all its callers share one set.
const MAX_BRIDGES_BRED: u32 = 6;

pub(super) type Helds = SmallVec<[Held; 8]>;

fn obstacle_to_inlining(callee: Position, calls: &[GuestCall], recorder: &Recorder) -> Option<NotInlined> {
    let recursion = calls.iter().filter(|call| call.position.code == callee.code).count();
    let obstacles = [
        (!callee.may_inline(), NotInlined::Refused),
        (callee.counters().bridges_bred() >= MAX_BRIDGES_BRED, NotInlined::BreedsBridges),
        (recorder.origin.tree().crowding() >= Crowding::Crowded, NotInlined::TreeIsCrowded),
        (recursion >= MAX_RECURSIVE_DEPTH, NotInlined::Recursive),
        (calls.len() >= MAX_INLINE_DEPTH, NotInlined::TooDeep),
        (recorder.is_too_long(), NotInlined::TraceIsLong),
    ];
    obstacles.into_iter().find_map(|(applies, reason)| applies.then_some(reason))
}

impl Machine {
    #[inline(always)]
    pub(super) fn call(&mut self, cx: Cx, code: &'static JitCode, call: &'static Call) {
        let callee = match call.callee {
            Callee::Direct { build, code: ref callee } => {
                *callee.get_or_init(|| jit().jitcode((build as usize, 0), None, build))
            }
            Callee::Indirect { pointer, build } => {
                let word = self.read(code, pointer).bits;
                jit().jitcode((build as usize, word), None, || build(word))
            }
            Callee::Residual { ref descr, .. } if self.fold_call(code, call, descr) => return,
            _ => return self.call_out(cx, code, call),
        };
        let caller = self.base;
        self.push_activation(callee, 0);
        for (register, &argument) in (0..).zip(&call.arguments) {
            self.write(register, self.read_at(caller, code, argument));
        }
    }

    /// Makes a pure call if its arguments are constants, as they are at least once in every guest instruction.
    #[inline(never)]
    fn fold_call(&mut self, code: &JitCode, call: &Call, descr: &CallDescr) -> bool {
        if !matches!(descr.effects, Effects::Pure) {
            return false;
        }
        let registers = &mut self.stack.registers[self.base..];
        for (word, &argument) in self.words.iter_mut().zip(&call.arguments) {
            let held = super::read(code, registers, argument);
            if !held.is_constant() && self.recorder.as_ref().is_some_and(|recorder| !recorder.knows(held)) {
                return false;
            }
            *word = held.bits;
        }
        // SAFETY: the twin that made the descr has the function's signature.
        unsafe { descr.call(descr.address, &mut self.words) };
        let results = registers[call.results.start.into()..].iter_mut().zip(&descr.results).zip(self.words.iter());
        results.for_each(|((register, storage), &word)| *register = Held::constant(word, Kind::of(storage.ty())));
        self.advance_caller();
        true
    }

    #[inline(never)]
    fn call_out(&mut self, cx: Cx, code: &'static JitCode, call: &'static Call) {
        let mut arguments = Helds::new();
        call.arguments.iter().for_each(|&argument| arguments.push(self.read(code, argument)));
        match call.callee {
            Callee::Portal(portal) => self.call_portal(cx, portal, &arguments),
            Callee::Residual { id, ref descr, is_conditional } => {
                self.call_residual(id, descr, is_conditional, &arguments)
            }
            Callee::Intrinsic(intrinsic) => {
                let results = self.intrinsic(intrinsic, &arguments);
                self.resume_caller(results);
            }
            Callee::Direct { .. } | Callee::Indirect { .. } => unreachable!("jitcode is stepped into"),
        }
    }

    fn call_residual(&mut self, id: CallId, descr: &CallDescr, is_conditional: bool, arguments: &[Held]) {
        let (mut words, may_collect) = ([0; MAX_CALL_WORDS], matches!(descr.effects, Effects::Anything));
        words.iter_mut().zip(arguments).for_each(|(word, argument)| *word = argument.bits);
        if may_collect {
            self.expose_frames(None);
        }
        // Recorded first, since the call may move what the constants among the arguments refer to.
        let names = self.record(|recorder, stack| {
            let inst = Inst::new(if is_conditional { Op::CallIf } else { Op::Call }, &[]).with_call(id);
            recorder.call(inst, arguments.last().copied().filter(|_| is_conditional), arguments, stack.calls.len())
        });
        // SAFETY: the twin that made the descr has the function's signature.
        let mut call = || unsafe { descr.call(descr.address, &mut words) };
        if may_collect {
            self.waiting_for(call)
        } else {
            call()
        }

        let first = self.advance_caller();
        for (index, storage) in descr.results.iter().enumerate() {
            let result = Held::constant(words[index], Kind::of(storage.ty()));
            let named = names
                .as_ref()
                .zip(self.recorder.as_ref())
                .map(|(names, recorder)| recorder.named(result, names[index]));
            self.stack.registers[first + index] = named.unwrap_or(result);
        }
        if may_collect {
            self.guard_not_forced();
        }
    }

    fn call_portal(&mut self, cx: Cx, portal: &'static PortalInfo, state: &[Held]) {
        let (frame, position) =
            (state[0].frame(), Position { portal, code: state[1].bits, pc: state[2].bits as usize });
        if let Some(recorder) = &mut self.recorder {
            let Some(reason) = obstacle_to_inlining(position, &self.stack.calls, recorder) else {
                add_calls_left(-1);
                return self.push_portal(position, frame);
            };
            jit().statistics.borrow_mut().calls_not_inlined += 1;
            recorder.note(|| Note::Text(reason.note().into()));
        }
        let names = self.record_call(position, frame, true);
        let finished = self.waiting_for(|| position.call(cx, frame));
        self.resume_after_portal(finished, names);
    }

    /// Records running the topmost frame to its return, and popping it. Its call is not among the machine's. Returns
    /// the names of a `Finished`.
    pub(super) fn record_call(&mut self, position: Position, frame: Frame, is_call: bool) -> [Ref; 2] {
        let callers = self.stack.calls.len();
        self.expose_frames(Some(frame));
        let anchor = self.recorder.is_some().then(|| self.anchor(position, is_call, frame)).flatten();
        anchor
            .and_then(|anchor| self.record(|recorder, _| recorder.call_trace(anchor, frame, callers)))
            .unwrap_or([Ref::NONE; 2])
    }

    pub(super) fn resume_after_portal(&mut self, finished: Finished, [succeeded, value]: [Ref; 2]) {
        self.resume_caller([
            Held::int(finished.succeeded).named(succeeded),
            Held::constant(finished.value, Kind::Value).named(value),
        ]);
        self.guard_not_forced();
    }

    /// Follows each call that may do anything.
    fn guard_not_forced(&mut self) {
        if self.recorder.as_ref().is_some_and(|recorder| recorder.is_disturbed.get()) {
            self.abort(&Abort::FrameForced);
        }
        self.record(Recorder::guard_not_forced);
    }

    #[inline(always)]
    pub(super) fn leave(&mut self, cx: Cx, code: &'static JitCode, mut results: &[Operand]) -> Option<Flow<Finished>> {
        if self.stack.activations.len() == 1 {
            return Some(self.finish(cx, code, results));
        }
        if code.portal.is_some()
            && let Some((&frame, others)) = results.split_last()
        {
            self.pop_frame(self.read(code, frame).frame());
            add_calls_left(1);
            results = others;
        }
        let callee = self.base;
        self.pop_activation();
        for (register, &result) in (self.advance_caller()..).zip(results) {
            self.stack.registers[register] = self.read_at(callee, code, result);
        }
        None
    }

    fn finish(&mut self, cx: Cx, code: &'static JitCode, results: &[Operand]) -> Flow<Finished> {
        let (succeeded, value) = (self.read(code, results[0]), self.read(code, results[1]));
        if self.record(|recorder, _| recorder.finish(succeeded, value)).is_some() {
            self.install(cx);
        }
        // Installing may have moved the payload.
        Flow::Return(Finished { succeeded: succeeded.bits, value: self.read(code, results[1]).bits })
    }

    /// Moves the innermost activation past its call, and returns where the results go.
    #[inline(always)]
    fn advance_caller(&mut self) -> usize {
        let caller = self.top();
        let Step::Call(call) = &caller.code.steps[caller.step] else { unreachable!("a caller rests on its call") };
        let first = caller.base + usize::from(call.results.start);
        (caller.step, caller.level) = (caller.step + 1, None);
        first
    }

    fn resume_caller(&mut self, results: impl IntoIterator<Item = Held>) {
        (self.advance_caller()..).zip(results).for_each(|(register, held)| self.stack.registers[register] = held);
    }
}
