//! Translates the tree to instructions, one unit at a time.
//!
//! Invariant: temporaries form a stack, and whatever takes some inside [`Builder::scoped`] gives them back. After an
//! error the builder carries on, but its output is discarded, which spares every method a `Result`.

mod annotations;
mod awaiting;
mod calls;
mod comprehensions;
mod conditions;
mod control;
mod definitions;
mod displays;
mod expressions;
mod generics;
mod groups;
mod loops;
mod names;
mod patterns;
mod statements;
mod strings;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use indexmap::IndexSet;
use ruff_python_ast::{Mod, Parameters};
use ruff_text_size::{Ranged, TextRange, TextSize};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::assembler::{Assembler, Label};
use crate::error::CompileError;
use crate::instruction::{ConstantIndex, Instruction, Intrinsic, NameIndex, Reg, SiteIndex};
use crate::scopes::{CLASS_NAMESPACE, MODULE_SCOPE, ScopeId, ScopeKind, Scopes, VariableId};
use crate::source::Source;
use crate::unit::{CodeUnit, Constant, UnitKind};
use crate::{Mode, literals};

/// The first parameter: a class body's namespace, a generator expression's iterator, or a method's receiver.
const FIRST_PARAMETER: Reg = 1;

pub(crate) fn generate<'a>(
    source: &'a Source<'a>,
    scopes: &'a Scopes<'a>,
    root: &'a Mod,
    mode: Mode,
) -> Result<Arc<CodeUnit>, CompileError> {
    let header = Header { name: "<module>".into(), first_line: 1, ..Header::default() };
    let mut builder = Builder::new(source, scopes, MODULE_SCOPE, header, "<module>".into());
    builder.shows_values = mode == Mode::Interactive;
    match root {
        Mod::Module(module) => {
            if let Some(doc) = literals::docstring(source, &module.body).filter(|_| !builder.shows_values) {
                let at = module.body[0].range();
                let src = builder.constant_operand(Constant::Str(doc), at);
                builder.store_name("__doc__", src, at);
            }
            builder.open_annotations();
            builder.publish_annotations("__annotate__", TextRange::default());
            builder.body(&module.body);
            builder.return_none();
        }
        Mod::Expression(expression) => builder.return_value(&expression.body),
    }
    builder.finish()
}

/// What a unit's definition says about it.
#[derive(Default)]
struct Header<'a> {
    name: Cow<'a, str>,
    first_line: u32,
    /// What the prologue is attributed to.
    start: TextRange,
    doc: Option<Vec<u32>>,
    parameters: Option<&'a Parameters>,
}

struct Builder<'a> {
    source: &'a Source<'a>,
    scopes: &'a Scopes<'a>,
    header: Header<'a>,
    qualified_name: String,
    /// What the qualified names of the definitions in this unit start with.
    prefix: String,
    unit: ScopeId,
    /// The unit's scope, or that of a comprehension inside it.
    scope: ScopeId,
    /// Where the current statement starts.
    statement: TextSize,
    /// Whether an expression statement passes its value to `sys.displayhook`.
    shows_values: bool,

    registers: FxHashMap<VariableId, Reg>,
    local_names: Vec<String>,
    first_inlined: Reg,
    free_variables: Range<Reg>,
    /// Holds the namespace of the class that this unit sees, if there is one.
    namespace: Reg,
    next_temporary: Reg,
    register_count: Reg,

    code: Assembler,
    blocks: Vec<control::Block<'a>>,
    /// The bytes of source that have been compiled again, for the exits from `finally` clauses.
    duplicated_source: usize,
    constants: IndexSet<Constant, FxBuildHasher>,
    names: IndexSet<String, FxBuildHasher>,
    sites: Vec<NameIndex>,
    children: Vec<Arc<CodeUnit>>,
    child_indices: FxHashMap<ScopeId, u32>,
    error: Option<CompileError>,
}

impl<'a> Builder<'a> {
    fn new(
        source: &'a Source<'a>,
        scopes: &'a Scopes<'a>,
        unit: ScopeId,
        header: Header<'a>,
        qualified_name: String,
    ) -> Self {
        let mut builder = Self {
            source,
            scopes,
            header,
            prefix: String::new(),
            qualified_name,
            unit,
            scope: unit,
            statement: TextSize::default(),
            shows_values: false,
            registers: FxHashMap::default(),
            local_names: Vec::new(),
            first_inlined: 0,
            free_variables: 0..0,
            namespace: FIRST_PARAMETER,
            next_temporary: FIRST_PARAMETER,
            register_count: FIRST_PARAMETER,
            code: Assembler::default(),
            blocks: Vec::new(),
            duplicated_source: 0,
            constants: IndexSet::default(),
            names: IndexSet::default(),
            sites: Vec::new(),
            children: Vec::new(),
            child_indices: FxHashMap::default(),
            error: None,
        };
        builder.lay_out_frame();
        builder.prologue();
        builder
    }

