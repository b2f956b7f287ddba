//! Frame objects and `locals()`. Invariant: a frame object is the toolkit's own, so it is right wherever its call runs:
//! interpreted, compiled or inlined. Its `data` holds the extra locals that were written through `f_locals`.

use crate::classes::address;
use crate::system::{call_embedded, sys};
use sidewinder_compiler::{CONTEXT, Instruction, Reg, UnitKind};
use sidewinder_core::prelude::*;
use sidewinder_metainterp::frame_object;

/// A class body's first parameter.
const CLASS_NAMESPACE: usize = 1;

#[collects]
pub(super) fn install(cx: Cx, builtins: Module) {
    builtins.define(cx, definitions![locals]);
    sys().define(cx, definitions![get_frame]);
    let members = definitions![f_back, f_code, f_globals, f_builtins, f_locals, f_lineno, f_lasti, repr];
    Type::Frame.class().define(cx, members);
}

#[builtin(traced, name = "_getframe")]
fn get_frame(cx: Cx, depth: Option<i64>) -> Result<FrameObject> {
    match frame_object(cx, promote(depth.unwrap_or(0).max(0)) as usize) {
        Some(frame) => Ok(frame),
        None => Err(Type::ValueError.fixed_error("call stack is not deep enough")),
    }
}

#[builtin(traced, getter)]
fn f_back(cx: Cx, this: FrameObject) -> Option<FrameObject> {
    this.caller(cx)
}

#[builtin(traced, getter)]
fn f_code(this: FrameObject) -> Code {
    Code::of_frame(this)
}

#[builtin(traced, getter)]
fn f_globals(this: FrameObject) -> Dict {
    f_code(this).globals()
}

#[builtin(getter)]
fn f_builtins(this: FrameObject) -> Dict {
    f_code(this).builtins()
}

#[builtin(traced, getter)]
fn f_lineno(cx: Cx, this: FrameObject) -> i64 {
    let pc = position(cx, this);
    line_at(f_code(this), pc)
}

/// The pc that Python sees. A call that ended by passing an exception on is where that exception reached it.
#[traced]
#[inline]
fn position(cx: Cx, frame: FrameObject) -> usize {
    if frame.is_active() { frame.pc(cx) } else { last_position(cx, frame) }
}

#[residual]
fn last_position(cx: Cx, frame: FrameObject) -> usize {
    let pc = frame.pc(cx);
    let last = f_code(frame).unit().get().instructions[pc];
    let Instruction::Reraise { exception } = last else { return pc };
    let passed_on = Exception::of(frame.get(cx, exception.into()));
    let mut entries = std::iter::successors(passed_on.and_then(Exception::traceback), |entry| entry.next());
    entries.find(|entry| entry.frame() == frame).map_or(pc, Traceback::pc)
}

#[residual(pure)]
fn line_at(code: Code, pc: usize) -> i64 {
    code.unit().get().positions[pc].line.into()
}

#[builtin(traced, getter)]
fn f_lasti(cx: Cx, this: FrameObject) -> usize {
    position(cx, this) * 2
}

#[builtin(name = "__repr__")]
fn repr(cx: Cx, this: FrameObject) -> Str {
    let line = f_lineno(cx, this);
    let (code, at) = (f_code(this), address(this.value()));
    format!("<frame at {at}, file '{}', line {line}, code {}>", code.unit().get().filename, code.name()).into()
}

/// The mapping that a module's or class's names are in. A function has none.
#[collects]
fn namespace_of(cx: Cx, frame: FrameObject) -> Option<Value> {
    let kind = f_code(frame).unit().get().kind;
    match kind {
        UnitKind::Module => Some(frame.get(cx, CONTEXT.into())),
        UnitKind::Class => Some(frame.get(cx, CLASS_NAMESPACE)),
        _ => None,
    }
}

#[builtin]
pub(crate) fn locals(cx: Cx) -> Result<Value> {
    let frame = get_frame(cx, None)?;
    match namespace_of(cx, frame) {
        Some(namespace) => Ok(namespace),
        None => Ok(snapshot(cx, frame)?.value()),
    }
}

#[builtin(getter)]
fn f_locals(cx: Cx, this: FrameObject) -> Result<Value> {
    if let Some(namespace) = namespace_of(cx, this) {
        return Ok(namespace);
    }
    let [read, write] = const { [&snapshot::DEFINITION, &assign::DEFINITION] };
    let bind = |definition| Method::new(Builtin::function(definition, None).value(), this.value()).value();
    let arguments: Vec<Value> = vec![bind(read), bind(write), extra_locals(this).value()];
    call_embedded(cx, "_frames", "FrameLocalsProxy", arguments)
}

fn extra_locals(frame: FrameObject) -> Dict {
    let extra = Dict::of(frame.data()).unwrap_or_else(Dict::empty);
    frame.set_data(extra.value());
    extra
}

/// A named local of a function.
#[derive(Clone, Copy, Root)]
struct Local {
    name: Str,
    slot: usize,
    is_cell: bool,
}

fn locals_of(frame: FrameObject) -> Vec<Local> {
    let unit = f_code(frame).unit().get().clone();
    let cells = unit.cells();
    let local = |(name, register): (&String, Reg)| Local {
        name: Str::interned(name),
        slot: register.into(),
        is_cell: cells.contains(&register),
    };
    unit.local_names.iter().zip(1..).map(local).collect()
}

#[collects]
impl Local {
    fn cell(self, cx: Cx, frame: FrameObject) -> Option<Cell> {
        let held = frame.get(cx, self.slot);
        Cell::of(held).filter(|_| self.is_cell)
    }
}

#[builtin]
fn snapshot(cx: Cx, frame: FrameObject) -> Result<Dict> {
    let bound = Dict::empty();
    for local in locals_of(frame) {
        let value = match local.cell(cx, frame) {
            Some(cell) => cell.content(),
            None => frame.get(cx, local.slot),
        };
        if !value.is_null() {
            bound.insert_name(cx, local.name, value);
        }
    }
    for (key, value) in Dict::of(frame.data()).map(Dict::to_vec).unwrap_or_default() {
        bound.insert(cx, key, value)?;
    }
    Ok(bound)
}

/// Says whether `key` names a variable. With no value, it only asks.
#[builtin]
fn assign(cx: Cx, frame: FrameObject, key: Value, value: Option<Value>) -> bool {
    let named = locals_of(frame).into_iter().find(|local| Str::of(key).is_some_and(|key| key.equals(local.name)));
    let Some((local, value)) = named.zip(value) else { return named.is_some() };
    match local.cell(cx, frame) {
        Some(cell) => cell.set_content(value),
        None => frame.set(cx, local.slot, value),
    }
    true
}
