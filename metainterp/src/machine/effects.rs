//! What single steps do. Invariant: each acts for real first, and then tells the recorder, if there is one.

use super::{Held, Machine, Stack};
use crate::Frame;
use crate::counters::Lesson;
use crate::data::Kind;
use crate::jit::jit;
use crate::jitcode::Switch;
use crate::record::Recorder;
use crate::statistics::Abort;
use sidewinder_backend::{FieldId, Op};
use sidewinder_gc::Record;
use sidewinder_gc::raw::{self, header, thread};

const MAX_ACTIVATIONS: usize = 1 << 20;

impl Machine {
    #[inline(always)]
    pub fn operation<const N: usize>(&mut self, op: Op, operands: [Held; N]) -> Held {
        let bits = [operands[0].bits, operands[1 % N].bits, operands[N - 1].bits];
        // SAFETY: jitcode is well typed, and live registers are rooted.
        let result = Held::constant(unsafe { op.evaluate(bits) }, Kind::of_result(op));
        if operands.iter().all(|held| held.is_constant()) {
            return result;
        }
        self.record(|recorder, _| recorder.operation(op, operands, result)).unwrap_or(result)
    }

    /// Makes the trace check that `flag` is what it is now, or else resume at the step `otherwise`. It may resume at
    /// the step `at` instead, which decides between the two.
    #[inline(always)]
    pub(super) fn guard(&mut self, flag: Held, at: usize, otherwise: usize) {
        let guard = |recorder: &mut Recorder, stack: &mut Stack| {
            recorder.guard(flag, stack, at, otherwise);
            recorder.is_far_too_long()
        };
        if !flag.is_constant() && self.record(guard) == Some(true) {
            self.abort(&Abort::InstructionTooLong);
        }
    }

    /// Whether a promotion that is free not to happen should not.
    pub(super) fn gives_up_on(&self, held: Held) -> bool {
        let (Some(recorder), Some(call)) = (&self.recorder, self.stack.calls.last()) else { return true };
        if recorder.knows(held) {
            return false;
        }
        let (counters, pc) = (call.position.counters(), call.position.pc);
        if recorder.is_tired_of_promoting() {
            counters.learn(pc, Lesson::Megamorphic);
        }
        counters.knows(pc, Lesson::Megamorphic)
    }

    /// A trace that meets another value runs the step `at` again.
    #[inline(always)]
    pub(super) fn promote(&mut self, held: Held, at: usize) -> Held {
        if !held.is_constant() && self.recorder.is_some() {
            self.guard_value(held, at);
        }
        Held::constant(held.bits, held.kind())
    }

    fn guard_value(&mut self, held: Held, at: usize) {
        let (op, compared) = match held.kind() {
            Kind::Value => (Op::ValueEq, held),
            Kind::Float => (Op::IntEq, self.operation(Op::FloatToBits, [held])),
            Kind::Int | Kind::Frame => (Op::IntEq, held),
        };
        let same = self.operation(op, [compared, Held::constant(compared.bits, compared.kind())]);
        if same.bits == 0 { self.abort(&Abort::PromotedNewObject) } else { self.guard(same, at, at) }
    }

    #[inline(always)]
    pub(super) fn switch(&mut self, on: Held, switch: &Switch, at: usize) -> usize {
        let dense = switch.cases.get(on.bits as usize).filter(|case| case.0 == on.bits);
        let found = dense.or_else(|| {
            switch.cases.binary_search_by_key(&on.bits, |case| case.0).ok().map(|index| &switch.cases[index])
        });
        if let Some(&(_, target)) = found {
            self.promote(on, at);
            return target as usize;
        }
        let op = if on.kind() == Kind::Value { Op::ValueEq } else { Op::IntEq };
        for &(case, target) in switch.cases.iter().filter(|_| !on.is_constant()) {
            let matches = self.operation(op, [on, Held::constant(case, on.kind())]);
            self.guard(matches, at, target as usize);
        }
        switch.otherwise.expect("a `match` is exhaustive") as usize
    }

    #[inline]
    pub(super) fn load(&mut self, object: Held, index: Option<Held>, field: FieldId) -> Held {
        let descrs = jit().descrs.borrow();
        let descr = &descrs[field];
        // SAFETY: the twin checked the layout, and the index.
        let loaded = Held::constant(
            unsafe { descr.load(object.bits, index.map_or(0, |index| index.bits)) },
            Kind::of(descr.storage.ty()),
        );
        let folds = !descr.mutable && object.is_constant() && index.is_none_or(Held::is_constant);
        if folds {
            loaded
        } else {
            self.record(|recorder, _| recorder.load(object, index, field, loaded)).unwrap_or(loaded)
        }
    }

    pub(super) fn load_quasi(&mut self, object: Held, field: FieldId, at: usize) -> Held {
        if !self.recorder.as_ref().is_some_and(|recorder| recorder.knows(object)) {
            return self.load(object, None, field);
        }
        let descr = jit().descrs.borrow()[field];
        self.record(|recorder, stack| {
            recorder.guard_not_invalidated(stack, at);
            jit().watch(object.bits, &descr, recorder.origin.tree());
        });
        // SAFETY: the twin checked the layout, and the flag is the JIT's own.
        unsafe {
            raw::Reference::from_bits(object.bits).set_flag(header::WATCHED, true);
            Held::constant(descr.load(object.bits, 0), Kind::of(descr.storage.ty()))
        }
    }

    #[inline]
    pub fn store(&mut self, object: Held, index: Option<Held>, field: FieldId, value: Held) {
        // SAFETY: the twin checked the layout, and the index.
        unsafe { jit().descrs.borrow()[field].store(object.bits, index.map_or(0, |index| index.bits), value.bits) };
        self.record(|recorder, _| recorder.store(object, index, field, value));
    }

    pub fn allocate(&mut self, record: Record, length: Held) -> Held {
        let mut words = [record.word().bits(), length.bits];
        // SAFETY: these are its arguments.
        unsafe { crate::record::allocate_zeroed(words.as_mut_ptr()) };
        let object = Held::constant(words[0], Kind::Value);
        self.record(|recorder, _| recorder.allocate(record, length, object)).unwrap_or(object)
    }

    #[inline(always)]
    pub(super) fn slot(&mut self, frame: Frame, index: usize) -> Held {
        let value = Held::constant(frame.get(index).bits(), Kind::Value);
        self.record(|recorder, _| recorder.slot(frame, index, value)).unwrap_or(value)
    }

    #[inline(always)]
    pub fn set_slot(&mut self, frame: Frame, index: usize, value: Held) {
        frame.set(index, value.value());
        self.record(|recorder, _| recorder.set_slot(frame, index, value));
    }

    pub(super) fn pop_frame(&mut self, frame: Frame) {
        frame.pop();
        self.record(|recorder, _| recorder.pop_frame(frame));
    }

    pub(super) fn can_call(&mut self) -> Held {
        let allowed = Held::int((thread().stack.calls_left.get() > 0).into());
        self.record(|recorder, stack| recorder.can_call(stack.calls.len(), allowed)).unwrap_or(allowed)
    }

    /// The machine's own activations are a stack too.
    pub(super) fn stacks_have_room(&mut self) -> Held {
        let has_room = Held::int((thread().stack.has_room() && self.stack.activations.len() < MAX_ACTIVATIONS).into());
        if has_room.bits == 0 {
            self.abort(&Abort::StackFull);
        }
        let named = self.record(|recorder, _| {
            let name = recorder.optimizer.stacks_have_room();
            recorder.named(has_room, name)
        });
        named.unwrap_or(has_room)
    }
}
