//! `partial` and `Placeholder`. Invariant: the last of a partial's arguments is no placeholder.

use super::{bind, callable};
use sidewinder_builtins::{class_get_item, full_name, show_once};
use sidewinder_core::builtin::keyword_count;
use sidewinder_core::prelude::*;

const PLACEHOLDER: &str = "functools.Placeholder";

#[collects]
pub(super) fn install(cx: Cx, module: Module) {
    let members = definitions![new, invoke, bind, repr, reduce, set_state, func, arguments, named, class_get_item];
    module.add_class(cx, Class::builtin(cx, ClassSpec::of::<Partial>("functools.partial").weak().with_dict(), members));
    let members = definitions![the_placeholder, show_placeholder, reduce_placeholder];
    module.add_class(
        cx,
        Class::builtin(cx, ClassSpec::of::<Placeholder>("functools._PlaceholderType").sealed(), members),
    );
    module.add(cx, "Placeholder", vm().extension_or(PLACEHOLDER, Placeholder::new).value());
}

#[object]
struct Placeholder {}

#[builtin(static_method, name = "__new__")]
fn the_placeholder(_class: Class) -> Value {
    vm().extension_or(PLACEHOLDER, Placeholder::new).value()
}

#[builtin(name = "__repr__")]
fn show_placeholder(_placeholder: Value) -> Str {
    Str::from_text("Placeholder")
}

#[builtin(name = "__reduce__")]
fn reduce_placeholder(_placeholder: Value) -> Str {
    Str::from_text("Placeholder")
}

#[object]
struct Partial {
    function: Value,
    arguments: Tuple,
    keywords: Dict,
    placeholder_count: usize,
}

sidewinder_core::builtin_handles!(Partial "functools.partial");

fn is_placeholder(argument: &Value) -> bool {
    Placeholder::of(*argument).is_some()
}

fn placeholders_in(arguments: &[Value]) -> Result<usize> {
    if arguments.last().is_some_and(is_placeholder) {
        return Err(Type::TypeError.error("trailing Placeholders are not allowed"));
    }
    Ok(arguments.iter().filter(|argument| is_placeholder(argument)).count())
}

/// `given` fills the placeholders of `earlier`, and what is left of it follows.
fn filled(earlier: Tuple, given: Args) -> Vec<Value> {
    let mut rest = given.iter();
    let fill = |argument: &Value| if is_placeholder(argument) { rest.next().unwrap_or(*argument) } else { *argument };
    let mut all: Vec<_> = earlier.items().iter().map(fill).collect();
    all.extend(rest);
    all
}

#[builtin(static_method, name = "__new__")]
fn new(cx: Cx, class: Class, args: Args, keywords: Keywords) -> Result<Partial> {
    let function =
        args.iter().next().ok_or_else(|| Type::TypeError.error("type 'partial' takes at least one argument"))?;
    let (function, given, added) = (callable(function)?, args.slice(1, args.len() - 1), keywords.to_vec());
    placeholders_in(&given.iter().collect::<Vec<_>>())?;
    if added.iter().any(|(_, value)| is_placeholder(value)) {
        return Err(Type::TypeError.error("Placeholder cannot be passed as a keyword argument"));
    }
    let is_plain = |_: &Partial| {
        class_of(function).special(Name::Call) == class_for::<Partial>().special(Name::Call)
            && instance_dict(function).is_ok_and(|attributes| attributes.length() == 0)
    };
    let (function, all, named_arguments) = match Partial::of(function).filter(is_plain) {
        Some(inner) => (inner.function(), filled(inner.arguments(), given), inner.keywords().copy()),
        None => (function, given.iter().collect(), Dict::empty()),
    };
    let made = Partial::new_as(
        record_for::<Partial>(class)?,
        function,
        Tuple::new(&all),
        named_arguments,
        placeholders_in(&all)?,
    );
    for (name, value) in added {
        made.keywords().insert(cx, name.value(), value)?;
    }
    Ok(made)
}

