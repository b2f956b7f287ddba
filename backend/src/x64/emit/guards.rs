//! Guards, and the stubs that they leave by. Invariant: a guard changes nothing that it hands over.

use super::conditions::Condition;
use super::{Emitter, Placed};
use crate::x64::asm;
use crate::x64::code::{Exit, Way};
use crate::x64::location::{Location, TOKEN_OFFSET};
use crate::x64::lower::{Kind, Node};
use crate::{Op, Ref};
use dynasmrt::{DynasmApi, DynasmLabelApi};

const FIVE_BYTE_NOP: [u8; 5] = [0x0f, 0x1f, 0x44, 0x00, 0x00];

impl Emitter<'_> {
    pub(super) fn guard(&mut self, node: &Node, placed: &Placed, list: &[Location]) {
        let (fail, start) = (self.code.new_dynamic_label(), self.here() as u32);
        let way = match (&node.kind, node.inst.op, placed.result) {
            (_, Op::GuardNotInvalidated, _) => {
                self.code.extend(FIVE_BYTE_NOP);
                Way::Patched(start)
            }
            (_, Op::GuardNotForced, _) => {
                let key = *self.kept.safepoints.last().expect("it follows a call");
                self.context.state.safepoints[key].1.guard = Some(self.stubs.len() as u32);
                asm!(self.code; cmp DWORD [BYTE rbp + TOKEN_OFFSET as i8], BYTE 0);
                self.jump_if(Condition::EQUAL.negated(), fail);
                Way::Forced(self.here() as u32)
            }
            (Kind::Guard { test: Op::IsFloat }, _, Some(result)) => {
                self.unbox_float(result, placed.operands[0], Some(fail));
                Way::Detour
            }
            (_, op, _) => {
                self.branch(node, placed, op == Op::GuardFalse, fail);
                Way::Branch(self.here() as u32)
            }
        };
        let (first, values) = (self.kept.locations.len() as u32, self.context.trace.list(node.inst));
        values.iter().zip(list).for_each(|(&value, &at)| self.kept.add_location((value != Ref::NONE).then_some(at)));
        self.kept.exits.push(Exit { locations: first..self.kept.locations.len() as u32, stub: 0, way });
        self.stubs.push(fail);
    }

    /// Each names its guard, and their common end names the trace.
    pub(super) fn stubs(&mut self) {
        let leave = self.code.new_dynamic_label();
        for (guard, label) in std::mem::take(&mut self.stubs).into_iter().enumerate() {
            self.kept.exits[guard].stub = self.here() as u32;
            asm!(self.code; =>label; mov r10d, guard as i32; jmp =>leave);
        }
        if !self.kept.exits.is_empty() {
            asm!(self.code; =>leave; mov r11d, self.context.state.catalog.next_id().0 as i32);
            self.jump_to(self.context.routines.exit);
        }
    }
}
