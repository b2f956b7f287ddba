//! Code objects: a compiled unit, linked to one heap and one dict of globals.
//!
//! Invariant: the globals belong to the code, not to the function. So a trace that knows the code knows them too.

use crate::prelude::*;
use sidewinder_compiler::{CodeUnit, Constant, Instruction, UnitKind};
use sidewinder_gc::{ExternalMemory, Native, Weak};
use sidewinder_metainterp::{Counters, call_position};
use std::sync::Arc;

/// Code from a file whose name starts with this is a part of the runtime, and hooks never hear of it.
pub const EMBEDDED_PREFIX: &str = "<embedded ";
/// Code that has been observed so often stays so, or each hook that is set for a moment would invalidate its traces.
const MAX_OBSERVATIONS: u8 = 3;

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
    /// Of the parameters that are not `*args` or `**kwargs`.
    #[immutable]
    parameter_names: Tuple,
    /// For each name, its binding among the globals and among the builtins, once they have been needed.
    #[immutable]
    bindings: Array,
    /// For each attribute site, the plan that it last used.
    #[immutable]
    pub(crate) sites: PlanCache,
    /// The [`Blueprint`] of each function that it defines, once that has been needed.
    #[immutable]
    children: Array,
    #[immutable]
    pub(super) hotness: Counters,
    #[immutable]
    pub(crate) frame_length: usize,
    /// How many arguments fill the parameters in order, if there are no other kinds. Otherwise no call has so many.
    #[immutable]
    pub(crate) plain_arity: usize,
    #[immutable]
    outline: Outline,
    /// The number of its instructions, or zero while it is observed.
    #[quasi_immutable]
    unobserved_length: usize,
    observations: u8,
    /// The code object that Python knows it as, if it was linked again for other globals.
    pub original: Option<Code>,
    /// The copy that was linked last.
    last_copy: Option<Weak>,
    /// The copy that needs no linking, if it is a formula. See [`Scope`].
    #[zeroed]
    pub(super) floating: Option<Code>,
    /// For the memory of its unit and of all those inside, if it is the outermost.
    #[zeroed]
    claim: Option<Native<ExternalMemory>>,
    #[immutable]
    instructions: [Instruction],
}

impl Code {
    pub fn link(unit: &Arc<CodeUnit>, globals: Dict) -> Code {
        let code = Code::link_named(unit, globals, Str::from_text(&unit.name), Str::from_text(&unit.qualified_name));
        code.set_claim(Some(Native::new(ExternalMemory::new(unit.footprint()))));
        code
    }

    /// The names are the unit's. Sharing them with its functions shows at a glance that one has not been renamed.
    pub(super) fn link_named(unit: &Arc<CodeUnit>, globals: Dict, name: Str, qualified_name: Str) -> Code {
        let named_parameters = usize::from(unit.positional_count + unit.keyword_only_count);
        let [names, parameter_names] = [&unit.names[..], &unit.local_names[..named_parameters]]
            .map(|names| Tuple::collect(names.iter().map(|name| Str::from_text(name).intern().value())));
        let tables = [Tuple::collect(unit.constants.iter().map(materialize)), names, parameter_names];
        Code::assemble(Native::new(unit.clone()), globals, [name, qualified_name], docstring(unit), tables)
    }

    /// All but `globals` may be shared with other code that has the unit.
    fn assemble(
        held: Native<Arc<CodeUnit>>,
        globals: Dict,
        [name, qualified_name]: [Str; 2],
        doc: Value,
        [constants, names, parameter_names]: [Tuple; 3],
    ) -> Code {
        let (unit, builtins) = (held.get(), builtins_of(globals));
        globals.make_namespace();
        builtins.make_namespace();
        let [bindings, children] = [unit.names.len() * 2, unit.children.len()].map(Array::new);
        let plain_arity =
            if unit.parameter_count() == unit.positional_count { unit.positional_count.into() } else { usize::MAX };
        let code = Code::new(
            held,
            globals,
            builtins,
            name,
            qualified_name,
            doc,
            constants,
            names,
            parameter_names,
            bindings,
            PlanCache::new(unit.sites.len()),
            children,
            Counters::for_instructions(unit.instructions.len()),
            unit.register_count.into(),
            plain_arity,
            Outline::of(unit),
            0,
            0,
            None,
            None,
            &unit.instructions,
        );
        if code.is_embedded() || !vm().hooks().are_set() && vm().hooks().note_unobserved(code).is_ok() {
            code.store_unobserved_length(code.len());
        }
        code
    }

