//! Which entries and traces a CPU has, and how they refer to one another. `C` and `E` are the CPU's own part of each.
//!
//! Invariant: whatever a trace in the catalog names is in the catalog too, and takes the values that it is given.

use crate::verify::require;
use crate::{CodeId, Descrs, EntryId, ExitId, Gap, Inst, Invalid, MAX_ARGUMENTS, Op, Trace, Type};
use slab::Slab;

struct EntryRow<E> {
    argument_count: usize,
    filling: Option<CodeId>,
    /// How often traces name it, and how many were compiled for it.
    users: u32,
    #[cfg_attr(not(feature = "x64"), expect(dead_code))]
    own: E,
}

struct CodeRow<C> {
    root: CodeId,
    /// The types of all its guards' lists without their holes, and where each list starts.
    exit_types: Vec<Type>,
    exit_starts: Vec<u32>,
    label_types: Option<Vec<Type>>,
    /// The entries that it counts as a user of. A root's own comes first.
    entries: Vec<EntryId>,
    /// The root of another tree, to one of whose labels it jumps.
    visits: Option<CodeId>,
    /// These two are of a root's whole tree.
    bridges: Vec<CodeId>,
    visitors: u32,
    own: C,
}

pub(crate) struct Catalog<C, E> {
    entries: Slab<EntryRow<E>>,
    codes: Slab<CodeRow<C>>,
}

impl<C, E> Default for Catalog<C, E> {
    fn default() -> Self {
        Catalog { entries: Slab::new(), codes: Slab::new() }
    }
}

impl<C, E> std::ops::Index<CodeId> for Catalog<C, E> {
    type Output = C;
    #[inline]
    fn index(&self, code: CodeId) -> &C {
        &self.codes[code.0 as usize].own
    }
}

fn list_types(trace: &Trace, inst: Inst) -> impl Iterator<Item = Type> {
    trace.list(inst).iter().map(|&value| trace.ty(value))
}

impl<C, E> Catalog<C, E> {
    pub fn get(&self, code: CodeId) -> Option<&C> {
        self.codes.get(code.0 as usize).map(|row| &row.own)
    }

    #[inline]
    #[cfg(feature = "x64")]
    pub fn entry(&self, entry: EntryId) -> Option<&E> {
        self.entries.get(entry.0 as usize).map(|row| &row.own)
    }

    pub fn filling(&self, entry: EntryId) -> Option<CodeId> {
        self.entries[entry.0 as usize].filling
    }

    pub fn add_entry(&mut self, argument_count: usize, own: impl FnOnce(EntryId) -> E) -> Option<EntryId> {
        let id = EntryId(self.entries.vacant_key() as u32);
        (argument_count <= MAX_ARGUMENTS).then(|| {
            self.entries.insert(EntryRow { argument_count, filling: None, users: 0, own: own(id) });
            id
        })
    }

    pub fn remove_entry(&mut self, entry: EntryId) -> bool {
        let is_unused = self.entries.get(entry.0 as usize).is_some_and(|row| row.users == 0);
        is_unused.then(|| self.entries.remove(entry.0 as usize)).is_some()
    }

    pub fn clear(&mut self, entry: EntryId) {
        self.entries.get_mut(entry.0 as usize).into_iter().for_each(|row| row.filling = None);
    }

    /// What `add` will return.
    pub fn next_id(&self) -> CodeId {
        CodeId(self.codes.vacant_key() as u32)
    }

    fn entry_types(&self, entry: usize) -> Option<&[Type]> {
        Some(&[Type::Value; MAX_ARGUMENTS][..self.entries.get(entry)?.argument_count])
    }

    fn gap_types(&self, gap: Gap) -> Option<&[Type]> {
        match gap {
            Gap::Entry(entry) => self.entry_types(entry.0 as usize),
            Gap::Exit(ExitId { code, guard }) => {
                let row = self.codes.get(code.0 as usize)?;
                let &[start, end] = row.exit_starts.get(guard as usize..)?.first_chunk()?;
                Some(&row.exit_types[start as usize..end as usize])
            }
        }
    }

