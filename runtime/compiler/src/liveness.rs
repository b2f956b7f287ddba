//! Which registers hold something that matters, and where paths meet. Both are computed on first use.
//!
//! Invariant: a frame rebuilt from only its live registers behaves like the original. A named local is therefore live
//! wherever it may be bound, since Python lets a program look at a frame's locals.

use std::sync::OnceLock;

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::flow::{Graph, track_binding};
use crate::instruction::{CONTEXT, Pc, Reg};
use crate::unit::{CodeUnit, UnitKind};

#[derive(Clone, Debug, Default)]
pub(crate) struct Liveness {
    maybe_bound: OnceLock<SetTable>,
    maybe_read: OnceLock<SetTable>,
}

/// A set of registers for each instruction. Few of them differ, so equal ones are shared.
#[derive(Clone, Debug)]
struct SetTable {
    distinct: IndexSet<FixedBitSet, FxBuildHasher>,
    index_at: Vec<u32>,
    /// The one recorded last, which the next often equals.
    last: usize,
}

impl SetTable {
    fn new(length: usize) -> Self {
        Self { distinct: IndexSet::default(), index_at: vec![0; length], last: 0 }
    }

    fn record(&mut self, pc: usize, set: &FixedBitSet) {
        if self.distinct.get_index(self.last) != Some(set) {
            self.last = self.distinct.get_index_of(set).unwrap_or_else(|| self.distinct.insert_full(set.clone()).0);
        }
        self.index_at[pc] = self.last as u32;
    }

    fn contains(&self, pc: Pc, register: Reg) -> bool {
        self.distinct[self.index_at[pc as usize] as usize].contains(register.into())
    }
}

impl CodeUnit {
    /// Whether, on entry to `pc`, `register` is a named local that may be bound, or another register that may be read.
    pub fn is_live(&self, pc: Pc, register: Reg) -> bool {
        let table = match register {
            CONTEXT if self.kind.suspends() || self.kind == UnitKind::Module => return true,
            _ if self.is_named(register) => self.liveness.maybe_bound.get_or_init(|| self.find_bound()),
            _ => self.liveness.maybe_read.get_or_init(|| self.find_read()),
        };
        table.contains(pc, register)
    }

    /// True if `is_live` is, and cheaper. It looks into which locals are unbound only where a call can begin.
    #[inline]
    pub fn may_be_live(&self, pc: Pc, register: Reg) -> bool {
        let begins_call = pc == 0 || self.kind.suspends();
        self.is_named(register) && (!begins_call || register <= self.parameter_count()) || self.is_live(pc, register)
    }

    fn is_named(&self, register: Reg) -> bool {
        (1..=self.local_names.len()).contains(&register.into())
    }

    /// Whether `pc` has more than one predecessor. The unit's entry counts as one, as does each instruction that a
    /// handler at `pc` covers.
    pub fn is_join(&self, pc: Pc) -> bool {
        self.joins.get_or_init(|| self.compute_joins())[pc as usize]
    }

    fn tabulate(&self, analyze: impl FnOnce(&Graph, &mut SetTable)) -> SetTable {
        let length = self.instructions.len();
        let (handlers, mut table): (Vec<_>, _) =
            ((0..length as Pc).map(|pc| self.handler(pc)).collect(), SetTable::new(length));
        analyze(&Graph::new(&self.instructions, &handlers), &mut table);
        table
    }

    fn find_bound(&self) -> SetTable {
        let mut parameters = FixedBitSet::with_capacity(self.local_names.len() + 1);
        parameters.insert_range(..usize::from(self.parameter_count()) + 1);
        let step = |instruction, bound: &mut FixedBitSet| track_binding(instruction, bound, true);
        self.tabulate(|graph, table| graph.forward(parameters, step, |pc, bound| table.record(pc, bound)))
    }

    fn find_read(&self) -> SetTable {
        self.tabulate(|graph, table| graph.future_reads(self.register_count.into(), |pc, read| table.record(pc, read)))
    }

    fn compute_joins(&self) -> Vec<bool> {
        let mut predecessors = vec![0_u32; self.instructions.len()];
        predecessors[0] = 1;
        for (pc, instruction) in (0..).zip(&self.instructions) {
            let next = instruction.falls_through().then_some(pc + 1);
            for successor in [next, instruction.target(), self.handler(pc).map(|handler| handler.target)] {
                successor.into_iter().for_each(|successor| predecessors[successor as usize] += 1);
            }
        }
        predecessors.into_iter().map(|count| count > 1).collect()
    }
}
