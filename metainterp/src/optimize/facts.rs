//! What is known about each value: from the operation that made it, and from the guards that it has passed.

use super::Optimizer;
use super::range::{Exact, Range};
use sidewinder_backend::{Inst, Op, Ref, Storage, Type};
use sidewinder_gc::raw::tags;

/// The forms that a value may have, as a set of bits.
pub(super) mod form {
    pub const INT: u8 = 1;
    pub const TAGGED_FLOAT: u8 = 2;
    pub const BOXED_FLOAT: u8 = 4;
    pub const OTHER_OBJECT: u8 = 8;
    pub const IMMEDIATE: u8 = 16;
    pub const FLOAT: u8 = TAGGED_FLOAT | BOXED_FLOAT;
    pub const OBJECT: u8 = BOXED_FLOAT | OTHER_OBJECT;
    pub const ANY: u8 = INT | FLOAT | OBJECT | IMMEDIATE;
}

/// No object has more items.
const MAX_LENGTH: i64 = 1 << 46;

#[derive(Clone, Copy)]
pub(super) struct Fact {
    /// A constant that it has been found to equal, or for a virtual object, its allocation.
    pub same_as: Option<Ref>,
    pub range: Range,
    pub forms: u8,
    /// A `new` that only names a virtual object, and is never run.
    pub is_placeholder: bool,
    /// The index of a placeholder's object, or of a guard's snapshot.
    pub detail: u32,
}

/// The forms for which a test of a value's form is true.
pub(super) fn forms_tested(op: Op) -> Option<u8> {
    match op {
        Op::IsInt => Some(form::INT),
        Op::IsFloat => Some(form::FLOAT),
        Op::IsObject => Some(form::OBJECT),
        _ => None,
    }
}

/// The operation that tells whether `op` overflows.
pub(super) const OVERFLOW_TESTS: [(Op, Op); 3] =
    [(Op::IntAdd, Op::AddOverflows), (Op::IntSub, Op::SubOverflows), (Op::IntMul, Op::MulOverflows)];

impl Optimizer {
    #[inline]
    pub(super) fn resolve(&self, mut value: Ref) -> Ref {
        while !value.is_constant()
            && let Some(other) = self.facts[value.index()].same_as
        {
            value = other;
        }
        value
    }

    pub(super) fn range(&self, value: Ref) -> Range {
        self.known_int(value).map_or_else(|| self.facts[value.index()].range, Range::of)
    }

    pub(super) fn forms(&self, value: Ref) -> u8 {
        let Some(constant) = self.known_value(value) else { return self.facts[value.index()].forms };
        match (constant.int(), constant.float(), constant.object()) {
            (Some(_), ..) => form::INT,
            (_, Some(_), None) => form::TAGGED_FLOAT,
            (_, Some(_), Some(_)) => form::BOXED_FLOAT,
            (_, None, Some(_)) => form::OTHER_OBJECT,
            (None, None, None) => form::IMMEDIATE,
        }
    }

    pub(super) fn first_fact(&self, inst: Inst) -> Fact {
        let forms = match inst.op {
            Op::TagInt => form::INT,
            Op::BoxFloat => form::FLOAT,
            Op::New => form::OTHER_OBJECT,
            _ => form::ANY,
        };
        let range = if inst.ty == Type::Int { self.result_range(inst) } else { Range::ALL };
        Fact { same_as: None, range, forms, is_placeholder: false, detail: 0 }
    }

    pub(super) fn exact_range(&self, op: Op, a: Ref, b: Ref) -> Exact {
        let (a, b) = (self.range(a), self.range(b));
        match op {
            Op::IntAdd => a.combine(b, |a, b| a + b),
            Op::IntSub => a.combine(b, |a, b| a - b),
            _ => a.combine(b, |a, b| a * b),
        }
    }

    fn result_range(&self, inst: Inst) -> Range {
        let (a, b) = (inst.operand(0), inst.operand(1));
        if let Some(&(_, test)) = OVERFLOW_TESTS.iter().find(|row| row.0 == inst.op) {
            let checked = self.common.get(&Inst::new(test, &[a, b])).is_some_and(|&flag| self.known(flag) == Some(0));
            let exact = self.exact_range(inst.op, a, b);
            return if checked { exact.clamped() } else { exact.wrapped() };
        }
        let shift_count = || Some(self.range(b)).filter(|count| count.is_within(Range::up_to(63)));
        match inst.op {
            _ if inst.op.result() == sidewinder_backend::Form::Flag => Range::FLAG,
            Op::UntagInt => Range::TAGGED,
            Op::Load if inst.field() == self.header.length => Range::up_to(MAX_LENGTH),
            Op::Load | Op::LoadItem => match self.descrs.borrow()[inst.field()].storage {
                Storage::I64 => Range::ALL,
                narrow => Range::of_width(narrow.size() * 8, narrow.is_signed()),
            },
            Op::IntAnd => {
                let masks = [a, b].map(|operand| self.range(operand)).into_iter().filter(|range| range.min >= 0);
                masks.map(|mask| mask.max).min().map_or_else(|| self.range(a).bitwise(self.range(b)), Range::up_to)
            }
            Op::IntXor if self.is_sign_of(b, a) => Range::up_to(self.range(a).max.max(!self.range(a).min)),
            Op::IntOr | Op::IntXor => self.range(a).bitwise(self.range(b)),
            Op::IntShl if let Some(count) = shift_count() => self.range(a).combine(count, |a, n| a << n).wrapped(),
            Op::IntShr => self.range(a).combine(shift_count().unwrap_or(Range::up_to(63)), |a, n| a >> n).wrapped(),
            Op::UintShr if let Some(count) = shift_count().filter(|count| count.min > 0) => {
                Range::up_to((u64::MAX >> count.min) as i64)
            }
            Op::IntMulHigh => self.range(a).combine(self.range(b), |a, b| (a * b) >> 64).wrapped(),
            Op::IntDiv if self.range(b).min > 0 => self.range(a).combine(self.range(b), |a, b| a / b).wrapped(),
            Op::IntRem if self.range(b).min > 0 => {
                let most = self.range(b).max - 1;
                Range { min: if self.range(a).min < 0 { -most } else { 0 }, max: most }
            }
            _ => Range::ALL,
        }
    }

