//! What the functions that one `def` makes have in common. Invariant: its code is linked when that is first needed, which
//! for most functions is never.

use super::code::docstring;
use crate::prelude::*;
use sidewinder_compiler::CodeUnit;
use std::sync::Arc;

#[object(old)]
pub(crate) struct Blueprint {
    /// The code that defines it, with its index there. That is its own code if it has been linked from the start.
    #[immutable]
    pub parent: Code,
    #[immutable]
    index: u32,
    #[immutable]
    pub name: Str,
    #[immutable]
    pub qualified_name: Str,
    linked: Option<Code>,
    /// Whether any function that was made from it has been assigned other code.
    #[quasi_immutable]
    pub is_replaced: bool,
}

impl Blueprint {
    pub fn of_child(parent: Code, index: u32) -> Blueprint {
        let unit = parent.unit();
        let child = &unit.get().children[index as usize];
        Blueprint::new(parent, index, Str::from_text(&child.name), Str::from_text(&child.qualified_name), None, false)
    }

    pub fn of_code(code: Code) -> Blueprint {
        Blueprint::new(code, 0, code.name(), code.qualified_name(), Some(code), false)
    }

    fn unit(self) -> Arc<CodeUnit> {
        self.parent().unit().get().children[self.index() as usize].unit().clone()
    }

    pub fn doc(self) -> Value {
        self.linked().map_or_else(|| docstring(&self.unit()), Code::doc)
    }

    #[cold]
    fn link(self) -> Code {
        let code = Code::link_named(&self.unit(), self.parent().globals(), self.name(), self.qualified_name());
        self.set_linked(Some(code));
        code
    }
}

#[residual(pure)]
impl Blueprint {
    #[inline(always)]
    pub fn code(self) -> Code {
        self.linked().unwrap_or_else(|| self.link())
    }
}
