//! Code objects: a compiled unit, linked to one heap and one dict of globals.
//!
//! Invariant: the globals belong to the code, not to the function. So a trace that knows the code knows them too.

use crate::prelude::*;
use sidewinder_compiler::{CodeUnit, Constant, Instruction};
use sidewinder_gc::Native;
use sidewinder_metainterp::{Counters, Program, call_position};
use std::sync::Arc;

#[object(old)]
pub struct Code {
    #[immutable]
    pub unit: Native<Arc<CodeUnit>>,
    #[immutable]
    pub globals: Dict,
    /// What `__builtins__` was among the globals when it was linked.
    #[immutable]
    pub builtins: Dict,
    #[immutable]
    pub name: Str,
    #[immutable]
    pub qualified_name: Str,
    #[immutable]
    pub doc: Value,
    #[immutable]
    constants: Tuple,
    #[immutable]
    names: Tuple,
    /// For each name, its binding among the globals and among the builtins, once they have been needed.
    #[immutable]
    bindings: Array,
    /// For each attribute site, the plan that it last used.
    #[immutable]
    pub(crate) sites: PlanCache,
    #[immutable]
    children: Array,
    #[immutable]
    hotness: Counters,
    #[immutable]
    pub(crate) frame_length: usize,
    /// How many arguments fill the parameters in order, if there are no other kinds. Otherwise no call has so many.
    #[immutable]
    pub(crate) plain_arity: usize,
    /// Whether any function that was made with it has been assigned other code.
    #[quasi_immutable]
    pub(crate) is_replaced: bool,
    #[immutable]
    instructions: [Instruction],
}

impl Code {
    pub fn link(unit: &Arc<CodeUnit>, globals: Dict) -> Result<Code> {
        let own = globals.get_name(Name::Builtins.str());
        let builtins =
            own.and_then(|own| Dict::of(own).or(Module::of(own).map(Module::dict))).unwrap_or(vm().builtins());
        globals.make_namespace();
        builtins.make_namespace();
        let constants = Tuple::new(&unit.constants.iter().map(materialize).collect::<Result<Vec<_>>>()?);
        let names = Tuple::new(&unit.names.iter().map(|name| Str::interned(name).value()).collect::<Vec<_>>());
        let doc = unit.doc.as_ref().map_or(NONE, |doc| Str::from_units(doc).value());
        let [bindings, children] = [unit.names.len() * 2, unit.children.len()].map(Array::new);
        let plain_arity =
            if unit.parameter_count() == unit.positional_count { unit.positional_count.into() } else { usize::MAX };
        Ok(Code::new(
            Native::new(unit.clone()),
            globals,
            builtins,
            Str::interned(&unit.name),
            Str::from_text(&unit.qualified_name),
            doc,
            constants,
            names,
            bindings,
            PlanCache::new(unit.sites.len()),
            children,
            Counters::for_instructions(unit.instructions.len()),
            unit.register_count.into(),
            plain_arity,
            false,
            &unit.instructions,
        ))
    }
}

#[traced]
impl Code {
    /// That of the innermost Python call. There is none while the command itself calls a builtin.
    pub fn running(cx: Cx) -> Option<Code> {
        Code::of(call_position(cx, 0)?.0)
    }

    pub fn of_frame(frame: FrameObject) -> Code {
        if let Some(code) = Code::of(frame.code()) { code } else { unreachable!("there is one portal") }
    }
}

pub fn materialize(constant: &Constant) -> Result<Value> {
    Ok(match constant {
        Constant::None => NONE,
        Constant::Ellipsis => ELLIPSIS,
        Constant::Bool(flag) => from_bool(*flag),
        Constant::Int(n) => from_i64(*n),
        Constant::BigInt(n) => from_big(n)?,
        Constant::Float(x) => Value::from_f64(*x),
        Constant::Complex(x, y) => Complex::new(*x, *y).value(),
        Constant::FrozenSet(items) => FrozenSet::new(Set::from_distinct(items.iter().map(materialize))?).value(),
        Constant::Str(codes) if let [code] = codes[..] => Str::character(code).intern().value(),
        Constant::Str(codes) if sidewinder_text::chars::is_identifier(codes) => Str::from_units(codes).intern().value(),
        Constant::Str(codes) => Str::from_units(codes).value(),
        Constant::Bytes(bytes) => Bytes::new(bytes).value(),
        Constant::Tuple(items) => Tuple::new(&items.iter().map(materialize).collect::<Result<Vec<_>>>()?).value(),
    })
}

/// What a call needs to know to bind its arguments.
#[derive(Clone, Copy, Data)]
pub(crate) struct Parameters {
    pub positional: usize,
    pub keyword_only: usize,
    pub has_varargs: bool,
    pub has_varkeywords: bool,
}

