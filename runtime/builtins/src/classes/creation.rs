//! Making a class: the `class` statement, and the parts of `type.__new__` that may run Python code.

use super::wrappers::{as_class_method, as_static_method};
use sidewinder_core::prelude::*;
use sidewinder_text::chars::is_identifier;

#[collects]
pub(super) fn install(cx: Cx, builtins: Module) {
    Type::Type.class().define(cx, definitions![new, init, prepare]);
    builtins.define(cx, definitions![build_class]);
}

#[builtin(name = "__build_class__")]
fn build_class(cx: Cx, body: Function, name: Str, written_bases: Args, keywords: Keywords) -> Result<Value> {
    let written_bases = Tuple::from_args(written_bases);
    let bases = resolve_bases(cx, written_bases)?;
    let mut keywords: Vec<(Str, Value)> = keywords.to_vec();
    let given = keywords.iter().position(|(name, _)| name.is("metaclass")).map(|index| keywords.remove(index).1);
    let implied = bases.items().first().map_or(Type::Type.class(), |&first| class_of(first));
    let metaclass = match given.map_or(Some(implied), Class::of) {
        Some(class) => most_derived_metaclass(class, bases)?.value(),
        None => given.expect("only what was given can be no class"),
    };
    let mut arguments: Vec<Value> = vec![name.value(), bases.value()];
    let namespace = match find_attribute(cx, metaclass, Str::interned("__prepare__"))? {
        Some(hook) => call_with(cx, hook, arguments.clone(), keywords.clone())?,
        None => Dict::empty().value(),
    };
    if class_of(namespace).special(Name::GetItem).is_none() {
        let culprit = Class::of(metaclass).map_or("<metaclass>".to_owned(), |class| class.name().to_string());
        let message = format!("{culprit}.__prepare__() must return a mapping, not {}", type_name(namespace));
        return Err(Type::TypeError.error(message));
    }
    let class_cell = Cell::of(call_1(cx, body.value(), namespace)?);
    if bases != written_bases {
        set_item(cx, namespace, Str::interned("__orig_bases__").value(), written_bases.value())?;
    }
    arguments.push(namespace);
    let made = call_with(cx, metaclass, arguments, keywords)?;
    match class_cell.map(Cell::content).filter(|&content| content != made && Class::of(made).is_some()) {
        Some(content) => Err(misplaced_cell(cx, name, made, content)?),
        None => Ok(made),
    }
}

#[collects]
fn misplaced_cell(cx: Cx, name: Str, class: Value, content: Value) -> Result<Exception> {
    let class = to_repr(cx, class)?;
    if content.is_null() {
        let message =
            format!("__class__ not set defining '{name}' as {class}. Was __classcell__ propagated to type.__new__?");
        return Ok(Type::RuntimeError.error(message));
    }
    let content = to_repr(cx, content)?;
    Ok(Type::TypeError.error(format!("__class__ set to {content} defining '{name}' as {class}")))
}

/// Returns `written` itself unless a base has `__mro_entries__`.
#[collects]
fn resolve_bases(cx: Cx, written: Tuple) -> Result<Tuple> {
    let mut bases: Vec<Value> = Vec::new();
    for index in 0..written.len() {
        let base = written.get(index);
        let hook =
            if Class::of(base).is_some() { None } else { find_attribute(cx, base, Str::interned("__mro_entries__"))? };
        let Some(hook) = hook else {
            bases.push(base);
            continue;
        };
        let entries = Tuple::of(call_1(cx, hook, written.value())?);
        bases.extend(entries.ok_or_else(|| Type::TypeError.error("__mro_entries__ must return a tuple"))?.items());
    }
    Ok(if bases == written.items() { written } else { Tuple::new(&bases) })
}

fn most_derived_metaclass(first: Class, bases: Tuple) -> Result<Class> {
    bases.items().iter().map(|&base| class_of(base)).try_fold(first, |best, other| match () {
        _ if best.is_subclass(other) => Ok(best),
        _ if other.is_subclass(best) => Ok(other),
        _ => Err(Type::TypeError.error(
            "metaclass conflict: the metaclass of a derived class must be a (non-strict) subclass of the metaclasses \
             of all its bases",
        )),
    })
}

