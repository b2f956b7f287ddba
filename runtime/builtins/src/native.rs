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

/// What a sequence's operator does with an operand that it cannot take. One whose reflected method is written in Python
/// gets its turn. No builtin one would accept the sequence.
pub fn decline(operand: Value, reflected: Name, error: Exception) -> Result<Value> {
    let has_turn = class_of(operand).special(reflected).is_some_and(|method| Builtin::of(method).is_none());
    if has_turn { Ok(NOT_IMPLEMENTED) } else { Err(error) }
}

pub fn decline_to_repeat(count: Value) -> Result<Value> {
    let error = Type::TypeError.error_about("can't multiply sequence by non-int of type '{}'", count);
    decline(count, Name::ReflectedMultiply, error)
}
