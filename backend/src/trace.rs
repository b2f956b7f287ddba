//! A trace: straight-line code in SSA form, with side exits and at most one loop.
//!
//! Invariant: an instruction is named by its position, and refers only to constants and to earlier instructions. The
//! one exception to single assignment is the label, whose operands each `jump` assigns anew.

use crate::{CallId, Descrs, Effects, FieldId, Op, Type};
use std::hash::{Hash, Hasher};
use std::ops::Range;

/// An instruction's result, or a constant.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Ref(u32);

impl Ref {
    const CONSTANT: u32 = 1 << 31;
    /// Fills the operands that an instruction does not have. In a guard's list it is a hole, which hands over zero and
    /// which a bridge has no input for.
    pub const NONE: Ref = Ref(u32::MAX);

    /// The result of the instruction with this index.
    #[inline]
    pub const fn instruction(index: usize) -> Ref {
        Ref(index as u32)
    }

    /// The constant with this index.
    #[inline]
    pub const fn constant(index: usize) -> Ref {
        Ref(index as u32 | Ref::CONSTANT)
    }

    /// If not, it is an instruction's result.
    #[inline]
    pub const fn is_constant(self) -> bool {
        self.0 & Ref::CONSTANT != 0
    }

    #[doc(hidden)]
    #[inline]
    pub const fn to_bits(self) -> u32 {
        self.0
    }

    #[doc(hidden)]
    #[inline]
    pub const fn from_bits(bits: u32) -> Ref {
        Ref(bits)
    }

    /// Into the trace's instructions, or its constants.
    #[inline]
    pub const fn index(self) -> usize {
        (self.0 & !Ref::CONSTANT) as usize
    }
}

/// An operand that is known when the trace is compiled.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Constant {
    /// What its bits mean.
    pub ty: Type,
    /// Machine code holds a reference as it is, so its object must be old, and kept alive by the code's owner.
    pub bits: u64,
}

/// One instruction of a trace.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Inst {
    /// What it does.
    pub op: Op,
    /// Of its result.
    pub ty: Type,
    descr: u16,
    /// A guard or a variadic operation has at most one declared operand; the last two then locate its list.
    words: [Ref; 3],
}

const _: () = assert!(size_of::<Inst>() <= 16);

/// As two words, since the optimizer hashes nearly every instruction.
impl Hash for Inst {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let [a, b, c] = [self.words[0].0, self.words[1].0, self.words[2].0];
        hasher.write_u64(u64::from(a) << 32 | u64::from(self.descr) << 8 | self.op as u64);
        hasher.write_u64(u64::from(c) << 32 | u64::from(b));
    }
}

impl Inst {
    /// Operands beyond the third are ignored.
    #[inline]
    pub fn new(op: Op, operands: &[Ref]) -> Inst {
        let word = |index: usize| operands.get(index).copied().unwrap_or(Ref::NONE);
        let words = [word(0), word(1), word(2)];
        Inst { op, ty: op.result().ty().unwrap_or(Type::Void), descr: 0, words }
    }

    /// For a result whose type the table leaves open.
    #[inline]
    pub fn typed(self, ty: Type) -> Inst {
        Inst { ty, ..self }
    }

    /// For an operation that takes a field.
    #[inline]
    pub fn with_field(self, field: FieldId) -> Inst {
        Inst { descr: field.0, ..self }
    }

    /// For an operation that takes a function.
    #[inline]
    pub fn with_call(self, call: CallId) -> Inst {
        Inst { descr: call.0, ..self }
    }

    /// What [`Inst::with_field`] was given.
    #[inline]
    pub fn field(self) -> FieldId {
        FieldId(self.descr)
    }

    /// What [`Inst::with_call`] was given.
    #[inline]
    pub fn call(self) -> CallId {
        CallId(self.descr)
    }

    /// Those that the table declares.
    #[inline]
    pub fn operands(&self) -> &[Ref] {
        &self.words[..self.op.operands().len()]
    }

    /// For renaming them.
    #[inline]
    pub fn operands_mut(&mut self) -> &mut [Ref] {
        &mut self.words[..self.op.operands().len()]
    }

    /// One of [`Inst::operands`].
    #[inline]
    pub fn operand(self, index: usize) -> Ref {
        self.words[index]
    }

