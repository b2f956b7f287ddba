//! The jitcode interpreter. With a recorder it is the tracer. Without one it is the blackhole, which runs to the next
//! merge point and hands over to native code.
//!
//! Invariant: it always acts on the real heap and the real frames, so aborting a trace just drops the recorder.

mod calls;
mod effects;
mod escapes;
mod held;
mod intrinsics;
mod merge;
mod recording;

pub(crate) use held::Held;

use crate::Frame;
use crate::data::Kind;
use crate::explain::{Activity, doing};
use crate::inspect::{Host, hosted_by};
use crate::jit::jit;
use crate::jitcode::{JitCode, Operand, PORTAL_STATE, Register, Step};
use crate::portal::{Flow, Position};
use crate::record::Recorder;
use crate::resume::LevelId;
use sidewinder_backend::{FieldDescr, Finished, MAX_CALL_WORDS, Op};
use sidewinder_gc::raw::{Cx, with_roots};
use sidewinder_gc::{Scan, Value, Visitor};

/// A call of a portal, at the instruction that it has in progress.
#[derive(Clone, Copy)]
pub(crate) struct GuestCall {
    pub position: Position,
    frame: u64,
}

impl GuestCall {
    pub fn frame(self) -> Frame {
        Held::int(self.frame).frame()
    }

    /// Resume data has frames relative to the root frame.
    pub fn moved_by(self, distance: u64) -> GuestCall {
        GuestCall { frame: self.frame.wrapping_add(distance), ..self }
    }
}

pub(crate) struct Activation {
    pub code: &'static JitCode,
    /// The step in progress, so a caller rests on its call.
    pub step: usize,
    /// Where its registers start.
    pub base: usize,
    /// How many guest calls began before it.
    pub callers: usize,
    /// Its part of the resume data, which stays good for as long as it waits for its callee.
    pub level: Option<LevelId>,
}

#[derive(Default)]
pub(crate) struct Stack {
    pub activations: Vec<Activation>,
    /// It never shrinks, and holds stale data beyond what is live.
    pub registers: Vec<Held>,
    /// One for each activation of a portal.
    pub calls: Vec<GuestCall>,
    /// Set from a back edge until the merge point that it leads to.
    pub looped: bool,
}

impl Stack {
    pub fn innermost_step(&self) -> usize {
        self.activations.last().map_or(0, |innermost| innermost.step)
    }
}

#[derive(Default)]
pub(crate) struct Machine {
    pub stack: Stack,
    /// Of the innermost activation.
    base: usize,
    pub recorder: Option<Box<Recorder>>,
    pub exit_values: Vec<u64>,
    /// What an exit's recipes name, while it is rebuilt.
    pub cooked: Vec<Held>,
    /// For the arguments and results of a call that is folded.
    words: [u64; MAX_CALL_WORDS],
}

// SAFETY: a register that is not live is never read before it is written.
unsafe impl Scan for Machine {
    fn scan(&mut self, visitor: &mut Visitor) {
        let Stack { activations, registers, calls, .. } = &mut self.stack;
        calls.iter().for_each(|call| visitor.visit(&mut call.position.program()));
        for &Activation { code, step, base, .. } in &*activations {
            let visit = |register: Register| {
                let held = &mut registers[base + usize::from(register)];
                if held.kind() == Kind::Value {
                    let mut value = held.value();
                    visitor.visit(&mut value);
                    held.bits = value.bits();
                }
            };
            if matches!(code.steps[step], Step::Call(_)) {
                code.live_across(step, visit)
            } else {
                code.live.for_each(step, visit)
            }
        }
        self.recorder.iter_mut().for_each(|recorder| recorder.scan(visitor));
    }
}

impl Machine {
    /// `stack` is the run of the value stack from the root frame up.
    pub fn reset(&mut self, stack: Frame, mut recorder: Option<Box<Recorder>>) {
        self.stack.activations.clear();
        self.stack.calls.clear();
        recorder.iter_mut().for_each(|recorder| recorder.set_stack(stack));
        (self.stack.looped, self.recorder) = (false, recorder);
    }

    /// Gets ready to trace from an anchor.
    pub fn start(&mut self, mut recorder: Box<Recorder>, frame: Frame) {
        let anchor = recorder.origin.tree().anchor.clone();
        let input =
            |&slot: &usize| (slot, Held::from(frame.get(slot)).named(recorder.optimizer.input(Kind::Value.ty())));
        let inputs: Vec<_> = anchor.arguments.iter().flatten().map(input).collect();
        self.reset(frame.with_hidden_slots(), Some(recorder));
        if anchor.arguments.is_some() {
            (0..frame.len()).for_each(|slot| frame.set(slot, Value::NULL));
        }
        inputs.into_iter().for_each(|(slot, input)| self.set_slot(frame, slot, input));
        self.push_portal(anchor.position, frame);
    }