    /// Whether `trace` is valid, and fits `gap` and all that it names.
    pub fn check(&self, trace: &Trace, descrs: &Descrs, gap: Gap) -> Result<(), Invalid> {
        trace.verify(descrs)?;
        let inputs = trace.insts[..trace.input_count()].iter().map(|input| input.ty);
        let fits = self.gap_types(gap).ok_or("there is no such gap").and_then(|types| {
            require(inputs.eq(types.iter().copied()), "the inputs differ from what the gap hands over")
        });
        fits.map_err(|problem| Invalid { index: 0, op: Op::Input, problem })?;
        for (index, &inst) in trace.insts.iter().enumerate() {
            let id = || trace.immediate(inst, 0) as usize;
            let (wanted, problem) = match inst.op {
                Op::CallTrace | Op::JumpToTrace => (self.entry_types(id()), "no such entry takes this many arguments"),
                Op::JumpToLabel => (
                    self.codes.get(id()).and_then(|row| row.label_types.as_deref()),
                    "no such trace has a label that takes these values",
                ),
                _ => continue,
            };
            if !wanted.is_some_and(|types| list_types(trace, inst).eq(types.iter().copied())) {
                return Err(Invalid { index, op: inst.op, problem });
            }
        }
        Ok(())
    }

    /// `trace` has passed `check`.
    pub fn add(&mut self, trace: &Trace, gap: Gap, own: C) -> CodeId {
        let id = self.next_id();
        let (root, entries) = match gap {
            Gap::Entry(entry) => {
                self.entries[entry.0 as usize].filling = Some(id);
                (id, vec![entry])
            }
            Gap::Exit(exit) => {
                let root = self.codes[exit.code.0 as usize].root;
                self.codes[root.0 as usize].bridges.push(id);
                (root, Vec::new())
            }
        };
        let (exit_types, label_types, visits, bridges, visitors) = Default::default();
        let mut row =
            CodeRow { root, exit_types, exit_starts: vec![0], label_types, entries, visits, bridges, visitors, own };
        for &inst in &trace.insts {
            match inst.op {
                Op::CallTrace | Op::JumpToTrace => row.entries.push(EntryId(trace.immediate(inst, 0) as u32)),
                Op::JumpToLabel => {
                    row.visits = Some(self.codes[trace.immediate(inst, 0) as usize].root).filter(|&other| other != root)
                }
                Op::Label => row.label_types = Some(list_types(trace, inst).collect()),
                op if op.is_guard() => {
                    row.exit_types.extend(list_types(trace, inst).filter(|&ty| ty != Type::Void));
                    row.exit_starts.push(row.exit_types.len() as u32);
                }
                _ => {}
            }
        }
        row.entries.iter().for_each(|entry| self.entries[entry.0 as usize].users += 1);
        row.visits.into_iter().for_each(|other| self.codes[other.0 as usize].visitors += 1);
        self.codes.insert(row);
        id
    }

    /// Returns the tree's entry and its traces, or `None` if it cannot go.
    pub fn remove_tree(&mut self, root: CodeId) -> Option<(EntryId, Vec<C>)> {
        let row = self.codes.get_mut(root.0 as usize).filter(|row| row.root == root && row.visitors == 0)?;
        let (home, bridges) = (row.entries[0], std::mem::take(&mut row.bridges));
        self.entries[home.0 as usize].filling.take_if(|filling| *filling == root);
        let remove = |code: CodeId| {
            let row = self.codes.remove(code.0 as usize);
            row.entries.iter().for_each(|entry| self.entries[entry.0 as usize].users -= 1);
            row.visits.into_iter().for_each(|other| self.codes[other.0 as usize].visitors -= 1);
            row.own
        };
        Some((home, bridges.into_iter().chain([root]).map(remove).collect()))
    }
}
