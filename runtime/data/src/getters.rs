//! `itemgetter`, `attrgetter` and `methodcaller`. Invariant: their fields never change, so a trace folds those of one that
//! it knows.

use sidewinder_builtins::show_once;
use sidewinder_builtins::system::import_name;
use sidewinder_core::prelude::*;

#[collects]
pub(crate) fn install(cx: Cx, module: Module) {
    let members = definitions![new_item_getter, get_items, show_item_getter, reduce_item_getter];
    module.add_class(cx, Class::builtin(cx, ClassSpec::of::<ItemGetter>("operator.itemgetter").sealed(), members));
    let members = definitions![new_attribute_getter, get_attributes, show_attribute_getter, reduce_attribute_getter];
    module.add_class(cx, Class::builtin(cx, ClassSpec::of::<AttributeGetter>("operator.attrgetter").sealed(), members));
    let members = definitions![new_caller, call_on, show_caller, reduce_caller];
    module.add_class(cx, Class::builtin(cx, ClassSpec::of::<MethodCaller>("operator.methodcaller").sealed(), members));
}

sidewinder_core::builtin_handles! {
    ItemGetter "operator.itemgetter", AttributeGetter "operator.attrgetter", MethodCaller "operator.methodcaller",
}

/// As the call that made it. The last of the arguments have the `names`.
#[collects]
fn show(cx: Cx, getter: Value, arguments: Tuple, names: Option<Tuple>) -> Result<Str> {
    let items: Vec<Value> = arguments.items().to_vec();
    let shown = show_once(cx, getter, items)?;
    let open = format!("operator.{}(", type_name(getter).trim_start_matches("operator."));
    let Some(mut parts) = shown else { return Ok(format!("{open}...)").into()) };
    let names = names.iter().flat_map(|names| names.items()).filter_map(|&name| Str::of(name));
    parts.iter_mut().rev().zip(names.rev()).for_each(|(part, name)| *part = format!("{name}={part}").into());
    crate::listed(&open, &parts, ")")
}

#[object]
struct ItemGetter {
    #[immutable]
    keys: Tuple,
}

#[builtin(traced, static_method, name = "__new__")]
fn new_item_getter(_class: Class, items: Args) -> Result<ItemGetter> {
    if items.is_empty() {
        return Err(Type::TypeError.fixed_error("itemgetter expected 1 argument, got 0"));
    }
    Ok(ItemGetter::new(Tuple::from_args(items)))
}

#[builtin(traced, name = "__call__")]
fn get_items(cx: Cx, this: ItemGetter, obj: Value) -> Result<Value> {
    if this.keys().len() == 1 {
        return get_item(cx, obj, this.keys().get(0));
    }
    let items = Frame::push(this.keys().len());
    #[catch]
    let outcome: Result<Value> = {
        #[unroll]
        for index in 0..items.len() {
            items.set(index, get_item(cx, obj, this.keys().get(index))?);
        }
        Tuple::from_args(items.args(0, items.len())).value()
    };
    items.pop();
    outcome
}

#[builtin(name = "__repr__")]
fn show_item_getter(cx: Cx, this: ItemGetter) -> Result<Str> {
    show(cx, this.value(), this.keys(), None)
}

#[builtin(name = "__reduce__")]
fn reduce_item_getter(this: ItemGetter) -> Tuple {
    Tuple::pair(class_of(this.value()).value(), this.keys().value())
}

#[object]
struct AttributeGetter {
    /// As they were given, with dots.
    #[immutable]
    names: Tuple,
    /// For each, a tuple of its interned parts.
    #[immutable]
    paths: Tuple,
}

#[builtin(static_method, name = "__new__")]
fn new_attribute_getter(_class: Class, attributes: Args) -> Result<AttributeGetter> {
    if attributes.is_empty() {
        return Err(Type::TypeError.error("attrgetter expected 1 argument, got 0"));
    }
    let path = |name| {
        let codes = Str::of(name).ok_or_else(|| Type::TypeError.error("attribute name must be a string"))?.to_codes();
        let parts = codes.split(|&code| code == u32::from('.')).map(|part| Str::from_units(part).intern().value());
        Ok(Tuple::new(&parts.collect::<Vec<_>>()).value())
    };
    let paths = attributes.iter().map(path).collect::<Result<Vec<_>>>()?;
    Ok(AttributeGetter::new(Tuple::from_args(attributes), Tuple::new(&paths)))
}