    fn push_portal(&mut self, position: Position, frame: Frame) {
        self.push_activation(jit().portal_jitcode(position.portal), 0);
        self.begin_call(GuestCall { position, frame: frame.to_word() });
        let state = [(frame.to_word(), Kind::Frame), (position.code, Kind::Value), (position.pc as u64, Kind::Int)];
        PORTAL_STATE
            .into_iter()
            .zip(state)
            .for_each(|(register, (bits, kind))| self.write(register, Held::constant(bits, kind)));
    }

    /// For a portal, `begin_call` follows.
    #[inline]
    pub fn push_activation(&mut self, code: &'static JitCode, step: usize) {
        self.base = self.stack.activations.last().map_or(0, |caller| caller.base + caller.code.register_count);
        if self.stack.registers.len() < self.base + code.register_count {
            self.stack.registers.resize(self.base + code.register_count, Held::int(0));
        }
        let callers = self.stack.calls.len();
        self.stack.activations.push(Activation { code, step, base: self.base, callers, level: None });
    }

    pub fn begin_call(&mut self, call: GuestCall) {
        self.stack.calls.push(call);
        self.recorder.iter_mut().for_each(|recorder| recorder.enter_portal(call.position));
    }

    #[inline]
    fn pop_activation(&mut self) {
        if self.stack.activations.pop().is_some_and(|callee| callee.code.portal.is_some()) {
            self.stack.calls.pop();
            self.recorder.iter_mut().for_each(|recorder| recorder.leave_portal());
        }
        self.base = self.top().base;
    }

    #[inline(always)]
    fn top(&mut self) -> &mut Activation {
        self.stack.activations.last_mut().expect("the root portal is active")
    }

    #[inline(always)]
    fn read(&self, code: &JitCode, operand: Operand) -> Held {
        self.read_at(self.base, code, operand)
    }

    /// Of the activation whose registers start at `base`.
    #[inline(always)]
    fn read_at(&self, base: usize, code: &JitCode, operand: Operand) -> Held {
        read(code, &self.stack.registers[base..], operand)
    }

    #[inline(always)]
    pub fn write(&mut self, register: Register, held: Held) {
        self.stack.registers[self.base + usize::from(register)] = held;
    }

    /// Runs something that may collect, or run guest code.
    fn waiting_for<R>(&mut self, action: impl FnOnce() -> R) -> R {
        self.recorder.iter_mut().for_each(|recorder| recorder.effort.pause());
        let this = &raw mut *self;
        // SAFETY: meanwhile only the collector and what walks the calls reach this machine, all through the pointer.
        let result = hosted_by(Host(this), || unsafe { with_roots(this, || doing(Activity::Interpreter, action)) });
        self.recorder.iter_mut().for_each(|recorder| recorder.effort.resume());
        result
    }

    /// Runs until the root portal reaches a merge point with no recorder, or returns.
    pub fn run(&mut self, cx: Cx) -> Flow<Finished> {
        doing(if self.recorder.is_some() { Activity::Tracing } else { Activity::Leaving }, || self.run_activations(cx))
    }

    fn run_activations(&mut self, cx: Cx) -> Flow<Finished> {
        loop {
            let &mut Activation { code, step, .. } = self.top();
            let step = self.run_steps(code, step);
            self.top().step = step;
            let flow = match &code.steps[step] {
                Step::Call(call) => {
                    self.call(cx, code, call);
                    None
                }
                Step::Return(results) => self.leave(cx, code, results),
                _ => self.merge_point(cx, code),
            };
            if let Some(flow) = flow {
                return flow;
            }
        }
    }

