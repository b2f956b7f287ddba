//! Loading, storing and deleting attributes, by following plans. Every name here is interned.

use crate::builtin::Role;
use crate::prelude::*;

/// `object.name`.
#[traced]
pub fn get_attribute(cx: Cx, object: Value, name: Str) -> Result<Value> {
    plan_for(record_of(object), name, false).load(cx, object)
}

/// The function that `object.name` would bind `object` to, if that is what it would do.
#[inline]
pub fn unbound_method(object: Value, name: Str) -> Option<Value> {
    plan_for(record_of(object), name, false).method(object)
}

/// `None` in place of an `AttributeError`.
#[traced]
pub fn find_attribute(cx: Cx, object: Value, name: Str) -> Result<Option<Value>> {
    match plan_for(record_of(object), name, false).find(cx, object) {
        Err(error) if error.is(Type::AttributeError) => Ok(None),
        outcome => outcome,
    }
}

/// What the builtin `__getattribute__`s do.
#[traced]
pub fn get_attribute_plainly(cx: Cx, object: Value, name: Str) -> Result<Value> {
    match plan_for(record_of(object), name, false).find_plainly(cx, object)? {
        Some(value) => Ok(value),
        None => Err(no_attribute(object, name)),
    }
}

/// `object.name = value`.
#[traced]
pub fn set_attribute(cx: Cx, object: Value, name: Str, value: Value) -> Result<()> {
    plan_for(record_of(object), name, true).store(cx, object, value)
}

/// What the builtin `__setattr__`s do.
#[traced]
pub fn set_attribute_plainly(cx: Cx, object: Value, name: Str, value: Value) -> Result<()> {
    plan_for(record_of(object), name, true).store_plainly(cx, object, value)
}

/// Unlike `set_record`, it does not specialize a trace to the two records.
#[residual]
#[inline(always)]
fn reshape(object: sidewinder_gc::Object, record: Record) {
    object.set_record(record);
}

impl Plan {
    /// The interpreter's short cut to what `load` would find, where that takes no call. Otherwise null.
    #[inline(never)]
    fn peek(self, object: Value) -> Value {
        match self.action() {
            _ if self.is_overridden() => Value::NULL,
            Action::OfModule => self.in_owner(object),
            Action::OfClass => {
                Some(self.in_owner(object)).filter(|&found| is_unchanged_by_class(found)).unwrap_or(Value::NULL)
            }
            Action::Overflow => self.overflow(object).get(self.index()),
            Action::Data => self.in_class().unwrap_or(Value::NULL),
            Action::Bag => self.in_bag(object).unwrap_or(Value::NULL),
            _ => Value::NULL,
        }
    }
}

/// Whether loading it from a class that has it is sure to give itself.
#[inline(always)]
fn is_unchanged_by_class(value: Value) -> bool {
    value.object().is_none() || Function::of(value).is_some() || is_plain_data(value)
}

#[traced]
impl Plan {
    #[inline(always)]
    pub fn load(self, cx: Cx, object: Value) -> Result<Value> {
        if !self.is_overridden() && matches!(self.action(), Action::Slot | Action::Member) {
            let value = slot(object, self.index());
            if self.action() == Action::Slot || !value.is_null() {
                return Ok(value);
            }
        }
        let found = if tracing() { Value::NULL } else { self.peek(object) };
        if found.is_null() { self.load_slowly(cx, object) } else { Ok(found) }
    }

    fn load_slowly(self, cx: Cx, object: Value) -> Result<Value> {
        match self.find(cx, object)? {
            Some(value) => Ok(value),
            None => Err(no_attribute(object, self.name())),
        }
    }

    /// The function to call with `object` as its first argument, if that is what loading would bind.
    #[inline(always)]
    pub fn method(self, object: Value) -> Option<Value> {
        match self.action() {
            _ if self.is_overridden() => None,
            Action::Method => self.in_class(),
            Action::Bag if Function::of(self.in_class()?).is_some() && self.in_bag(object).is_none() => self.in_class(),
            _ => None,
        }
    }

    fn in_bag(self, object: Value) -> Option<Value> {
        Dict::of(slot(object, self.class().member_count()))?.get_name(self.name())
    }

    #[inline(always)]
    fn in_class(self) -> Option<Value> {
        Some(self.binding()?.get())
    }

    #[inline(always)]
    fn find(self, cx: Cx, object: Value) -> Result<Option<Value>> {
        let outcome = if self.is_overridden()
            && let Some(hook) = self.class().special(Name::GetAttribute)
        {
            match call_method_1(cx, hook, object, self.name().value()) {
                Ok(value) => Ok(Some(value)),
                Err(error) => Err(error),
            }
        } else {
            self.find_plainly(cx, object)
        };
        let is_missing = match outcome {
            Ok(found) => found.is_none(),
            Err(error) => error.is(Type::AttributeError),
        };
        if is_missing && let Some(fallback) = self.class().special(Name::GetAttr) {
            return Ok(Some(call_method_1(cx, fallback, object, self.name().value())?));
        }
        outcome
    }

