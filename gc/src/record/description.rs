//! What a record says beyond the shape of its instances. Invariant: it includes all that the base's says and it does not
//! override, so nothing is looked up along a chain.

use super::Record;
use crate::cx::Cx;
use crate::finalize::Finalizer;
use crate::handle::Reference;
use crate::header::{HAS_EXTRAS, Header};
use crate::{Object, Root, Value, collect, heap};
use std::cmp::Ordering;
use std::fmt;
use std::rc::Rc;

/// What a guest can say about a record, once it has made it.
#[derive(Clone, Default, Root)]
#[non_exhaustive]
pub struct Description {
    /// Without one, a record has the name that it was declared with, or else its layout's.
    pub name: Option<String>,
    /// It also implements all that they extend and implement.
    pub interfaces: Vec<Record>,
    /// The base's methods come first. Null keeps the one that the base has at that index.
    pub vtable: Vec<Value>,
    /// What the first slots of a new instance hold. Null keeps what the base says.
    pub image: Vec<Value>,
    /// What its instances do.
    pub hooks: Hooks,
}

/// Each that is `None` is the base's, or else goes by identity.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct Hooks {
    /// It is [added](Object::add_finalizer) to each instance that is allocated with the record.
    pub finalizer: Option<Finalizer>,
    /// For [`Object::hash`].
    pub hash: Option<fn(Object) -> u64>,
    /// For [`Object::equals`].
    pub equals: Option<fn(Object, Object) -> bool>,
    /// For [`Object::order`].
    pub order: Option<fn(Object, Object) -> Option<Ordering>>,
    /// For an object's `Display`.
    pub display: Option<fn(Object, &mut fmt::Formatter) -> fmt::Result>,
}

fn inherit(own: &mut Vec<Value>, base: &[Value]) {
    own.resize(own.len().max(base.len()), Value::NULL);
    own.iter_mut().zip(base).filter(|(own, _)| own.is_null()).for_each(|(own, base)| *own = *base);
}

impl Description {
    pub(super) fn has_extras(&self) -> bool {
        self.hooks.finalizer.is_some() || self.image.iter().any(|value| !value.is_null())
    }

    pub(super) fn values(&self) -> impl Iterator<Item = Value> {
        self.vtable.iter().chain(&self.image).copied().chain(self.interfaces.iter().map(|record| record.word()))
    }

    fn inherit(&mut self, base: &Description) {
        inherit(&mut self.vtable, &base.vtable);
        inherit(&mut self.image, &base.image);
        self.interfaces.extend(&base.interfaces);
        let (own, base) = (self.hooks, base.hooks);
        self.hooks = Hooks {
            finalizer: own.finalizer.or(base.finalizer),
            hash: own.hash.or(base.hash),
            equals: own.equals.or(base.equals),
            order: own.order.or(base.order),
            display: own.display.or(base.display),
        };
    }
}

impl Record {
    /// Call it before making an instance. It takes a minor collection if a value is young.
    ///
    /// # Panics
    /// If the record has been described, extended, implemented or asked about already, since compiled code folds the
    /// answers. Also if a default record is given an image or a finalizer, or the image is longer than the slots.
    pub fn describe(self, cx: Cx, description: Description) {
        assert!(description.image.len() <= self.slot_count().into(), "the image is longer than the slots");
        let mut held = (self, description);
        if held.1.values().any(heap::is_young) {
            // SAFETY: it is a local that nothing else borrows.
            unsafe { crate::raw::with_roots(&raw mut held, || collect::promote_all(cx)) };
        }
        let mut description = held.1;
        let others = description.interfaces.iter().filter(|&&interface| interface != self);
        let implied: Vec<_> = others.flat_map(|interface| &interface.description().interfaces).collect();
        description.interfaces.extend(implied);
        self.base().into_iter().for_each(|base| description.inherit(base.description()));
        description.interfaces.sort_by_key(|interface| interface.bits());
        description.interfaces.dedup();
        let flags = if description.has_extras() { HAS_EXTRAS } else { 0 };
        assert!(flags == 0 || !self.is_default(), "a default record can have no image and no finalizer");
        let is_first = self.entry().description.set(Rc::new(description)).is_ok();
        assert!(is_first, "a record is described once, before it is used");
        self.entry().header.set(Header { flags, ..self.header() });
        self.barrier();
    }

    /// The reference must not be kept across a collection.
    pub(super) fn description(self) -> &'static Description {
        let inherited = || self.base().and_then(|base| base.entry().description.get().cloned()).unwrap_or_default();
        self.entry().description.get_or_init(inherited)
    }

    /// `None` if it has none yet, or shares its base's.
    pub(super) fn own_description(self) -> Option<&'static Rc<Description>> {
        let base = self.base().and_then(|base| base.entry().description.get());
        self.entry().description.get().filter(|own| base.is_none_or(|base| !Rc::ptr_eq(own, base)))
    }

    /// The one that it was given, or else its layout's.
    pub fn name(self) -> String {
        let own = self.own_description().and_then(|own| own.name.as_deref());
        let name = own.or(self.entry().key.get().map(|key| &*key.name));
        name.unwrap_or(self.layout().name).to_owned()
    }

    /// All of them, those that are inherited or implied included.
    pub fn interfaces(self) -> Vec<Record> {
        self.description().interfaces.clone()
    }

    /// Whether it, or one of its interfaces, [extends](Record::extends) `interface`.
    pub fn implements(self, interface: Record) -> bool {
        self.description().interfaces.iter().chain([&self]).any(|own| own.extends(interface))
    }

    /// An entry of the vtable. Null if there is none.
    pub fn method(self, index: usize) -> Value {
        self.description().vtable.get(index).copied().unwrap_or_default()
    }

    /// What that slot of a new instance holds.
    pub fn initial_slot(self, index: usize) -> Value {
        self.description().image.get(index).copied().unwrap_or_default()
    }

    /// Those of its [`Description`].
    pub fn hooks(self) -> Hooks {
        self.description().hooks
    }

    /// For an instance that has just been allocated.
    pub(crate) fn give_extras(self, instance: Reference) {
        let (description, first) = (self.description(), instance.slots_start(self.layout()));
        for (index, &value) in description.image.iter().take(self.slot_count().into()).enumerate() {
            // SAFETY: it has this slot. The value is old, and is marked with the record.
            unsafe { instance.initialize(crate::header::from_reference(first + index * 8), value) };
        }
        description.hooks.finalizer.into_iter().for_each(|finalizer| instance.object().add_finalizer(finalizer));
    }
}

/// These go by the [`Hooks`] of the object's record.
impl Object {
    /// By its record's hook, or else by identity.
    pub fn hash(self) -> u64 {
        self.record().hooks().hash.map_or_else(|| self.identity_hash(), |hash| hash(self))
    }

    /// By its record's hook, or else by identity.
    pub fn equals(self, other: Object) -> bool {
        self.record().hooks().equals.map_or(self == other, |equals| equals(self, other))
    }

    /// `None` if they have no order.
    pub fn order(self, other: Object) -> Option<Ordering> {
        self.record().hooks().order.map_or((self == other).then_some(Ordering::Equal), |order| order(self, other))
    }
}

impl fmt::Display for Object {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.record().hooks().display {
            Some(display) => display(*self, f),
            None => write!(f, "<{}>", self.record().name()),
        }
    }
}