    /// This code, to run with `globals`. If it is a module's, its names may be in a mapping of their own.
    pub fn linked_to(self, globals: Dict, has_own_namespace: bool) -> Code {
        let original = self.visible();
        let fits = |code: &Code| {
            let is_rewritten = !Arc::ptr_eq(code.unit().get(), original.unit().get());
            code.globals() == globals && code.builtins() == builtins_of(globals) && is_rewritten == has_own_namespace
        };
        let last = original.last_copy().and_then(|last| Code::of(last.target()?.value()));
        if let Some(linked) = [Some(self), Some(original), last].into_iter().flatten().find(fits) {
            return linked;
        }
        let copy = if has_own_namespace {
            Code::link(&Arc::new(original.unit().get().with_own_namespace()), globals)
        } else {
            let tables = [original.constants(), original.names(), original.parameter_names()];
            Code::assemble(
                original.unit(),
                globals,
                [original.name(), original.qualified_name()],
                original.doc(),
                tables,
            )
        };
        copy.set_original(Some(original));
        original.set_last_copy(Some(Weak::to(copy.object())));
        copy
    }

    /// `co_consts`: its docstring, its constants, and the code of what it defines.
    pub fn all_constants(self) -> Vec<Value> {
        let unit = self.unit().get().clone();
        let mut all: Vec<Value> = Some(self.doc()).filter(|&doc| doc != NONE).into_iter().collect();
        let small = unit.instructions.iter().filter_map(|instruction| match instruction {
            Instruction::LoadInt { value, .. } => Some(*value),
            _ => None,
        });
        all.extend(small.collect::<std::collections::BTreeSet<_>>().into_iter().map(Value::from_i32));
        all.extend(self.constants().items());
        all.extend((0..unit.children.len() as u32).map(|index| self.child(index).code().value()));
        all
    }
}

pub(super) fn docstring(unit: &CodeUnit) -> Value {
    unit.doc.as_ref().map_or(NONE, |doc| Str::from_units(doc).value())
}

/// If `__builtins__` is some other object, names are looked up in that by subscript, and this is empty.
pub(super) fn builtins_of(globals: Dict) -> Dict {
    let Some(own) = globals.get_name(Name::Builtins.str()) else { return vm().builtins() };
    Dict::of(own).or(Module::of(own).map(Module::dict)).unwrap_or_else(Dict::empty)
}

#[residual]
impl Code {
    pub(crate) fn start_observing(self, cx: Cx) {
        self.set_observations(self.observations() + 1);
        self.set_unobserved_length(cx, 0);
    }

    pub(crate) fn stop_observing(self, cx: Cx) {
        if vm().hooks().note_unobserved(self).is_ok() {
            self.set_unobserved_length(cx, self.len());
        }
    }
}

#[traced]
impl Code {
    #[inline(always)]
    pub fn visible(self) -> Code {
        self.original().unwrap_or(self)
    }

    #[inline(always)]
    pub(crate) fn is_observed(self) -> bool {
        self.unobserved_length() == 0
    }

    pub(crate) fn stays_observed(self) -> bool {
        self.observations() >= MAX_OBSERVATIONS
    }

    /// Unlike `is_observed`, it spares `fetch` its check of `pc`.
    #[inline(always)]
    pub(crate) fn is_unobserved_at(self, pc: usize) -> bool {
        if pc >= self.unobserved_length() {
            return false;
        }
        if !tracing() {
            // SAFETY: `unobserved_length` is the length or zero, and only this module writes it.
            unsafe { std::hint::assert_unchecked(pc < self.len()) };
        }
        true
    }

    /// What the names of a module's code are in. `context` is its first register.
    pub fn namespace(self, context: Value) -> Value {
        match Scope::of(context) {
            Some(scope) => scope.namespace(),
            None if Function::of(context).is_some() => self.globals().value(),
            None => context,
        }
    }

    /// That of the innermost Python call. There is none while the command itself calls a builtin.
    pub fn running(cx: Cx) -> Option<Code> {
        Code::of(call_position(cx, 0)?.0)
    }

    pub fn of_frame(frame: FrameObject) -> Code {
        if let Some(code) = Code::of(frame.code()) { code } else { unreachable!("there is one portal") }
    }
}

pub fn materialize(constant: &Constant) -> Value {
    match constant {
        Constant::None => NONE,
        Constant::Ellipsis => ELLIPSIS,
        Constant::Bool(flag) => from_bool(*flag),
        Constant::Int(n) => from_i64(*n),
        Constant::BigInt(n) => BigInt::constant(n).value(),
        Constant::Float(x) => Value::from_f64(*x),
        Constant::Complex(x, y) => Complex::new(*x, *y).value(),
        Constant::FrozenSet(items) => Set::of_constants(items.iter().map(materialize)).frozen().value(),
        Constant::Str(codes) if codes.len() == 1 || codes.iter().all(|&code| is_name_character(code)) => {
            Str::from_units(codes).intern().value()
        }
        Constant::Str(codes) => Str::from_units(codes).value(),
        Constant::Bytes(bytes) => Bytes::new(bytes).value(),
        Constant::Tuple(items) => Tuple::collect(items.iter().map(materialize)).value(),
    }
}

