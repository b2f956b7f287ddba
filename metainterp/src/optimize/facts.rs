//! What is known about each value: from the operation that made it, and from the guards that it has passed.

use super::bits::Bits;
use super::numbers::reconcile;
use super::range::Range;
use super::{Optimizer, Remark};
use sidewinder_backend::{Form, Inst, Op, Ref, Type};
use sidewinder_gc::Record;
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

/// What an instruction is for, besides its operation.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Ordinary,
    /// A `new` that only names the virtual object with this index, and is never run.
    Placeholder(u32),
    /// The `new` that makes that object after all.
    Allocation(u32),
    /// With the index of its snapshot.
    Guard(u32),
    /// It stays where it is, and is not shared.
    Private,
    /// A store that another overwrites before anything can tell.
    Overwritten,
    /// In a loop's body, a value that the label supplies. This is its name in the header.
    Hoisted(Ref),
}

#[derive(Clone, Copy)]
pub(super) struct Known {
    pub range: Range,
    pub bits: Bits,
    pub forms: u8,
    pub layout: Option<u16>,
    /// One that the object has had, which settles all that never changes about it, and the `record_epoch` of that time.
    pub record: Option<(Record, u32)>,
}

#[derive(Clone, Copy)]
pub(super) struct Fact {
    /// A constant that it has been found to equal, or for a virtual object, its allocation.
    pub same_as: Option<Ref>,
    pub role: Role,
    /// A guard on it that may be made stronger.
    pub open_guard: Option<Ref>,
    pub known: Known,
}

/// What a bridge knows of an input. Every exit keeps one for each value, so it is small.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Heritage {
    pub ty: Type,
    forms: u8,
    /// How many bits it takes, without its sign.
    magnitude: u8,
    is_natural: bool,
    layout: Option<u16>,
    /// With whether it has that one still.
    record: Option<(Record, bool)>,
}

impl Known {
    pub fn heritage(&self, ty: Type, record_epoch: u32) -> Heritage {
        Heritage {
            ty,
            forms: self.forms,
            magnitude: self.range.magnitude() as u8,
            is_natural: self.range.min >= 0,
            layout: self.layout,
            record: self.record.map(|(record, epoch)| (record, epoch == record_epoch)),
        }
    }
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

    /// `None` for a constant.
    #[inline]
    pub(super) fn role(&self, value: Ref) -> Option<Role> {
        (!value.is_constant()).then(|| self.facts[value.index()].role)
    }

    pub fn are_same(&self, a: Ref, b: Ref) -> bool {
        self.resolve(a) == self.resolve(b)
    }

    /// `value` is an instruction's result.
    pub(super) fn known_mut(&mut self, value: Ref) -> &mut Known {
        self.journal.push((self.length() as u32, value, self.facts[value.index()].known));
        &mut self.facts[value.index()].known
    }

    pub(super) fn forms(&self, value: Ref) -> u8 {
        let Some(constant) = self.known_value(value) else {
            return self.facts[self.resolve(value).index()].known.forms;
        };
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
            Op::Load if self.header.tells_class(inst.field()) => form::IMMEDIATE,
            _ => form::ANY,
        };
        let (range, bits) = match inst.ty {
            Type::Int if inst.op.result() == Form::Flag => (Range::FLAG, Bits::of_range(Range::FLAG)),
            Type::Int => reconcile(self.result_range(inst), self.result_bits(inst)),
            _ => (Range::ALL, Bits::default()),
        };
        let known = Known { range, bits, forms, layout: None, record: None };
        Fact { same_as: None, role: Role::Ordinary, open_guard: None, known }
    }

    /// An input of a bridge.
    pub fn inherit(&mut self, heritage: Heritage) -> Ref {
        let input = self.input(heritage.ty);
        if heritage.ty == Type::Int {
            let max = (u64::MAX >> 1 >> (63 - heritage.magnitude)) as i64;
            self.narrow(input, Range { min: if heritage.is_natural { 0 } else { !max }, max });
        }
        let (known, stale) = (&mut self.facts[input.index()].known, u32::MAX);
        (known.forms, known.layout) = (heritage.forms, heritage.layout);
        match heritage.record {
            Some((record, true)) => self.learn_record(input, record),
            Some((record, false)) => {
                known.record = Some((record, stale));
                self.record(record);
            }
            None => {}
        }
        input
    }

    /// A record that `object`, which has been resolved, has had.
    pub(super) fn past_record(&self, object: Ref) -> Option<Record> {
        match self.known_value(object) {
            Some(constant) => Some(constant.object()?.record()),
            None if let Some(contents) = self.virtual_contents(object) => Some(contents.record),
            None => Some(self.facts[object.index()].known.record?.0),
        }
    }

    /// A replay must stop where this is false, or it would fold loads from an object that has no such fields.
    pub(super) fn may_have_record(&self, object: Ref, record: Record) -> bool {
        let object = self.resolve(object);
        self.forms(object) & form::OBJECT != 0
            && self.past_record(object).is_none_or(|past| past == record || past.can_become(record))
    }

    /// Takes the interpreter's word that `object` has `record` now.
    pub fn promise_record(&mut self, object: Ref, record: Record) {
        let object = self.resolve(object);
        if !self.is_virtual(object) {
            self.remarks.push((self.length(), Remark::Promise(object, record)));
            self.learn_record(object, record);
        }
    }

    /// Takes in that a guard has found `flag` to be `holds`.
    pub(super) fn learn(&mut self, flag: Ref, holds: bool) {
        let inst = self.trace.insts[flag.index()];
        self.learn_constant(flag, holds.into());
        let subject = || Some(self.resolve(inst.operand(0))).filter(|subject| !subject.is_constant());
        match inst.op {
            op if let Some(forms) = forms_tested(op) => subject()
                .into_iter()
                .for_each(|subject| self.known_mut(subject).forms &= if holds { forms } else { !forms }),
            Op::ValueEq if holds && inst.operand(1).is_constant() => {
                if let Some(subject) = subject() {
                    self.facts[subject.index()].same_as = Some(inst.operand(1));
                    self.learn_from_header(subject);
                }
            }
            _ => self.learn_comparison(inst, holds),
        }
    }

    /// `value` is an instruction's result.
    pub(super) fn learn_constant(&mut self, value: Ref, n: i64) {
        self.facts[value.index()].same_as = Some(self.int(n));
        self.learn_masked_bits(value, n);
        self.learn_from_header(value);
    }

    /// `value` has just been found to be a constant, and may have been loaded from a header.
    fn learn_from_header(&mut self, value: Ref) {
        let Some(load) = self.trace.definition(value).filter(|inst| inst.op == Op::Load) else { return };
        let (object, field, header) = (self.resolve(load.operand(0)), load.field(), self.header);
        if field == header.layout
            && let Some(layout) = self.known(value)
        {
            self.learn_header(object, layout as u16, None);
        } else if (field == header.record || field == header.first_record)
            && let Some(record) = self.known_record(value)
        {
            let is_current = self.cached(object, None, header.record) == Some(self.resolve(value));
            let epoch = if is_current { self.heap.record_epoch } else { u32::MAX };
            self.learn_header(object, record.header().layout, Some((record, epoch)));
        }
    }

    /// A layout settles what form the reference has.
    pub(super) fn learn_header(&mut self, object: Ref, layout: u16, record: Option<(Record, u32)>) {
        if !object.is_constant() {
            let known = self.known_mut(object);
            known.forms = if layout == tags::FLOAT_BOX_LAYOUT { form::BOXED_FLOAT } else { form::OTHER_OBJECT };
            (known.layout, known.record) = (Some(layout), record.or(known.record));
        }
    }
}