    /// Whether `sign` is `value >> 63`.
    pub(super) fn is_sign_of(&self, sign: Ref, value: Ref) -> bool {
        self.trace.definition(sign).is_some_and(|shift| {
            shift.op == Op::IntShr && shift.operand(0) == value && self.known(shift.operand(1)) == Some(63)
        })
    }

    /// A contradiction is ignored: the guard that led to it always fails, so what follows never runs.
    pub(super) fn narrow(&mut self, value: Ref, range: Range) {
        let value = self.resolve(value);
        if !value.is_constant()
            && let Some(range) = self.range(value).intersect(range)
        {
            self.facts[value.index()].range = range;
            if range.min == range.max {
                self.learn_constant(value, range.min);
            }
        }
    }

    fn narrow_forms(&mut self, value: Ref, forms: u8) {
        let value = self.resolve(value);
        if !value.is_constant() {
            self.facts[value.index()].forms &= forms;
        }
    }

    /// Takes in that a guard has found `flag` to be `holds`.
    pub(super) fn learn(&mut self, flag: Ref, holds: bool) {
        self.facts[flag.index()].same_as = Some(self.int(holds.into()));
        let inst = self.trace.insts[flag.index()];
        let (a, b) = (inst.operand(0), inst.operand(1));
        match (inst.op, holds) {
            (op, _) if let Some(forms) = forms_tested(op) => self.narrow_forms(a, if holds { forms } else { !forms }),
            (Op::FitsTag, true) => self.narrow(a, Range::TAGGED),
            (Op::IntLt, true) => self.learn_order(a, b, 1),
            (Op::IntLt, false) => self.learn_order(b, a, 0),
            (Op::UintLt, true) if self.range(b).min >= 0 => {
                self.narrow(a, Range::up_to(i64::MAX));
                self.learn_order(a, b, 1);
            }
            (Op::UintLt, false) if self.range(a).min >= 0 => {
                self.narrow(b, Range::up_to(i64::MAX));
                self.learn_order(b, a, 0);
            }
            (Op::IntEq, true) => {
                self.narrow(a, self.range(b));
                self.narrow(b, self.range(a));
            }
            (Op::IntEq, false) if let Some(n) = self.known_int(b) => {
                let Range { min, max } = self.range(a);
                self.narrow(
                    a,
                    Range { min: min.saturating_add((min == n).into()), max: max.saturating_sub((max == n).into()) },
                );
            }
            (Op::ValueEq, true) if b.is_constant() && !self.resolve(a).is_constant() => {
                let a = self.resolve(a);
                self.facts[a.index()].same_as = Some(b);
            }
            _ => {}
        }
    }

    /// `low + gap <= high`.
    fn learn_order(&mut self, low: Ref, high: Ref, gap: i64) {
        self.narrow(low, Range { min: i64::MIN, max: self.range(high).max.saturating_sub(gap) });
        self.narrow(high, Range { min: self.range(low).min.saturating_add(gap), max: i64::MAX });
    }

    /// A record settles the rest of its object's header, and a layout what form the reference has.
    fn learn_constant(&mut self, value: Ref, n: i64) {
        self.facts[value.index()].same_as = Some(self.int(n));
        let Some(load) = self.trace.definition(value).filter(|inst| inst.op == Op::Load) else { return };
        let (object, field, header) = (load.operand(0), load.field(), self.header);
        if field == header.layout {
            self.narrow_forms(
                object,
                if n == tags::FLOAT_BOX_LAYOUT.into() { form::BOXED_FLOAT } else { form::OTHER_OBJECT },
            );
        } else if (field == header.record || field == header.first_record)
            && let Some(record) = self.known_record(value)
        {
            self.learn_header(object, record);
            let is_box = record.header().layout == tags::FLOAT_BOX_LAYOUT;
            self.narrow_forms(object, if is_box { form::BOXED_FLOAT } else { form::OTHER_OBJECT });
        }
    }
}