    fn lay_out_frame(&mut self) {
        let scopes = self.scopes;
        let unit = scopes.scope(self.unit);
        if unit.kind == ScopeKind::Class {
            self.temporary();
            self.local_names.push(".namespace".into());
        }
        unit.variables.iter().for_each(|&id| _ = self.add_local(id));
        // Comprehensions of one depth never run at once, so they share the register for a name. Inner ones come last.
        let owned = |&scope: &ScopeId| scopes.scope(scope).variables.iter().map(move |&id| (scopes.depth(scope), id));
        let mut inlined: Vec<_> = unit.comprehensions.iter().flat_map(owned).collect();
        inlined.sort_by_key(|&(depth, _)| depth);
        let mut shared = FxHashMap::default();
        self.first_inlined = self.next_temporary;
        for (depth, id) in inlined {
            let key = (depth, &scopes.variable(id).name, scopes.variable(id).is_cell);
            let register = *shared.entry(key).or_insert_with(|| self.add_local(id));
            self.registers.insert(id, register);
        }
        unit.free_variables.iter().for_each(|&id| _ = self.add_local(id));
        if self.error.is_none() {
            self.free_variables = self.next_temporary - unit.free_variables.len() as Reg..self.next_temporary;
        }
    }

    fn add_local(&mut self, id: VariableId) -> Reg {
        let register = self.temporary();
        self.registers.insert(id, register);
        self.local_names.push(self.scopes.variable(id).name.clone());
        register
    }

    fn prologue(&mut self) {
        let (unit, at) = (self.scopes.scope(self.unit), self.header.start);
        if !self.free_variables.is_empty() {
            let Range { start: first, end } = self.free_variables;
            self.emit(Instruction::CopyFreeVariables { first, count: end - first }, at);
        }
        for id in &unit.variables {
            if self.scopes.variable(*id).is_cell {
                self.emit(Instruction::MakeCell { local: self.registers[id] }, at);
            }
        }
        if unit.kind != ScopeKind::Class && unit.visible_class.is_some() {
            self.namespace = self.temporary();
            self.load_cell(self.namespace, CLASS_NAMESPACE);
        }
        if unit.suspends() {
            self.emit(Instruction::MakeGenerator, at);
            let dst = self.scoped(Self::temporary);
            self.emit(Instruction::Resume { dst }, at);
        }
    }

    fn finish(self) -> Result<Arc<CodeUnit>, CompileError> {
        if let Some(error) = self.error {
            return Err(error);
        }
        let scope = self.scopes.scope(self.unit);
        let parameters = self.header.parameters;
        let count = |of: fn(&Parameters) -> usize| parameters.map_or(0, of) as u16;
        let implicit_count = if parameters.is_some() {
            0
        } else {
            scope.parameter_count() as u16 + u16::from(scope.kind == ScopeKind::Class)
        };
        let code =
            self.code.finish(usize::from(1 + implicit_count + count(Parameters::len))..1 + self.local_names.len());
        Ok(Arc::new(CodeUnit {
            name: self.header.name.into(),
            qualified_name: self.qualified_name,
            filename: self.source.filename.clone(),
            first_line: self.header.first_line,
            doc: self.header.doc,
            kind: match scope.kind {
                ScopeKind::Module => UnitKind::Module,
                ScopeKind::Class => UnitKind::Class,
                _ if scope.is_generator && scope.is_async => UnitKind::AsyncGenerator,
                _ if scope.is_generator => UnitKind::Generator,
                _ if scope.is_async => UnitKind::Coroutine,
                _ => UnitKind::Function,
            },
            positional_count: implicit_count + count(|it| it.posonlyargs.len() + it.args.len()),
            positional_only_count: count(|it| it.posonlyargs.len()),
            keyword_only_count: count(|it| it.kwonlyargs.len()),
            has_varargs: parameters.is_some_and(|it| it.vararg.is_some()),
            has_varkeywords: parameters.is_some_and(|it| it.kwarg.is_some()),
            handles_exceptions: code.instructions.iter().any(|it| matches!(it, Instruction::EnterHandler { .. })),
            is_awaitable: false,
            annotations_are_text: self.scopes.annotations_are_text,
            local_names: self.local_names,
            inlined_variables: self.first_inlined..self.free_variables.start,
            free_variables: self.free_variables,
            register_count: self.register_count,
            instructions: code.instructions,
            positions: code.ranges.into_iter().map(|range| self.source.position(range)).collect(),
            constants: self.constants.into_iter().collect(),
            names: self.names.into_iter().collect(),
            sites: self.sites,
            children: self.children.into_iter().map(crate::Child::compiled).collect(),
            warnings: Vec::new(),
            declared_globals: if self.unit == MODULE_SCOPE {
                self.scopes.declared_globals().map(String::from).collect()
            } else {
                Default::default()
            },
            handlers: code.handlers,
            liveness: Default::default(),
            joins: OnceLock::new(),
        }))
    }

