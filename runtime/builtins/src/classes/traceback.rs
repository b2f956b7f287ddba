//! The entries of tracebacks. Invariant: following `tb_next` never leads back to an entry.

use super::exception::optional;
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx) {
    Type::Traceback
        .class()
        .define(cx, definitions![new_traceback, tb_next, set_tb_next, tb_lineno, tb_frame, tb_lasti]);
}

#[builtin(getter)]
fn tb_next(this: Traceback) -> Option<Traceback> {
    this.next()
}

#[builtin(setter, name = "tb_next")]
fn set_tb_next(this: Traceback, value: Option<Value>) -> Result<()> {
    let value = value.ok_or_else(|| Type::TypeError.error("can't delete tb_next attribute"))?;
    let next = optional(value, Traceback::of, &format!("expected traceback object, got '{}'", type_name(value)))?;
    if std::iter::successors(next, |entry| entry.next()).any(|entry| entry == this) {
        return Err(Type::ValueError.error("traceback loop detected"));
    }
    this.set_next(next);
    Ok(())
}

#[builtin(getter)]
fn tb_lineno(this: Traceback) -> i64 {
    this.line()
}

#[builtin(getter)]
fn tb_frame(this: Traceback) -> FrameObject {
    this.frame()
}

/// Offsets count two for an instruction, as CPython's do.
#[builtin(getter)]
fn tb_lasti(this: Traceback) -> usize {
    this.pc() * 2
}

#[builtin(static_method, name = "__new__")]
fn new_traceback(
    _class: Class,
    #[named] tb_next: Value,
    #[named] tb_frame: FrameObject,
    #[named] tb_lasti: i64,
    #[named] tb_lineno: i64,
) -> Result<Traceback> {
    let complaint = format!("expected traceback object or None, got '{}'", type_name(tb_next));
    let pc = (tb_lasti.max(0) as usize / 2).min(Code::of_frame(tb_frame).unit().get().instructions.len() - 1);
    let entry = Traceback::new(optional(tb_next, Traceback::of, &complaint)?, tb_frame, pc);
    entry.set_given_line(if tb_lineno == -1 { Value::NULL } else { from_i64(tb_lineno) });
    Ok(entry)
}