/// The unit never changes, so all that is asked of it is pure.
#[residual(pure)]
impl Code {
    #[inline(always)]
    pub(crate) fn fetch(self, pc: usize) -> Instruction {
        self.get(pc)
    }

    #[inline(always)]
    pub(crate) fn constant(self, index: u32) -> Value {
        self.constants().get(index as usize)
    }

    #[inline(always)]
    pub(crate) fn name_at(self, index: u32) -> Str {
        Str::of(self.names().get(index as usize)).expect("names are strings")
    }

    #[inline]
    pub(crate) fn site_name(self, site: u32) -> Str {
        self.name_at(self.unit().get().sites[site as usize])
    }

    #[inline(always)]
    pub(crate) fn binding(self, name: u32, builtin: bool) -> Binding {
        let index = name as usize * 2 + usize::from(builtin);
        Binding::of(self.bindings().get(index)).unwrap_or_else(|| self.bind(name, builtin, index))
    }

    #[cold]
    fn bind(self, name: u32, builtin: bool, index: usize) -> Binding {
        let binding = if builtin { self.builtins() } else { self.globals() }.binding(self.name_at(name));
        self.bindings().set(index, binding.value());
        binding
    }

    /// `None` if it cannot be linked.
    pub(crate) fn child(self, index: u32) -> Option<Code> {
        Code::of(self.children().get(index as usize)).or_else(|| {
            let child = Code::link(&self.unit().get().children[index as usize], self.globals()).ok()?;
            self.children().set(index as usize, child.value());
            Some(child)
        })
    }

    /// The handler's pc, and the register for the exception.
    pub(crate) fn handler(self, pc: usize) -> Option<(usize, usize)> {
        self.unit().get().handler(pc as u32).map(|handler| (handler.target as usize, handler.exception.into()))
    }

    #[inline]
    pub(crate) fn first_temporary(self) -> usize {
        self.unit().get().free_variables.end.into()
    }

    #[inline]
    pub(crate) fn has_handlers(self) -> bool {
        self.unit().get().handles_exceptions
    }

    #[inline]
    pub(crate) fn parameters(self) -> Parameters {
        let CodeUnit { positional_count, keyword_only_count, has_varargs, has_varkeywords, .. } = **self.unit().get();
        Parameters {
            positional: positional_count.into(),
            keyword_only: keyword_only_count.into(),
            has_varargs,
            has_varkeywords,
        }
    }

    /// The register that the keyword argument `name` goes to.
    pub(crate) fn keyword_register(self, name: Value) -> Option<usize> {
        let (unit, name) = (self.unit(), Str::of(name)?);
        let unit = unit.get();
        let mut named =
            usize::from(unit.positional_only_count)..usize::from(unit.positional_count + unit.keyword_only_count);
        named.find(|&index| name.is(&unit.local_names[index])).map(|index| index + 1)
    }

    pub(crate) fn local_name(self, register: usize) -> Str {
        Str::interned(&self.unit().get().local_names[register - 1])
    }
}

#[residual(writes())]
impl Code {
    #[cold]
    pub(crate) fn child_error(self, index: u32) -> Exception {
        Code::link(&self.unit().get().children[index as usize], self.globals()).err().unwrap_or_else(memory_error)
    }
}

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

    fn describe(self, pc: usize) -> String {
        let unit = self.unit();
        let (unit, line) = (unit.get(), unit.get().positions[pc].line);
        let text = source_line(&unit.filename, line).unwrap_or_default();
        format!("{}:{line} in {}: {}", unit.filename, unit.qualified_name, text.trim())
    }
}

const SOURCES: &str = "sources";

/// Keeps a source text for tracebacks and the JIT's log, which must show what ran, whatever the file says by now.
#[collects]
pub fn remember_source(cx: Cx, filename: Str, source: String) {
    let sources = vm().extensions().get_name(Str::interned(SOURCES)).and_then(Dict::of).unwrap_or_else(Dict::empty);
    vm().extensions().insert_name(cx, Str::interned(SOURCES), sources.value());
    let lines: Vec<_> = source.lines().map(|line| Str::from_text(line).value()).collect();
    sources.insert_name(cx, filename, Tuple::new(&lines).value());
}

/// Lines count from one.
pub fn source_line(filename: &str, line: u32) -> Option<String> {
    let sources = Dict::of(vm().extensions().get_name(Str::from_text(SOURCES))?)?;
    let lines = Tuple::of(sources.get_name(Str::from_text(filename))?)?;
    Str::of(*lines.items().get((line as usize).checked_sub(1)?)?).map(|line| line.to_string())
}
