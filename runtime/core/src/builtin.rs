//! What `#[builtin]` expands to: a description of the function, and the conversions of its arguments and result.

use crate::builtin_errors::{misfit_error, wrong_type};
use crate::prelude::*;

/// Lists builtins for [`Class::define`] or [`Module::define`].
#[macro_export]
macro_rules! definitions {
    ($($($function:ident)::+),* $(,)?) => { const { &[$($($function)::+::DEFINITION),*] } };
}

/// Defines each `Intrinsic` as the builtin that follows it.
#[macro_export]
macro_rules! define_intrinsics {
    ($($Intrinsic:ident => $function:ident),* $(,)?) => {
        $($crate::define_intrinsic(::sidewinder_compiler::Intrinsic::$Intrinsic, const { &$function::DEFINITION });)*
    };
}

pub struct Definition {
    pub signature: Static<Signature>,
    pub role: Role,
    /// The last of the arguments are named by the tuple. It returns [`EXHAUSTED`] in place of raising a bare `StopIteration`.
    pub entry: Entry,
}

pub type Entry = sidewinder_metainterp::Function<(Args, Option<Tuple>), Result<Value>>;

#[derive(Clone, Copy, PartialEq, Eq, Data)]
pub enum Role {
    /// A function of a module, or a method of a class.
    Ordinary,
    StaticMethod,
    ClassMethod,
    Getter,
    /// Follows its getter. Its second argument is optional, and left out for `del`.
    Setter,
}

pub struct Signature {
    pub name: &'static str,
    /// Of each parameter, or empty if it is positional only. The keyword-only ones come last.
    pub names: &'static [&'static str],
    /// Its parameters as Python would write them.
    pub text: &'static str,
    pub required: usize,
    pub positional: usize,
    pub has_receiver: bool,
    pub has_rest: bool,
    pub any_keywords: bool,
}

/// A call's keyword arguments.
#[derive(Clone, Copy, Data, Root)]
pub struct Keywords {
    /// All of the call's arguments, of which these are the last.
    pub args: Args,
    pub names: Option<Tuple>,
}

impl Keywords {
    pub fn to_vec(self) -> Vec<(Str, Value)> {
        let names = self.names.iter().flat_map(|names| names.items()).filter_map(|&name| Str::of(name));
        names.zip(self.args.iter().skip(self.args.len() - keyword_count(self.names))).collect()
    }
}

#[traced]
#[inline(always)]
pub fn keyword_count(names: Option<Tuple>) -> usize {
    if let Some(names) = names { promote(names.len()) } else { 0 }
}

/// Returns the number of positional arguments.
#[traced]
#[inline(never)]
pub fn check_arguments(signature: Static<Signature>, args: Args, names: Option<Tuple>) -> Result<usize> {
    let given = args.len() - keyword_count(names);
    if fits(signature, given, names) || leaves_keywords_to_init(signature, args, given) {
        return Ok(given);
    }
    Err(misfit_error(signature, args, given, names))
}

/// A `__new__` that takes no keywords ignores those that are meant for a subclass's own `__init__`.
#[residual(writes())]
fn leaves_keywords_to_init(signature: Static<Signature>, args: Args, given: usize) -> bool {
    let init = || Class::of(args.iter().next()?)?.special(Name::Init);
    signature.name == "__new__"
        && signature.names.iter().all(|name| name.is_empty())
        && signature.misfit(given, None).is_none()
        && init().is_some_and(|init| Builtin::of(init).is_none())
}

#[residual(pure)]
fn fits(signature: Static<Signature>, given: usize, names: Option<Tuple>) -> bool {
    signature.misfit(given, names).is_none()
}

#[traced]
pub fn keyword_argument(
    signature: Static<Signature>,
    parameter: usize,
    args: Args,
    names: Option<Tuple>,
) -> Option<Value> {
    let position = keyword_position(signature, parameter, names?)?;
    Some(args.get(args.len() - keyword_count(names) + position))
}

