//! Where a debugger may move a call to.
//!
//! Invariant: the temporaries that are live at the start of a line belong to the constructs around it, each of which is the
//! last to have written its own. So two places are inside the same loop, `with` or handler if they agree on that writer.

use crate::instruction::{Instruction, Pc, Reg};
use crate::unit::CodeUnit;

pub struct Jump {
    pub target: Pc,
    /// If it leaves handlers: the register that has what was being handled before the outermost.
    pub formerly_handled: Option<Reg>,
}

impl CodeUnit {
    /// To the first line from `line` on that has code. The error is the reason that there is no way.
    pub fn plan_jump(&self, from: Pc, line: i64) -> Result<Jump, String> {
        if line < self.first_line.into() {
            return Err(format!("line {line} comes before the current code block"));
        }
        let start =
            self.instructions.iter().position(|it| matches!(it, Instruction::Resume { .. }) && self.kind.suspends());
        let places =
            (start.map_or(0, |resume| resume + 1)..self.instructions.len()).filter(|&pc| self.can_start_line(pc));
        let line_of = |&pc: &usize| i64::from(self.positions[pc].line);
        let chosen = places.clone().map(|pc| line_of(&pc)).filter(|&other| other >= line).min();
        let chosen = chosen.ok_or_else(|| format!("line {line} comes after the current code block"))?;
        let starts = places.collect::<Vec<_>>();
        let starts = starts
            .chunk_by(|one, next| line_of(one) == line_of(next))
            .map(|run| run[0])
            .filter(|pc| line_of(pc) == chosen);
        let (here, attempts) = (self.owners(from), starts.map(|pc| pc as Pc));
        let attempts = attempts.map(|target| self.plan_jump_to(target, &here));
        attempts.reduce(|first, next| first.or_else(|reason| next.or(Err(reason)))).expect("the line has code")
    }

    fn plan_jump_to(&self, target: Pc, here: &[(Reg, usize)]) -> Result<Jump, String> {
        use Instruction::{CallIntrinsic, EnterHandler, ForNext, ForStart};
        let there = self.owners(target);
        let is_handler = |pc: usize| self.handlers.iter().any(|(_, handler)| handler.target as usize == pc);
        if let Some(&(_, writer)) = there.iter().find(|owner| !here.contains(owner)) {
            return Err(match self.instructions[writer] {
                ForStart { .. } | ForNext { .. } | CallIntrinsic { .. } => "can't jump into the body of a for loop",
                _ if is_handler(writer) => "can't jump into an 'except' block as there's no exception",
                _ => "incompatible stacks",
            }
            .into());
        }
        let formerly_handled = here.iter().filter(|owner| !there.contains(owner)).find_map(|&(register, writer)| {
            matches!(self.instructions[writer], EnterHandler { saved, .. } if saved == register).then_some(register)
        });
        Ok(Jump { target, formerly_handled })
    }

    /// Each live temporary, with the last instruction that wrote it, or the handler that received it.
    fn owners(&self, pc: Pc) -> Vec<(Reg, usize)> {
        let writes = |at: usize, register: Reg| {
            let receives =
                self.handlers.iter().any(|(_, handler)| handler.target as usize == at && handler.exception == register);
            let is_loop_step = matches!(self.instructions[at], Instruction::ForNext { dst, .. } if dst != register);
            receives
                || at < pc as usize
                    && !is_loop_step
                    && self.instructions[at].effects().writes().any(|it| it == register)
        };
        let live = (self.free_variables.end..self.register_count).filter(|&register| self.is_live(pc, register));
        live.map(|register| (register, (0..=pc as usize).rfind(|&at| writes(at, register)).unwrap_or(0))).collect()
    }

    /// The instructions that only hold a construct together belong to no line.
    pub fn can_start_line(&self, pc: usize) -> bool {
        use Instruction::*;
        let is_glue = matches!(
            self.instructions[pc],
            Jump { .. } | Clear { .. } | Resume { .. } | Reraise { .. } | EnterHandler { .. } | LeaveHandler { .. }
        );
        !is_glue && !self.positions[pc].is_empty()
    }
}
