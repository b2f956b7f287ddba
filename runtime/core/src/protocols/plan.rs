//! Plans: how to load or store one attribute of the objects that have one record.
//!
//! Invariant: a plan is right for as long as its class keeps its version. Making it is the only search. The interpreter
//! keeps the last plan at each site, and a trace folds it, so both are left with a check of the record and one access.

use crate::builtin::Role;
use crate::prelude::*;
use crate::state::PLAN_CACHE_SIZE;
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

#[derive(Clone, Copy, PartialEq, Eq, Data)]
pub(crate) enum Action {
    /// The slot `index`, which is never null.
    Slot,
    /// The slot `index`, which is null while unset.
    Member,
    /// The item `index` of the holder's array.
    Overflow,
    /// A store that fills the slot `index`, and gives the object the record `successor`.
    Append,
    /// A store of an attribute that needs more room, or goes in a bag.
    Add,
    /// The class has a function, to be bound.
    Method,
    /// The class has something that is no descriptor.
    Data,
    /// The class has something that may be one.
    Descriptor,
    /// The bag's dict, or else the class.
    Bag,
    /// The object is a class, or a module, and has attributes of its own.
    OfClass,
    OfModule,
    Missing,
}

/// Each major collection empties it, so that it keeps no class alive.
#[object(cache)]
pub(crate) struct PlanCache {
    pub plans: [Option<Plan>],
}

#[object]
pub(crate) struct Plan {
    #[immutable]
    subject: Record,
    #[immutable]
    pub class: Class,
    #[immutable]
    version: u64,
    #[immutable]
    pub name: Str,
    #[immutable]
    is_store: bool,
    /// Whether `__getattribute__` or `__setattr__` is overridden. The action is what the builtin one would do.
    #[immutable]
    pub is_overridden: bool,
    #[immutable]
    pub action: Action,
    #[immutable]
    pub index: usize,
    #[immutable]
    pub successor: Record,
    /// What the class's MRO has under the name.
    #[immutable]
    pub binding: Option<Binding>,
    /// The module or class that it last loaded from, with that class's version and what it had under the name.
    #[zeroed]
    owner: Value,
    #[zeroed]
    owner_version: u64,
    #[zeroed]
    owned: Option<Binding>,
}

/// `name` is interned.
#[traced]
#[inline]
pub(crate) fn plan_for(record: Record, name: Str, is_store: bool) -> Plan {
    versioned_plan(record, class_of_record(record).version(), promote(name), is_store)
}

#[traced]
#[inline(always)]
pub(crate) fn plan_at(code: Code, site: u32, object: Value, is_store: bool) -> Plan {
    let record = record_of(object);
    if is_constant(record) {
        plan_for(record, code.site_name(site), is_store)
    } else {
        cached_plan(code, site, record, is_store)
    }
}

/// For the interpreter, and for a trace at a site that has met too many classes. No trace loads what it writes.
#[residual(writes())]
#[inline(always)]
fn cached_plan(code: Code, site: u32, record: Record, is_store: bool) -> Plan {
    let last = code.sites().get(site as usize);
    last.filter(|plan| plan.subject() == record && plan.is_current())
        .unwrap_or_else(|| refill(code, site, record, is_store))
}

/// A site that meets several classes comes here often, so it takes the name from its last plan.
#[inline(never)]
fn refill(code: Code, site: u32, record: Record, is_store: bool) -> Plan {
    let name = code.sites().get(site as usize).map_or_else(|| code.site_name(site), Plan::name);
    let plan = current_plan(record, name, is_store);
    code.sites().set(site as usize, Some(plan));
    plan
}

/// It is pure because `_version` is the class's current one.
#[residual(pure)]
#[inline(always)]
fn versioned_plan(record: Record, _version: u64, name: Str, is_store: bool) -> Plan {
    current_plan(record, name, is_store)
}

