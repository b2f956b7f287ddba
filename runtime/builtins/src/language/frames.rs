//! Frame objects and `locals()`. Invariant: a frame object is the toolkit's own, so it is right wherever its call runs:
//! interpreted, compiled or inlined.

use crate::classes::{address, assigned_flag};
use crate::system::{call_embedded, sys};
use sidewinder_compiler::{CONTEXT, Reg, UnitKind};
use sidewinder_core::prelude::*;
use sidewinder_metainterp::frame_object;

/// A class body's first parameter.
const CLASS_NAMESPACE: usize = 1;

#[collects]
pub(super) fn install(cx: Cx, builtins: Module) {
    builtins.define(cx, definitions![locals]);
    sys().define(cx, definitions![get_frame]);
    let members = definitions![f_back, f_code, f_globals, f_builtins, f_locals, f_lineno, set_f_lineno, f_lasti];
    Type::Frame.class().define(cx, members);
    Type::Frame.class().define(cx, definitions![f_trace, set_f_trace, f_trace_lines, set_f_trace_lines]);
    Type::Frame.class().define(cx, definitions![f_trace_opcodes, set_f_trace_opcodes, f_generator, clear, repr]);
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
    caller_of(cx, this)
}

#[builtin(traced, getter)]
fn f_code(this: FrameObject) -> Code {
    Code::of_frame(this).visible()
}

#[builtin(traced, getter)]
fn f_globals(this: FrameObject) -> Dict {
    Code::of_frame(this).globals()
}

#[builtin(getter)]
fn f_builtins(this: FrameObject) -> Dict {
    Code::of_frame(this).builtins()
}

#[builtin(traced, getter)]
fn f_lineno(cx: Cx, this: FrameObject) -> i64 {
    line_of(cx, this)
}

#[builtin(setter, name = "f_lineno")]
fn set_f_lineno(this: FrameObject, _line: Option<Value>) -> Result<()> {
    Err(if FrameState::ensure(this).is_in_hook() {
        unsupported("jumping by assigning f_lineno")
    } else {
        Type::ValueError.error("f_lineno can only be set in a trace function")
    })
}

#[builtin(traced, getter)]
fn f_trace(this: FrameObject) -> Value {
    FrameState::ensure(this).tracer()
}

#[builtin(traced, setter, name = "f_trace")]
fn set_f_trace(this: FrameObject, tracer: Option<Value>) {
    FrameState::ensure(this).set_tracer(tracer.unwrap_or(NONE));
}

#[builtin(getter)]
fn f_trace_lines(this: FrameObject) -> bool {
    FrameState::ensure(this).traces_lines()
}

#[builtin(setter, name = "f_trace_lines")]
fn set_f_trace_lines(this: FrameObject, flag: Option<Value>) -> Result<()> {
    assigned_flag(flag).map(|flag| FrameState::ensure(this).set_traces_lines(flag))
}

#[builtin(getter)]
fn f_trace_opcodes(this: FrameObject) -> bool {
    FrameState::ensure(this).traces_opcodes()
}

#[builtin(setter, name = "f_trace_opcodes")]
fn set_f_trace_opcodes(this: FrameObject, flag: Option<Value>) -> Result<()> {
    assigned_flag(flag).map(|flag| FrameState::ensure(this).set_traces_opcodes(flag))
}

#[builtin(getter)]
fn f_generator(cx: Cx, this: FrameObject) -> Option<Generator> {
    generator_of(cx, this)
}

#[builtin]
fn clear(cx: Cx, this: FrameObject) -> Result<()> {
    match generator_of(cx, this) {
        _ if this.is_active() => return Err(Type::RuntimeError.error("cannot clear an executing frame")),
        Some(generator) if generator.progress() == Progress::Suspended => {
            return Err(Type::RuntimeError.error("cannot clear a suspended frame"));
        }
        Some(generator) => _ = generator.close(cx)?,
        None => {}
    }
    for local in locals_of(this) {
        this.set(cx, local.slot, Value::NULL);
    }
    FrameState::ensure(this).set_extra_locals(None);
    set_f_trace(this, None);
    Ok(())
}

#[builtin(traced, getter)]
fn f_lasti(cx: Cx, this: FrameObject) -> usize {
    position_of(cx, this) * 2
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
        UnitKind::Module => {
            let context = frame.get(cx, CONTEXT.into());
            Some(Code::of_frame(frame).namespace(context))
        }
        UnitKind::Class => non_null(frame.get(cx, CLASS_NAMESPACE)),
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
    let extra = FrameState::ensure(frame).extra_locals().unwrap_or_else(Dict::empty);
    FrameState::ensure(frame).set_extra_locals(Some(extra));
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
        let held = register_of(cx, frame, self.slot);
        Cell::of(held).filter(|_| self.is_cell)
    }
}

#[builtin]
fn snapshot(cx: Cx, frame: FrameObject) -> Result<Dict> {
    let bound = Dict::empty();
    for local in locals_of(frame) {
        let value = match local.cell(cx, frame) {
            Some(cell) => cell.content(),
            None => register_of(cx, frame, local.slot),
        };
        if !value.is_null() {
            bound.insert_name(cx, local.name, value);
        }
    }
    for (key, value) in
        FrameState::of(frame.data()).and_then(FrameState::extra_locals).map(Dict::to_vec).unwrap_or_default()
    {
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
        None => set_register_of(cx, frame, local.slot, value),
    }
    true
}
