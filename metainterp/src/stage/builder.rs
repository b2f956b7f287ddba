//! The untyped core of staging. Twins make one call for each operation of every traced function, so the typed
//! wrappers are thin, and the work is done here, out of line.
//!
//! Invariant: registers are handed out like a stack. Those of an arm are reused after it, or a portal would have
//! thousands.

use super::tidy::tidy;
use crate::data::Kind;
use crate::jitcode::{JitCode, Operand, Register, Step, Target};
use crate::machine::Held;
use crate::portal::PortalInfo;
use rustc_hash::FxHashMap;
use sidewinder_backend::{Form, MAX_CALL_WORDS, Op, Type};
use smallvec::SmallVec;
use std::cell::RefCell;

/// The operands that make up one staged value.
#[derive(Clone, Copy)]
pub struct Words {
    pub(super) start: u32,
    pub(super) count: u32,
}

#[derive(Default)]
pub(super) struct Builder {
    pub steps: Vec<Step>,
    pub labels: Vec<Target>,
    pub next_register: Register,
    register_count: Register,
    words: Vec<Operand>,
    constants: Vec<Held>,
    constant_indices: FxHashMap<(u64, u8), Operand>,
}

thread_local!(static BUILDER: RefCell<Builder> = RefCell::default());

pub(super) fn with<R>(action: impl FnOnce(&mut Builder) -> R) -> R {
    BUILDER.with_borrow_mut(action)
}

/// Runs a twin's staging function.
pub(crate) fn build(portal: Option<&'static PortalInfo>, stage: impl FnOnce()) -> JitCode {
    with(|builder| {
        *builder = Builder::default();
        // What an expression that never returns is made of.
        let zero = builder.constant(0, Kind::Int);
        builder.words.resize(MAX_CALL_WORDS * 2, zero);
    });
    stage();
    let Builder { steps, labels, constants, register_count, .. } = BUILDER.take();
    JitCode { portal, ..tidy(steps, &labels, constants, register_count.into()) }
}

impl Builder {
    pub fn constant(&mut self, bits: u64, kind: Kind) -> Operand {
        *self.constant_indices.entry((bits, kind as u8)).or_insert_with(|| {
            self.constants.push(Held::constant(bits, kind));
            Operand::constant(self.constants.len() - 1)
        })
    }

    pub fn constant_bits(&self, operand: Operand) -> Option<u64> {
        operand.locate().err().map(|index| self.constants[index].bits)
    }

    pub fn reserve(&mut self, count: usize) -> std::ops::Range<Register> {
        let first = self.next_register;
        self.next_register += count as Register;
        self.register_count = self.register_count.max(self.next_register);
        first..self.next_register
    }

    pub fn group(&mut self, operands: impl IntoIterator<Item = Operand>) -> Words {
        let start = self.words.len();
        self.words.extend(operands);
        Words { start: start as u32, count: (self.words.len() - start) as u32 }
    }

    pub fn operands(&self, words: Words) -> &[Operand] {
        &self.words[words.start as usize..][..words.count as usize]
    }

    pub fn flatten(&self, parts: &[Words]) -> SmallVec<[Operand; 8]> {
        parts.iter().flat_map(|&part| self.operands(part)).copied().collect()
    }

    /// Appends a step that writes one new register.
    pub fn produce(&mut self, step: impl FnOnce(Register) -> Step) -> Operand {
        let to = self.reserve(1).start;
        self.steps.push(step(to));
        Operand::register(to)
    }

    pub fn operation(&mut self, op: Op, operands: [Operand; 2]) -> Operand {
        let on_ints =
            op.operands().iter().chain([&op.result()]).all(|form| matches!(form, Form::Of(Type::Int) | Form::Flag));
        if let (true, [Some(a), Some(b)]) = (on_ints, operands.map(|operand| self.constant_bits(operand))) {
            // SAFETY: no operand is a value.
            return self.constant(unsafe { op.evaluate([a, b, 0]) }, Kind::Int);
        }
        self.produce(|to| Step::Op { op, to, kind: Kind::of_result(op), operands })
    }

    pub fn promote(&mut self, from: Operand, may_give_up: bool) -> Operand {
        if self.constant_bits(from).is_some() {
            from
        } else {
            self.produce(|to| Step::Promote { to, from, may_give_up })
        }
    }

    pub fn label(&mut self) -> Target {
        self.labels.push(0);
        self.labels.len() as Target - 1
    }

    pub fn require(&mut self, mut flag: Operand, mut expected: bool, otherwise: Target) {
        // An operation's register is written nowhere else, so this is the flag's only definition.
        if let Some(&Step::Op { op: Op::Not, to, operands, .. }) = self.steps.last()
            && flag == Operand::register(to)
        {
            (flag, expected) = (operands[0], !expected);
        }
        match self.constant_bits(flag) {
            Some(bits) if (bits != 0) == expected => {}
            Some(_) => self.steps.push(Step::Jump(otherwise)),
            None => self.steps.push(Step::Require { flag, expected, otherwise }),
        }
    }

    pub fn assign(&mut self, to: Words, from: Words) {
        for (to, from) in self.flatten(&[to]).into_iter().zip(self.flatten(&[from])) {
            let to = to.locate().expect("only registers are assigned") as Register;
            self.steps.push(Step::Move { to, from });
        }
    }
}

#[inline(never)]
pub(super) fn emit(step: Step) {
    with(|builder| builder.steps.push(step));
}

#[inline(never)]
pub(super) fn fresh(count: usize) -> Words {
    with(|builder| {
        let registers = builder.reserve(count);
        builder.group(registers.map(Operand::register))
    })
}

#[inline(never)]
pub(super) fn single(operand: Operand) -> Words {
    with(|builder| builder.group([operand]))
}

#[inline(never)]
pub(super) fn operand(words: Words) -> Operand {
    with(|builder| builder.operands(words)[0])
}

#[inline(never)]
pub(super) fn produce(step: impl FnOnce(Register) -> Step) -> Words {
    single(with(|builder| builder.produce(step)))
}

#[inline(never)]
pub(super) fn operation(op: Op, a: Words, b: Words) -> Words {
    let operands = [operand(a), operand(b)];
    single(with(|builder| builder.operation(op, operands)))
}

#[inline(never)]
pub(super) fn constants(bits: &[u64], kinds_of: fn(&mut Vec<Kind>)) -> Words {
    let mut kinds = Vec::new();
    kinds_of(&mut kinds);
    with(|builder| {
        let operands: SmallVec<[Operand; 8]> =
            kinds.into_iter().zip(bits).map(|(kind, &bits)| builder.constant(bits, kind)).collect();
        builder.group(operands)
    })
}

#[inline(never)]
pub(super) fn concatenate(parts: &[Words]) -> Words {
    with(|builder| builder.group(builder.flatten(parts)))
}
