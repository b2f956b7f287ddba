//! Pure operations: each is evaluated, simplified or found among the earlier ones before it is emitted.

use super::Optimizer;
use super::facts::forms_tested;
use super::range::Range;
use sidewinder_backend::{Constant, Inst, Op, Ref, Type};

impl Optimizer {
    /// Operands beyond those that `op` takes are ignored.
    pub fn pure(&mut self, op: Op, operands: &[Ref]) -> Ref {
        let count = op.operands().len();
        let (first, last) = (self.resolve(operands[0]), self.resolve(operands[count - 1]));
        let mut operands = [first, if count == 3 { self.resolve(operands[1]) } else { last }, last];
        if op.commutes() && operands[0] > operands[1] {
            operands.swap(0, 1);
        }
        let are_known = first.is_constant() && last.is_constant() && operands[1].is_constant();
        if let Some(simpler) =
            if are_known { self.evaluate(op, &operands[..count]) } else { self.simplify(op, operands) }
        {
            return self.resolve(simpler);
        }
        let inst = Inst::new(op, &operands[..count]);
        let name = self.emit_common(inst);
        if inst.ty == Type::Int
            && !name.is_constant()
            && let Range { min, max } = self.range(name)
            && min == max
        {
            return self.int(min);
        }
        name
    }

    /// The first two operands of `value`, if `op` made it.
    pub(super) fn made_by(&self, op: Op, value: Ref) -> Option<(Ref, Ref)> {
        self.trace.definition(value).filter(|inst| inst.op == op).map(|inst| (inst.operand(0), inst.operand(1)))
    }

    /// `value` as a base plus a constant.
    pub(super) fn as_sum(&self, value: Ref) -> (Ref, i64) {
        let sum = self.made_by(Op::IntAdd, value).and_then(|(base, offset)| Some((base, self.known_int(offset)?)));
        sum.unwrap_or((value, 0))
    }

    fn simplify(&mut self, op: Op, operands @ [a, b, _]: [Ref; 3]) -> Option<Ref> {
        let inverse = match op {
            Op::UntagInt => Op::TagInt,
            Op::TagInt => Op::UntagInt,
            Op::UnboxFloat => Op::BoxFloat,
            Op::BoxFloat => Op::UnboxFloat,
            Op::FloatToBits => Op::BitsToFloat,
            Op::BitsToFloat => Op::FloatToBits,
            Op::Not | Op::FloatNeg => op,
            _ if let Some(tested) = forms_tested(op) => {
                let (always, never) = (self.forms(a) & !tested == 0, self.forms(a) & tested == 0);
                return (always || never).then(|| self.int(always.into()));
            }
            Op::ValueEq if self.is_never_record(a, b) => return Some(self.int(0)),
            Op::ValueEq => return self.simplify_identity(a, b),
            Op::RecordExtends => return (a == b).then(|| self.int(1)),
            // Only zero becomes zero.
            Op::FloatEq if self.known(b) == Some(0) => {
                let ((n, _), zero) = (self.made_by(Op::IntToFloat, a)?, self.int(0));
                return Some(self.pure(Op::IntEq, &[n, zero]));
            }
            Op::FloatDiv => return self.multiply_by_reciprocal(a, b),
            _ if op.operands()[0].ty() == Some(Type::Int) => return self.simplify_integer(op, operands),
            _ => return None,
        };
        self.made_by(inverse, a).map(|(original, _)| original)
    }

    /// Whether `loaded` is the record of an object that cannot have the constant `record`.
    fn is_never_record(&self, loaded: Ref, record: Ref) -> bool {
        let load =
            self.trace.definition(loaded).filter(|inst| inst.op == Op::Load && inst.field() == self.header.record);
        load.is_some_and(|load| {
            self.known_record(record).is_some_and(|record| !self.may_have_record(load.operand(0), record))
        })
    }

    fn simplify_identity(&mut self, a: Ref, b: Ref) -> Option<Ref> {
        if a == b || self.forms(a) & self.forms(b) == 0 || self.is_virtual(a) || self.is_virtual(b) {
            return Some(self.int((a == b).into()));
        }
        // Ints are compared without tagging them.
        let (x, _) = self.made_by(Op::TagInt, a)?;
        let y = match self.known_value(b) {
            Some(constant) => self.int(constant.int()?),
            None => self.made_by(Op::TagInt, b)?.0,
        };
        Some(self.pure(Op::IntEq, &[x, y]))
    }

    /// That is exact for a power of two.
    fn multiply_by_reciprocal(&mut self, a: Ref, divisor: Ref) -> Option<Ref> {
        let divisor = f64::from_bits(self.known(divisor).filter(|bits| bits << 12 == 0)?);
        let bits = Some(1.0 / divisor).filter(|reciprocal| divisor.is_normal() && reciprocal.is_normal())?.to_bits();
        let reciprocal = self.constant(Constant { ty: Type::Float, bits });
        Some(self.pure(Op::FloatMul, &[a, reciprocal]))
    }
}