#[builtin(traced, name = "__call__")]
fn invoke(cx: Cx, this: Partial, args: Args, keywords: Keywords) -> Result<Value> {
    if this.placeholder_count() > 0 || this.keywords().length() > 0 {
        return invoke_merging(cx, this, args, keywords);
    }
    let (earlier, given) = (this.arguments(), args.len() + keyword_count(keywords.names));
    let count = promote(earlier.len());
    let all = Frame::push(count + given);
    #[unroll]
    for index in 0..all.len() {
        all.set(index, if index < count { earlier.get(index) } else { keywords.args.get(index - count + 1) });
    }
    let outcome = call(cx, this.function(), all.args(0, all.len()), keywords.names);
    all.pop();
    outcome
}

#[residual]
fn invoke_merging(cx: Cx, partial: Partial, args: Args, keywords: Keywords) -> Result<Value> {
    if args.len() < partial.placeholder_count() {
        let (wanted, given) = (partial.placeholder_count(), args.len());
        let message =
            format!("missing positional arguments in 'partial' call; expected at least {wanted}, got {given}");
        return Err(Type::TypeError.error(message));
    }
    let name_of = |key| Str::of(key).ok_or_else(|| Type::TypeError.error("keywords must be strings"));
    let earlier = partial.keywords().to_vec().into_iter().map(|(key, value)| Ok((name_of(key)?, value)));
    let mut merged = earlier.collect::<Result<Vec<(Str, Value)>>>()?;
    for (name, value) in keywords.to_vec() {
        match merged.iter().position(|(other, _)| other.equals(name)) {
            Some(position) => merged[position].1 = value,
            None => merged.push((name, value)),
        }
    }
    call_with(cx, partial.function(), filled(partial.arguments(), args), merged)
}

#[builtin(getter)]
fn func(this: Partial) -> Value {
    this.function()
}

#[builtin(getter, name = "args")]
fn arguments(this: Partial) -> Tuple {
    this.arguments()
}

#[builtin(getter, name = "keywords")]
fn named(this: Partial) -> Dict {
    this.keywords()
}

#[builtin(name = "__repr__")]
fn repr(cx: Cx, this: Partial) -> Result<Str> {
    let (keys, values): (Vec<Value>, Vec<Value>) = this.keywords().to_vec().into_iter().unzip();
    let all: Vec<Value> = [&[this.function()], this.arguments().items(), &values].concat();
    let Some(mut parts) = show_once(cx, this.value(), all)? else { return Ok(Str::from_text("...")) };
    let mut position = parts.len() - keys.len();
    for key in keys {
        let name = to_str(cx, key)?;
        parts[position] = Str::concatenate(&[name, Str::from_text("="), parts[position]])?;
        position += 1;
    }
    crate::listed(&format!("{}(", full_name(class_of(this.value()))), &parts, ")")
}

#[builtin(name = "__reduce__")]
fn reduce(this: Partial) -> Result<Tuple> {
    let attributes = Some(instance_dict(this.value())?).filter(|attributes| attributes.length() > 0).into_value();
    let state = Tuple::new(&[this.function(), this.arguments().value(), this.keywords().value(), attributes]);
    Ok(Tuple::new(&[class_of(this.value()).value(), Tuple::new(&[this.function()]).value(), state.value()]))
}

#[builtin(name = "__setstate__")]
fn set_state(this: Partial, state: Value) -> Result<()> {
    let invalid = || Type::TypeError.error("invalid partial state");
    let state = Tuple::of(state).ok_or_else(invalid)?;
    let &[function, positional, keywords, attributes] = state.items() else { return Err(invalid()) };
    let dict_in = |part| if part == NONE { Ok(Dict::empty()) } else { Dict::of(part).ok_or_else(invalid) };
    let (function, positional) = callable(function).ok().zip(Tuple::of(positional)).ok_or_else(invalid)?;
    let (keywords, attributes) = (dict_in(keywords)?, dict_in(attributes)?);
    this.set_placeholder_count(placeholders_in(positional.items())?);
    this.set_function(function);
    this.set_arguments(Tuple::exactly(positional.value()).unwrap_or_else(|| Tuple::new(positional.items())));
    this.set_keywords(Dict::exactly(keywords.value()).unwrap_or_else(|| keywords.copy()));
    set_instance_dict(this.value(), attributes)
}
