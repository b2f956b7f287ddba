//! Formulas: code that only reads its names, and each at most once. They are evaluated with new globals time after time,
//! and linking to each would cost more than it saves.
//!
//! Invariant: a formula's *floating* copy is linked to no real globals. It finds every name through the [`Scope`] in its
//! first register, so whoever wants the globals of a call must ask its frame, not its code.

use super::code::builtins_of;
use crate::interpreter::{find_name, undefined};
use crate::prelude::*;
use sidewinder_compiler::CONTEXT;
use sidewinder_metainterp::frame_object;
use std::sync::Arc;

#[object]
pub(crate) struct Scope {
    #[immutable]
    globals: Dict,
    #[immutable]
    pub namespace: Value,
}

#[collects]
impl Scope {
    pub fn load(self, cx: Cx, name: Str) -> Result<Value> {
        let builtins = self.globals().get_name(Name::Builtins.str()).filter(|&own| Module::of(own).is_none());
        let builtins = builtins.unwrap_or_else(|| builtins_of(self.globals()).value());
        let mut found = find_name(cx, self.namespace(), name)?;
        if found.is_none() && self.namespace() != self.globals().value() {
            found = find_name(cx, self.globals().value(), name)?;
        }
        if found.is_none() {
            found = find_name(cx, builtins, name)?;
        }
        found.ok_or_else(|| undefined(name))
    }
}

#[collects]
impl Code {
    /// Runs the code of a module, or of an expression, whatever globals it is linked to.
    pub fn evaluate_in(self, cx: Cx, globals: Dict, namespace: Value) -> Result<Value> {
        match self.visible().floating_copy() {
            Some(copy) => copy.evaluate(cx, Scope::new(globals, namespace).value()),
            None => self.linked_to(globals, namespace != globals.value()).evaluate(cx, namespace),
        }
    }

    fn floating_copy(self) -> Option<Code> {
        if self.floating().is_none() && self.unit().get().is_formula() {
            let copy = Code::link(&Arc::new(self.unit().get().with_own_namespace()), Dict::empty());
            copy.set_original(Some(self));
            self.set_floating(Some(copy));
        }
        self.floating()
    }
}

#[residual(pure)]
fn is_floating(code: Code) -> bool {
    code.visible().floating() == Some(code)
}

/// `f_globals`.
#[traced]
pub fn globals_of(cx: Cx, frame: FrameObject) -> Dict {
    let code = Code::of_frame(frame);
    if is_floating(code)
        && let Some(scope) = Scope::of(frame.get(cx, CONTEXT as usize))
    {
        return scope.globals();
    }
    code.globals()
}

/// `f_builtins`.
#[collects]
pub fn builtins_of_frame(cx: Cx, frame: FrameObject) -> Dict {
    if is_floating(Code::of_frame(frame)) {
        builtins_of(globals_of(cx, frame))
    } else {
        Code::of_frame(frame).builtins()
    }
}

/// Those of the innermost Python call.
#[traced]
pub fn running_globals(cx: Cx) -> Option<Dict> {
    let code = Code::running(cx)?;
    Some(if is_floating(code) { globals_of(cx, frame_object(cx, 0)?) } else { code.globals() })
}
