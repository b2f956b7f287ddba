//! Why a guard has failed, in the guest's words: what its instruction was given when it was recorded, against what it has now.

use super::listing::{Note, Story};
use super::program::excerpt;
use crate::machine::GuestCall;
use crate::portal::Position;
use sidewinder_backend::Op;

/// It refers to nothing in the heap but its position.
pub(crate) struct Evidence {
    pub position: Position,
    operands: Vec<Operand>,
}

struct Operand {
    slot: usize,
    kind: String,
    /// The bits of an object's record, which are only compared.
    record: Option<u64>,
}

impl Evidence {
    pub fn gather(call: GuestCall) -> Evidence {
        let (position, frame, program) = (call.position, call.frame(), call.position.described());
        let operand = |slot: usize| {
            let value = (slot < frame.len()).then(|| frame.get(slot)).filter(|value| !value.is_null())?;
            let record = value.object().filter(|_| !value.is_float()).map(|object| object.record().word().bits());
            Some(Operand { slot, kind: program.kind_of(value), record })
        };
        Evidence { position, operands: program.operands(position.pc).into_iter().filter_map(operand).collect() }
    }

    /// `self` was gathered at the same place as `now`.
    fn difference(&self, now: &Evidence) -> Option<String> {
        let program = self.position.described();
        let pairs =
            || self.operands.iter().filter_map(|old| Some((old, now.operands.iter().find(|it| it.slot == old.slot)?)));
        let (old, new) =
            pairs().find(|(old, new)| old.kind != new.kind).or(pairs().find(|(old, new)| old.record != new.record))?;
        let name = program
            .slot_name(self.position.pc, old.slot)
            .map_or("an operand".into(), |name| format!("`{}`", excerpt(&name)));
        let [was, is] = [old, new].map(|operand| excerpt(&operand.kind));
        Some(if was == is {
            format!("{name} is still {is}, but of another shape")
        } else {
            format!("{name} was {was}, now {is}")
        })
    }
}

impl Story {
    /// `call` is the innermost, as the exit has just rebuilt it. `None` for a poll, which is no failure.
    pub(super) fn reason(&self, guard: u32, call: GuestCall) -> Option<String> {
        let index = self.guards().nth(guard as usize)?;
        let inst = self.trace.insts[index];
        let test = inst.operands().first().and_then(|&flag| self.trace.definition(flag)).map(|test| test.op);
        let recorded = self.notes_before(index).find_map(|note| match note {
            Note::Evidence(evidence) if evidence.position == call.position => Some(evidence),
            _ => None,
        });
        let reason = match (inst.op, test) {
            (_, Some(Op::PollWanted)) => return None,
            (Op::GuardNotInvalidated, _) => "something that the trace assumed has been changed",
            (Op::GuardNotForced, _) => "a call has looked at this frame",
            _ if let Some(difference) = recorded.and_then(|recorded| recorded.difference(&Evidence::gather(call))) => {
                return Some(difference);
            }
            (_, Some(Op::AddOverflows | Op::SubOverflows | Op::MulOverflows)) => "an integer has overflowed",
            _ => call
                .position
                .described()
                .surprise(call.position.pc)
                .unwrap_or("it has gone another way than was recorded"),
        };
        Some(reason.into())
    }
}
