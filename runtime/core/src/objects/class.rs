//! Classes. Invariant: a class's version changes whenever looking up a name in it may find another binding, or another
//! kind of thing in the same binding, and whenever its MRO changes. So what is worked out from a class and a
//! version stays true.

use crate::builtin::Role;
use crate::prelude::*;
use sidewinder_gc::{Handle, Native};

/// A class's marks are bits of `__flags__`. This one means that it has abstract methods.
pub const ABSTRACT: i64 = 1 << 20;
/// Which patterns its instances match. A class has at most one of these.
pub const SEQUENCE: i64 = 1 << 5;
pub const MAPPING: i64 = 1 << 6;

#[object(old)]
pub struct Class {
    pub name: Str,
    pub qualified_name: Str,
    pub bases: Tuple,
    /// The MRO, less the class itself.
    pub ancestors: Tuple,
    /// The base whose layout instances have.
    pub base: Option<Class>,
    /// A namespace. Change it only through `set_own`.
    #[immutable]
    pub dict: Dict,
    /// Its direct subclasses.
    #[immutable]
    pub(super) heirs: WeakList,
    /// What a new instance may have.
    #[immutable]
    pub instance_record: Record,
    /// The same, with room for as many attributes as its instances have turned out to need.
    #[quasi_immutable]
    pub roomy_record: Record,
    /// The default record of its instances' layout.
    #[immutable]
    pub layout: Record,
    /// Of `__slots__`, its bases' included.
    #[immutable]
    pub member_count: usize,
    /// Whether its instances' shapes hold attributes. Classes and modules keep theirs elsewhere.
    #[immutable]
    pub has_dict: bool,
    #[immutable]
    pub allows_weak_references: bool,
    /// Those of [`ABSTRACT`], [`SEQUENCE`] and [`MAPPING`] that it has. Change them only through `mark`.
    pub marks: i64,
    #[immutable]
    pub is_builtin: bool,
    #[immutable]
    pub is_final: bool,
    #[quasi_immutable]
    pub(crate) version: u64,
    /// Made when first needed, and dropped with the version.
    specials: Option<Specials>,
    #[zeroed]
    pub(super) is_finalized_by_record: bool,
    #[zeroed]
    #[quasi_immutable]
    pub(crate) is_finalized_late: bool,
    /// A subclass does not inherit it.
    #[zeroed]
    pub(super) lister: Option<Native<Lister>>,
}

/// For each [`Name`] that has been looked up in a class, what was found. The binding of one that is absent holds null.
#[object]
pub(super) struct Specials {
    bindings: [Option<Binding>],
}

/// The record that stands for the class and shape of `value`. A trace is specialized to it, unless it has met many.
#[traced]
#[inline(always)]
pub fn record_of(value: Value) -> Record {
    try_promote(any_record_of(value))
}

/// The same, of which a trace knows only what it has checked already.
#[traced]
#[inline(always)]
fn any_record_of(value: Value) -> Record {
    if tracing() {
        // A trace that has a float unboxed should not have to box it to learn its class.
        if is_constant(value.is_float()) && value.is_float() {
            return Type::Float.class().instance_record();
        }
    }
    if let Some(object) = value.object() { object.record() } else { type_of_unboxed(value).class().instance_record() }
}

#[traced]
fn type_of_unboxed(value: Value) -> Type {
    if value.int().is_some() {
        return Type::Int;
    } else if value.is_float() {
        return Type::Float;
    }
    match value {
        NONE => Type::NoneType,
        TRUE | FALSE => Type::Bool,
        NOT_IMPLEMENTED => Type::NotImplementedType,
        _ => Type::Ellipsis,
    }
}

#[residual(pure)]
#[inline(always)]
pub fn class_of_record(record: Record) -> Class {
    Shape::of_record(record).class()
}

/// For reports on the heap: the name of its class, or for what Python never sees, that of its layout in brackets.
pub fn record_name(record: Record) -> String {
    Shape::of(record.data())
        .map_or_else(|| format!("({})", record.name()), |shape| shape.class().qualified_name().to_string())
}

/// The first builtin class that was made with the layout `H`.
#[traced]
#[inline]
pub fn class_for<H: Handle>() -> Class {
    class_of_record(const { Record::default_of::<H>() })
}

/// The record for `H`'s `__new__` to allocate an instance of `class` with.
#[traced]
#[inline]
pub fn record_for<H: Handle>(class: Class) -> Result<Record> {
    class.record_as(class_for::<H>())
}

/// `type(value)`.
#[traced]
#[inline(always)]
pub fn class_of(value: Value) -> Class {
    class_of_record(record_of(value))
}

