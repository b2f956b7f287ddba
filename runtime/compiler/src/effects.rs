//! The one table of what each instruction reads and writes, and where it goes next.
//!
//! Invariant: an instruction writes only on its way to the next one, never when it jumps or raises.

use std::ops::Range;

use crate::instruction::{CONTEXT, Instruction, Pc, Reg};

/// The registers that an instruction touches.
#[derive(Clone, Debug, Default)]
pub struct Effects {
    reads: [Range<Reg>; 3],
    writes: [Range<Reg>; 2],
}

impl Effects {
    /// The registers whose contents are used. `CheckBound` and `MakeCell` accept an empty one.
    pub fn reads(&self) -> impl Iterator<Item = Reg> + use<> {
        let [a, b, c] = self.reads.clone();
        a.chain(b).chain(c)
    }

    /// The registers filled on the way to the next instruction. `Clear` fills none.
    pub fn writes(&self) -> impl Iterator<Item = Reg> + use<> {
        let [a, b] = self.writes.clone();
        a.chain(b)
    }

    fn new<const READS: usize, const WRITES: usize>(reads: [Reg; READS], writes: [Reg; WRITES]) -> Self {
        let nth = |registers: &[Reg], n: usize| registers.get(n).map_or(0..0, |&register| register..register + 1);
        Self { reads: std::array::from_fn(|n| nth(&reads, n)), writes: std::array::from_fn(|n| nth(&writes, n)) }
    }

    fn runs(reads: Range<Reg>, writes: Range<Reg>) -> Self {
        Self { reads: [reads, 0..0, 0..0], writes: [writes, 0..0] }
    }
}