#[inline(always)]
fn current_plan(record: Record, name: Str, is_store: bool) -> Plan {
    let place = (name.hash() as usize ^ FxBuildHasher.hash_one((record, is_store)) as usize) % PLAN_CACHE_SIZE;
    let fits = |plan: &Plan| plan.subject() == record && plan.name() == name && plan.is_store() == is_store;
    vm().plans().get(place).filter(|plan| fits(plan) && plan.is_current()).unwrap_or_else(|| {
        let plan = Plan::make(record, name, is_store);
        vm().plans().set(place, Some(plan));
        plan
    })
}

impl Plan {
    #[inline(always)]
    fn is_current(self) -> bool {
        self.class().version() == self.version()
    }

    /// What a module or a class has under the name, with no descriptor applied. Null if it has nothing.
    #[inline(always)]
    pub(super) fn in_owner(self, owner: Value) -> Value {
        let version = Class::of(owner).map_or(0, Class::version);
        if self.owner() != owner || self.owner_version() != version {
            self.change_owner(owner, version);
        }
        self.owned().map_or(Value::NULL, Binding::get)
    }

    #[inline(never)]
    fn change_owner(self, owner: Value, version: u64) {
        let in_module = || Some(Module::of(owner)?.dict().binding(self.name()));
        let in_class = || current_plan(Class::of(owner)?.instance_record(), self.name(), false).binding();
        self.set_owned(in_module().or_else(in_class));
        self.set_owner(owner);
        self.set_owner_version(version);
    }

    #[cold]
    fn make(record: Record, name: Str, is_store: bool) -> Plan {
        let shape = Shape::of_record(record);
        let (class, binding) = (shape.class(), shape.class().find(name));
        let hook = if is_store { Name::SetAttr } else { Name::GetAttribute }.str();
        let is_overridden =
            [Type::Object, Type::Type, Type::Module].iter().all(|ty| ty.class().find(hook) != class.find(hook));
        let (action, index) = choose(shape, name, binding.map(Binding::get), is_store);
        let successor = if action == Action::Append { shape.adding(name) } else { None }.map(Shape::instance_record);
        let action = if action == Action::Append && successor.is_none() { Action::Add } else { action };
        Plan::new(
            record,
            class,
            class.version(),
            name,
            is_store,
            is_overridden,
            action,
            index,
            successor.unwrap_or(record),
            binding,
        )
    }
}

/// Data descriptors come first, then the object's own attributes, then the rest of what its class has.
fn choose(shape: Shape, name: Str, in_class: Option<Value>, is_store: bool) -> (Action, usize) {
    let class = shape.class();
    if let Some(member) = in_class.and_then(Member::of).filter(|member| class.is_subclass(member.owner())) {
        return (Action::Member, member.index());
    }
    let defines = |value: Value, name: Name| class_of(value).find(name.str()).is_some();
    let is_data_descriptor =
        |value| (defines(value, Name::Set) || defines(value, Name::Delete)) && (is_store || defines(value, Name::Get));
    if in_class.is_some_and(|value| Accessor::of(value).is_some() || is_data_descriptor(value)) {
        return (Action::Descriptor, 0);
    }
    if let Some(position) = shape.position(name) {
        return shape.locate(position).map_or_else(|index| (Action::Overflow, index), |index| (Action::Slot, index));
    }
    let action = match in_class {
        _ if class.layout() == Type::Type.class().layout() => Action::OfClass,
        _ if class.layout() == Type::Module.class().layout() => Action::OfModule,
        _ if is_store && !class.has_dict() => Action::Missing,
        _ if is_store => {
            let slot = shape.locate(shape.attribute_count()).ok().filter(|_| !shape.is_bag());
            return slot.map_or((Action::Add, 0), |index| (Action::Append, index));
        }
        _ if shape.is_bag() => Action::Bag,
        Some(value)
            if Function::of(value).is_some()
                || Builtin::of(value).is_some_and(|builtin| builtin.role() == Role::Ordinary) =>
        {
            Action::Method
        }
        Some(value) if is_plain_data(value) => Action::Data,
        Some(_) => Action::Descriptor,
        None => Action::Missing,
    };
    (action, 0)
}
