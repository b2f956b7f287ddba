//! The guest's register bytecode. Invariant: a listing holds no handle, so it can be made outside any heap.

use sidewinder_metainterp::Data;

pub type Register = u8;

#[derive(Clone, Copy, PartialEq, Debug, Data)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Xor,
    ShiftRight,
    Less,
    Equal,
}

#[derive(Clone, Copy, Debug, Data)]
pub enum Instruction {
    Constant {
        to: Register,
        index: u16,
    },
    GetGlobal {
        to: Register,
        index: u16,
    },
    SetGlobal {
        index: u16,
        from: Register,
    },
    Move {
        to: Register,
        from: Register,
    },
    Binary {
        operator: Operator,
        to: Register,
        left: Register,
        right: Register,
    },
    /// The arguments follow the callee.
    Call {
        to: Register,
        callee: Register,
        count: u8,
    },
    Jump(u16),
    JumpUnless(Register, u16),
    Repeat(u16),
    Raise(Register),
    Return(Register),
}

#[derive(Clone, Copy, Debug, Data)]
pub struct Handler {
    pub target: u16,
    pub error: Register,
}

#[derive(Clone, Debug)]
pub enum Constant {
    Int(i64),
    Float(f64),
    Global(String),
}

#[derive(Clone, Default, Debug)]
pub struct Listing {
    pub name: String,
    pub parameter_count: usize,
    pub frame_length: usize,
    pub constants: Vec<Constant>,
    pub instructions: Vec<Instruction>,
    /// For each instruction, where its errors go.
    pub handlers: Vec<Option<Handler>>,
    /// For each instruction, the set of registers that may still be read.
    pub live: Vec<u128>,
}

impl Instruction {
    pub fn target(self) -> Option<usize> {
        match self {
            Instruction::Jump(target) | Instruction::JumpUnless(_, target) | Instruction::Repeat(target) => {
                Some(target.into())
            }
            _ => None,
        }
    }

    fn falls_through(self) -> bool {
        !matches!(self, Instruction::Jump(_) | Instruction::Repeat(_) | Instruction::Raise(_) | Instruction::Return(_))
    }

    fn reads_and_writes(self) -> (u128, u128) {
        match self {
            Instruction::Constant { to, .. } | Instruction::GetGlobal { to, .. } => (0, 1 << to),
            Instruction::Move { to, from } => (1 << from, 1 << to),
            Instruction::Binary { to, left, right, .. } => (1 << left | 1 << right, 1 << to),
            Instruction::Call { to, callee, count } => (((2 << count) - 1) << callee, 1 << to),
            Instruction::SetGlobal { from, .. }
            | Instruction::JumpUnless(from, _)
            | Instruction::Raise(from)
            | Instruction::Return(from) => (1 << from, 0),
            Instruction::Jump(_) | Instruction::Repeat(_) => (0, 0),
        }
    }
}

impl Listing {
    pub fn find_live_registers(&mut self) {
        let (mut live, mut changed) = (vec![0; self.instructions.len()], true);
        while std::mem::take(&mut changed) {
            for (pc, instruction) in self.instructions.iter().enumerate().rev() {
                let successors = instruction.target().into_iter().chain(instruction.falls_through().then_some(pc + 1));
                let after = successors.fold(0, |all, next| all | live[next]);
                let caught = self.handlers[pc].map_or(0, |to| live[usize::from(to.target)] & !(1 << to.error));
                let (reads, writes) = instruction.reads_and_writes();
                let before = after & !writes | reads | caught;
                changed |= std::mem::replace(&mut live[pc], before) != before;
            }
        }
        self.live = live;
    }
}
