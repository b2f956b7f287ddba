//! Checks a trace's form, so that the CPUs can assume it: definitions precede uses, types match the table and the
//! descrs, results follow their call, and the loop's body uses only what its label carries.

use crate::{Descrs, Effects, FieldDescr, Form, Inst, MAX_ARGUMENTS, Op, Ref, Storage, Trace, Type};
use sidewinder_gc::raw::header;
use std::fmt;

/// The largest object that `new` can make.
pub(crate) const MAX_NEW_SIZE: i64 = 4096;

/// The first fault that the verifier has found in a trace.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Invalid {
    /// Of the instruction.
    pub index: usize,
    /// That instruction's.
    pub op: Op,
    /// In words.
    pub problem: &'static str,
}

impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "instruction {}, `{}`: {}", self.index, self.op.name(), self.problem)
    }
}

impl std::error::Error for Invalid {}

pub(crate) fn require(holds: bool, problem: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(problem) }
}

impl Trace {
    /// Checks that definitions come before uses, that types match the table, and that it ends properly.
    pub fn verify(&self, descrs: &Descrs) -> Result<(), Invalid> {
        let visible = Vec::with_capacity(self.insts.len());
        let mut verifier = Verifier { trace: self, descrs, visible, label: None, may_be_forced: false };
        for (index, &inst) in self.insts.iter().enumerate() {
            verifier.check(index, inst).map_err(|problem| Invalid { index, op: inst.op, problem })?;
        }
        match self.insts.last() {
            Some(_) => Ok(()),
            None => Err(Invalid { index: 0, op: Op::Finish, problem: "the trace is empty" }),
        }
    }
}

struct Verifier<'a> {
    trace: &'a Trace,
    descrs: &'a Descrs,
    /// For each instruction so far, whether it can be used.
    visible: Vec<bool>,
    label: Option<Inst>,
    /// From a call that may do anything, until its `guard_not_forced` or what else may collect.
    may_be_forced: bool,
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
        require(trace.has_list_of(inst), "its list is not this trace's")?;
        let list = trace.list(inst).iter().copied().filter(|&value| value != Ref::NONE || !inst.op.is_guard());
        require(
            inst.operands().iter().copied().chain(list.clone()).all(exists),
            "an operand is not defined before it, or not carried by the label",
        )?;
        require(
            list.map(|value| trace.ty(value)).all(|ty| ty != Type::Void),
            "its list holds something with no result",
        )?;
        require(inst.op.ends_trace() == (index + 1 == trace.insts.len()), "a trace has one ending, which comes last")?;

        let described = self.described_type(index, inst)?;
        for (&operand, &form) in inst.operands().iter().zip(inst.op.operands()) {
            require(trace.ty(operand) == form.ty().unwrap_or(described), "an operand has the wrong type")?;
            require(form != Form::Immediate || operand.is_constant(), "an operand must be a constant")?;
            require(form != Form::Flag || trace.constant(operand).unwrap_or(0) <= 1, "a flag must be 0 or 1")?;
        }
        require(inst.ty == inst.op.result().ty().unwrap_or(described), "its result has the wrong type")?;
        self.check_particulars(index, inst)?;
        if inst.may_collect(self.descrs) || matches!(inst.op, Op::GuardNotForced | Op::Label) {
            self.may_be_forced = inst.op.is_call();
        }
        self.visible.push(true);
        Ok(())
    }

    fn described_type(&self, index: usize, inst: Inst) -> Result<Type, &'static str> {
        match inst.op {
            op if op.has_field_descr() => {
                let descr = self.descrs.fields.get(inst.field().index()).ok_or("it has no field descr")?;
                check_field(op, descr).map(|()| descr.storage.ty())
            }
            Op::Input | Op::Copy => Some(inst.ty).filter(|&ty| ty != Type::Void).ok_or("it needs a type"),
            Op::Result => {
                let call = self
                    .trace
                    .definition(inst.operand(0))
                    .filter(|call| call.op.is_call())
                    .ok_or("it names no call")?;
                let between = &self.trace.insts[inst.operand(0).index() + 1..index];
                require(between.iter().all(|other| other.op == Op::Result), "it does not follow its call")?;
                require(
                    between
                        .iter()
                        .all(|other| self.trace.constant(other.operand(1)) != self.trace.constant(inst.operand(1))),
                    "that result was taken already",
                )?;
                let results = match call.op {
                    Op::CallTrace => &[Storage::I64, Storage::Value],
                    _ => &self.descrs[call.call()].results[..],
                };
                self.trace
                    .constant(inst.operand(1))
                    .and_then(|number| Some(results.get(number as usize)?.ty()))
                    .ok_or("the call has no such result")
            }
            _ => Ok(Type::Void),
        }
    }

    fn check_particulars(&mut self, index: usize, inst: Inst) -> Result<(), &'static str> {
        let (trace, list) = (self.trace, self.trace.list(inst));
        let types = || list.iter().map(|&value| trace.ty(value));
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
            op if op.has_call_descr() => {
                let descr = self.descrs.calls.get(usize::from(inst.call().0)).ok_or("it has no call descr")?;
                descr.check()?;
                require(op == Op::CallIndirect || descr.address != 0, "its descr has no address")?;
                require(
                    op != Op::CallIf || descr.results.is_empty() && descr.effects != Effects::Anything,
                    "its callee must have no results, and not collect",
                )?;
                let declared = descr.arguments.iter().map(|argument| argument.ty());
                require(types().eq(declared), "its arguments differ from its descr's")
            }
            Op::CopyItems => require(
                types().eq([Type::Value, Type::Int, Type::Value, Type::Int, Type::Int]),
                "it takes an array and an index, another of each, and a count",
            ),
            Op::GuardNotForced => require(self.may_be_forced, "it follows no call that may force"),
            Op::CallTrace | Op::JumpToTrace => require(
                list.len() <= MAX_ARGUMENTS && types().all(|ty| ty == Type::Value),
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
                types().eq(trace.list(self.label.ok_or("there is no label")?).iter().map(|&value| trace.ty(value))),
                "its values differ from the label's",
            ),
            _ => Ok(()),
        }
    }
}

fn check_field(op: Op, descr: &FieldDescr) -> Result<(), &'static str> {
    require((1..1 << 24).contains(&descr.stride), "its descr's stride must be from 1 byte to 16 MB")?;
    require(descr.offset.unsigned_abs() < 1 << 30, "its descr's offset is too large")?;
    if descr.storage == Storage::Record {
        let is_header = matches!(op, Op::Load | Op::Store) && descr.offset == header::RECORD_OFFSET;
        return require(is_header, "its descr puts a record where no header has one");
    } else if descr.storage != Storage::Value {
        return Ok(());
    }
    require(!matches!(op, Op::RawLoad | Op::RawStore), "raw memory cannot hold a value")?;
    let is_aligned = (descr.offset - header::FLAGS_OFFSET) % 8 == 0 && descr.stride.is_multiple_of(8);
    require(is_aligned, "its descr puts a value where no word of an object lies")
}