#[traced]
fn follow(cx: Cx, start: Value, path: Value) -> Result<Value> {
    let Some(names) = Tuple::of(path) else { unreachable!("a path is a tuple") };
    let mut reached = start;
    #[unroll]
    for index in 0..names.len() {
        let Some(name) = Str::of(names.get(index)) else { unreachable!("a path has names") };
        reached = get_attribute(cx, reached, promote(name))?;
    }
    Ok(reached)
}

#[builtin(traced, name = "__call__")]
fn get_attributes(cx: Cx, this: AttributeGetter, obj: Value) -> Result<Value> {
    if this.paths().len() == 1 {
        return follow(cx, obj, this.paths().get(0));
    }
    let items = Frame::push(this.paths().len());
    #[catch]
    let outcome: Result<Value> = {
        #[unroll]
        for index in 0..items.len() {
            items.set(index, follow(cx, obj, this.paths().get(index))?);
        }
        Tuple::from_args(items.args(0, items.len())).value()
    };
    items.pop();
    outcome
}

#[builtin(name = "__repr__")]
fn show_attribute_getter(cx: Cx, this: AttributeGetter) -> Result<Str> {
    show(cx, this.value(), this.names(), None)
}

#[builtin(name = "__reduce__")]
fn reduce_attribute_getter(this: AttributeGetter) -> Tuple {
    Tuple::pair(class_of(this.value()).value(), this.names().value())
}

#[object]
struct MethodCaller {
    #[immutable]
    name: Str,
    /// The name, and then what to pass. The last have the `keywords` as their names.
    #[immutable]
    arguments: Tuple,
    #[immutable]
    keywords: Option<Tuple>,
}

#[builtin(static_method, name = "__new__")]
fn new_caller(_class: Class, args: Args, keywords: Keywords) -> Result<MethodCaller> {
    let complaint = || Type::TypeError.error("methodcaller needs at least one argument, the method name");
    let name = args.iter().next().ok_or_else(complaint)?;
    let name = Str::of(name).ok_or_else(|| Type::TypeError.error("method name must be a string"))?;
    let arguments = Tuple::from_args(keywords.args.slice(1, keywords.args.len() - 1));
    Ok(MethodCaller::new(name.intern(), arguments, keywords.names))
}

#[builtin(traced, name = "__call__")]
fn call_on(cx: Cx, this: MethodCaller, obj: Value) -> Result<Value> {
    let method = get_attribute(cx, obj, promote(this.name()))?;
    let args = Frame::push(this.arguments().len() - 1);
    #[unroll]
    for index in 0..args.len() {
        args.set(index, this.arguments().get(index + 1));
    }
    let outcome = call(cx, method, args.args(0, args.len()), this.keywords());
    args.pop();
    outcome
}

#[builtin(name = "__repr__")]
fn show_caller(cx: Cx, this: MethodCaller) -> Result<Str> {
    show(cx, this.value(), this.arguments(), this.keywords())
}

/// A reduction has no room for keywords, so a `partial` carries them.
#[builtin(name = "__reduce__")]
fn reduce_caller(cx: Cx, this: MethodCaller) -> Result<Tuple> {
    let (class, arguments) = (class_of(this.value()).value(), this.arguments());
    let Some(names) = this.keywords() else { return Ok(Tuple::pair(class, arguments.value())) };
    let first_named = arguments.len() - names.len();
    let named: Vec<(Str, Value)> = names
        .items()
        .iter()
        .filter_map(|&name| Str::of(name))
        .zip(arguments.items()[first_named..].iter().copied())
        .collect();
    let partial = import_name(cx, "functools", "partial")?;
    let maker = call_with(cx, partial, vec![class, this.name().value()], named)?;
    Ok(Tuple::pair(maker, Tuple::new(&arguments.items()[1..first_named]).value()))
}
