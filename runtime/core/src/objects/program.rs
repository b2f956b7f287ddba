//! What the JIT asks of a code object: where traces may join and what is live, and for its reports, Python's words for things.

use crate::prelude::*;
use crate::sources::{source_line, source_text};
use sidewinder_compiler::{CONTEXT, Instruction, Position, Reg};
use sidewinder_metainterp::{Counters, Location, Program};

impl Program for Code {
    #[inline(always)]
    fn counters(self) -> Counters {
        self.hotness()
    }

    fn is_live(self, pc: usize, slot: usize) -> bool {
        self.unit().get().may_be_live(pc as u32, slot as u16)
    }

    fn is_join(self, pc: usize) -> bool {
        self.unit().get().is_join(pc as u32)
    }

    fn locate(self, pc: usize) -> Location {
        let unit = self.unit();
        let (unit, line) = (unit.get(), unit.get().positions[pc].line);
        Location::new(
            &unit.filename,
            line,
            &unit.qualified_name,
            &source_line(&unit.filename, line).unwrap_or_default(),
        )
    }

    fn source(self) -> Option<String> {
        source_text(&self.unit().get().filename)
    }

    fn operands(self, pc: usize) -> Vec<usize> {
        let instruction = self.fetch(pc);
        let reads = instruction.effects().reads().filter(|&register| register != CONTEXT).map(usize::from);
        // Only the callee matters to a call, and a loop's second register is its own business.
        let is_first_alone = matches!(
            instruction,
            Instruction::CallMethod { .. } | Instruction::Call { .. } | Instruction::ForNext { .. }
        );
        let count = if is_first_alone { 1 } else { MOST_OPERANDS };
        reads.take(count).collect()
    }

    /// A temporary is known by the source of the instruction that last wrote it.
    fn slot_name(self, pc: usize, slot: usize) -> Option<String> {
        let unit = self.unit();
        if let Some(name) = unit.get().local_names.get(slot.checked_sub(1)?) {
            return Some(name.clone());
        }
        let writer = (0..pc).rfind(|&at| self.fetch(at).effects().writes().any(|register| register == slot as Reg))?;
        let Position { line, end_line, column, end_column } = unit.get().positions[writer];
        let text = source_line(&unit.get().filename, line).filter(|_| line == end_line)?;
        text.get(column as usize..end_column as usize).filter(|part| !part.is_empty()).map(str::to_owned)
    }

    fn kind_of(value: Value) -> String {
        match value.object() {
            _ if let Some(function) = Function::of(value) => format!("function {}", function.qualified_name()),
            _ if let Some(builtin) = Builtin::of(value) => format!("builtin {}", builtin.definition().signature.name),
            _ if let Some(class) = Class::of(value) => format!("class {}", class.qualified_name()),
            _ if let Some(generator) = Generator::of(value) => {
                format!("generator {}", generator.code().qualified_name())
            }
            _ if BigInt::exactly(value).is_some() => "a big int".into(),
            Some(object) if !value.is_float() => record_name(object.record()),
            _ if value == NONE => "None".into(),
            _ => type_name(value),
        }
    }

    fn surprise(self, pc: usize) -> Option<&'static str> {
        use Instruction::*;
        Some(match self.fetch(pc) {
            JumpIf { .. }
            | JumpIfNone { .. }
            | JumpIfCompare { .. }
            | Compare { .. }
            | Is { .. }
            | Contains { .. }
            | Not { .. } => "the condition has come out the other way",
            ForNext { .. } => "the loop has ended at another point, or what it iterates over has done something else",
            LoadItem { .. } | StoreItem { .. } => {
                "the key is missing or present, or the index in another range, unlike before"
            }
            Add { .. } | Subtract { .. } | Multiply { .. } | Binary { .. } => {
                "a number is in another range than before"
            }
            Call { .. } | CallMethod { .. } | CallWithKeywords { .. } => "the call has taken another path",
            LoadGlobal { .. } | LoadCell { .. } | CheckBound { .. } => "a variable holds another type than before",
            ListAppend { .. } => "the list is full",
            _ => return None,
        })
    }
}

/// A display may have thousands.
const MOST_OPERANDS: usize = 4;
