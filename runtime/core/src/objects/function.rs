//! The things that can be called.

use crate::builtin::{Entry, Role};
use crate::prelude::*;

/// Its globals are its code's.
#[object]
pub struct Function {
    #[immutable]
    pub code: Code,
    pub defaults: Option<Tuple>,
    pub keyword_defaults: Option<Dict>,
    pub closure: Option<Tuple>,
    pub name: Str,
    pub qualified_name: Str,
    pub doc: Value,
    pub module: Value,
    pub typing: Option<Typing>,
}

/// What only a function with annotations or type parameters has.
#[object]
pub struct Typing {
    /// Computes the annotations, or is `None`.
    pub annotate: Value,
    pub annotations: Option<Dict>,
    pub parameters: Option<Tuple>,
}

#[traced]
impl Function {
    pub fn from_code(code: Code) -> Function {
        let module = code.globals().binding(Name::Name.str()).get();
        let (record, module) = (Type::Function.class().instance_record(), if module.is_null() { NONE } else { module });
        Function::new_as(record, code, None, None, None, code.name(), code.qualified_name(), code.doc(), module, None)
    }

    pub fn ensure_typing(self) -> Typing {
        let typing = if let Some(typing) = self.typing() { typing } else { Typing::new(NONE, None, None) };
        self.set_typing(Some(typing));
        typing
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
}

impl Builtin {
    pub fn function(definition: &'static Definition, owner: Option<Class>) -> Builtin {
        let is_method = owner.is_some() && definition.role == Role::Ordinary;
        let class = if is_method { Type::MethodDescriptor } else { Type::BuiltinFunction }.class();
        let role = if owner.is_some() { definition.role } else { Role::StaticMethod };
        Builtin::new_as(class.instance_record(), Static::new(definition), definition.entry, role, owner)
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
