//! `_abc`. Invariant: an abstract class remembers each answer that it has given, without keeping the subclass alive. A "no" holds
//! only until the next registration with any abstract class.

use sidewinder_builtins::system::import_name;
use sidewinder_builtins::{call_named, is_subclass};
use sidewinder_core::prelude::*;
use sidewinder_gc::WeakTable;

const STATE: &str = "_abc_impl";
const ABSTRACT_METHODS: &str = "__abstractmethods__";

#[object]
struct AbstractState {
    registered: WeakList,
    /// By subclass: `True`, or the number of registrations that there had been when the answer was no.
    answers: WeakTable,
}

#[builtin(name = "_abc")]
pub(crate) fn initialize(cx: Cx, module: Module) {
    Class::builtin(cx, ClassSpec::of::<AbstractState>("_abc._abc_data").sealed(), &[]);
    module.define(cx, definitions![get_cache_token, prepare, register, check_instance, check_subclass]);
    module.define(cx, definitions![dump, reset_registry, reset_caches]);
}

#[residual(pure)]
fn registrations() -> Cell {
    vm().extension_or("abstract registrations", || Cell::new(from_length(0)))
}

#[builtin(traced)]
fn get_cache_token() -> Value {
    registrations().content()
}

#[residual(pure)]
fn state_name() -> Str {
    Str::interned(STATE)
}

#[traced]
fn state_of(class: Class) -> Result<AbstractState> {
    match AbstractState::of(class.lookup(state_name()).unwrap_or(NONE)) {
        Some(state) => Ok(state),
        None => Err(Type::TypeError.fixed_error("_abc_impl is set to a wrong type")),
    }
}

#[collects]
fn is_abstract(cx: Cx, member: Value) -> Result<bool> {
    is_true(cx, find_attribute(cx, member, Str::interned("__isabstractmethod__"))?.unwrap_or(FALSE))
}

#[builtin(name = "_abc_init")]
fn prepare(cx: Cx, class: Class) -> Result<()> {
    let names = Set::empty();
    for (name, member) in class.dict().to_vec() {
        if is_abstract(cx, member)? {
            names.add(cx, name)?;
        }
    }
    for base in class.bases().items().to_vec() {
        let Some(inherited) = find_attribute(cx, base, Str::interned(ABSTRACT_METHODS))? else { continue };
        for name in List::collect(cx, inherited)?.to_vec().into_iter().filter_map(Str::of).collect::<Vec<_>>() {
            if is_abstract(cx, find_attribute(cx, class.value(), name.intern())?.unwrap_or(NONE))? {
                names.add(cx, name.value())?;
            }
        }
    }
    set_attribute(cx, class.value(), Str::interned(ABSTRACT_METHODS), names.frozen().value())?;
    let state = AbstractState::new(WeakList::empty(), WeakTable::empty());
    set_attribute(cx, class.value(), state_name(), state.value())
}

#[builtin(name = "_abc_register")]
fn register(cx: Cx, class: Class, subclass: Value) -> Result<Value> {
    let heir = Class::of(subclass).ok_or_else(|| Type::TypeError.error("Can only register classes"))?;
    if is_subclass(cx, subclass, class.value())? {
        return Ok(subclass);
    } else if is_subclass(cx, class.value(), subclass)? {
        return Err(Type::RuntimeError.error("Refusing to create an inheritance cycle"));
    }
    state_of(class)?.registered().push(heir.object())?;
    registrations().set_content(from_i64(get_cache_token().int().unwrap_or(0) + 1));
    if class.has_mark(SEQUENCE | MAPPING) {
        mark_family(cx, heir, class.marks());
    }
    Ok(subclass)
}

/// Patterns take a registered class for a sequence or a mapping, unless it is one of the three kinds of string.
#[collects]
fn mark_family(cx: Cx, class: Class, marks: i64) {
    if !(class.is_builtin() && ["str", "bytes", "bytearray"].iter().any(|name| class.name().is(name))) {
        class.mark(cx, SEQUENCE | MAPPING, marks);
        for heir in class.subclasses() {
            mark_family(cx, heir, marks);
        }
    }
}

