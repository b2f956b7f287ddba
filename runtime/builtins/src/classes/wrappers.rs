//! `classmethod` and `staticmethod`, which differ only in how they bind what they wrap.

use sidewinder_core::prelude::*;

/// An attribute that is the wrapped function's, until it is assigned.
macro_rules! borrowed_attribute {
    ($Wrapper:ident, $getter:ident, $setter:ident, $name:literal) => {
        #[builtin(getter, name = $name)]
        fn $getter(cx: Cx, this: $Wrapper) -> Result<Value> {
            match instance_dict(this.value())?.get_name(Str::interned($name)) {
                Some(own) => Ok(own),
                None => get_attribute(cx, this.function(), Str::interned($name)),
            }
        }

        #[builtin(setter, name = $name)]
        fn $setter(cx: Cx, this: $Wrapper, value: Option<Value>) -> Result<()> {
            let (own, name) = (instance_dict(this.value())?, Str::interned($name));
            match value {
                Some(value) => own.insert_name(cx, name, value),
                None => _ = own.remove_name(cx, name).ok_or_else(|| no_attribute(this.value(), name))?,
            }
            Ok(())
        }
    };
}

macro_rules! wrappers {
    ($($module:ident $Wrapper:ident $name:literal $wrap:ident;)*) => {$(
        mod $module {
            use super::*;

            #[collects]
            pub(super) fn install(cx: Cx, builtins: Module) -> Class {
                let members = definitions![new, init, function, wrapped, repr, wraps_abstract, crate::class_get_item];
                let class = Class::builtin(cx, ClassSpec::of::<$Wrapper>($name).with_dict(), members);
                class.define(cx, definitions![annotations, set_annotations, annotate, set_annotate]);
                builtins.add_class(cx, class);
                class
            }

            #[builtin(static_method, name = "__new__")]
            fn new(class: Class, _args: Args, _keywords: Keywords) -> Result<$Wrapper> {
                Ok($Wrapper::new_as(record_for::<$Wrapper>(class)?, NONE))
            }

            #[builtin(name = "__init__")]
            pub(super) fn init(cx: Cx, this: $Wrapper, function: Value) -> Result<()> {
                this.set_function(cx, function);
                copy_description(cx, function, this.value())
            }

            #[builtin(getter, name = "__func__")]
            fn function(this: $Wrapper) -> Value {
                this.function()
            }

            #[builtin(getter, name = "__wrapped__")]
            fn wrapped(this: $Wrapper) -> Value {
                this.function()
            }

            #[builtin(getter, name = "__isabstractmethod__")]
            fn wraps_abstract(cx: Cx, this: $Wrapper) -> Result<bool> {
                is_abstract(cx, this.function())
            }

            borrowed_attribute!($Wrapper, annotations, set_annotations, "__annotations__");
            borrowed_attribute!($Wrapper, annotate, set_annotate, "__annotate__");

            #[builtin(name = "__repr__")]
            fn repr(cx: Cx, this: $Wrapper) -> Result<Str> {
                let function = to_repr(cx, this.function())?;
                Ok(format!("<{}({function})>", $name).into())
            }
        }

        #[collects]
        pub(super) fn $wrap(cx: Cx, function: Value) -> Result<Value> {
            let wrapper = $Wrapper::new_as(class_for::<$Wrapper>().instance_record(), NONE);
            $module::init(cx, wrapper, function)?;
            Ok(wrapper.value())
        }
    )*};
}

wrappers! {
    class_method ClassMethod "classmethod" as_class_method;
    static_method StaticMethod "staticmethod" as_static_method;
}

#[collects]
pub(super) fn install(cx: Cx, builtins: Module) {
    let class = class_method::install(cx, builtins);
    class.define(cx, definitions![bind_to_class]);
    let class = static_method::install(cx, builtins);
    class.define(cx, definitions![unwrap, invoke]);
}

#[collects]
pub(super) fn is_abstract(cx: Cx, function: Value) -> Result<bool> {
    is_true(cx, find_attribute(cx, function, Str::interned("__isabstractmethod__"))?.unwrap_or(FALSE))
}

#[collects]
fn copy_description(cx: Cx, function: Value, wrapper: Value) -> Result<()> {
    let names: Vec<Str> = [Name::Module, Name::Name, Name::QualifiedName, Name::Doc].map(Name::str).into();
    for name in names {
        if let Some(value) = find_attribute(cx, function, name)? {
            set_attribute(cx, wrapper, name, value)?;
        }
    }
    Ok(())
}

#[builtin(traced, name = "__get__")]
fn bind_to_class(this: ClassMethod, instance: Value, owner: Option<Value>) -> Method {
    let owner = owner.unwrap_or(NONE);
    Method::new(this.function(), if owner == NONE { class_of(instance).value() } else { owner })
}

#[builtin(traced, name = "__get__")]
fn unwrap(this: StaticMethod, _instance: Value, _owner: Option<Value>) -> Value {
    this.function()
}

#[builtin(name = "__call__")]
fn invoke(cx: Cx, this: StaticMethod, _args: Args, keywords: Keywords) -> Result<Value> {
    call(cx, this.function(), keywords.args.slice(1, keywords.args.len() - 1), keywords.names)
}