#[builtin(class_method, name = "__prepare__")]
fn prepare(_args: Args, _keywords: Keywords) -> Dict {
    Dict::empty()
}

#[builtin(name = "__init__")]
fn init(_class: Class, args: Args, _keywords: Keywords) -> Result<()> {
    if matches!(args.len(), 1 | 3) {
        Ok(())
    } else {
        Err(Type::TypeError.error("type.__init__() takes 1 or 3 arguments"))
    }
}

fn parts(metaclass: Class, args: Args) -> Result<(Str, Tuple, Dict)> {
    if args.len() != 3 {
        return Err(Type::TypeError.error(match metaclass == Type::Type.class() {
            true => "type() takes 1 or 3 arguments".to_owned(),
            false => format!("type.__new__() takes exactly 3 arguments ({} given)", args.len()),
        }));
    }
    let wrong = |index: usize, expected: &str| {
        let actual = type_name(args.get(index));
        Type::TypeError.error(format!("type.__new__() argument {} must be {expected}, not {actual}", index + 1))
    };
    Ok((
        Str::of(args.get(0)).ok_or_else(|| wrong(0, "str"))?,
        Tuple::of(args.get(1)).ok_or_else(|| wrong(1, "tuple"))?,
        Dict::of(args.get(2)).ok_or_else(|| wrong(2, "dict"))?,
    ))
}

#[builtin(static_method, name = "__new__")]
fn new(cx: Cx, asked: Class, args: Args, keywords: Keywords) -> Result<Value> {
    asked.record_as(Type::Type.class())?;
    let (name, bases, namespace) = parts(asked, args)?;
    if resolve_bases(cx, bases)? != bases {
        return Err(Type::TypeError.error("type() doesn't support MRO entry resolution; use types.new_class()"));
    } else if name.codes().any(|code| code == 0) {
        return Err(Type::ValueError.error("type name must not contain null characters"));
    }
    let metaclass = most_derived_metaclass(asked, bases)?;
    let differs = |name: Str| metaclass.lookup(name) != Type::Type.class().lookup(name);
    if metaclass != asked && differs(Name::New.str()) {
        let constructor = get_attribute(cx, metaclass.value(), Name::New.str())?;
        let rest = keywords.args.slice(1, keywords.args.len() - 1);
        return call_with_receiver(cx, constructor, metaclass.value(), rest, keywords.names);
    }

    let dict = namespace.copy();
    let qualified_name = dict.remove_name(cx, Name::QualifiedName.str()).unwrap_or(name.value());
    let qualified_name = Str::of(qualified_name)
        .ok_or_else(|| Type::TypeError.error_about("type __qualname__ must be a str, not {}", qualified_name))?;
    let cell = dict.remove_name(cx, Str::interned("__classcell__"));
    if let Some(cell) = cell.filter(|&cell| Cell::of(cell).is_none()) {
        return Err(Type::TypeError.error_about("__classcell__ must be a nonlocal cell, not <class '{}'>", cell));
    }
    if let Some(cell) = dict.remove_name(cx, Str::interned("__classdictcell__")) {
        let complaint = "__classdictcell__ must be a nonlocal cell, not <class '{}'>";
        // A proxy, since only `set_own` may change a class's dict.
        let namespace = super::MappingProxy::new(dict.value()).value();
        Cell::of(cell).ok_or_else(|| Type::TypeError.error_about(complaint, cell))?.set_content(namespace);
    }
    let slots: Option<Vec<Str>> = match dict.get_name(Name::Slots.str()) {
        Some(listed) => Some(slot_names(cx, name, listed)?),
        None => None,
    };
    wrap_implied_methods(cx, dict)?;
    let marks = dict.remove_name(cx, Str::interned("__abc_tpflags__")).and_then(Value::int);
    let bases: Option<Vec<Class>> = bases.items().iter().map(|&base| Class::of(base)).collect();
    let bases: Vec<Class> = bases.ok_or_else(|| Type::TypeError.error("bases must be types"))?;
    let class = Class::derive(metaclass, name, &bases, dict, slots.as_deref())?;
    match marks.unwrap_or(0) & (SEQUENCE | MAPPING) {
        0 => {}
        one @ (SEQUENCE | MAPPING) => class.mark(cx, SEQUENCE | MAPPING, one),
        _ => {
            return Err(
                Type::TypeError.error("__abc_tpflags__ cannot be both Py_TPFLAGS_SEQUENCE and Py_TPFLAGS_MAPPING")
            );
        }
    }
    add_implied_members(cx, class);
    class.watch_instances(cx);
    class.set_qualified_name(qualified_name);
    if let Some(cell) = cell.and_then(Cell::of) {
        cell.set_content(class.value());
    }

    super::class::consult_metaclass(cx, class)?;
    tell_members_their_names(cx, class)?;
    let hook = class.lookup_after(class, Str::interned("__init_subclass__")).expect("`object` has it");
    let hook = bind_descriptor(cx, hook, None, class)?;
    call_with(cx, hook, Vec::new(), keywords.to_vec())?;
    Ok(class.value())
}

