//! The state of one Python VM. It hangs from the heap's global root, so there is none for the process.

use crate::prelude::*;
use crate::{Hooks, Library, Thread};
use sidewinder_compiler::Intrinsic;
use sidewinder_gc::{Downcast, Native, WeakTable};
use std::hash::BuildHasher;

#[object(old)]
pub struct Vm {
    /// Indexed by `Type`.
    #[immutable]
    pub(crate) classes: Array,
    /// Indexed by `Name`.
    #[immutable]
    pub(crate) names: Array,
    #[immutable]
    pub(crate) short_strings: ShortStrings,
    /// It always holds null.
    #[immutable]
    pub(crate) absent: Binding,
    /// Indexed by `Intrinsic`.
    #[immutable]
    intrinsics: Array,
    /// Recent attribute plans, by a hash of their record and name.
    #[immutable]
    pub(crate) plans: PlanCache,
    #[immutable]
    pub(crate) interned: Interned,
    #[immutable]
    pub(crate) hash_seed: u64,
    /// Which weak references each object has.
    #[immutable]
    pub weak_references: WeakTable,
    /// The namespace of the `builtins` module.
    #[immutable]
    pub builtins: Dict,
    /// `sys.modules`.
    #[immutable]
    pub modules: Dict,
    /// Where the crates above keep what is theirs, by name.
    #[immutable]
    pub extensions: Dict,
    /// That of a [`Method`] whose class is `builtin_function_or_method`.
    #[immutable]
    pub(crate) bound_builtin: Record,
    #[immutable]
    pub hooks: Hooks,
    #[immutable]
    pub library: Native<Library>,
    pub main_thread: Thread,
    /// Whether a second has ever been started.
    #[quasi_immutable]
    pub has_threads: bool,
    /// The one that has the heap.
    pub thread: Thread,
    /// What a poll calls once its thread has been interrupted.
    pub on_interrupt: Value,
    /// What the innermost `except` is handling, or `None`. A generator has its own, and sees its caller's as `inherited`.
    pub handled: Value,
    pub(crate) inherited: Value,
}

pub(crate) const PLAN_CACHE_SIZE: usize = 16384;

#[residual(pure)]
#[inline(always)]
pub fn vm() -> Vm {
    Vm::of(sidewinder_gc::globals()).expect("the VM has been booted")
}

/// Makes the VM and the builtin classes, which have no methods yet. Without a seed, strings hash differently in each VM.
#[collects]
pub fn boot(cx: Cx, library: Library, hash_seed: Option<u64>) {
    let [classes, names, intrinsics] = [Type::ALL.len(), Name::ALL.len(), Intrinsic::COUNT].map(Array::new);
    let plans = PlanCache::new(PLAN_CACHE_SIZE);
    let [builtins, modules, extensions] = std::array::from_fn(|_| Dict::empty());
    let seed = hash_seed.unwrap_or_else(|| std::hash::RandomState::new().hash_one(0));
    let bound_builtin = Record::default_of::<Method>().sibling(0).expect("there is room for the builtins");
    // SAFETY: it has no precondition.
    let thread = Thread::with_identity(unsafe { libc::pthread_self() });
    let state = Vm::new(
        classes,
        names,
        ShortStrings::all(),
        Binding::holding(Value::NULL),
        intrinsics,
        plans,
        Interned::empty(),
        seed,
        WeakTable::empty(),
        builtins,
        modules,
        extensions,
        bound_builtin,
        Hooks::none(),
        Native::new(library),
        thread,
        false,
        thread,
        NONE,
        NONE,
        NONE,
    );
    sidewinder_gc::set_globals(state.value());
    for (index, name) in Name::ALL.iter().enumerate() {
        names.set(index, Str::interned(name.text()).value());
    }
    builtins.make_namespace();
    crate::types::make_classes(cx);
}

/// For the crates above, while they boot.
pub fn define_intrinsic(intrinsic: Intrinsic, definition: &'static Definition) {
    vm().intrinsics().set(intrinsic as usize, Builtin::function(definition, None).value());
}

#[residual(pure)]
#[inline]
pub(crate) fn intrinsic(function: Intrinsic) -> Builtin {
    Builtin::of(vm().intrinsics().get(function as usize)).expect("every intrinsic is defined at boot")
}

impl Vm {
    /// What is kept under `name`. The first to ask has it made.
    pub fn extension_or<H: Downcast>(self, name: &str, make: impl FnOnce() -> H) -> H {
        self.extensions().name_or(name, make)
    }
}

impl Dict {
    pub(crate) fn name_or<H: Downcast>(self, name: &str, make: impl FnOnce() -> H) -> H {
        let name = Str::interned(name);
        self.get_name(name).and_then(H::downcast).unwrap_or_else(|| {
            let made = make();
            self.append_name(name, made.upcast());
            made
        })
    }
}

/// A class that [`Module::keep_class`] was given, for one that has no layout of its own to be found by.
#[residual(pure)]
pub fn kept_class(name: &'static str) -> Class {
    vm().extensions().get_name(Str::interned(name)).and_then(Class::of).expect("its module has been made")
}

#[traced]
impl Vm {
    /// What `sys.exception()` returns.
    pub fn current_exception(self) -> Option<Exception> {
        Exception::of(if self.handled() == NONE { self.inherited() } else { self.handled() })
    }
}
