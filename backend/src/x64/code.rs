//! What is kept of a compiled trace. Invariant: positions are offsets from its start, until `move_to` gives it an
//! address.

use super::Entry;
use super::location::{Location, Register};
use super::memory::{CodeMemory, Patch};
use super::runtime::Routines;
use crate::catalog::Catalog;
use crate::{CodeId, Op, Trace};
use iced_x86::{Decoder, DecoderOptions, Formatter, Instruction, IntelFormatter, Mnemonic, OpKind};
use std::collections::BTreeMap;
use std::ops::Range;

pub(super) struct Exit {
    /// Its part of the code's `locations`.
    pub locations: Range<u32>,
    /// The code that leaves. It is long enough to be overwritten by a jump.
    pub stub: u32,
    pub way: Way,
}

/// Where a guard has one of its values. It is half the size of a [`Location`].
#[derive(Clone, Copy)]
pub(super) enum Handed {
    Hole,
    Register(Register),
    Slot(u32),
    /// An index into the code's `constants`.
    Constant(u32),
}

/// How a guard gets to its stub.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Way {
    /// By a conditional jump that ends here.
    Branch(u32),
    /// By the same, and it hands over the token as well.
    Forced(u32),
    /// Only from code that is out of line already.
    Detour,
    /// By a jump, once that replaces the `nop` here.
    Patched(u32),
}

/// How to jump to a trace's label.
#[derive(Clone)]
pub(super) struct Label {
    pub address: usize,
    pub frame_size: i32,
    pub slot_count: usize,
    /// Each place to fill, with the position of its value in the jump's list. One value may have two.
    pub places: Vec<(usize, Location)>,
}

#[derive(Default)]
pub(super) struct Code {
    pub memory: Range<usize>,
    /// Where the code that is out of line starts, and where the constants do.
    pub sections: [usize; 2],
    /// See [`MachineCode`](crate::MachineCode).
    pub owners: Vec<(u32, Option<u32>)>,
    pub exits: Vec<Exit>,
    pub locations: Vec<Handed>,
    /// Those that its guards hand over.
    pub constants: Vec<u64>,
    pub label: Option<Label>,
    /// Their keys.
    pub safepoints: Vec<usize>,
}

/// The label of another trace at which `trace` ends.
pub(super) fn jump_target<'a>(trace: &Trace, catalog: &'a Catalog<Code, Box<Entry>>) -> Option<&'a Label> {
    let jump = trace.insts.last().filter(|end| end.op == Op::JumpToLabel)?;
    catalog[CodeId(trace.immediate(*jump, 0) as u32)].label.as_ref()
}

impl Code {
    pub fn move_to(&mut self, memory: Range<usize>) {
        self.label.iter_mut().for_each(|label| label.address += memory.start);
        self.memory = memory;
        self.locations.shrink_to_fit();
        self.exits.shrink_to_fit();
    }

    /// `None` is a hole.
    pub fn add_location(&mut self, location: Option<Location>) {
        self.locations.push(match location {
            None => Handed::Hole,
            Some(Location::Register(register)) => Handed::Register(register),
            Some(Location::Slot(slot)) => Handed::Slot(slot),
            Some(Location::Constant(bits)) => {
                self.constants.push(bits);
                Handed::Constant(self.constants.len() as u32 - 1)
            }
        });
    }

    #[inline]
    pub fn handed_over(&self, guard: u32) -> impl Iterator<Item = Option<Location>> {
        let Range { start, end } = self.exits[guard as usize].locations;
        self.locations[start as usize..end as usize].iter().map(|&handed| match handed {
            Handed::Hole => None,
            Handed::Register(register) => Some(Location::Register(register)),
            Handed::Slot(slot) => Some(Location::Slot(slot)),
            Handed::Constant(index) => Some(Location::Constant(self.constants[index as usize])),
        })
    }

    fn address(&self, offset: u32) -> usize {
        self.memory.start + offset as usize
    }

    /// What sends a guard to `bridge`. Its rare ways out go on through the stub.
    pub fn bridging(&self, guard: u32, bridge: usize) -> Vec<Patch> {
        let Exit { stub, way, .. } = self.exits[guard as usize];
        let stub = Patch::Jump { address: self.address(stub), target: bridge };
        match way {
            Way::Branch(end) | Way::Forced(end) => vec![Patch::Branch { end: self.address(end), target: bridge }, stub],
            Way::Detour | Way::Patched(_) => vec![stub],
        }
    }

    pub fn invalidating(&self) -> Vec<Patch> {
        let patch = |exit: &Exit| match exit.way {
            Way::Patched(nop) => Some(Patch::Jump { address: self.address(nop), target: self.address(exit.stub) }),
            _ => None,
        };
        self.exits.iter().filter_map(patch).collect()
    }

    /// The instructions as they are now, with names in place of addresses in code. The stubs are left out.
    pub fn disassemble(&self, memory: &CodeMemory, routines: &Routines) -> Vec<(usize, String)> {
        let (bytes, [out_of_line, constants]) = (memory.bytes(self.memory.clone()), self.sections);
        let end = self.exits.first().map_or(constants, |first| first.stub as usize);
        let decoder = Decoder::with_ip(64, &bytes[..end], self.memory.start as u64, DecoderOptions::NONE);
        let instructions: Vec<Instruction> = decoder.into_iter().collect();
        let target = |instruction: &Instruction| {
            (instruction.op0_kind() == OpKind::NearBranch64).then(|| instruction.near_branch64() as usize)
        };

        let local = instructions.iter().filter_map(target).filter(|address| self.memory.contains(address));
        let mut names: BTreeMap<usize, String> = local.map(|address| (address, String::new())).collect();
        names.retain(|&address, _| address < self.memory.start + end);
        names.values_mut().enumerate().for_each(|(number, name)| *name = format!("l{number}"));
        names.extend(self.label.iter().map(|label| (label.address, "loop".to_owned())));
        names.extend((0..).zip(&self.exits).map(|(guard, exit)| (self.address(exit.stub), format!("exit_{guard}"))));
        names.extend(routines.names().map(|(address, name)| (address, name.to_owned())));

        let (mut lines, mut formatter) = (Vec::new(), IntelFormatter::new());
        let options = formatter.options_mut();
        options.set_hex_prefix("0x");
        options.set_hex_suffix("");
        options.set_uppercase_hex(false);
        options.set_space_after_operand_separator(true);
        for instruction in &instructions {
            let (address, mut line) = (instruction.ip() as usize, String::new());
            lines.extend((address == self.memory.start + out_of_line).then(|| (address, "; out of line".to_owned())));
            lines.extend(names.get(&address).map(|name| (address, format!("{name}:"))));
            if let Some(target) = target(instruction) {
                formatter.format_mnemonic(instruction, &mut line);
                line = format!("{line} {}", names.get(&target).map_or("another_trace", String::as_str));
            } else {
                formatter.format(instruction, &mut line);
            }
            if instruction.is_ip_rel_memory_operand() && instruction.mnemonic() != Mnemonic::Lea {
                let constant = instruction.ip_rel_memory_address() as usize;
                let word = bytes[constant - self.memory.start..].first_chunk().expect("a constant is a word");
                line = format!("{}[={:#x}]", line.split('[').next().unwrap_or_default(), u64::from_le_bytes(*word));
            }
            lines.push((address, format!("    {line}")));
        }
        lines
    }
}
