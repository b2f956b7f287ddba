//! Where type syntax and t-strings meet the classes behind them, which are written in Python.

use crate::system::call_embedded;
use sidewinder_core::prelude::*;

/// `annotationlib.Format.VALUE_WITH_FAKE_GLOBALS`. The formats after it are that module's work.
const LAST_COMPILED_FORMAT: i64 = 2;

const GENERIC_TYPES: [Type; 9] = [
    Type::List,
    Type::Tuple,
    Type::Dict,
    Type::Set,
    Type::FrozenSet,
    Type::Generator,
    Type::Coroutine,
    Type::AsyncGenerator,
    Type::BaseExceptionGroup,
];

#[collects]
pub(super) fn install(cx: Cx) {
    define_intrinsics! {
        CheckFormat => check_format, TypeVar => make_type_var, TypeVarTuple => make_type_var_tuple,
        ParamSpec => make_param_spec, TypeAlias => make_type_alias, GenericClassBuilder => generic_class_builder,
        Interpolation => make_interpolation, Template => make_template,
    }
    for index in 0..GENERIC_TYPES.len() {
        GENERIC_TYPES[index].class().define(cx, definitions![class_get_item]);
    }
    Type::Type.class().define(cx, definitions![union, reflected_union]);
}

crate::forwarded! {
    "_typing": make_type_var "TypeVar", make_type_var_tuple "TypeVarTuple", make_param_spec "ParamSpec",
    make_type_alias "TypeAliasType",
}
crate::forwarded!("_templates": make_interpolation "Interpolation", make_template "Template");

#[builtin]
fn check_format(format: i64) -> Result<()> {
    if format > LAST_COMPILED_FORMAT { Err(Type::NotImplementedError.error_with(Value::NULL)) } else { Ok(()) }
}

#[builtin]
fn generic_class_builder(build_class: Value, parameters: Value) -> Method {
    let function = Builtin::function(const { &build_generic_class::DEFINITION }, None);
    Method::new(function.value(), Tuple::pair(build_class, parameters).value())
}

#[builtin]
fn build_generic_class(cx: Cx, this: Tuple, args: Args, keywords: Keywords) -> Result<Value> {
    let base = call_embedded(cx, "_typing", "generic_base", vec![this.get(1)])?;
    call_with(cx, this.get(0), args.iter().chain([base]).collect(), keywords.to_vec())
}

#[builtin(class_method, name = "__class_getitem__")]
pub fn class_get_item(cx: Cx, class: Class, arguments: Value) -> Result<Value> {
    call_embedded(cx, "_aliases", "GenericAlias", vec![class.value(), arguments])
}

#[builtin(name = "__or__")]
fn union(cx: Cx, this: Class, other: Value) -> Result<Value> {
    call_embedded(cx, "_aliases", "union_operator", vec![this.value(), other])
}

#[builtin(name = "__ror__")]
fn reflected_union(cx: Cx, this: Class, other: Value) -> Result<Value> {
    call_embedded(cx, "_aliases", "union_operator", vec![other, this.value()])
}
