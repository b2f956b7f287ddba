//! Decides what each name refers to.
//!
//! Invariant: a [`Variable`] belongs to one scope, and is a cell exactly when another code unit refers to it. A list,
//! set or dict comprehension is a scope but not a unit, so its variables are distinct from its host's even if named
//! alike.

mod annotations;
mod collect;
mod suspension;

use std::borrow::Cow;
use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};
use ruff_python_ast::{Mod, StmtAnnAssign};
use ruff_text_size::{TextRange, TextSize};
use rustc_hash::{FxBuildHasher, FxHashMap};

pub(crate) use annotations::function_annotations;

use crate::error::CompileError;
use crate::source::Source;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ScopeId(u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct VariableId(u32);

pub(crate) const MODULE_SCOPE: ScopeId = ScopeId(0);

/// The cells that a class makes for the scopes inside it, if they ask.
pub(crate) const CLASS: &str = "__class__";
pub(crate) const CLASS_NAMESPACE: &str = "__classdict__";
/// The set of the indices of the conditional annotations that have been reached. A module's is a global.
pub(crate) const REACHED_ANNOTATIONS: &str = "__conditional_annotations__";
/// The tuple that a generic class's body takes from the scope of its type parameters.
pub(crate) const TYPE_PARAMETERS: &str = ".type_params";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ScopeKind {
    Module,
    Class,
    Function,
    GeneratorExpression,
    /// Inlined in its unit. Holds how messages refer to it.
    Comprehension(&'static str),
    /// A function that the source does not spell out: it makes type parameters, or computes annotations or a lazy
    /// value. Unlike other functions, it sees the names of a class around it. Holds how messages refer to it.
    Annotation(&'static str),
}

pub(crate) struct Scope<'a> {
    pub kind: ScopeKind,
    parent: Option<ScopeId>,
    /// The scope whose code unit holds this one's code.
    unit: ScopeId,
    /// The innermost class's name, which private names are mangled with.
    class_name: Option<&'a str>,
    symbols: IndexMap<Cow<'a, str>, Symbol, FxBuildHasher>,
    pub is_generator: bool,
    pub is_async: bool,
    /// The class whose namespace is searched first for the names that this scope does not bind.
    pub visible_class: Option<ScopeId>,
    /// A module's or class's annotated names, in order, each with whether it may not be reached.
    pub annotations: Vec<(&'a StmtAnnAssign, bool)>,
    /// The variables that this scope owns, parameters first.
    pub variables: Vec<VariableId>,
    /// The comprehensions inlined in this unit.
    pub comprehensions: Vec<ScopeId>,
    pub free_variables: IndexSet<VariableId, FxBuildHasher>,
    /// The attributes that a class's methods assign through `self`.
    pub static_attributes: BTreeSet<&'a str>,
}

#[derive(Default)]
struct Symbol {
    is_parameter: bool,
    is_type_parameter: bool,
    is_annotated: bool,
    /// When, in order of evaluation, the name is first bound and first read.
    first_bound: Option<u32>,
    first_read: Option<u32>,
    /// Whether a `:=` in this comprehension assigns the name in an outer scope.
    is_assigned_outside: bool,
    declaration: Option<(Declaration, TextRange)>,
    binding: Binding,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Declaration {
    Global,
    Nonlocal,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Binding {
    #[default]
    Global,
    /// An entry in the namespace of a class body.
    Namespace,
    Variable(VariableId),
}

pub(crate) struct Variable {
    pub name: String,
    pub is_cell: bool,
}

#[derive(Default)]
pub(crate) struct Scopes<'a> {
    scopes: Vec<Scope<'a>>,
    variables: Vec<Variable>,
    /// An annotation scope may span the same text as a lambda or comprehension, so the key says which is meant.
    by_node: FxHashMap<(TextRange, bool), ScopeId>,
    /// Whether `from __future__ import annotations` is in force.
    pub annotations_are_text: bool,
    /// How many `:=` assign a name within the statement that starts at an offset.
    inline_assignments: FxHashMap<(TextSize, &'a str), u32>,
}

pub(crate) fn analyze<'a>(source: &'a Source<'a>, root: &'a Mod) -> Result<Scopes<'a>, CompileError> {
    let mut scopes = collect::collect(source, root)?;
    // Parents come before their children, so an outer variable exists by the time that it is looked for.
    for id in (0..scopes.scopes.len() as u32).map(ScopeId) {
        for index in 0..scopes.scope(id).symbols.len() {
            scopes.scope_mut(id).symbols[index].binding = scopes.resolve(source, id, index)?;
        }
    }
    // Programs see this order in `co_freevars` and `__closure__`.
    let Scopes { scopes: all, variables, .. } = &mut scopes;
    all.iter_mut().for_each(|scope| scope.free_variables.sort_by_key(|id| &variables[id.0 as usize].name));
    Ok(scopes)
}

impl<'a> Scopes<'a> {
    pub fn scope(&self, id: ScopeId) -> &Scope<'a> {
        &self.scopes[id.0 as usize]
    }

    fn scope_mut(&mut self, id: ScopeId) -> &mut Scope<'a> {
        &mut self.scopes[id.0 as usize]
    }

    /// A `global` statement anywhere makes its name global at the top level too.
    pub fn declared_globals(&self) -> impl Iterator<Item = &str> {
        self.scopes
            .iter()
            .flat_map(|scope| scope.symbols.keys().map(|name| &**name).filter(|name| scope.is_declared_global(name)))
    }

    pub fn variable(&self, id: VariableId) -> &Variable {
        &self.variables[id.0 as usize]
    }

    /// The scope opened by the definition, lambda or comprehension that spans `node`.
    pub fn opened_by(&self, node: TextRange) -> ScopeId {
        self.by_node[&(node, false)]
    }

    pub fn annotation_scope(&self, node: TextRange) -> ScopeId {
        self.by_node[&(node, true)]
    }

    /// One of a class's own cells, if a scope inside it needs that.
    pub fn class_cell(&self, class: ScopeId, name: &str) -> Option<VariableId> {
        self.scope(class).variables.iter().copied().find(|&id| self.variable(id).name == name)
    }

    pub fn inline_assignments(&self, statement: TextSize, name: &str) -> u32 {
        self.inline_assignments.get(&(statement, name)).copied().unwrap_or(0)
    }

    /// How many scopes there are around it.
    pub fn depth(&self, id: ScopeId) -> usize {
        self.ancestors(id).count()
    }

    fn ancestors(&self, id: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(id), |&id| self.scope(id).parent)
    }

    fn resolve(&mut self, source: &Source, id: ScopeId, index: usize) -> Result<Binding, CompileError> {
        let scope = self.scope(id);
        let (name, symbol) = scope.symbols.get_index(index).expect("the index is in range");
        let (name, kind) = (name.clone(), scope.kind);
        let fallback = if scope.visible_class.is_some() { Binding::Namespace } else { Binding::Global };
        let in_class = scope.visible_class.and_then(|class| self.scope(class).symbols.get(&name));
        Ok(match symbol.declaration {
            Some((Declaration::Global, _)) => Binding::Global,
            Some((Declaration::Nonlocal, at)) if kind == ScopeKind::Module => {
                return Err(source.error(at, "nonlocal declaration not allowed at module level"));
            }
            Some((Declaration::Nonlocal, at)) if self.is_type_parameter_outside(id, &name) => {
                return Err(source.error(at, format!("nonlocal binding not allowed for type parameter '{name}'")));
            }
            Some((Declaration::Nonlocal, at)) => Binding::Variable(
                self.find_outside(id, &name)
                    .ok_or_else(|| source.error(at, format!("no binding for nonlocal '{name}' found")))?,
            ),
            None if symbol.first_bound.is_none() => match in_class {
                Some(Symbol { declaration: Some((Declaration::Global, _)), .. }) => Binding::Global,
                Some(Symbol { declaration: None, first_bound: Some(_), .. }) => Binding::Namespace,
                _ => self.find_outside(id, &name).map_or(fallback, Binding::Variable),
            },
            None if matches!(kind, ScopeKind::Module | ScopeKind::Class) => fallback,
            None => Binding::Variable(self.add_variable(id, &name)),
        })
    }

    fn is_type_parameter_outside(&self, user: ScopeId, name: &str) -> bool {
        let owner = self.ancestors(user).skip(1).map(|id| self.scope(id)).find(|scope| scope.settles(name));
        owner.and_then(|scope| scope.symbols.get(name)).is_some_and(|symbol| symbol.is_type_parameter)
    }

    fn add_variable(&mut self, owner: ScopeId, name: &str) -> VariableId {
        let id = VariableId(self.variables.len() as u32);
        self.variables.push(Variable { name: name.into(), is_cell: false });
        self.scope_mut(owner).variables.push(id);
        id
    }

    /// Finds `name` in the scopes around `user`, and passes its cell down through the units in between.
    fn find_outside(&mut self, user: ScopeId, name: &str) -> Option<VariableId> {
        let owner = self.ancestors(user).skip(1).find(|&id| self.scope(id).settles(name))?;
        let scope = self.scope(owner);
        let variable = match scope.kind {
            ScopeKind::Class => self.class_cell(owner, name).unwrap_or_else(|| self.add_variable(owner, name)),
            _ if let Binding::Variable(variable) = scope.symbols[name].binding => variable,
            _ => return None,
        };
        let mut unit = self.scope(user).unit;
        let is_captured = unit != self.scope(owner).unit;
        self.variables[variable.0 as usize].is_cell |= is_captured;
        while unit != self.scope(owner).unit && self.scope_mut(unit).free_variables.insert(variable) {
            unit = self.scope(self.scope(unit).parent.expect("the owner encloses this unit")).unit;
        }
        Some(variable)
    }
}