    #[inline(never)]
    fn find_plainly(self, cx: Cx, object: Value) -> Result<Option<Value>> {
        let own = match self.action() {
            Action::Slot => return Ok(Some(slot(object, self.index()))),
            Action::Member => return Ok(non_null(slot(object, self.index()))),
            Action::Overflow => return Ok(Some(self.overflow(object).get(self.index()))),
            Action::Data => return Ok(self.in_class()),
            Action::Bag => self.in_bag(object),
            Action::OfClass
                if let Some(class) = Class::of(object)
                    && let Some(found) = class.lookup(self.name()) =>
            {
                Some(bind_descriptor(cx, found, None, class)?)
            }
            Action::OfModule if let Some(module) = Module::of(object) => {
                let own = non_null(try_promote(module.dict()).binding(self.name()).get());
                if own.is_none()
                    && self.binding().is_none()
                    && let Some(hook) = module.dict().get_name(Name::GetAttr.str())
                {
                    return Ok(Some(call_1(cx, hook, self.name().value())?));
                }
                own
            }
            _ => None,
        };
        if own.is_none()
            && let Some(found) = self.in_class()
        {
            return Ok(Some(bind_descriptor(cx, found, Some(object), self.class())?));
        }
        Ok(own)
    }

    fn overflow(self, object: Value) -> Array {
        let Some(array) = Array::of(slot(object, self.class().member_count())) else {
            unreachable!("its shape has overflowed")
        };
        array
    }

    #[inline(always)]
    pub fn store(self, cx: Cx, object: Value, value: Value) -> Result<()> {
        if !self.is_overridden() && matches!(self.action(), Action::Slot | Action::Member) {
            set_slot(object, self.index(), value);
            return Ok(());
        }
        self.store_slowly(cx, object, value)
    }

    fn store_slowly(self, cx: Cx, object: Value, value: Value) -> Result<()> {
        if self.is_overridden()
            && let Some(hook) = self.class().special(Name::SetAttr)
        {
            call_method_2(cx, hook, object, self.name().value(), value)?;
            return Ok(());
        }
        self.store_plainly(cx, object, value)
    }

    #[inline(always)]
    fn store_plainly(self, cx: Cx, object: Value, value: Value) -> Result<()> {
        match self.action() {
            Action::Slot | Action::Member => set_slot(object, self.index(), value),
            Action::Append if let Some(header) = object.object() => {
                set_slot(object, self.index(), value);
                if is_constant(self) { header.set_record(self.successor()) } else { reshape(header, self.successor()) }
            }
            Action::Overflow => self.overflow(object).set(self.index(), value),
            Action::Add => add_attribute(cx, object, self.name(), value)?,
            Action::Descriptor if let Some(descriptor) = self.in_class() => {
                assign_descriptor(cx, descriptor, object, Some(value))?
            }
            Action::OfClass if let Some(class) = Class::of(object) => {
                set_class_attribute(cx, class, self.name(), Some(value))?
            }
            Action::OfModule if let Some(module) = Module::of(object) => {
                module.dict().insert_name(cx, self.name(), value)
            }
            _ => return Err(cannot_assign(object, self.name())),
        }
        Ok(())
    }
}

#[traced]
#[inline(always)]
pub fn non_null(value: Value) -> Option<Value> {
    if value.is_null() { None } else { Some(value) }
}

/// `descriptor.__get__(instance, class)`, or `descriptor` if it is none.
#[traced]
pub fn bind_descriptor(cx: Cx, descriptor: Value, instance: Option<Value>, class: Class) -> Result<Value> {
    if let Some(builtin) = Builtin::of(descriptor) {
        return Ok(match (builtin.role(), instance) {
            (Role::Ordinary, Some(instance)) => builtin.bound_to(instance).value(),
            (Role::ClassMethod, _) => builtin.bound_to(class.value()).value(),
            _ => descriptor,
        });
    } else if Function::of(descriptor).is_some() {
        return Ok(if let Some(instance) = instance { Method::new(descriptor, instance).value() } else { descriptor });
    } else if let Some(accessor) = Accessor::of(descriptor) {
        return if let Some(instance) = instance {
            call_1(cx, accessor.getter().value(), instance)
        } else {
            Ok(descriptor)
        };
    } else if let Some(property) = Property::exactly(descriptor)
        && let Some(instance) = present(instance)
        && let Some(reader) = Function::of(property.reader())
    {
        return call_1(cx, reader.value(), instance);
    } else if let Some(wrapper) = ClassMethod::of(descriptor)
        && class_of(descriptor).is_builtin()
    {
        return Ok(Method::new(wrapper.function(), class.value()).value());
    } else if let Some(wrapper) = StaticMethod::of(descriptor)
        && class_of(descriptor).is_builtin()
    {
        return Ok(wrapper.function());
    }
    match class_of(descriptor).special(Name::Get) {
        Some(_) if !sidewinder_metainterp::stacks_have_room() => Err(recursion_error()),
        // Unlike other special methods, it is called without being bound.
        Some(get) => call_3(cx, get, descriptor, instance.unwrap_or(NONE), class.value()),
        None => Ok(descriptor),
    }
}

