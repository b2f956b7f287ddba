//! Checks a trace's form, so that the CPUs can assume it: definitions precede uses, types match the table and the
//! descrs, results follow their call, and the loop's body uses only what its label carries.

use crate::{Descrs, Form, Inst, MAX_ARGUMENTS, MAX_CALL_WORDS, Op, Ref, Trace, Type};
use std::fmt;

/// The largest object that `new` can make.
pub(crate) const MAX_NEW_SIZE: i64 = 4096;

#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Invalid {
    pub index: usize,
    pub op: Op,
    pub problem: &'static str,
}

impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "instruction {}, `{}`: {}", self.index, self.op.name(), self.problem)
    }
}

impl std::error::Error for Invalid {}

fn require(holds: bool, problem: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(problem) }
}

impl Trace {
    pub fn verify(&self, descrs: &Descrs) -> Result<(), Invalid> {
        let mut verifier = Verifier { trace: self, descrs, visible: Vec::with_capacity(self.insts.len()), label: None };
        for (index, &inst) in self.insts.iter().enumerate() {
            verifier.check(index, inst).map_err(|problem| Invalid { index, op: inst.op, problem })?;
        }
        match self.insts.last() {
            Some(_) => Ok(()),
            None => Err(Invalid { index: 0, op: Op::Finish, problem: "the trace is empty" }),
        }
    }

    /// Whether the trace starts by taking exactly these.
    pub(crate) fn verify_inputs(&self, types: impl Iterator<Item = Type>) -> Result<(), Invalid> {
        let matches = self.insts[..self.input_count()].iter().map(|input| input.ty).eq(types);
        require(matches, "the inputs differ from what the gap hands over").map_err(|problem| Invalid {
            index: 0,
            op: Op::Input,
            problem,
        })
    }

    /// Whether each entry that the trace names exists, and takes what it is given.
    pub(crate) fn verify_entries(&self, argument_count: impl Fn(usize) -> Option<usize>) -> Result<(), Invalid> {
        let is_wrong = |&inst: &Inst| {
            matches!(inst.op, Op::CallTrace | Op::JumpToTrace)
                && argument_count(self.immediate(inst, 0) as usize) != Some(self.list(inst).len())
        };
        let problem = "no such entry takes this many arguments";
        self.insts
            .iter()
            .position(is_wrong)
            .map_or(Ok(()), |index| Err(Invalid { index, op: self.insts[index].op, problem }))
    }
}

struct Verifier<'a> {
    trace: &'a Trace,
    descrs: &'a Descrs,
    /// For each instruction so far, whether it can be used.
    visible: Vec<bool>,
    label: Option<Inst>,
}

impl Verifier<'_> {
    fn check(&mut self, index: usize, inst: Inst) -> Result<(), &'static str> {
        let trace = self.trace;
        let exists = |value: Ref| {
            if value.is_constant() {
                value.index() < trace.constants.len()
            } else {
                self.visible.get(value.index()) == Some(&true)
            }
        };
        require(trace.uses(&inst).all(exists), "an operand is not defined before it, or not carried by the label")?;
        require(
            trace.list(inst).iter().all(|&value| trace.ty(value) != Type::Void),
            "its list holds something with no result",
        )?;
        require(inst.op.ends_trace() == (index + 1 == trace.insts.len()), "a trace has one ending, which comes last")?;

        let described = self.described_type(index, inst)?;
        for (&operand, &form) in inst.operands().iter().zip(inst.op.operands()) {
            require(trace.ty(operand) == form.ty().unwrap_or(described), "an operand has the wrong type")?;
            require(form != Form::Immediate || operand.is_constant(), "an operand must be a constant")?;
        }
        require(inst.ty == inst.op.result().ty().unwrap_or(described), "its result has the wrong type")?;
        self.check_particulars(index, inst)?;
        self.visible.push(true);
        Ok(())
    }

    fn described_type(&self, index: usize, inst: Inst) -> Result<Type, &'static str> {
        match inst.op {
            op if op.has_field_descr() => {
                Ok(self.descrs.fields.get(inst.field().index()).ok_or("it has no field descr")?.storage.ty())
            }
            Op::Input => Some(inst.ty).filter(|&ty| ty != Type::Void).ok_or("an input needs a type"),
            Op::Result => {
                let call = self
                    .trace
                    .definition(inst.operand(0))
                    .filter(|call| matches!(call.op, Op::Call | Op::CallTrace))
                    .ok_or("it names no call")?;
                let between = &self.trace.insts[inst.operand(0).index() + 1..index];
                require(between.iter().all(|other| other.op == Op::Result), "it does not follow its call")?;
                require(
                    between
                        .iter()
                        .all(|other| self.trace.constant(other.operand(1)) != self.trace.constant(inst.operand(1))),
                    "that result was taken already",
                )?;
                let types =
                    if call.op == Op::Call { &self.descrs[call.call()].results[..] } else { &[Type::Int, Type::Value] };
                self.trace
                    .constant(inst.operand(1))
                    .and_then(|number| types.get(number as usize).copied())
                    .ok_or("the call has no such result")
            }
            _ => Ok(Type::Void),
        }
    }

    fn check_particulars(&mut self, index: usize, inst: Inst) -> Result<(), &'static str> {
        let (trace, list) = (self.trace, self.trace.list(inst));
        let types = |list: &'_ [Ref]| list.iter().map(|&value| trace.ty(value)).collect::<Vec<_>>();
        match inst.op {
            Op::Input => require(index == 0 || trace.insts[index - 1].op == Op::Input, "inputs come first"),
            Op::New => {
                let size = trace.immediate(inst, 1);
                require(
                    (8..=MAX_NEW_SIZE).contains(&size) && size % 8 == 0,
                    "its size must be a multiple of 8, up to 4096",
                )
            }
            Op::StackLoad | Op::StackStore | Op::StackGrow | Op::StackAddress | Op::AddCallsLeft => {
                require(trace.immediate(inst, 0).unsigned_abs() < 1 << 24, "its distance is too large")
            }
            Op::Call => {
                let descr = self.descrs.calls.get(usize::from(inst.call().0)).ok_or("it has no call descr")?;
                require(
                    descr.arguments.len().max(descr.results.len()) <= MAX_CALL_WORDS,
                    "its descr has too many words",
                )?;
                require(types(list) == descr.arguments, "its arguments differ from its descr's")
            }
            Op::CallTrace | Op::JumpToTrace => require(
                list.len() <= MAX_ARGUMENTS && types(list).iter().all(|&ty| ty == Type::Value),
                "an entry takes up to 8 values",
            ),
            Op::Label => {
                require(self.label.replace(inst).is_none(), "a trace has at most one label")?;
                self.visible.fill(false);
                let is_new =
                    |value: &Ref| !value.is_constant() && !std::mem::replace(&mut self.visible[value.index()], true);
                require(list.iter().all(is_new), "it carries a constant, or one value twice")
            }
            Op::Jump => require(
                types(list) == types(trace.list(self.label.ok_or("there is no label")?)),
                "its values differ from the label's",
            ),
            _ => Ok(()),
        }
    }
}
