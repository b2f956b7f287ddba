//! Making a class from its bases and its body: the MRO, and the layout of its instances.

use crate::prelude::*;

/// How many attributes an instance has room for, if its class's methods assign none to `self`, and at most.
const DEFAULT_INLINE_ATTRIBUTES: usize = 4;
const MAX_INLINE_ATTRIBUTES: usize = 32;
/// A record has at most 255 slots.
const MAX_MEMBERS: usize = 255 - 1 - MAX_INLINE_ATTRIBUTES;

impl Class {
    /// The part of `type.__new__` that runs no Python code. `dict` is an exact dict that nothing else refers to.
    /// `slots` is what `__slots__` lists, if there is one, with private names mangled.
    pub fn derive(metaclass: Class, name: Str, bases: &[Class], dict: Dict, slots: Option<&[Str]>) -> Result<Class> {
        let object = [Type::Object.class()];
        let bases = if bases.is_empty() { &object } else { bases };
        let (base, ancestors) = (layout_base(bases)?, linearize(bases)?);
        let is_special = |name: &Str| name.equals(Name::Dict.str()) || name.equals(Name::WeakRef.str());
        let mut members: Vec<_> =
            slots.unwrap_or_default().iter().filter(|name| !is_special(name)).map(|name| name.intern()).collect();
        // So that two classes with the same names have the same layout.
        members.sort_by(|one, other| one.compare(*other));
        if let Some(clash) = members.iter().find(|&&member| dict.get_name(member).is_some()) {
            return Err(Type::ValueError.error(format!("'{clash}' in __slots__ conflicts with class variable")));
        }
        let member_count = base.member_count() + members.len();
        if member_count > MAX_MEMBERS {
            return Err(unsupported(format!("more than {MAX_MEMBERS} names in __slots__")));
        }
        let wants_dict = slots.is_none_or(|slots| slots.iter().any(|name| name.equals(Name::Dict.str())));
        let keeps_its_own = [Type::Type, Type::Module].iter().any(|ty| ty.class().layout() == base.layout());
        let has_dict = !keeps_its_own && (wants_dict || bases.iter().any(|base| base.has_dict()));
        let wants_weak = slots.is_none_or(|slots| slots.iter().any(|name| name.equals(Name::WeakRef.str())));
        let varies_in_size = [Type::Int, Type::Tuple, Type::Bytes].iter().any(|ty| base.is_subclass(ty.class()));
        if varies_in_size && !members.is_empty() {
            return Err(
                Type::TypeError.error(format!("nonempty __slots__ not supported for subtype of '{}'", base.name()))
            );
        }
        let allows_weak_references =
            !varies_in_size && (wants_weak || bases.iter().any(|base| base.allows_weak_references()));
        let slot_count = member_count + if has_dict { 1 + inline_attributes(dict, &ancestors, base) } else { 0 };
        let record = base.layout().sibling(slot_count as u8).ok_or_else(memory_error)?;

        let marks =
            ancestors.iter().map(|class| class.marks() & (SEQUENCE | MAPPING)).find(|&marks| marks != 0).unwrap_or(0);
        let (bases, ancestors, layout) = (tuple(bases), tuple(&ancestors), base.layout());
        let class = Class::new_as(
            metaclass.instance_record(),
            name,
            name,
            bases,
            ancestors,
            Some(base),
            dict,
            WeakList::empty(),
            record,
            record,
            layout,
            member_count,
            has_dict,
            allows_weak_references,
            marks,
            false,
            false,
            0,
            None,
        );
        for (index, &member) in (base.member_count()..).zip(&members) {
            if dict.get_name(member).is_none() {
                dict.append_name(member, Member::new(member, class, index).value());
            }
        }
        class.introduce()?;
        Ok(class)
    }

    /// The nearest class on the way to `object` that changed what instances hold.
    fn solid_base(self) -> Class {
        let is_same = |base: &Class| base.layout() == self.layout() && base.member_count() == self.member_count();
        self.base().filter(is_same).map_or(self, Class::solid_base)
    }
}

#[collects]
impl Class {
    /// An instance has had no room for its attribute number `count`. Later ones get more.
    pub(super) fn make_room_for(self, cx: Cx, count: usize) {
        let slot_count = (self.member_count() + 1 + count.min(MAX_INLINE_ATTRIBUTES)) as u8;
        // Only the first record has the finalizer.
        if self.layout() == Type::Object.class().layout()
            && slot_count > self.roomy_record().slot_count()
            && self.special(Name::Del).is_none()
            && let Some(record) = self.layout().sibling(slot_count)
        {
            Shape::first(self, record);
            self.set_roomy_record(cx, record);
        }
    }