    fn fail(&mut self, at: impl Ranged, message: impl Into<String>) {
        self.error.get_or_insert_with(|| self.source.error(at, message));
    }

    fn emit(&mut self, instruction: Instruction, at: impl Ranged) {
        self.code.emit(instruction, at.range());
    }

    fn jump(&mut self, target: Label) {
        self.emit(Instruction::Jump { target }, self.code.last_range());
    }

    fn copy(&mut self, dst: Reg, src: Reg, at: impl Ranged) {
        if dst != src {
            self.emit(Instruction::Move { dst, src }, at);
        }
    }

    /// Calls `function` with what `push_arguments` leaves in new temporaries.
    fn intrinsic(&mut self, function: Intrinsic, dst: Reg, at: TextRange, push_arguments: impl FnOnce(&mut Self)) {
        let first = self.next_temporary;
        push_arguments(self);
        let count = self.take_run(first);
        self.emit(Instruction::CallIntrinsic { function, dst, first, count }, at);
    }

    fn unary_intrinsic(&mut self, function: Intrinsic, dst: Reg, argument: Reg, at: TextRange) {
        self.emit(Instruction::CallIntrinsic { function, dst, first: argument, count: 1 }, at);
    }

    /// Copies `src` to the next temporary.
    fn push_copy(&mut self, src: Reg, at: TextRange) -> Reg {
        let dst = self.temporary();
        self.copy(dst, src, at);
        dst
    }

    fn scoped<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let top = self.next_temporary;
        let result = build(self);
        self.next_temporary = top;
        result
    }

    fn temporary(&mut self) -> Reg {
        self.temporaries(1)
    }

    /// Takes `count` consecutive registers, and returns the first.
    fn temporaries(&mut self, count: usize) -> Reg {
        let Ok(end) = Reg::try_from(usize::from(self.next_temporary) + count) else {
            self.fail(self.header.start, format!("'{}' needs more than {} registers", self.header.name, Reg::MAX));
            return 0;
        };
        self.register_count = self.register_count.max(end);
        std::mem::replace(&mut self.next_temporary, end)
    }

    fn is_temporary(&self, register: Reg) -> bool {
        register >= self.free_variables.end
    }

    /// A register for the unfinished value of `dst`, which a named local must never show.
    fn scratch(&mut self, dst: Reg) -> Reg {
        if self.is_temporary(dst) { dst } else { self.temporary() }
    }

    /// Frees `dst` if it is the top temporary, so that a run of operands for the instruction that fills it starts
    /// there. The caller must be inside [`Self::scoped`].
    fn reclaim(&mut self, dst: Reg) {
        if self.is_temporary(dst) && dst + 1 == self.next_temporary {
            self.next_temporary = dst;
        }
    }

    fn constant_index(&mut self, constant: Constant) -> ConstantIndex {
        self.constants.insert_full(constant).0 as ConstantIndex
    }

    fn load_constant(&mut self, dst: Reg, constant: Constant, at: TextRange) {
        let instruction = match constant {
            Constant::Int(value) if let Ok(value) = i32::try_from(value) => Instruction::LoadInt { dst, value },
            _ => Instruction::LoadConstant { dst, index: self.constant_index(constant) },
        };
        self.emit(instruction, at);
    }

    /// Loads `constant` into the next temporary.
    fn constant_operand(&mut self, constant: Constant, at: TextRange) -> Reg {
        let dst = self.temporary();
        self.load_constant(dst, constant, at);
        dst
    }

    /// The index of `name` once mangled.
    fn name_index(&mut self, name: &'a str) -> NameIndex {
        let name = self.scopes.scope(self.scope).mangle(name);
        self.names.get_index_of(&*name).unwrap_or_else(|| self.names.insert_full(name.into_owned()).0) as NameIndex
    }

    fn site(&mut self, attribute: &'a str) -> SiteIndex {
        let name = self.name_index(attribute);
        self.sites.push(name);
        self.sites.len() as SiteIndex - 1
    }
}
