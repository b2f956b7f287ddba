//! What the native modules share.

use sidewinder_core::prelude::*;

/// An exception class of a module, by its dotted name.
#[derive(Clone, Copy)]
pub struct ModuleError(pub &'static str);

#[collects]
impl ModuleError {
    pub fn define(self, cx: Cx, module: Module, base: Type) -> Class {
        self.define_under(cx, module, base.class())
    }

    pub fn define_under(self, cx: Cx, module: Module, base: Class) -> Class {
        let class = Class::builtin_under(cx, Some(base), ClassSpec::derived(self.0, Type::Exception).weak(), &[]);
        vm().extensions().insert_name(cx, Str::interned(self.0), class.value());
        module.add_class(cx, class);
        class
    }

    #[cold]
    pub fn error(self, message: impl AsRef<str>) -> Exception {
        let exception = Exception::blank(kept_class(self.0), Tuple::new(&[Str::from_text(message.as_ref()).value()]));
        exception.set_context(vm().current_exception());
        exception
    }
}

/// Whether it converts to some kind of number.
pub fn is_number(value: Value) -> bool {
    [Name::Index, Name::Int, Name::Float].iter().any(|&name| class_of(value).special(name).is_some())
        || Complex::of(value).is_some()
}

/// Whether it can be subscripted, and is no dict.
pub fn is_sequence(value: Value) -> bool {
    Dict::of(value).is_none() && class_of(value).special(Name::GetItem).is_some()
}

#[residual(writes())]
#[cold]
pub fn cannot_concatenate(kind: &'static str, other: Value) -> Exception {
    Type::TypeError.error(format!("can only concatenate {kind} (not \"{}\") to {kind}", type_name(other)))
}

pub fn cannot_repeat(count: Value) -> Exception {
    Type::TypeError.error_about("can't multiply sequence by non-int of type '{}'", count)
}