impl Instruction {
    #[inline]
    pub fn effects(self) -> Effects {
        use Instruction::*;
        let run = |first: Reg, count: u16| first..first + count;
        match self {
            Pass | Clear { .. } | DeleteGlobal { .. } | Jump { .. } | Loop { .. } | RaiseHandled => Effects::default(),

            LoadConstant { dst, .. }
            | LoadInt { dst, .. }
            | LoadGlobal { dst, .. }
            | MakeFunction { dst, .. }
            | LoadBuildClass { dst }
            | LoadAssertionError { dst } => Effects::new([], [dst]),

            CheckBound { local: a }
            | StoreGlobal { src: a, .. }
            | DeleteName { namespace: a, .. }
            | DeleteCell { cell: a }
            | DeleteAttribute { object: a, .. }
            | JumpIf { src: a, .. }
            | JumpIfNone { src: a, .. }
            | Return { src: a }
            | Raise { exception: a }
            | Reraise { exception: a }
            | LeaveHandler { saved: a } => Effects::new([a], []),

            StoreName { src: a, namespace: b, .. }
            | StoreCell { src: a, cell: b }
            | StoreAttribute { src: a, object: b, .. }
            | DeleteItem { object: a, key: b }
            | JumpIfCompare { left: a, right: b, .. }
            | ListAppend { list: a, src: b }
            | ListExtend { list: a, iterable: b }
            | SetAdd { set: a, src: b }
            | SetUpdate { set: a, iterable: b }
            | DictUpdate { dict: a, mapping: b }
            | SetFunctionPart { function: a, src: b, .. }
            | RaiseFrom { exception: a, cause: b }
            | JumpUnlessCaught { exception: a, class: b, .. } => Effects::new([a, b], []),

            StoreItem { src: a, object: b, key: c }
            | DictInsert { dict: a, key: b, src: c }
            | MergeKeywords { dict: a, mapping: b, callee: c } => Effects::new([a, b, c], []),

            Move { dst, src: a }
            | LoadName { dst, namespace: a, .. }
            | LoadCell { dst, cell: a }
            | LoadAttribute { dst, object: a, .. }
            | Unary { dst, src: a, .. }
            | Not { dst, src: a }
            | GetIterator { dst, src: a }
            | ListToTuple { dst, list: a }
            | Convert { dst, src: a, .. }
            | Format { dst, src: a }
            | Import { dst, from_list: a, .. }
            | ImportFrom { dst, module: a, .. }
            | EnterHandler { saved: dst, exception: a } => Effects::new([a], [dst]),

            LoadNameOrCell { dst, namespace: a, cell: b }
            | LoadItem { dst, object: a, key: b }
            | Add { dst, left: a, right: b, .. }
            | Subtract { dst, left: a, right: b, .. }
            | Multiply { dst, left: a, right: b, .. }
            | Binary { dst, left: a, right: b, .. }
            | Compare { dst, left: a, right: b, .. }
            | Is { dst, left: a, right: b, .. }
            | Contains { dst, item: a, container: b, .. }
            | FormatWithSpec { dst, src: a, spec: b }
            | ExitWith { dst, exit: a, exception: b } => Effects::new([a, b], [dst]),

            BuildSlice { dst, start: a, stop: b, step: c }
            | CallUnpacked { dst, callee: a, positional: b, keywords: c }
            | CallSuper { dst, callee: a, class_cell: b, receiver: c } => Effects::new([a, b, c], [dst]),

            BuildTuple { dst, first, count }
            | BuildList { dst, first, count }
            | BuildSet { dst, first, count }
            | BuildDict { dst, first, count }
            | BuildString { dst, first, count }
            | CallIntrinsic { dst, first, count, .. } => Effects::runs(run(first, count), run(dst, 1)),

            Call { dst, callee, count } | CallWithKeywords { method: false, dst, callee, count, .. } => {
                Effects::runs(run(callee, 1 + count), run(dst, 1))
            }
            CallMethod { dst, callee, count } | CallWithKeywords { method: true, dst, callee, count, .. } => {
                Effects::runs(run(callee, 2 + count), run(dst, 1))
            }

            MakeCell { local } => Effects::new([local], [local]),
            CopyFreeVariables { first, count } => Effects::runs(run(CONTEXT, 1), run(first, count)),
            LoadMethod { dst, object: a, .. } | ForStart { state: dst, iterable: a } => {
                Effects::new([a], [dst, dst + 1])
            }
            ForNext { dst, state, .. } => {
                Effects { reads: [run(state, 2), 0..0, 0..0], writes: [run(state, 2), run(dst, 1)] }
            }
            Unpack { src, first, count } => Effects::runs(run(src, 1), run(first, count)),
            UnpackStarred { src, first, before, after } => Effects::runs(run(src, 1), run(first, before + 1 + after)),
            MakeGenerator => Effects::new([CONTEXT], [CONTEXT]),
            Yield { src: a } | YieldFrom { iterable: a } | Await { awaitable: a, .. } | ImportStar { module: a } => {
                Effects::new([CONTEXT, a], [])
            }
            Resume { dst } => Effects::new([CONTEXT], [dst]),
            EnterWith { dst, exit, manager, .. } => Effects::new([manager], [dst, exit]),
        }
    }

    /// Where this may jump.
    pub fn target(mut self) -> Option<Pc> {
        self.target_mut().copied()
    }

    pub(crate) fn target_mut(&mut self) -> Option<&mut Pc> {
        match self {
            Self::Jump { target }
            | Self::Loop { target }
            | Self::JumpIf { target, .. }
            | Self::JumpIfNone { target, .. }
            | Self::JumpIfCompare { target, .. }
            | Self::JumpUnlessCaught { target, .. }
            | Self::ForNext { exhausted: target, .. } => Some(target),
            _ => None,
        }
    }

    /// Whether the next instruction may run after this one.
    pub fn falls_through(self) -> bool {
        use Instruction::*;
        !matches!(
            self,
            Jump { .. } | Loop { .. } | Return { .. } | Raise { .. } | RaiseFrom { .. } | RaiseHandled | Reraise { .. }
        )
    }
}
