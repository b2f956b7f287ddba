//! Jitcode: a traced function as steps on registers, which the tracer and the blackhole both interpret.
//!
//! Invariant: a register is written before it is read, and `live` lists exactly those that may still be read. Nothing
//! else is saved in a snapshot or shown to the collector, so a new activation's registers need no clearing.

use crate::data::Kind;
use crate::machine::Held;
use crate::portal::PortalInfo;
use sidewinder_backend::{CallDescr, CallId, FieldId, Op, Storage};
use smallvec::SmallVec;
use std::cell::OnceCell;

pub(crate) type Register = u16;

/// A register, or an entry of the jitcode's constants.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Operand(u16);

impl Operand {
    const CONSTANT: u16 = 1 << 15;

    pub fn register(register: Register) -> Operand {
        assert!(register < Operand::CONSTANT, "a traced function needs too many registers");
        Operand(register)
    }

    pub fn constant(index: usize) -> Operand {
        assert!(index < Operand::CONSTANT.into(), "a traced function has too many constants");
        Operand(index as u16 | Operand::CONSTANT)
    }

    /// Whether it is a constant, and its index.
    #[inline(always)]
    pub fn parts(self) -> (bool, usize) {
        (self.0 & Operand::CONSTANT != 0, (self.0 & !Operand::CONSTANT).into())
    }

    /// The register, or else the constant's index.
    pub fn locate(self) -> Result<usize, usize> {
        let (is_constant, index) = self.parts();
        if is_constant { Err(index) } else { Ok(index) }
    }
}

/// A label's number while the function is staged, and afterwards the index of a step.
pub(crate) type Target = u32;

/// Stages one function. The word tells apart the functions that share a `Build`.
pub(crate) type Build = fn(u64);

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Mutability {
    Mutable,
    Immutable,
    Quasi,
}

pub(crate) enum Callee {
    Direct {
        build: fn(),
        code: OnceCell<&'static JitCode>,
    },
    /// A function pointer, to which the trace is specialized.
    Indirect {
        pointer: Operand,
        build: Build,
    },
    Portal(&'static PortalInfo),
    /// If it is conditional, it does nothing unless its last argument is true.
    Residual {
        id: CallId,
        descr: CallDescr,
        is_conditional: bool,
    },
    Intrinsic(Intrinsic),
}

/// What the machine does itself. Each is the twin of the function with much the same name.
#[derive(Clone, Copy)]
pub(crate) enum Intrinsic {
    Between,
    CopyItems(FieldId),
    /// With the field that its arguments are in.
    CallC(FieldId),
    VisibleCalls,
    VisibleCall,
    VisibleTarget,
    /// Gives its argument as a constant, with no guard, so what follows must add one.
    Sample,
    IsVirtual,
    IsErratic,
    TraceLength,
    AssertConstant,
    AssumeRecord,
    KeepAlive,
    Note,
}

pub(crate) struct Call {
    pub callee: Callee,
    pub arguments: SmallVec<[Operand; 8]>,
    pub results: std::ops::Range<Register>,
}

pub(crate) struct Switch {
    pub on: Operand,
    /// Sorted.
    pub cases: Vec<(u64, Target)>,
    pub otherwise: Option<Target>,
}

#[repr(u8)]
pub(crate) enum Step {
    Move {
        to: Register,
        from: Operand,
    },
    /// A pure operation. One with a single operand has it twice.
    Op {
        op: Op,
        to: Register,
        /// Of its result.
        kind: Kind,
        operands: [Operand; 2],
    },
    Jump(Target),
    /// These two each do the work of the next step as well.
    OpAndRequire {
        op: Op,
        expected: bool,
        to: Register,
        operands: [Operand; 2],
        otherwise: Target,
    },
    MoveAndJump {
        to: Register,
        from: Operand,
        target: Target,
    },
    /// Falls through if the flag, which is in a register, is as expected.
    Require {
        flag: Operand,
        expected: bool,
        otherwise: Target,
    },
    Switch(Box<Switch>),
    Promote {
        to: Register,
        from: Operand,
        may_give_up: bool,
    },
    IsConstant {
        to: Register,
        of: Operand,
    },
    /// Here and in a store, `object` may be a raw address.
    Load {
        to: Register,
        object: Operand,
        index: Option<Operand>,
        field: FieldId,
        quasi: bool,
    },
    /// Of a field that is immutable, and so folds if the object is a constant, as most do.
    LoadImmutable {
        storage: Storage,
        to: Register,
        object: Operand,
        field: FieldId,
        offset: i32,
    },
    Store {
        object: Operand,
        index: Option<Operand>,
        value: Operand,
        field: FieldId,
    },
    /// The record is a constant by now.
    Allocate {
        to: Register,
        record: Operand,
        length: Operand,
    },
    /// The frame steps specialize the trace to their lengths and indices.
    FramePush {
        to: Register,
        length: Operand,
    },
    FramePop {
        frame: Operand,
    },
    FrameLength {
        to: Register,
        frame: Operand,
    },
    FrameGet {
        to: Register,
        frame: Operand,
        index: Operand,
    },
    FrameSet {
        frame: Operand,
        index: Operand,
        value: Operand,
    },
    FrameSlice {
        to: Register,
        frame: Operand,
        first: Operand,
        count: Operand,
    },
    StacksHaveRoom {
        to: Register,
    },
    /// By the count alone.
    CanCall {
        to: Register,
    },
    Call(Box<Call>),
    Return(Box<SmallVec<[Operand; 8]>>),
    MergePoint,
    BackEdge,
    #[expect(clippy::redundant_allocation, reason = "a thin pointer keeps every step small")]
    Panic(Box<&'static str>),
}

const _: () = assert!(size_of::<Step>() <= 16);

/// A portal's first registers: its frame, its code and its pc.
pub(crate) const PORTAL_STATE: [Register; 3] = [0, 1, 2];

impl Step {
    /// A merge point also reads the portal's state.
    pub fn for_each_read(&mut self, action: impl FnMut(&mut Operand)) {
        match self {
            Step::Move { from: a, .. }
            | Step::Promote { from: a, .. }
            | Step::IsConstant { of: a, .. }
            | Step::LoadImmutable { object: a, .. }
            | Step::Require { flag: a, .. }
            | Step::FramePush { length: a, .. }
            | Step::FramePop { frame: a }
            | Step::FrameLength { frame: a, .. } => [a].into_iter().for_each(action),
            Step::Op { operands: [a, b], .. }
            | Step::Allocate { record: a, length: b, .. }
            | Step::FrameGet { frame: a, index: b, .. } => [a, b].into_iter().for_each(action),
            Step::FrameSet { frame: a, index: b, value: c } | Step::FrameSlice { frame: a, first: b, count: c, .. } => {
                [a, b, c].into_iter().for_each(action)
            }
            Step::Load { object, index, .. } => [object].into_iter().chain(index).for_each(action),
            Step::Store { object, index, value, .. } => [object, value].into_iter().chain(index).for_each(action),
            Step::Switch(switch) => [&mut switch.on].into_iter().for_each(action),
            Step::Call(call) => {
                let pointer =
                    if let Callee::Indirect { pointer, .. } = &mut call.callee { Some(pointer) } else { None };
                call.arguments.iter_mut().chain(pointer).for_each(action)
            }
            Step::Return(results) => results.iter_mut().for_each(action),
            Step::Jump(_) | Step::CanCall { .. } | Step::StacksHaveRoom { .. } => {}
            Step::MergePoint | Step::BackEdge | Step::Panic(_) => {}
            Step::MoveAndJump { .. } | Step::OpAndRequire { .. } => unreachable!("steps are fused after all analysis"),
        }
    }

