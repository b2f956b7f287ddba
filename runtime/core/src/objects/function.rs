//! The things that can be called.

use crate::builtin::{Entry, Role};
use crate::prelude::*;

/// Its globals are its code's.
#[object]
pub struct Function {
    /// It never changes, so that a trace which knows the function knows it. Use [`Function::code`].
    #[immutable]
    pub(crate) blueprint: Blueprint,
    pub defaults: Option<Tuple>,
    pub keyword_defaults: Option<Dict>,
    pub closure: Option<Tuple>,
    pub name: Str,
    pub qualified_name: Str,
    /// Null until it is asked for. Use [`Function::doc`].
    pub known_doc: Value,
    pub module: Value,
    pub extras: Option<Extras>,
}

/// What few functions have.
#[object]
pub struct Extras {
    /// Computes the annotations, or is `None`.
    pub annotate: Value,
    pub annotations: Option<Dict>,
    pub parameters: Option<Tuple>,
    assigned_code: Option<Code>,
}

impl Function {
    pub fn from_code(code: Code) -> Function {
        Function::from_blueprint(Blueprint::of_code(code))
    }

    pub fn doc(self) -> Value {
        self.set_known_doc(non_null(self.known_doc()).unwrap_or_else(|| self.blueprint().doc()));
        self.known_doc()
    }

    pub fn globals(self) -> Dict {
        self.blueprint().parent().globals()
    }
}

#[traced]
impl Function {
    pub(crate) fn from_blueprint(blueprint: Blueprint) -> Function {
        let module = non_null(blueprint.parent().globals().binding(Name::Name.str()).get()).unwrap_or(NONE);
        let (name, qualified_name) = (blueprint.name(), blueprint.qualified_name());
        let record = Type::Function.class().instance_record();
        Function::new_as(record, blueprint, None, None, None, name, qualified_name, Value::NULL, module, None)
    }

    #[inline(always)]
    pub fn code(self) -> Code {
        self.code_from(self.blueprint())
    }

    /// `blueprint` is its own, which a trace may know better than the function.
    #[inline(always)]
    pub(crate) fn code_from(self, blueprint: Blueprint) -> Code {
        if blueprint.is_replaced()
            && let Some(extras) = self.extras()
            && let Some(assigned) = extras.assigned_code()
        {
            try_promote(assigned)
        } else {
            blueprint.code()
        }
    }

    #[residual]
    pub fn set_code(self, cx: Cx, code: Code) {
        self.ensure_extras().set_assigned_code(Some(code));
        if !self.blueprint().is_replaced() {
            self.blueprint().set_is_replaced(cx, true);
        }
    }

    pub fn ensure_extras(self) -> Extras {
        let extras = if let Some(extras) = self.extras() { extras } else { Extras::new(NONE, None, None, None) };
        self.set_extras(Some(extras));
        extras
    }
}

/// A callable with its first argument.
#[object]
pub struct Method {
    #[immutable]
    pub function: Value,
    #[immutable]
    pub receiver: Value,
}

/// A function written in Rust.
#[object]
pub struct Builtin {
    #[immutable]
    pub definition: Static<Definition>,
    #[immutable]
    pub entry: Entry,
    #[immutable]
    pub role: Role,
    /// The class that it is a member of.
    #[immutable]
    pub owner: Option<Class>,
    /// The module that it is a function of.
    #[immutable]
    pub module: Option<Module>,
    /// The record of a [`Method`] that binds it.
    #[immutable]
    pub(crate) bound_record: Record,
}

impl Builtin {
    pub fn function(definition: &'static Definition, module: Option<Module>) -> Builtin {
        let record = Type::BuiltinFunction.class().instance_record();
        let bound = vm().bound_builtin();
        Builtin::new_as(record, Static::new(definition), definition.entry, Role::StaticMethod, None, module, bound)
    }

    pub(crate) fn member(definition: &'static Definition, owner: Class) -> Builtin {
        let (class, bound) = match definition.role {
            Role::Ordinary if Name::is_slot(definition.signature.name) => {
                (Type::SlotWrapper, Type::MethodWrapper.class().instance_record())
            }
            Role::Ordinary => (Type::MethodDescriptor, vm().bound_builtin()),
            Role::ClassMethod => (Type::ClassMethodDescriptor, vm().bound_builtin()),
            Role::StaticMethod | Role::Getter | Role::Setter => (Type::BuiltinFunction, vm().bound_builtin()),
        };
        let Definition { entry, role, .. } = *definition;
        Builtin::new_as(class.class().instance_record(), Static::new(definition), entry, role, Some(owner), None, bound)
    }

    /// Whether CPython would have it in a slot of the type, as it has `__add__`.
    pub fn is_slot(self) -> bool {
        class_of(self.value()) == Type::SlotWrapper.class()
    }
}

#[traced]
impl Builtin {
    #[inline]
    pub fn bound_to(self, receiver: Value) -> Method {
        Method::new_as(promote(self.bound_record()), self.value(), receiver)
    }
}

/// An attribute of a builtin class that functions compute.
#[object]
pub struct Accessor {
    #[immutable]
    pub getter: Builtin,
    #[immutable]
    pub setter: Option<Builtin>,
}
