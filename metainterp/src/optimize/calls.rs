//! Calls. Invariant: a cached call would give the same results if it were made again now.

use super::Optimizer;
use rustc_hash::FxHashMap;
use sidewinder_backend::{CallId, Descrs, Effects, Inst, Op, Ref, Storage};
use smallvec::SmallVec;

pub(crate) type Refs = SmallVec<[Ref; 4]>;

/// The most calls that are remembered of those that read fields, which keeps the cost of a store constant.
const MAX_READERS: usize = 16;

#[derive(Default)]
pub(super) struct CallCache {
    pure: FxHashMap<(CallId, Refs), Refs>,
    readers: Vec<((CallId, Refs), Refs)>,
}

impl CallCache {
    pub fn forget(&mut self, descrs: &Descrs, is_written: impl Fn(&str) -> bool) {
        self.readers.retain(|&((id, _), _)| match &descrs[id].effects {
            Effects::Reads(names) => !names.iter().any(|name| is_written(name)),
            _ => true,
        });
    }
}

impl Optimizer {
    /// The results of an earlier call that would serve.
    pub(super) fn known_call(&self, id: CallId, arguments: &[Ref]) -> Option<Refs> {
        let key = (id, arguments.iter().map(|&argument| self.resolve(argument)).collect());
        let reader = || self.calls.readers.iter().find(|reader| reader.0 == key).map(|reader| &reader.1);
        Some(self.calls.pure.get(&key).or_else(reader)?.iter().map(|&result| self.resolve(result)).collect())
    }

    pub fn call(&mut self, id: CallId, arguments: &[Ref]) -> Refs {
        self.call_like(Inst::new(Op::Call, &[]).with_call(id), &[], arguments)
    }

    /// For each kind of call. Returns its results.
    pub fn call_like(&mut self, inst: Inst, operands: &[Ref], arguments: &[Ref]) -> Refs {
        let descrs = self.descrs.borrow();
        let (effects, results) = match inst.op {
            Op::CallTrace => (&Effects::Anything, &[Storage::I64, Storage::Value][..]),
            Op::CallIf if let Some(flag) = self.known(operands[0]) => {
                return if flag == 0 { Refs::new() } else { self.call(inst.call(), arguments) };
            }
            _ => (&descrs[inst.call()].effects, &descrs[inst.call()].results[..]),
        };
        let is_reusable = inst.op == Op::Call && effects.are_invisible();
        if is_reusable && let Some(earlier) = self.known_call(inst.call(), arguments) {
            return earlier;
        }
        let call = self.effect_like(inst, operands, arguments);
        let result = |(index, storage): (i64, &Storage)| {
            let index = self.int(index);
            self.emit(Inst::new(Op::Result, &[call, index]).typed(storage.ty()))
        };
        let results: Refs = (0..).zip(results).map(result).collect();

        self.heap.observe_all();
        if is_reusable {
            let key = (inst.call(), self.trace.list(self.trace.insts[call.index()]).into());
            match effects {
                Effects::Pure => _ = self.calls.pure.insert(key, results.clone()),
                _ if self.calls.readers.len() < MAX_READERS => self.calls.readers.push((key, results.clone())),
                _ => {}
            }
        } else {
            self.forget(|name| effects.may_write(name));
        }
        if *effects == Effects::Anything {
            (self.calls_left, self.may_be_invalidated) = (None, true);
        }
        results
    }
}