    pub fn writes(&self) -> std::ops::Range<Register> {
        match *self {
            Step::Move { to, .. }
            | Step::Op { to, .. }
            | Step::Promote { to, .. }
            | Step::IsConstant { to, .. }
            | Step::Load { to, .. }
            | Step::LoadImmutable { to, .. }
            | Step::Allocate { to, .. }
            | Step::FramePush { to, .. }
            | Step::FrameLength { to, .. }
            | Step::FrameGet { to, .. }
            | Step::FrameSlice { to, .. }
            | Step::StacksHaveRoom { to }
            | Step::CanCall { to } => to..to + 1,
            Step::Call(ref call) => call.results.clone(),
            _ => 0..0,
        }
    }

    pub fn for_each_target(&mut self, mut action: impl FnMut(&mut Target)) {
        match self {
            Step::Jump(target) | Step::Require { otherwise: target, .. } => action(target),
            Step::Switch(switch) => {
                switch.cases.iter_mut().map(|case| &mut case.1).chain(&mut switch.otherwise).for_each(action)
            }
            _ => {}
        }
    }

    pub fn falls_through(&self) -> bool {
        !matches!(self, Step::Jump(_) | Step::Switch(_) | Step::Return(_) | Step::Panic(_))
    }
}

/// A set of registers for each step.
#[derive(Default)]
pub(crate) struct RegisterSets {
    words_each: usize,
    words: Vec<u64>,
}

impl RegisterSets {
    pub fn new(steps: usize, registers: usize) -> RegisterSets {
        let words_each = registers.div_ceil(64).max(1);
        RegisterSets { words_each, words: vec![0; steps * words_each] }
    }

    #[inline]
    pub fn words(&self, step: usize) -> &[u64] {
        &self.words[step * self.words_each..][..self.words_each]
    }

    pub fn words_mut(&mut self, step: usize) -> &mut [u64] {
        &mut self.words[step * self.words_each..][..self.words_each]
    }

    pub fn contains(&self, step: usize, register: Register) -> bool {
        self.words(step)[usize::from(register / 64)] >> (register % 64) & 1 != 0
    }

    #[inline]
    pub fn for_each(&self, step: usize, mut action: impl FnMut(Register)) {
        for (index, &(mut word)) in self.words(step).iter().enumerate() {
            while word != 0 {
                action((index * 64) as Register + word.trailing_zeros() as Register);
                word &= word - 1;
            }
        }
    }
}

pub(crate) struct JitCode {
    pub steps: Vec<Step>,
    pub constants: Vec<Held>,
    pub register_count: usize,
    /// On entry to each step.
    pub live: RegisterSets,
    pub portal: Option<&'static PortalInfo>,
}

impl JitCode {
    /// The registers that outlast the call at `step`.
    #[inline]
    pub fn live_across(&self, step: usize, mut action: impl FnMut(Register)) {
        let results = self.steps[step].writes();
        self.live.for_each(step + 1, |register| {
            if !results.contains(&register) {
                action(register);
            }
        });
    }
}