#[traced]
impl Class {
    /// What the MRO has under an interned name, with no descriptor applied.
    #[inline]
    pub fn lookup(self, name: Str) -> Option<Value> {
        Some(plan_for(try_promote(self).instance_record(), name, false).binding()?.get())
    }

    #[inline(always)]
    pub fn special(self, name: Name) -> Option<Value> {
        if is_constant(try_promote(self)) { self.lookup(name.str()) } else { non_null(self.cached_special(name)) }
    }

    /// No trace loads what it writes.
    #[residual(writes())]
    #[inline(always)]
    fn cached_special(self, name: Name) -> Value {
        let known = self.specials().and_then(|specials| specials.get(name as usize));
        known.unwrap_or_else(|| self.cache_special(name)).get()
    }

    /// Whether it has for `name` what `base` has.
    #[inline(always)]
    pub fn inherits(self, base: Type, name: Name) -> bool {
        self.special(name) == base.class().special(name)
    }

    /// The record for `base.__new__(self)` to allocate with.
    pub fn record_as(self, base: Class) -> Result<Record> {
        let class = promote(self);
        if class.is_subclass(base) && class.layout() == base.layout() {
            Ok(class.instance_record())
        } else {
            Err(class.not_derived_from(base))
        }
    }

    #[residual(writes())]
    #[cold]
    fn not_derived_from(self, base: Class) -> Exception {
        Type::TypeError.error(format!("{0}.__new__({1}): {1} is not a subtype of {0}", base.name(), self.name()))
    }

    /// Whether it has abstract methods, and so can have no instances.
    #[inline(always)]
    pub fn refuses_instances(self) -> bool {
        self.has_mark(ABSTRACT)
    }

    #[inline(always)]
    pub fn has_mark(self, mark: i64) -> bool {
        self.marks_in(self.version()) & mark != 0
    }

    #[residual(pure)]
    #[inline(always)]
    fn marks_in(self, _version: u64) -> i64 {
        self.marks()
    }

    /// Like `lookup`, in the part of the MRO that follows `skipped`.
    pub fn lookup_after(self, skipped: Class, name: Str) -> Option<Value> {
        let class = promote(self);
        Some(class.find_after(class.version(), promote(skipped), name)?.get())
    }

    /// The version is an argument because the answer is only fixed for as long as that is.
    #[residual(pure)]
    fn find_after(self, _version: u64, skipped: Class, name: Str) -> Option<Binding> {
        self.mro().skip_while(|&class| class != skipped).skip(1).find_map(|class| class.dict().bound_binding(name))
    }

    /// By the MRO alone.
    #[inline(always)]
    pub fn is_subclass(self, other: Class) -> bool {
        self.descends_from(self.version(), other)
    }

    #[residual(pure)]
    #[inline]
    fn descends_from(self, _version: u64, other: Class) -> bool {
        self == other || self.ancestors().items().contains(&other.value())
    }
}

#[collects]
impl Class {
    pub fn builtin(cx: Cx, spec: ClassSpec, members: &'static [Definition]) -> Class {
        Class::builtin_under(cx, spec.base.map(Type::class), spec, members)
    }

    /// For a base that is no [`Type`]. It takes the place of the one in `spec`.
    pub fn builtin_under(cx: Cx, base: Option<Class>, spec: ClassSpec, members: &'static [Definition]) -> Class {
        let layout = spec.layout.or(base.map(Class::layout)).expect("a class has a layout or a base");
        let (inherits_dict, is_first) = (base.is_some_and(Class::has_dict), layout.data().is_null());
        let has_dict = spec.has_dict || inherits_dict;
        let member_count = base.map_or(0, Class::member_count) + usize::from(spec.slot_count);
        let slot_count = member_count as u8 + u8::from(has_dict);
        let record = if is_first && slot_count == 0 && !spec.is_changeable {
            layout
        } else {
            layout.sibling(slot_count).expect("there is room for the builtins")
        };
        let (module, name) = spec.name.rsplit_once('.').unwrap_or(("", spec.name));
        let ancestors: Vec<_> = base.into_iter().flat_map(Class::mro).map(Class::value).collect();
        let (bases, ancestors) = (Tuple::new(&ancestors[..base.iter().len()]), Tuple::new(&ancestors));
        let (name, dict, subclasses) = (Str::interned(name), Dict::empty(), WeakList::empty());
        let class = Class::new(
            name,
            name,
            bases,
            ancestors,
            base,
            dict,
            subclasses,
            record,
            record,
            layout,
            member_count,
            has_dict,
            spec.allows_weak_references || base.is_some_and(Class::allows_weak_references),
            base.map_or(0, Class::marks),
            true,
            spec.is_final,
            0,
            None,
        );
        class.introduce().expect("there is room for the builtins");
        if is_first && record != layout {
            class.adopt(layout);
        }
        if !module.is_empty() {
            class.set_own(cx, Name::Module.str(), Some(Str::interned(module).value()));
        }
        if has_dict && !inherits_dict && !members.is_empty() {
            class.define(cx, DICT_ATTRIBUTE);
        }
        class.define(cx, members);
        class
    }