fn is_name_character(code: u32) -> bool {
    u8::try_from(code).is_ok_and(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// What a call needs to know to bind its arguments.
#[derive(Clone, Copy, Data)]
pub(crate) struct Parameters {
    pub positional: usize,
    pub keyword_only: usize,
    pub has_varargs: bool,
    pub has_varkeywords: bool,
}

/// What every call and every resumption asks of the unit, which is three loads further away.
#[derive(Clone, Copy)]
struct Outline {
    kind: UnitKind,
    handles_exceptions: bool,
    has_varargs: bool,
    has_varkeywords: bool,
    positional: u16,
    positional_only: u16,
    keyword_only: u16,
}

sidewinder_gc::plain!(Outline);

impl Outline {
    fn of(unit: &CodeUnit) -> Outline {
        Outline {
            kind: unit.kind,
            handles_exceptions: unit.handles_exceptions,
            has_varargs: unit.has_varargs,
            has_varkeywords: unit.has_varkeywords,
            positional: unit.positional_count,
            positional_only: unit.positional_only_count,
            keyword_only: unit.keyword_only_count,
        }
    }
}

impl Code {
    #[inline(always)]
    pub(crate) fn kind(self) -> UnitKind {
        self.outline().kind
    }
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
        let is_plain = [self.globals(), self.builtins()].iter().all(|dict| dict.record().is_default());
        let namespace = if builtin { self.builtins() } else { self.globals() };
        // A name that seems unbound is looked up the slow way, which heeds a subclass's methods.
        let binding = if is_plain { namespace.binding(self.name_at(name)) } else { Binding::holding(Value::NULL) };
        self.bindings().set(index, binding.value());
        binding
    }

    #[inline]
    pub(crate) fn child(self, index: u32) -> Blueprint {
        Blueprint::of(self.children().get(index as usize)).unwrap_or_else(|| {
            let child = Blueprint::of_child(self, index);
            self.children().set(index as usize, child.value());
            child
        })
    }

    /// The handler's pc, and the register for the exception.
    pub(crate) fn handler(self, pc: usize) -> Option<(usize, usize)> {
        self.unit().get().handler(pc as u32).map(|handler| (handler.target as usize, handler.exception.into()))
    }

    pub fn line_at(self, pc: usize) -> i64 {
        self.unit().get().positions[pc].line.into()
    }

    /// The line that a call is at before it has done anything.
    pub(crate) fn starting_line(self) -> i64 {
        if self.kind() == UnitKind::Module { 0 } else { self.unit().get().first_line.into() }
    }

    /// The instructions that run before a call counts as started.
    pub(crate) fn prologue_length(self) -> usize {
        let sets_up =
            |at| matches!(self.fetch(at), Instruction::CopyFreeVariables { .. } | Instruction::MakeCell { .. });
        let is_over = |&at: &usize| match self.kind().suspends() {
            true => matches!(self.fetch(at), Instruction::Resume { .. }),
            false => !sets_up(at),
        };
        (0..self.len()).find(is_over).unwrap_or(0)
    }

    /// Whether it is a part of the runtime, which tracebacks leave out as they do builtins.
    pub fn is_embedded(self) -> bool {
        self.unit().get().filename.starts_with(EMBEDDED_PREFIX)
    }

    #[inline]
    pub(crate) fn first_temporary(self) -> usize {
        self.unit().get().free_variables.end.into()
    }

    #[inline]
    pub(crate) fn has_handlers(self) -> bool {
        self.outline().handles_exceptions
    }

    #[inline]
    pub(crate) fn parameters(self) -> Parameters {
        let Outline { positional, keyword_only, has_varargs, has_varkeywords, .. } = self.outline();
        Parameters { positional: positional.into(), keyword_only: keyword_only.into(), has_varargs, has_varkeywords }
    }

    /// The register that the keyword argument `name` goes to.
    pub(crate) fn keyword_register(self, name: Value) -> Option<usize> {
        let (names, name) = (self.parameter_names(), Str::of(name)?.intern().value());
        (self.outline().positional_only.into()..names.len()).find(|&at| names.get(at) == name).map(|at| at + 1)
    }

    #[inline]
    pub(crate) fn parameter_name(self, register: usize) -> Str {
        Str::of(self.parameter_names().get(register - 1)).expect("names are strings")
    }

    #[inline]
    pub(crate) fn suspends(self) -> bool {
        self.kind().suspends()
    }

    pub(crate) fn local_name(self, register: usize) -> Str {
        Str::interned(&self.unit().get().local_names[register - 1])
    }
}