    /// Whether it has any number of further operands, which its trace keeps.
    #[inline]
    pub fn has_list(self) -> bool {
        self.op.is_guard() || self.op.is_variadic()
    }

    #[inline]
    fn list_range(self) -> Range<usize> {
        if self.has_list() && self.words[1] != Ref::NONE { self.words[1].index()..self.words[2].index() } else { 0..0 }
    }

    /// Whether objects may move while it runs.
    pub fn may_collect(self, descrs: &Descrs) -> bool {
        match self.op {
            op if op.has_call_descr() => descrs[self.call()].effects == Effects::Anything,
            op => matches!(op, Op::New | Op::CallTrace),
        }
    }
}

/// A straight run of instructions, which leaves by its guards or its end.
#[derive(Clone, Default, PartialEq, Debug)]
pub struct Trace {
    /// In the order that they run.
    pub insts: Vec<Inst>,
    /// Indexed by [`Ref::constant`].
    pub constants: Vec<Constant>,
    lists: Vec<Ref>,
}

impl Trace {
    /// Returns its result.
    #[inline]
    pub fn push(&mut self, inst: Inst) -> Ref {
        self.insts.push(inst);
        Ref::instruction(self.insts.len() - 1)
    }

    /// For a variadic operation with its list, or a guard with the values that its exit hands over.
    pub fn push_with_list(&mut self, mut inst: Inst, list: impl IntoIterator<Item = Ref>) -> Ref {
        inst.words[1] = Ref::instruction(self.lists.len());
        self.lists.extend(list);
        inst.words[2] = Ref::instruction(self.lists.len());
        self.push(inst)
    }

    /// Returns the operand that names it.
    pub fn push_constant(&mut self, constant: Constant) -> Ref {
        self.constants.push(constant);
        Ref::constant(self.constants.len() - 1)
    }

    /// The further operands of one of its instructions.
    #[inline]
    pub fn list(&self, inst: Inst) -> &[Ref] {
        &self.lists[inst.list_range()]
    }

    /// False of an instruction that was made for another trace.
    pub(crate) fn has_list_of(&self, inst: Inst) -> bool {
        self.lists.get(inst.list_range()).is_some()
    }

    /// The declared operands, then the list with its holes.
    #[inline]
    pub fn uses<'a>(&'a self, inst: &'a Inst) -> impl Iterator<Item = Ref> + 'a {
        inst.operands().iter().chain(self.list(*inst)).copied()
    }

    /// `Void` for a hole.
    #[inline]
    pub fn ty(&self, value: Ref) -> Type {
        match value {
            Ref::NONE => Type::Void,
            _ if value.is_constant() => self.constants[value.index()].ty,
            _ => self.insts[value.index()].ty,
        }
    }

    /// Zero for a hole.
    #[inline]
    pub fn constant(&self, value: Ref) -> Option<u64> {
        value.is_constant().then(|| self.constants.get(value.index()).map_or(0, |constant| constant.bits))
    }

    /// The operand at `index`, which the table declares `Immediate`.
    #[inline]
    pub fn immediate(&self, inst: Inst, index: usize) -> i64 {
        self.constants[inst.operand(index).index()].bits as i64
    }

    /// The instruction whose result `value` is.
    #[inline]
    pub fn definition(&self, value: Ref) -> Option<Inst> {
        (!value.is_constant()).then(|| self.insts[value.index()])
    }

    /// The position of the `guard_not_forced` that belongs to the instruction at `call`.
    pub(crate) fn forcing_guard(&self, call: usize, descrs: &Descrs) -> Option<usize> {
        let settles = |inst: &Inst| inst.may_collect(descrs) || matches!(inst.op, Op::GuardNotForced | Op::Label);
        let next = call + 1 + self.insts[call + 1..].iter().position(settles)?;
        (self.insts[next].op == Op::GuardNotForced).then_some(next)
    }

    /// How many values it starts with.
    pub fn input_count(&self) -> usize {
        self.insts.iter().take_while(|inst| inst.op == Op::Input).count()
    }

    /// The index of its `label`, if it is a loop.
    pub fn label(&self) -> Option<usize> {
        self.insts.iter().position(|inst| inst.op == Op::Label)
    }
}
