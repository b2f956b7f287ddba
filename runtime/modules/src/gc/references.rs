//! Who refers to whom, as far as Python can see. Invariant: it follows only the references that a program could follow itself,
//! since the heap also has objects that no program may hold.

use rustc_hash::FxHashSet;
use sidewinder_core::prelude::*;
use sidewinder_metainterp::frame_object;

pub(super) const FUNCTIONS: &[Definition] = definitions![get_referents, get_referrers, get_objects, is_tracked];

fn referents(value: Value) -> Vec<Value> {
    let entries = |dict: Dict| dict.to_vec().into_iter().flat_map(|(key, value)| [key, value]);
    let mut found: Vec<Value> = Vec::new();
    found.extend(Tuple::of(value).iter().flat_map(|tuple| tuple.items()));
    found.extend(List::of(value).into_iter().flat_map(List::to_vec));
    found.extend(Dict::of(value).or(Class::of(value).map(Class::dict)).into_iter().flat_map(entries));
    let set = Set::of(value).or(FrozenSet::of(value).map(FrozenSet::members));
    found.extend(set.into_iter().flat_map(Set::entries).map(|(key, _)| key));
    found.extend(Module::of(value).map(|module| module.dict().value()));
    found.extend(Cell::of(value).map(Cell::content));
    found.extend(Method::of(value).into_iter().flat_map(|method| [method.function(), method.receiver()]));
    found.extend(Exception::of(value).map(|exception| exception.args().value()));
    if let Some(function) = Function::of(value) {
        found.extend([function.code().visible().value(), function.code().globals().value()]);
        found.extend([function.defaults(), function.closure()].into_iter().flatten().map(Tuple::value));
    }
    let slot_count = value.object().map_or(0, |object| object.record().slot_count());
    for held in (0..slot_count.into()).map(|index| slot(value, index)) {
        found.extend(Array::of(held).map_or(vec![held], |overflow| overflow.items().iter().collect()));
    }
    found.extend(Some(class_of(value)).filter(|class| !class.is_builtin()).map(Class::value));
    found.retain(|value| !value.is_null());
    found
}

#[builtin]
fn get_referents(objects: Args) -> List {
    List::from_slice(&objects.iter().flat_map(referents).collect::<Vec<_>>())
}

/// Whether it is of a kind that can refer to others.
#[builtin]
fn is_tracked(object: Value) -> bool {
    let atoms = [Type::Int, Type::Float, Type::Complex, Type::Str, Type::Bytes, Type::Range, Type::Object];
    object.object().is_some() && !atoms.iter().any(|ty| ty.class() == class_of(object))
}

/// What can be reached from the modules, and from the variables of this thread's calls.
#[builtin]
fn get_objects(cx: Cx, #[named] generation: Option<Value>) -> List {
    _ = generation;
    let (mut pending, mut next) = (vec![vm().modules().value()], frame_object(cx, 0));
    while let Some(frame) = next {
        let named = Code::of_frame(frame).unit().get().free_variables.end;
        for register in 1..named {
            let local = frame.get(cx, register.into());
            pending.extend(non_null(local));
        }
        next = frame.caller(cx);
    }
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    while let Some(value) = pending.pop() {
        if is_tracked(value) && seen.insert(value.bits()) {
            pending.extend(referents(value));
            found.push(value);
        }
    }
    List::from_slice(&found)
}

#[builtin]
fn get_referrers(cx: Cx, objects: Args) -> List {
    let mut all = get_objects(cx, None).to_vec();
    all.retain(|&holder| referents(holder).into_iter().any(|held| objects.iter().any(|object| object.is(held))));
    List::from_slice(&all)
}