    /// `self.__bases__ = bases`, which are not none. Instances keep their layout, so the new base must have the old one's.
    pub fn rebase(self, cx: Cx, bases: Vec<Class>) -> Result<()> {
        if bases.iter().any(|base| base.is_subclass(self)) {
            return Err(Type::TypeError.error("a __bases__ item causes an inheritance cycle"));
        }
        let (old, new) = (self.base().expect("only `object` has none"), layout_base(&bases)?);
        if new.solid_base() != old.solid_base() || (new.has_dict() && !self.has_dict()) {
            let message = format!("__bases__ assignment: '{}' object layout differs from '{}'", new.name(), old.name());
            return Err(Type::TypeError.error(message));
        }
        let former = self.bases();
        self.set_bases(tuple(&bases));
        if let Err(error) = self.reorder() {
            self.set_bases(former);
            return self.reorder().and(Err(error));
        }
        self.set_base(Some(new));
        classes_in(former).iter().for_each(|base| base.heirs().retain(|heir| heir != self.object()));
        bases.iter().try_for_each(|base| base.heirs().push(self.object()))?;
        self.change_version(cx);
        Ok(())
    }

    /// What `type.mro` returns.
    pub fn default_mro(self) -> Result<Vec<Class>> {
        Ok([vec![self], linearize(&classes_in(self.bases()))?].concat())
    }

    /// Takes the MRO that a metaclass has chosen.
    pub fn impose_mro(self, cx: Cx, order: Vec<Value>) -> Result<()> {
        for &entry in &order {
            let complaint = || Type::TypeError.error_about("mro() returned a non-class ('{}')", entry);
            let class = Class::of(entry).ok_or_else(complaint)?;
            if !self.solid_base().is_subclass(class.solid_base()) {
                let message = format!("mro() returned base with unsuitable layout ('{}')", class.name());
                return Err(Type::TypeError.error(message));
            }
        }
        if order.first() != Some(&self.value()) || !order.contains(&Type::Object.class().value()) {
            return Err(unsupported("an mro() that does not start with its class, or that leaves out object"));
        }
        self.set_ancestors(Tuple::new(&order[1..]));
        self.change_version(cx);
        Ok(())
    }

    /// Works out its MRO again, and those of the classes that derive from it.
    fn reorder(self) -> Result<()> {
        self.set_ancestors(tuple(&linearize(&classes_in(self.bases()))?));
        self.subclasses().into_iter().try_for_each(Class::reorder)
    }
}

fn tuple(classes: &[Class]) -> Tuple {
    Tuple::new(&classes.iter().map(|class| class.value()).collect::<Vec<_>>())
}

fn classes_in(tuple: Tuple) -> Vec<Class> {
    tuple.items().iter().filter_map(|&class| Class::of(class)).collect()
}

fn layout_base(bases: &[Class]) -> Result<Class> {
    if let Some(sealed) = bases.iter().find(|base| base.is_final()) {
        return Err(Type::TypeError.error(format!("type '{}' is not an acceptable base type", sealed.name())));
    }
    let extends_all =
        |candidate: &&Class| bases.iter().all(|other| candidate.solid_base().is_subclass(other.solid_base()));
    bases
        .iter()
        .find(extends_all)
        .copied()
        .ok_or_else(|| Type::TypeError.error("multiple bases have instance lay-out conflict"))
}

/// C3: repeatedly takes the first head that is in no other list's tail.
fn linearize(bases: &[Class]) -> Result<Vec<Class>> {
    if let Some((_, twice)) = bases.iter().enumerate().find(|&(index, base)| bases[..index].contains(base)) {
        return Err(Type::TypeError.error(format!("duplicate base class {}", twice.name())));
    } else if let [only] = bases {
        return Ok(only.mro().collect());
    }
    let lists: Vec<Vec<Class>> = bases.iter().map(|base| base.mro().collect()).chain([bases.to_vec()]).collect();
    let (mut lists, mut order): (Vec<&[Class]>, _) = (lists.iter().map(Vec::as_slice).collect(), Vec::new());
    while !lists.is_empty() {
        let mut heads = lists.iter().map(|list| list[0]);
        let Some(next) = heads.find(|head| lists.iter().all(|list| !list[1..].contains(head))) else {
            let distinct = lists
                .iter()
                .enumerate()
                .filter(|&(index, list)| lists[..index].iter().all(|earlier| earlier[0] != list[0]));
            let names: Vec<_> = distinct.map(|(_, list)| list[0].name().to_string()).collect();
            return Err(Type::TypeError.error(format!(
                "Cannot create a consistent method resolution order (MRO) for bases {}",
                names.join(", ")
            )));
        };
        order.push(next);
        lists.iter_mut().for_each(|list| *list = list.strip_prefix(&[next]).unwrap_or(list));
        lists.retain(|list| !list.is_empty());
    }
    Ok(order)
}

/// The compiler lists what each class's methods assign to `self`, which is a good guess at what instances will have.
fn inline_attributes(dict: Dict, ancestors: &[Class], base: Class) -> usize {
    let dicts = std::iter::once(dict).chain(ancestors.iter().map(|class| class.dict()));
    let lists: Vec<_> =
        dicts.filter_map(|dict| dict.get_name(Name::StaticAttributes.str()).and_then(Tuple::of)).collect();
    let mut names: Vec<_> =
        lists.iter().flat_map(|list| list.items()).filter_map(|&name| Str::of(name)).map(Str::hash).collect();
    names.sort_unstable();
    names.dedup();
    let is_plain = base.layout() == Type::Object.class().layout();
    if names.is_empty() && is_plain { DEFAULT_INLINE_ATTRIBUTES } else { names.len().min(MAX_INLINE_ATTRIBUTES) }
}
