//! What a builtin says when its arguments do not fit its signature, in CPython's words.

use crate::builtin::Signature;
use crate::prelude::*;

pub(crate) enum Misfit {
    /// The parameter at this index was given by position and by name.
    Twice(usize),
    UnknownKeyword(Str),
    /// The first parameter that is required and was not given.
    Missing(usize),
    TooMany,
}

impl Signature {
    /// `given` counts the positional arguments.
    pub(crate) fn misfit(&self, given: usize, keywords: Option<Tuple>) -> Option<Misfit> {
        let keywords = keywords.iter().flat_map(|names| names.items()).filter_map(|&name| Str::of(name));
        let index_of = |keyword: &Str| self.names.iter().position(|name| !name.is_empty() && keyword.is(name));
        for keyword in keywords.clone() {
            match index_of(&keyword) {
                Some(index) if index < given.min(self.positional) => return Some(Misfit::Twice(index)),
                None if !self.any_keywords => return Some(Misfit::UnknownKeyword(keyword)),
                _ => {}
            }
        }
        let missing =
            (given..self.required).find(|&index| keywords.clone().all(|keyword| index_of(&keyword) != Some(index)));
        missing.map(Misfit::Missing).or((!self.has_rest && given > self.positional).then_some(Misfit::TooMany))
    }

    fn is_constructor(&self) -> bool {
        matches!(self.name, "__new__" | "__init__")
    }

    /// The class member with this signature, as the call's first argument leads to it.
    fn member(&self, first: Option<Value>) -> Option<Builtin> {
        let classes = Class::of(first?).into_iter().chain([class_of(first?)]).flat_map(Class::mro);
        let mut members = classes.filter_map(|class| Builtin::of(class.dict().get_name(Str::interned(self.name))?));
        members.find(|member| member.definition().signature.text == self.text)
    }

    /// Its name as errors give it, its qualified name, and how many arguments binding has added.
    fn describe(&self, first: Option<Value>) -> (String, String, usize) {
        let member = self
            .member(first)
            .filter(|member| member.role() != crate::builtin::Role::StaticMethod || self.is_constructor());
        match member.and_then(Builtin::owner) {
            Some(owner) if self.is_constructor() => (owner.name().to_string(), owner.name().to_string(), 1),
            Some(owner) => (self.name.into(), format!("{}.{}", owner.name(), self.name), 1),
            None => (self.name.into(), self.name.into(), usize::from(self.has_receiver)),
        }
    }
}

#[residual(writes())]
#[cold]
pub(crate) fn misfit_error(signature: Static<Signature>, args: Args, given: usize, names: Option<Tuple>) -> Exception {
    let first = args.iter().next().filter(|_| given > 0);
    if signature.has_receiver && first.is_none() {
        return Type::TypeError.error(format!("unbound method {}() needs an argument", signature.name));
    }
    let (name, qualified, bound) = signature.describe(first);
    let takes_keywords = signature.names.iter().any(|name| !name.is_empty());
    let has_keyword_only = signature.names.len() > signature.positional;
    let [count, required, positional] =
        [given, signature.required, signature.positional].map(|count| count.saturating_sub(bound));
    let arguments = |count: usize, kind: &str| format!("{count} {kind}argument{}", if count == 1 { "" } else { "s" });
    let is_slot = signature.member(first).is_some_and(Builtin::is_slot) && !signature.is_constructor();
    let is_fixed = required == positional && !signature.has_rest;
    Type::TypeError.error(match signature.misfit(given, names).expect("the arguments do not fit") {
        Misfit::Twice(index) => {
            format!(
                "argument for {name}() given by name ('{}') and position ({})",
                signature.names[index],
                index + 1 - bound
            )
        }
        Misfit::UnknownKeyword(keyword) if takes_keywords => {
            let known: Vec<_> =
                signature.names.iter().filter(|name| !name.is_empty()).map(|name| name.to_string()).collect();
            let meant = sidewinder_text::suggest::closest(&keyword.to_string(), &known);
            let hint = meant.map(|meant| format!(". Did you mean '{meant}'?")).unwrap_or_default();
            format!("{name}() got an unexpected keyword argument '{keyword}'{hint}")
        }
        Misfit::UnknownKeyword(_) => format!("{qualified}() takes no keyword arguments"),
        Misfit::Missing(index) if !signature.names[index].is_empty() => {
            format!("{name}() missing required argument '{}' (pos {})", signature.names[index], index + 1 - bound)
        }
        Misfit::TooMany if has_keyword_only && positional == 0 => format!("{name}() takes no positional arguments"),
        Misfit::TooMany if takes_keywords && !has_keyword_only => {
            format!("{name}() takes at most {} ({count} given)", arguments(positional, ""))
        }
        _ if is_slot && is_fixed => format!("expected {}, got {count}", arguments(required, "")),
        _ if is_fixed && required == 0 => format!("{qualified}() takes no arguments ({count} given)"),
        _ if is_fixed && required == 1 && !takes_keywords && !signature.is_constructor() => {
            format!("{qualified}() takes exactly one argument ({count} given)")
        }
        _ if is_fixed => format!("{name} expected {}, got {count}", arguments(required, "")),
        Misfit::Missing(_) if takes_keywords && !signature.has_rest => {
            format!("{name}() takes at least {} ({count} given)", arguments(required, "positional "))
        }
        Misfit::Missing(_) => format!("{name} expected at least {}, got {count}", arguments(required, "")),
        Misfit::TooMany => format!("{name} expected at most {}, got {count}", arguments(positional, "")),
    })
}

#[residual(writes())]
#[cold]
pub(crate) fn wrong_type(
    signature: Static<Signature>,
    args: Args,
    parameter: usize,
    expected: &'static str,
    value: Value,
) -> Exception {
    let ((name, _, bound), actual) = (signature.describe(args.iter().next()), type_name(value));
    let shown = if value == NONE { "None" } else { &actual };
    Type::TypeError.error(match signature.names[parameter] {
        _ if parameter < bound => {
            format!("descriptor '{}' for '{expected}' objects doesn't apply to a '{actual}' object", signature.name)
        }
        "" if signature.names.len() == bound + 1 => format!("{name}() argument must be {expected}, not {shown}"),
        "" => format!("{name}() argument {} must be {expected}, not {shown}", parameter + 1 - bound),
        keyword => format!("{name}() argument '{keyword}' must be {expected}, not {shown}"),
    })
}
