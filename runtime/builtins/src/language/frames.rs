//! Frame objects and `locals()`. Invariant: a frame object is the toolkit's own, so it is right wherever its call runs:
//! interpreted, compiled or inlined.

use crate::classes::{address, assigned_flag};
use crate::system::{call_embedded, sys};
use sidewinder_compiler::{CONTEXT, Jump, Reg, UnitKind};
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
    match visible_frame(cx, promote(depth.unwrap_or(0).max(0)) as usize) {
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
fn f_globals(cx: Cx, this: FrameObject) -> Dict {
    globals_of(cx, this)
}

#[builtin(getter)]
fn f_builtins(cx: Cx, this: FrameObject) -> Dict {
    builtins_of_frame(cx, this)
}

#[builtin(traced, getter)]
fn f_lineno(cx: Cx, this: FrameObject) -> i64 {
    line_of(cx, this)
}

#[builtin(setter, name = "f_lineno")]
fn set_f_lineno(cx: Cx, this: FrameObject, line: Option<Value>) -> Result<()> {
    let line = line.ok_or_else(|| Type::AttributeError.error("cannot delete attribute"))?;
    let line = line.int().ok_or_else(|| Type::ValueError.error("lineno must be an integer"))?;
    let (state, code) = (FrameState::ensure(this), Code::of_frame(this));
    let planned = match state.next_pc() {
        _ if !state.is_in_hook() => Err("f_lineno can only be set in a trace function".into()),
        CANNOT_JUMP if state.tracer() == NONE => Err("can't jump from the 'call' trace event of a new frame".into()),
        CANNOT_JUMP => Err("can only jump from a 'line' trace event".into()),
        pc => code.unit().get().plan_jump(pc as u32, line),
    };
    let Jump { target, formerly_handled } = planned.map_err(|reason| Type::ValueError.error(reason))?;
    // The compiler has left out the checks of the variables that it knew to be bound.
    let is_needed = |local: &Local| !local.is_cell && code.unit().get().is_live(target, local.slot as Reg);
    let needed: Vec<Local> = locals_of(this).into_iter().filter(is_needed).collect();
    for local in needed {
        if this.get(cx, local.slot).is_null() {
            this.set(cx, local.slot, NONE);
        }
    }
    if let Some(register) = formerly_handled {
        let handled = this.get(cx, register.into());
        vm().set_handled(handled);
    }
    state.set_next_pc(target as usize);
    state.set_last_line(code.line_at(target as usize));
    Ok(())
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
    // Temporaries too, which may hold what was an argument.
    for register in 1..f_code(this).unit().get().register_count {
        this.set(cx, register.into(), Value::NULL);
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

/// The mapping that a module's or class's names are in. A function has none, and nor has a running comprehension.
#[collects]
fn namespace_of(cx: Cx, frame: FrameObject) -> Option<Value> {
    let kind = f_code(frame).unit().get().kind;
    if matches!(kind, UnitKind::Module | UnitKind::Class) {
        for local in locals_of(frame) {
            if !frame.get(cx, local.slot).is_null() {
                return None;
            }
        }
    }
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
    let frame = frame_object(cx, 0).ok_or_else(|| Type::SystemError.error("locals(): no current frame"))?;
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

/// A named local of a function or of a comprehension.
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
    let is_function = !matches!(unit.kind, UnitKind::Module | UnitKind::Class);
    let is_shown = |(_, register): &(&String, Reg)| is_function || unit.inlined_variables.contains(register);
    unit.local_names.iter().zip(1..).filter(is_shown).map(local).collect()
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
