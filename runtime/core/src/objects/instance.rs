//! The slots of instances, as their shapes arrange them.

use crate::prelude::*;
use sidewinder_gc::Object;

/// An instance of `object`, or of a class with no other builtin base. It has nothing but its record's slots.
#[object]
pub struct Instance {}

/// The descriptor of a name in `__slots__`.
#[object]
pub struct Member {
    #[immutable]
    pub name: Str,
    #[immutable]
    pub owner: Class,
    #[immutable]
    pub index: usize,
}

fn object_of(instance: Value) -> Object {
    instance.object().expect("only objects have slots")
}

/// The instance's record has such a slot.
#[traced]
#[inline(always)]
pub fn slot(instance: Value, index: usize) -> Value {
    if let Some(plain) = Instance::of(instance) { plain.slot(index) } else { slot_after_fields(instance, index) }
}

#[traced]
#[inline(always)]
pub fn set_slot(instance: Value, index: usize, value: Value) {
    if let Some(plain) = Instance::of(instance) {
        plain.set_slot(index, value)
    } else {
        set_slot_after_fields(instance, index, value)
    }
}

#[residual(writes())]
fn slot_after_fields(instance: Value, index: usize) -> Value {
    object_of(instance).slot(index)
}

/// Traces never load such a slot themselves, so they have nothing to forget.
#[residual(writes())]
fn set_slot_after_fields(instance: Value, index: usize, value: Value) {
    object_of(instance).set_slot(index, value);
}

/// Gives an object that has a `__dict__` an attribute that its shape lacks.
#[residual]
pub(crate) fn add_attribute(cx: Cx, instance: Value, name: Str, value: Value) -> Result<()> {
    let shape = Shape::of_record(object_of(instance).record());
    let Some(next) = Some(shape).filter(|shape| !shape.is_bag()).and_then(|shape| shape.adding(name)) else {
        instance_dict(instance)?.insert_name(cx, name, value);
        return Ok(());
    };
    match shape.locate(shape.attribute_count()) {
        Ok(index) => set_slot(instance, index, value),
        Err(index) => {
            let holder = shape.class().member_count();
            let old = Array::of(slot(instance, holder));
            let overflow = old.filter(|old| index < old.len()).unwrap_or_else(|| {
                let grown = Array::new(index * 2 + 2);
                old.into_iter().for_each(|old| grown.items().slice(0..index).copy_from(old.items()));
                grown
            });
            overflow.set(index, value);
            set_slot(instance, holder, overflow.value());
        }
    }
    object_of(instance).set_record(next.instance_record());
    shape.class().make_room_for(cx, next.attribute_count());
    Ok(())
}

/// Takes the attribute at `position` from an instance that is no bag, and says whether there was a shape for the rest.
pub(crate) fn remove_attribute(instance: Value, position: usize) -> bool {
    let shape = Shape::of_record(object_of(instance).record());
    let Some(rest) = shape.without(position) else { return false };
    for place in position..shape.attribute_count() {
        let value = if place < rest.attribute_count() { attribute_at(instance, shape, place + 1) } else { Value::NULL };
        match shape.locate(place) {
            Ok(index) => set_slot(instance, index, value),
            Err(index) => overflow_of(instance, shape).set(index, value),
        }
    }
    object_of(instance).set_record(rest.instance_record());
    true
}

/// What the instance itself has under an interned name, whatever its class says.
pub fn own_attribute(instance: Value, name: Str) -> Option<Value> {
    let shape = Some(Shape::of_record(instance.object()?.record())).filter(|shape| shape.class().has_dict())?;
    match Dict::of(slot(instance, shape.class().member_count())) {
        Some(dict) => dict.get_name(name),
        None => Some(attribute_at(instance, shape, shape.position(name)?)),
    }
}

fn attribute_at(instance: Value, shape: Shape, position: usize) -> Value {
    shape.locate(position).map_or_else(|index| overflow_of(instance, shape).get(index), |index| slot(instance, index))
}

fn overflow_of(instance: Value, shape: Shape) -> Array {
    Array::of(slot(instance, shape.class().member_count())).expect("it has overflowed")
}