/// `descriptor.__set__(instance, value)`, or without a value, `__delete__`.
#[traced]
pub fn assign_descriptor(cx: Cx, descriptor: Value, instance: Value, value: Option<Value>) -> Result<()> {
    let name = if value.is_some() { Name::Set } else { Name::Delete };
    match (Accessor::of(descriptor), value) {
        (Some(accessor), _) => {
            let Some(setter) = accessor.setter() else { return Err(not_writable(accessor)) };
            if let Some(value) = value {
                call_2(cx, setter.value(), instance, value)?
            } else {
                call_1(cx, setter.value(), instance)?
            }
        }
        (_, Some(value)) if let Some(set) = class_of(descriptor).special(name) => {
            call_method_2(cx, set, descriptor, instance, value)?
        }
        (_, None) if let Some(delete) = class_of(descriptor).special(name) => {
            call_method_1(cx, delete, descriptor, instance)?
        }
        _ => return Err(Type::AttributeError.error_with(name.str().value())),
    };
    Ok(())
}

#[residual]
fn set_class_attribute(cx: Cx, class: Class, name: Str, value: Option<Value>) -> Result<()> {
    if class.is_builtin() {
        return Err(
            Type::TypeError.error(format!("cannot set '{name}' attribute of immutable type '{}'", class.name()))
        );
    }
    if name == Name::Del.str() {
        class.watch_later_instances(cx);
    }
    if class.set_own(cx, name, value) || value.is_some() { Ok(()) } else { Err(no_attribute(class.value(), name)) }
}

/// `del object.name`.
#[residual]
pub fn delete_attribute(cx: Cx, object: Value, name: Str) -> Result<()> {
    let class = class_of(object);
    match class.special(Name::DeleteAttr) {
        Some(hook) if !class.inherits(Type::Object, Name::DeleteAttr) => {
            call_method_1(cx, hook, object, name.value()).map(drop)
        }
        _ => delete_attribute_plainly(cx, object, name),
    }
}

/// What the builtin `__delattr__`s do.
#[collects]
pub fn delete_attribute_plainly(cx: Cx, object: Value, name: Str) -> Result<()> {
    let plan = plan_for(record_of(object), name, true);
    let removed = match plan.action() {
        Action::Descriptor if let Some(descriptor) = plan.in_class() => {
            return assign_descriptor(cx, descriptor, object, None);
        }
        Action::OfClass if let Some(class) = Class::of(object) => return set_class_attribute(cx, class, name, None),
        Action::OfModule if let Some(module) = Module::of(object) => module.dict().remove_name(cx, name),
        Action::Member => {
            let old =
                non_null(slot(object, plan.index())).ok_or_else(|| Type::AttributeError.error_with(name.value()))?;
            set_slot(object, plan.index(), Value::NULL);
            Some(old)
        }
        Action::Slot | Action::Overflow
            if Shape::of_record(record_of(object)).position(name).is_some_and(|at| remove_attribute(object, at)) =>
        {
            return Ok(());
        }
        Action::Slot | Action::Overflow | Action::Add => instance_dict(object)?.remove_name(cx, name),
        Action::Missing => return Err(cannot_assign(object, name)),
        _ => None,
    };
    removed.map(drop).ok_or_else(|| no_attribute(object, name))
}

#[residual(writes())]
#[cold]
pub fn no_attribute(object: Value, name: Str) -> Exception {
    if let Err(refusal) = check_scratch(name.size_in_bytes(), name.length() * SCRATCH_PER_CHARACTER) {
        return refusal;
    }
    let error = Type::AttributeError.error(match (Class::of(object), Module::of(object)) {
        (Some(class), _) => format!("type object '{}' has no attribute '{name}'", class.name()),
        (_, Some(module)) => module.lacks(name),
        _ => format!("'{}' object has no attribute '{name}'", type_name(object)),
    });
    error.with_field("name", name.value()).with_field("obj", object)
}

#[residual(writes())]
#[cold]
fn cannot_assign(object: Value, name: Str) -> Exception {
    match class_of(object).lookup(name) {
        Some(_) => {
            Type::AttributeError.error(format!("'{}' object attribute '{name}' is read-only", type_name(object)))
        }
        None => no_room_for_attribute(object, name),
    }
}

/// A class with a hook may keep its attributes elsewhere, so then the lack of a `__dict__` is not blamed.
#[residual(writes())]
#[cold]
pub fn no_room_for_attribute(object: Value, name: Str) -> Exception {
    let is_overridden = |hook| class_of(object).special(hook) != Type::Object.class().special(hook);
    if is_overridden(Name::SetAttr) || is_overridden(Name::DeleteAttr) {
        return no_attribute(object, name);
    }
    let class = type_name(object);
    Type::AttributeError
        .error(format!("'{class}' object has no attribute '{name}' and no __dict__ for setting new attributes"))
}

#[residual(writes())]
#[cold]
fn not_writable(accessor: Accessor) -> Exception {
    let (name, owner) =
        (accessor.getter().definition().signature.name, accessor.getter().owner().unwrap_or(Type::Object.class()));
    Type::AttributeError.error(format!("attribute '{name}' of '{}' objects is not writable", owner.name()))
}
