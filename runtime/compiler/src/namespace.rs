//! `exec` and `eval` with locals of their own. A module's unit is compiled for the usual case, where its names are
//! globals, and is rewritten for this one.

use crate::instruction::{CONTEXT, Instruction, NameIndex};
use crate::unit::CodeUnit;

impl CodeUnit {
    /// Whether a module's unit runs straight through, and does nothing with its globals but read them.
    pub fn is_formula(&self) -> bool {
        use Instruction::*;
        let needs_linking = |instruction: &Instruction| {
            matches!(
                instruction,
                Loop { .. }
                    | StoreGlobal { .. }
                    | DeleteGlobal { .. }
                    | Import { .. }
                    | MakeFunction { .. }
                    | LoadBuildClass { .. }
            )
        };
        self.declared_globals.is_empty() && !self.instructions.iter().any(needs_linking)
    }

    /// A copy of a module's unit whose names are in the mapping that [`CONTEXT`] holds.
    pub fn with_own_namespace(&self) -> CodeUnit {
        let is_local = |name: NameIndex| !self.declared_globals.contains(&self.names[name as usize]);
        let namespace = CONTEXT;
        let rewrite = |&instruction| match instruction {
            Instruction::LoadGlobal { dst, name } if is_local(name) => Instruction::LoadName { dst, namespace, name },
            Instruction::StoreGlobal { src, name } if is_local(name) => Instruction::StoreName { src, namespace, name },
            Instruction::DeleteGlobal { name } if is_local(name) => Instruction::DeleteName { namespace, name },
            other => other,
        };
        let instructions = self.instructions.iter().map(rewrite).collect();
        CodeUnit { instructions, liveness: Default::default(), ..self.clone() }
    }
}