/// The `__dict__` of an instance whose class gives it one. From then on the instance is a bag.
#[residual]
pub fn instance_dict(instance: Value) -> Result<Dict> {
    let shape = Shape::of_record(object_of(instance).record());
    let holder = shape.class().member_count();
    if let Some(dict) = Dict::of(slot(instance, holder)) {
        return Ok(dict);
    }
    let dict = Dict::with_room_for(shape.attribute_count());
    for (position, name) in shape.names().collect::<Vec<_>>().into_iter().rev().enumerate() {
        dict.append_name(name, attribute_at(instance, shape, position));
    }
    set_instance_dict(instance, dict)?;
    Ok(dict)
}

/// For an instance whose class gives it a `__dict__`.
#[residual]
pub fn set_instance_dict(instance: Value, dict: Dict) -> Result<()> {
    let record = object_of(instance).record();
    let holder = class_of(instance).member_count();
    make_bag(instance, class_of(instance))?;
    (holder + 1..record.slot_count().into()).for_each(|index| set_slot(instance, index, Value::NULL));
    set_slot(instance, holder, dict.value());
    Ok(())
}

fn make_bag(instance: Value, class: Class) -> Result<()> {
    let bag = Shape::bag(class, object_of(instance).record().slot_count()).ok_or_else(memory_error)?;
    object_of(instance).set_record(bag.instance_record());
    Ok(())
}

/// `instance.__class__ = class`. A shape belongs to one class, so an instance with attributes becomes a bag.
pub fn change_class(instance: Value, class: Class) -> Result<()> {
    let old = class_of(instance);
    if [old, class].iter().any(|class| class.is_builtin() && *class != Type::Module.class()) {
        return Err(
            Type::TypeError.error("__class__ assignment only supported for mutable types or ModuleType subclasses")
        );
    } else if old.layout() != class.layout() || old.has_dict() != class.has_dict() || members(old) != members(class) {
        let (new, old) = (class.name(), old.name());
        return Err(Type::TypeError.error(format!("__class__ assignment: '{new}' object layout differs from '{old}'")));
    }
    if class.has_dict() {
        instance_dict(instance)?;
        return make_bag(instance, class);
    } else if !object_of(instance).record().can_become(class.instance_record()) {
        return Err(unsupported("giving an object with __slots__ a __del__ by assigning __class__"));
    }
    object_of(instance).set_record(class.instance_record());
    Ok(())
}

/// The name of each of the slots that `__slots__` made, where a descriptor still tells.
fn members(class: Class) -> Vec<Option<Str>> {
    let mut names = vec![None; class.member_count()];
    let descriptors = class.mro().flat_map(|class| class.dict().to_vec()).filter_map(|(_, value)| Member::of(value));
    for member in descriptors.filter(|member| class.is_subclass(member.owner())) {
        names[member.index()] = Some(member.name());
    }
    names
}

/// For the first class of an MRO whose instances have one.
pub const DICT_ATTRIBUTE: &[Definition] = definitions![dict, set_dict];

#[builtin(getter, name = "__dict__")]
fn dict(cx: Cx, this: Value) -> Result<Value> {
    // A class or a module has its own, which a plain base that comes first in the MRO would hide.
    let keeper =
        [Type::Type, Type::Module].map(Type::class).into_iter().find(|&keeper| class_of(this).is_subclass(keeper));
    if let Some(own) = keeper.and_then(|keeper| keeper.special(Name::Dict)) {
        return bind_descriptor(cx, own, Some(this), class_of(this));
    }
    if class_of(this).has_dict() { Ok(instance_dict(this)?.value()) } else { Err(no_attribute(this, Name::Dict.str())) }
}

#[builtin(setter, name = "__dict__")]
fn set_dict(this: Value, replacement: Option<Value>) -> Result<()> {
    if !class_of(this).has_dict() {
        return Err(no_room_for_attribute(this, Name::Dict.str()));
    }
    if replacement.is_none() && (Function::of(this).is_some() || Exception::of(this).is_some()) {
        return Err(Type::TypeError.error("cannot delete __dict__"));
    }
    let Some(replacement) = replacement else { return set_instance_dict(this, Dict::empty()) };
    let complaint = || Type::TypeError.error_about("__dict__ must be set to a dictionary, not a '{}'", replacement);
    set_instance_dict(this, Dict::of(replacement).ok_or_else(complaint)?)
}
