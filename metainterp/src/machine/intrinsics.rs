//! The hints and rare operations that jitcode has no step of their own for. Invariant: each means the same with no
//! recorder, or is a hint.

use super::calls::Helds;
use super::{GuestCall, Held, Machine};
use crate::counters::Lesson;
use crate::data::Kind;
use crate::explain::Note;
use crate::jit::jit;
use crate::jitcode::Intrinsic;
use crate::statistics::Abort;
use crate::{CSignature, Data};
use sidewinder_backend::{FieldId, Inst, MAX_CALL_WORDS, Op, Type};
use smallvec::smallvec;

/// # Safety
/// `held` are the words of a live `T`.
unsafe fn typed<T: Data>(held: &[Held]) -> T {
    // SAFETY: the caller's promise.
    unsafe { T::load(&held.iter().map(|word| word.bits).collect::<smallvec::SmallVec<[u64; 2]>>()) }
}

impl Machine {
    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, arguments: &[Held]) -> Helds {
        let flag = |holds: bool| smallvec![Held::int(holds.into())];
        match (intrinsic, arguments, &self.recorder) {
            (Intrinsic::Between, &[n, start, end], _) => {
                return smallvec![self.operation(Op::IntBetween, [n, start, end])];
            }
            (Intrinsic::CopyItems(field), &[a, b, c, d, e], _) => self.copy_items(field, [a, b, c, d, e]),
            (Intrinsic::CallC(field), &[signature, address, words, count], _) => {
                // SAFETY: jitcode is well typed.
                return smallvec![self.call_c(unsafe { typed(&[signature]) }, address, (words, field), count.bits)];
            }
            (Intrinsic::VisibleCalls, ..) => return smallvec![Held::int(self.stack.calls.len() as u64)],
            (Intrinsic::VisibleCall, &[depth], _) => {
                let call = self.stack.calls[self.stack.calls.len() - 1 - depth.bits as usize];
                let slots = Held::constant(call.frame().with_hidden_slots().to_word(), Kind::Frame);
                return smallvec![slots, call.position.program().into(), Held::int(call.position.pc as u64)];
            }
            (Intrinsic::VisibleTarget, &[reference], _) => {
                let found = self.record(|recorder, _| recorder.scope_of(reference)).flatten();
                let target = found.map(|scope| self.slot(scope, 2));
                return smallvec![Held::int(target.is_some().into()), target.unwrap_or(Held::constant(0, Kind::Value))];
            }
            (Intrinsic::Sample, &[held], _) => return smallvec![Held::constant(held.bits, held.kind())],
            (Intrinsic::IsVirtual, &[held], recorder) => {
                return flag(recorder.as_ref().is_some_and(|recorder| recorder.optimizer.is_unallocated(held.name())));
            }
            (Intrinsic::IsErratic, ..) => {
                let Some(GuestCall { position, .. }) = self.stack.calls.last() else { return flag(false) };
                position.counters().learn(position.pc, Lesson::HeedsErratic);
                return flag(position.counters().knows(position.pc, Lesson::Erratic));
            }
            (Intrinsic::TraceLength, _, recorder) => {
                return smallvec![Held::int(
                    recorder.as_ref().map_or(0, |recorder| recorder.optimizer.length() as u64)
                )];
            }
            (Intrinsic::AssertConstant, _, Some(recorder)) if !arguments.iter().all(|&held| recorder.knows(held)) => {
                self.abort(&Abort::NotConstant)
            }
            (Intrinsic::AssumeRecord, &[object, record], _) if !object.is_constant() && record.is_constant() => {
                // SAFETY: jitcode is well typed.
                let record = unsafe { typed(&[record]) };
                self.record(|recorder, _| recorder.optimizer.promise_record(object.name(), record));
            }
            (Intrinsic::KeepAlive, &[held], _) => _ = self.record(|recorder, _| recorder.keep_alive(held)),
            (Intrinsic::Note, ..) => {
                // SAFETY: jitcode is well typed.
                let text = unsafe { typed::<&'static str>(arguments) };
                self.record(|recorder, _| recorder.note(|| Note::Text(text.into())));
            }
            (Intrinsic::AssertConstant | Intrinsic::AssumeRecord, ..) => {}
            _ => unreachable!("an intrinsic's twin gives it the arguments that it takes"),
        }
        Helds::new()
    }

    fn copy_items(&mut self, field: FieldId, list: [Held; 5]) {
        // SAFETY: the twin checked the layouts, and the ranges.
        unsafe { jit().descrs.borrow()[field].copy(list.map(|held| held.bits)) };
        self.record(|recorder, _| recorder.copy_items(field, list));
    }

    fn call_c(&mut self, signature: CSignature, address: Held, (array, field): (Held, FieldId), count: u64) -> Held {
        let descr = signature.call_descr();
        assert!(count as usize == descr.arguments.len(), "wrong number of arguments for a C function");
        let argument = |(index, storage): (u64, &sidewinder_backend::Storage)| {
            let word = self.load(array, Some(Held::int(index)), field);
            if storage.ty() == Type::Float { self.operation(Op::BitsToFloat, [word]) } else { word }
        };
        let (arguments, mut words): (Helds, _) =
            ((0..).zip(&descr.arguments).map(argument).collect(), [0; MAX_CALL_WORDS]);
        words.iter_mut().zip(&arguments).for_each(|(word, argument)| *word = argument.bits);
        // SAFETY: the promise made to `call_c`.
        unsafe { descr.call(address.bits as usize, &mut words) };
        let mut result =
            descr.results.first().map_or(Held::int(0), |storage| Held::constant(words[0], Kind::of(storage.ty())));
        if jit().descrs.borrow().is_full() {
            self.abort(&Abort::TooManySignatures);
        }
        self.record(|recorder, _| {
            let inst = Inst::new(Op::CallIndirect, &[]).with_call(jit().descrs.borrow_mut().call(descr));
            result =
                recorder.call(inst, Some(address), &arguments, 0).first().map_or(result, |&name| result.named(name));
        });
        if result.kind() == Kind::Float { self.operation(Op::FloatToBits, [result]) } else { result }
    }
}
