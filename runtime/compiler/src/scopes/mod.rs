//! Decides what each name refers to.
//!
//! Invariant: a [`Variable`] belongs to one scope, and is a cell exactly when another code unit refers to it. A list,
//! set or dict comprehension is a scope but not a unit, so its variables are distinct from its host's even if named
//! alike.

mod collect;

use std::borrow::Cow;
use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};
use ruff_python_ast::Mod;
use ruff_text_size::{TextRange, TextSize};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::error::CompileError;
use crate::source::Source;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ScopeId(u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct VariableId(u32);

pub(crate) const MODULE_SCOPE: ScopeId = ScopeId(0);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ScopeKind {
    Module,
    Class,
    Function,
    GeneratorExpression,
    /// Inlined in its unit. Holds how messages refer to it.
    Comprehension(&'static str),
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
    /// The variables that this scope owns, parameters first.
    pub variables: Vec<VariableId>,
    /// The comprehensions inlined in this unit.
    pub comprehensions: Vec<ScopeId>,
    pub free_variables: IndexSet<VariableId, FxBuildHasher>,
    /// A class's `__class__`, if a method needs it.
    pub class_cell: Option<VariableId>,
    /// The attributes that a class's methods assign through `self`.
    pub static_attributes: BTreeSet<&'a str>,
}

#[derive(Default)]
struct Symbol {
    is_parameter: bool,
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
    /// False for a comprehension's variable that can live in a temporary, as no error will have to name it.
    pub is_named: bool,
}

#[derive(Default)]
pub(crate) struct Scopes<'a> {
    scopes: Vec<Scope<'a>>,
    variables: Vec<Variable>,
    by_node: FxHashMap<TextRange, ScopeId>,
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
    Ok(scopes)
}

impl<'a> Scopes<'a> {
    pub fn scope(&self, id: ScopeId) -> &Scope<'a> {
        &self.scopes[id.0 as usize]
    }

    fn scope_mut(&mut self, id: ScopeId) -> &mut Scope<'a> {
        &mut self.scopes[id.0 as usize]
    }

    pub fn variable(&self, id: VariableId) -> &Variable {
        &self.variables[id.0 as usize]
    }

    /// The scope opened by the definition, lambda or comprehension that spans `node`.
    pub fn opened_by(&self, node: TextRange) -> ScopeId {
        self.by_node[&node]
    }

    pub fn inline_assignments(&self, statement: TextSize, name: &str) -> u32 {
        self.inline_assignments.get(&(statement, name)).copied().unwrap_or(0)
    }

    fn ancestors(&self, id: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(id), |&id| self.scope(id).parent)
    }

    fn resolve(&mut self, source: &Source, id: ScopeId, index: usize) -> Result<Binding, CompileError> {
        let scope = self.scope(id);
        let (name, symbol) = scope.symbols.get_index(index).expect("the index is in range");
        let (name, kind, first_read) = (name.clone(), scope.kind, symbol.first_read);
        let fallback = if kind == ScopeKind::Class { Binding::Namespace } else { Binding::Global };
        Ok(match symbol.declaration {
            Some((Declaration::Global, _)) => Binding::Global,
            Some((Declaration::Nonlocal, at)) if kind == ScopeKind::Module => {
                return Err(source.error(at, "nonlocal declaration not allowed at module level"));
            }
            Some((Declaration::Nonlocal, at)) => Binding::Variable(
                self.find_outside(id, &name, first_read)
                    .ok_or_else(|| source.error(at, format!("no binding for nonlocal '{name}' found")))?,
            ),
            None if symbol.first_bound.is_none() => {
                self.find_outside(id, &name, first_read).map_or(fallback, Binding::Variable)
            }
            None if matches!(kind, ScopeKind::Module | ScopeKind::Class) => fallback,
            None => {
                let is_named = !matches!(kind, ScopeKind::Comprehension(_)) || symbol.is_unbound_at(first_read);
                Binding::Variable(self.add_variable(id, &name, is_named))
            }
        })
    }

    fn add_variable(&mut self, owner: ScopeId, name: &str, is_named: bool) -> VariableId {
        let id = VariableId(self.variables.len() as u32);
        self.variables.push(Variable { name: name.into(), is_cell: false, is_named });
        self.scope_mut(owner).variables.push(id);
        id
    }

    /// Finds `name` in the scopes around `user`, and passes its cell down through the units in between.
    fn find_outside(&mut self, user: ScopeId, name: &str, first_read: Option<u32>) -> Option<VariableId> {
        let owner = self.ancestors(user).skip(1).find(|&id| self.scope(id).settles(name))?;
        let scope = self.scope(owner);
        let (variable, is_read_early) = match (scope.kind, scope.class_cell) {
            (ScopeKind::Class, Some(cell)) => (cell, false),
            (ScopeKind::Class, None) => {
                let cell = self.add_variable(owner, name, true);
                self.variables[cell.0 as usize].is_cell = true;
                self.scope_mut(owner).class_cell = Some(cell);
                (cell, false)
            }
            _ => match &scope.symbols[name] {
                symbol @ Symbol { binding: Binding::Variable(variable), .. } => {
                    (*variable, symbol.is_unbound_at(first_read))
                }
                _ => return None,
            },
        };
        let mut unit = self.scope(user).unit;
        let is_captured = unit != self.scope(owner).unit;
        self.variables[variable.0 as usize].is_cell |= is_captured;
        self.variables[variable.0 as usize].is_named |= is_captured || is_read_early;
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

    /// Whether an inner scope's search for `name` ends here.
    fn settles(&self, name: &str) -> bool {
        match self.kind {
            ScopeKind::Class => name == "__class__",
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

impl Symbol {
    fn is_unbound_at(&self, read: Option<u32>) -> bool {
        read.is_some() && read < self.first_bound
    }
}