#[residual(pure)]
fn keyword_position(signature: Static<Signature>, parameter: usize, names: Tuple) -> Option<usize> {
    names.items().iter().position(|&name| Str::of(name).is_some_and(|name| name.is(signature.names[parameter])))
}

/// The type of a builtin's parameter.
#[traced]
pub trait FromValue: Data + Root {
    /// The Python type that errors ask for.
    const EXPECTED: &'static str;

    /// `None` gets the standard message.
    fn from_value(cx: Cx, value: Value) -> Result<Option<Self>>;
}

#[traced]
#[inline(always)]
pub fn convert<T: FromValue>(
    cx: Cx,
    signature: Static<Signature>,
    args: Args,
    parameter: usize,
    value: Value,
) -> Result<T> {
    match T::from_value(cx, value)? {
        Some(converted) => Ok(converted),
        None => Err(wrong_type(signature, args, parameter, T::EXPECTED, value)),
    }
}

/// The type of a builtin's result.
#[traced]
pub trait IntoValue: Data {
    fn into_value(self) -> Value;
}

/// Lets builtins take and return these handles. A parameter accepts subclasses too.
#[macro_export]
macro_rules! builtin_handles {
    ($($Handle:ident $python_name:literal),* $(,)?) => {$(
        #[::sidewinder_metainterp::traced]
        impl $crate::builtin::FromValue for $Handle {
            const EXPECTED: &'static str = $python_name;

            #[inline(always)]
            fn from_value(cx: Cx, value: ::sidewinder_gc::Value) -> $crate::Result<Option<Self>> {
                Ok(Self::of(value))
            }
        }

        #[::sidewinder_metainterp::traced]
        impl $crate::builtin::IntoValue for $Handle {
            #[inline(always)]
            fn into_value(self) -> ::sidewinder_gc::Value {
                self.value()
            }
        }
    )*};
}

builtin_handles! {
    Str "str", Bytes "bytes", Tuple "tuple", List "list", Dict "dict", Set "set", FrozenSet "frozenset", Range "range",
    Slice "slice", SequenceIterator "iterator", Class "type", Function "function", Method "method", Super "super",
    Builtin "builtin_function_or_method", Accessor "getset_descriptor", Member "member_descriptor", Code "code",
    Cell "cell", Generator "generator", Module "module", Exception "BaseException", Traceback "traceback",
    FrameObject "frame", Complex "complex",
}

macro_rules! conversions {
    ($($ty:ty, $expected:literal, |$cx:ident, $value:ident| $from:expr;)*) => {$(
        #[traced]
        impl FromValue for $ty {
            const EXPECTED: &'static str = $expected;

            #[inline(always)]
            fn from_value($cx: Cx, $value: Value) -> Result<Option<Self>> {
                Ok(Some($from))
            }
        }
    )*};
}

conversions! {
    Value, "object", |cx, value| value;
    bool, "bool", |cx, value| is_true(cx, value)?;
    i64, "int", |cx, value| to_index(cx, value)?;
    f64, "real number", |cx, value| to_float(cx, value)?;
}

macro_rules! results {
    ($($ty:ty, |$result:ident| $into:expr;)*) => {$(
        #[traced]
        impl IntoValue for $ty {
            #[inline(always)]
            fn into_value(self) -> Value {
                let $result = self;
                $into
            }
        }
    )*};
}

results! {
    Value, |value| value;
    bool, |flag| from_bool(flag);
    i64, |n| from_i64(n);
    usize, |n| from_length(n);
    f64, |x| Value::from_f64(x);
}

#[traced]
impl IntoValue for () {
    #[inline(always)]
    fn into_value(self) -> Value {
        NONE
    }
}

/// Python's `None` if it is `None`.
#[traced]
impl<T: IntoValue> IntoValue for Option<T> {
    #[inline(always)]
    fn into_value(self) -> Value {
        if let Some(content) = self { content.into_value() } else { NONE }
    }
}