#[residual(writes())]
fn remembered(state: AbstractState, subclass: Class) -> Option<bool> {
    let answer = state.answers().get(subclass.object())?;
    (answer == TRUE || answer == get_cache_token()).then_some(answer == TRUE)
}

#[builtin(traced, name = "_abc_instancecheck")]
fn check_instance(cx: Cx, class: Class, instance: Value) -> Result<bool> {
    let (claimed, actual) = (get_attribute(cx, instance, Name::Class.str())?, class_of(instance));
    if claimed == actual.value()
        && let Some(answer) = remembered(state_of(class)?, actual)
    {
        return Ok(answer);
    }
    ask_class(cx, class, claimed, actual)
}

#[residual]
fn ask_class(cx: Cx, class: Class, claimed: Value, actual: Class) -> Result<bool> {
    Ok(is_true(cx, call_named(cx, class.value(), "__subclasscheck__", vec![claimed])?)?
        || claimed != actual.value()
            && is_true(cx, call_named(cx, class.value(), "__subclasscheck__", vec![actual.value()])?)?)
}

#[builtin(name = "_abc_subclasscheck")]
fn check_subclass(cx: Cx, class: Class, subclass: Value) -> Result<bool> {
    let subclass = Class::of(subclass).ok_or_else(|| Type::TypeError.error("issubclass() arg 1 must be a class"))?;
    let (state, token) = (state_of(class)?, get_cache_token());
    if let Some(answer) = remembered(state, subclass) {
        return Ok(answer);
    }
    let answer = decide(cx, class, state, subclass)?;
    state.answers().insert(subclass.object(), if answer { TRUE } else { token });
    Ok(answer)
}

#[collects]
fn decide(cx: Cx, class: Class, state: AbstractState, subclass: Class) -> Result<bool> {
    match call_named(cx, class.value(), "__subclasshook__", vec![subclass.value()])? {
        answer @ (TRUE | FALSE) => return Ok(answer == TRUE),
        NOT_IMPLEMENTED if subclass.is_subclass(class) => return Ok(true),
        NOT_IMPLEMENTED => {}
        _ => {
            return Err(
                Type::AssertionError.error("__subclasshook__ must return either False, True, or NotImplemented")
            );
        }
    }
    let heirs = List::of(call_named(cx, class.value(), "__subclasses__", Vec::new())?);
    let heirs = heirs.ok_or_else(|| Type::TypeError.error("__subclasses__() must return a list"))?;
    for heir in state.registered().living().chain(heirs.to_vec()).collect::<Vec<_>>() {
        if is_subclass(cx, subclass.value(), heir)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Sets of weak references to the registered classes, and to those that were answered yes and no; and the cache token.
#[builtin(name = "_get_dump")]
fn dump(cx: Cx, class: Class) -> Result<Tuple> {
    let (reference, state) = (import_name(cx, "_weakref", "ref")?, state_of(class)?);
    let answered = |wanted: Value| {
        state.answers().entries().into_iter().filter(move |entry| entry.1 == wanted).map(|entry| entry.0.value())
    };
    let groups: Vec<Vec<Value>> =
        vec![state.registered().living().collect(), answered(TRUE).collect(), answered(get_cache_token()).collect()];
    let parts = List::empty();
    for group in groups {
        let set = Set::empty();
        for member in group {
            set.add(cx, call_1(cx, reference, member)?)?;
        }
        parts.push(set.value())?;
    }
    parts.push(get_cache_token())?;
    parts.to_tuple()
}

#[builtin(name = "_reset_registry")]
fn reset_registry(class: Class) -> Result<()> {
    state_of(class).map(|state| state.set_registered(WeakList::empty()))
}

#[builtin(name = "_reset_caches")]
fn reset_caches(class: Class) -> Result<()> {
    state_of(class).map(|state| state.set_answers(WeakTable::empty()))
}