impl<'a> Scope<'a> {
    pub fn mangle(&self, name: &'a str) -> Cow<'a, str> {
        let is_private = name.starts_with("__") && !name.ends_with("__") && !name.contains('.');
        match self.class_name.filter(|_| is_private).map(|class| class.trim_start_matches('_')) {
            None | Some("") => name.into(),
            Some(class) => format!("_{class}{name}").into(),
        }
    }

    /// What the mangled `name` refers to in this scope.
    pub fn binding(&self, name: &str) -> Binding {
        self.symbols.get(name).map_or(Binding::Global, |symbol| symbol.binding)
    }

    pub fn suspends(&self) -> bool {
        self.is_generator || self.is_async
    }

    pub fn is_declared_global(&self, name: &str) -> bool {
        matches!(self.symbols.get(name), Some(Symbol { declaration: Some((Declaration::Global, _)), .. }))
    }

    pub fn parameter_count(&self) -> usize {
        self.symbols.values().take_while(|symbol| symbol.is_parameter).count()
    }

    /// Whether an inner scope's search for `name` ends here.
    fn settles(&self, name: &str) -> bool {
        match self.kind {
            ScopeKind::Class => [CLASS, CLASS_NAMESPACE, REACHED_ANNOTATIONS].contains(&name),
            _ => self.symbols.get(name).is_some_and(|symbol| match symbol.declaration {
                Some((declaration, _)) => declaration == Declaration::Global,
                None => symbol.first_bound.is_some(),
            }),
        }
    }

    fn is_comprehension(&self) -> bool {
        matches!(self.kind, ScopeKind::Comprehension(_) | ScopeKind::GeneratorExpression)
    }
}