#[collects]
fn slot_names(cx: Cx, class_name: Str, listed: Value) -> Result<Vec<Str>> {
    let items: Vec<Value> = if Str::of(listed).is_some() { vec![listed] } else { List::collect(cx, listed)?.to_vec() };
    let class_name = class_name.to_string();
    let class_name = class_name.trim_start_matches('_');
    let mangled = items.iter().map(|&item| match Str::of(item).map(|name| (name, name.to_string())) {
        None => Err(Type::TypeError.error_about("__slots__ items must be strings, not '{}'", item)),
        Some((name, _)) if !is_identifier(&name.to_codes()) => {
            Err(Type::TypeError.error("__slots__ must be identifiers"))
        }
        Some((_, text)) if text.starts_with("__") && !text.ends_with("__") && !class_name.is_empty() => {
            Ok(format!("_{class_name}{text}").into())
        }
        Some((name, _)) => Ok(name),
    });
    mangled.collect()
}

#[collects]
fn wrap_implied_methods(cx: Cx, dict: Dict) -> Result<()> {
    let names: Vec<Str> = vec![Name::New.str(), Name::ClassGetItem.str(), Str::interned("__init_subclass__")];
    for name in names {
        if let Some(function) = dict.get_name(name).filter(|&member| Function::of(member).is_some()) {
            let wrapped =
                if name == Name::New.str() { as_static_method(cx, function)? } else { as_class_method(cx, function)? };
            dict.insert_name(cx, name, wrapped);
        }
    }
    Ok(())
}

#[collects]
fn add_implied_members(cx: Cx, class: Class) {
    let base = class.base().expect("only `object` has none");
    let caller = running_globals(cx).and_then(|globals| globals.get_name(Name::Name.str()));
    if lacks(class, Name::Module) && caller.is_some() {
        class.set_own(cx, Name::Module.str(), caller);
    }
    if lacks(class, Name::Dict) && class.has_dict() && !base.has_dict() {
        class.define(cx, DICT_ATTRIBUTE);
    }
    if lacks(class, Name::WeakRef) && class.allows_weak_references() && !base.allows_weak_references() {
        class.define(cx, definitions![first_weak_reference]);
    }
    if lacks(class, Name::Doc) {
        class.set_own(cx, Name::Doc.str(), Some(NONE));
    }
    if lacks(class, Name::Hash) && !lacks(class, Name::Equal) {
        class.set_own(cx, Name::Hash.str(), Some(NONE));
    }
}

fn lacks(class: Class, name: Name) -> bool {
    class.dict().get_name(name.str()).is_none()
}

#[builtin(getter, name = "__weakref__")]
pub(super) fn first_weak_reference(this: Value) -> Option<Value> {
    crate::weak_references(this).first().copied()
}

#[collects]
fn tell_members_their_names(cx: Cx, class: Class) -> Result<()> {
    for (name, member) in class.dict().to_vec() {
        if let Some(hook) = class_of(member).lookup(Str::interned("__set_name__"))
            && let Err(error) = call_method_2(cx, hook, member, class.value(), name)
        {
            let name = to_repr(cx, name)?;
            let note =
                format!("Error calling __set_name__ on '{}' instance {name} in '{}'", type_name(member), class.name());
            super::exception::add_note(cx, error, note.into())?;
            return Err(error);
        }
    }
    Ok(())
}