    /// Runs the steps that stay in one activation, and returns the first that may not.
    fn run_steps(&mut self, code: &'static JitCode, mut at: usize) -> usize {
        loop {
            at = run_plain_steps(code, &mut self.stack.registers[self.base..], at);
            let mut next = at + 1;
            match code.steps[at] {
                Step::Op { op, to, operands: [a, b], .. } | Step::OpAndRequire { op, to, operands: [a, b], .. } => {
                    let (a, b) = (self.read(code, a), self.read(code, b));
                    let result = self.operation(op, [a, b]);
                    self.write(to, result);
                }
                Step::Move { .. } | Step::MoveAndJump { .. } | Step::Jump(_) => unreachable!("it is a plain step"),
                Step::Require { flag, expected, otherwise } => {
                    let (flag, mut other_way) = (self.read(code, flag), otherwise as usize);
                    if (flag.bits != 0) != expected {
                        std::mem::swap(&mut next, &mut other_way);
                    }
                    self.guard(flag, at, other_way);
                }
                Step::Switch(ref switch) => next = self.switch(self.read(code, switch.on), switch, at),
                Step::Promote { to, from, may_give_up } => {
                    let held = self.read(code, from);
                    let promoted = if may_give_up && self.gives_up_on(held) { held } else { self.promote(held, at) };
                    self.write(to, promoted);
                }
                Step::IsConstant { to, of } => {
                    let of = self.read(code, of);
                    let known = self.recorder.as_ref().is_some_and(|recorder| recorder.knows(of));
                    self.write(to, Held::int(known.into()));
                }
                Step::Load { to, object, index, field, quasi } => {
                    let (object, index) = (self.read(code, object), index.map(|index| self.read(code, index)));
                    let loaded =
                        if quasi { self.load_quasi(object, field, at) } else { self.load(object, index, field) };
                    self.write(to, loaded);
                }
                Step::LoadImmutable { to, object, field, .. } => {
                    let loaded = self.load(self.read(code, object), None, field);
                    self.write(to, loaded);
                }
                Step::Store { object, index, value, field } => {
                    self.store(
                        self.read(code, object),
                        index.map(|index| self.read(code, index)),
                        field,
                        self.read(code, value),
                    );
                }
                Step::Allocate { to, record, length } => {
                    // SAFETY: jitcode is well typed.
                    let record = unsafe { sidewinder_gc::Record::from_bits(self.read(code, record).bits) };
                    let object = self.allocate(record, self.read(code, length));
                    self.write(to, object);
                }
                Step::FramePush { to, length } => {
                    let frame = Frame::push(self.index(code, length, at));
                    self.record(|recorder, _| recorder.push_frame(frame));
                    self.write(to, Held::constant(frame.to_word(), Kind::Frame));
                }
                Step::FramePop { frame } => self.pop_frame(self.read(code, frame).frame()),
                Step::FrameLength { to, frame } => {
                    self.write(to, Held::int(self.read(code, frame).frame().len() as u64))
                }
                Step::FrameGet { to, frame, index } => {
                    let index = self.index(code, index, at);
                    let value = self.slot(self.read(code, frame).frame(), index);
                    self.write(to, value);
                }
                Step::FrameSet { frame, index, value } => {
                    let index = self.index(code, index, at);
                    self.set_slot(self.read(code, frame).frame(), index, self.read(code, value));
                }
                Step::FrameSlice { to, frame, first, count } => {
                    let (first, count) = (self.index(code, first, at), self.index(code, count, at));
                    let mut word = [0];
                    crate::Data::store(self.read(code, frame).frame().args(first, count), &mut word);
                    self.write(to, Held::constant(word[0], Kind::Frame));
                }
                Step::CanCall { to } => {
                    let allowed = self.can_call();
                    self.write(to, allowed);
                }
                Step::StacksHaveRoom { to } => {
                    let has_room = self.stacks_have_room();
                    self.write(to, has_room);
                }
                Step::BackEdge => self.stack.looped = true,
                Step::Panic(ref message) => panic!("{message}"),
                Step::Call(_) | Step::Return(_) | Step::MergePoint => return at,
            }
            at = next;
        }
    }

    #[inline(always)]
    fn index(&mut self, code: &JitCode, operand: Operand, at: usize) -> usize {
        self.promote(self.read(code, operand), at).bits as usize
    }
}

#[inline(always)]
fn read(code: &JitCode, registers: &[Held], operand: Operand) -> Held {
    // With no branch, since one here would be hard to predict.
    let (is_constant, index) = operand.parts();
    std::hint::select_unpredictable(is_constant, &code.constants[..], registers)[index].copied()
}

#[inline(always)]
fn evaluate_constants(code: &JitCode, registers: &[Held], op: Op, [a, b]: [Operand; 2]) -> Option<u64> {
    let (a, b) = (read(code, registers, a), read(code, registers, b));
    // SAFETY: jitcode is well typed, and live registers are rooted.
    (a.is_constant() && b.is_constant()).then(|| unsafe { op.evaluate([a.bits, b.bits, 0]) })
}

/// Runs the steps that concern neither the heap nor a recorder, which are most, and returns the first that may.
#[inline(always)]
fn run_plain_steps(code: &JitCode, registers: &mut [Held], mut at: usize) -> usize {
    let steps = &code.steps[..];
    loop {
        at = match steps[at] {
            Step::Move { to, from } => {
                registers[usize::from(to)] = read(code, registers, from);
                at + 1
            }
            Step::MoveAndJump { to, from, target } => {
                registers[usize::from(to)] = read(code, registers, from);
                target as usize
            }
            Step::Jump(target) => target as usize,
            Step::Op { op, to, kind, operands } => {
                let Some(bits) = evaluate_constants(code, registers, op, operands) else { return at };
                registers[usize::from(to)] = Held::constant(bits, kind);
                at + 1
            }
            Step::OpAndRequire { op, to, operands, expected, otherwise } => {
                let Some(bits) = evaluate_constants(code, registers, op, operands) else { return at };
                registers[usize::from(to)] = Held::int(bits);
                if (bits != 0) == expected { at + 2 } else { otherwise as usize }
            }
            Step::LoadImmutable { storage, to, object, offset, .. } => {
                let object = read(code, registers, object);
                if !object.is_constant() {
                    return at;
                }
                // SAFETY: the twin checked the layout.
                let bits = unsafe { FieldDescr::new("", offset, storage, false).load(object.bits, 0) };
                registers[usize::from(to)] = Held::constant(bits, Kind::of(storage.ty()));
                at + 1
            }
            Step::Require { flag, expected, otherwise } => match registers[flag.parts().1] {
                flag if !flag.is_constant() => return at,
                flag if (flag.bits != 0) == expected => at + 1,
                _ => otherwise as usize,
            },
            _ => return at,
        };
    }
}