    /// Makes objects of another layout instances of this builtin class too.
    pub fn adopt(self, default_record: Record) {
        default_record.set_data(self.instance_record().data());
    }

    /// Finishes a class that has just been allocated.
    pub(super) fn introduce(self) -> Result<()> {
        self.dict().make_namespace();
        Shape::first(self, self.instance_record());
        self.bases()
            .items()
            .iter()
            .filter_map(|&base| Class::of(base))
            .try_for_each(|base| base.heirs().push(self.object()))
    }

    /// The direct ones that are still alive.
    pub fn subclasses(self) -> Vec<Class> {
        self.heirs().living().filter_map(Class::of).collect()
    }

    pub fn define(self, cx: Cx, members: &'static [Definition]) {
        for definition in members {
            let (name, function) = (Str::interned(definition.signature.name), Builtin::member(definition, self));
            let member = match definition.role {
                Role::Getter => Accessor::new(function, None).value(),
                Role::Setter => {
                    let getter = self
                        .dict()
                        .get_name(name)
                        .and_then(Accessor::of)
                        .expect("a setter follows its getter")
                        .getter();
                    Accessor::new(getter, Some(function)).value()
                }
                Role::Ordinary | Role::StaticMethod | Role::ClassMethod => function.value(),
            };
            self.set_own(cx, name, Some(member));
        }
    }

    pub fn mro(self) -> impl Iterator<Item = Class> {
        let ancestors = self.ancestors();
        std::iter::once(self).chain((0..ancestors.len()).filter_map(move |index| Class::of(ancestors.get(index))))
    }

    /// The slow way, which plans remember.
    pub(crate) fn find(self, name: Str) -> Option<Binding> {
        self.mro().find_map(|class| class.dict().bound_binding(name))
    }

    #[cold]
    fn cache_special(self, name: Name) -> Binding {
        let specials = self.specials().unwrap_or_else(|| Specials::new(Name::ALL.len()));
        let binding = self.find(name.str()).unwrap_or(vm().absent());
        specials.set(name as usize, Some(binding));
        self.set_specials(Some(specials));
        binding
    }

    /// Sets or deletes an entry of the class's own dict. Says whether there was one.
    pub fn set_own(self, cx: Cx, name: Str, value: Option<Value>) -> bool {
        let binding = self.dict().bound_binding(name);
        // A counter that is kept in a class, or a method that is replaced, must not invalidate all the code that uses the class.
        let is_like =
            |old, new| Function::of(old).and(Function::of(new)).is_some() || is_plain_data(old) && is_plain_data(new);
        if let Some((binding, value)) = binding.zip(value)
            && is_like(binding.get(), value)
        {
            binding.set(cx, value);
            return true;
        }
        match value {
            Some(value) => self.dict().insert_name(cx, name, value),
            None => _ = self.dict().remove_name(cx, name),
        }
        // These decide what kind of attribute its instances are, in whatever class they stand.
        let affects_all = !self.is_builtin() && [Name::Get, Name::Set, Name::Delete].map(Name::str).contains(&name);
        if affects_all { Type::Object.class() } else { self }.change_version(cx);
        binding.is_some()
    }

    /// Replaces those of its marks that are in `mask`.
    pub fn mark(self, cx: Cx, mask: i64, marks: i64) {
        self.set_marks(self.marks() & !mask | marks & mask);
        self.change_version(cx);
    }

    pub(super) fn change_version(self, cx: Cx) {
        self.set_specials(None);
        self.set_version(cx, self.version() + 1);
        for subclass in self.subclasses() {
            subclass.change_version(cx);
        }
    }
}

/// Whether `value` is no descriptor, and never can be. It makes no plan, so plans can ask.
pub(crate) fn is_plain_data(value: Value) -> bool {
    let class = class_of(value);
    class.is_builtin()
        && class.cached_special(Name::Get).is_null()
        && Builtin::of(value).is_none()
        && Accessor::of(value).is_none()
}
