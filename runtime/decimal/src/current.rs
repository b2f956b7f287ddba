//! The current context. Invariant: it is the value of a context variable, so each thread and each task has its own.
//!
//! Every operator needs it, so it is read from the dict in which `_contextvars` keeps the variables, with no call.

use crate::SUPPORT;
use crate::context::{Context, copy, init};
use sidewinder_builtins::call_named;
use sidewinder_builtins::system::{builtin_module, embedded};
use sidewinder_core::prelude::*;

const SHARED: &str = "decimal";

#[object(old, name = "DecimalState")]
pub struct Shared {
    /// The class for each bit of a status.
    #[immutable]
    pub signals: Tuple,
    #[immutable]
    pub default_context: Context,
    #[immutable]
    basic_context: Context,
    #[immutable]
    extended_context: Context,
    #[immutable]
    variable: Value,
    /// The name under which a thread keeps its `contextvars.Context`, and that one's slot for the dict.
    #[immutable]
    thread_key: Value,
    #[immutable]
    values: Member,
}

/// What `localcontext` returns.
#[object(name = "DecimalScope")]
struct Scope {
    #[immutable]
    inner: Context,
    #[immutable]
    outer: Context,
}

sidewinder_core::builtin_handles!(Scope "decimal.ContextManager");

#[collects]
pub(crate) fn install(cx: Cx, module: Module) -> Result<()> {
    let variables = builtin_module(cx, Str::interned("_contextvars"))?.expect("the library has it").value();
    let thread_key = get_attribute(cx, variables, Str::interned("CURRENT"))?;
    let class = get_attribute(cx, variables, Str::interned("Context"))?;
    let values = Member::of(get_attribute(cx, class, Str::interned("_values"))?).expect("it is a slot");
    let variable = call_named(cx, variables, "ContextVar", vec![Str::interned("current_context").value()])?;
    let signals = Tuple::of(embedded(cx, SUPPORT, "CLASSES_BY_BIT")?).expect("it is a tuple");
    let [default, basic, extended] = std::array::from_fn(|_| Context::standard());
    vm().extension_or(SHARED, || Shared::new(signals, default, basic, extended, variable, thread_key, values));
    module.add(cx, "DefaultContext", default.value());
    module.add(cx, "BasicContext", basic.value());
    module.add(cx, "ExtendedContext", extended.value());
    module.define(cx, definitions![getcontext, setcontext, localcontext]);
    Class::builtin(cx, ClassSpec::of::<Scope>("decimal.ContextManager").sealed(), definitions![enter, exit]);
    Ok(())
}

#[residual(pure)]
pub fn shared() -> Shared {
    vm().extension_or(SHARED, || unreachable!("the module has been made"))
}

#[traced]
impl Shared {
    /// The running `contextvars.Context` and its dict, unless the thread has none yet.
    #[inline]
    fn variables(self) -> Option<(Value, Dict)> {
        let holder = Instance::of(vm().thread().extensions().try_get(self.thread_key()))?.value();
        if class_of(holder) != self.values().owner() {
            return None;
        }
        Some((holder, Dict::of(slot(holder, self.values().index()))?))
    }
}

#[builtin(traced)]
pub fn getcontext(cx: Cx) -> Result<Context> {
    let state = shared();
    if let Some((_, values)) = state.variables()
        && let Some(context) = Context::of(values.try_get(state.variable()))
    {
        return Ok(context);
    }
    first_context(cx)
}

#[residual]
#[cold]
fn first_context(cx: Cx) -> Result<Context> {
    let context = shared().default_context().copy_with_flags(0);
    make_current(cx, context).and(Ok(context))
}

/// For an optional argument.
#[traced]
#[inline]
pub fn given_or_current(cx: Cx, context: Option<Value>) -> Result<Context> {
    match present(context) {
        None => getcontext(cx),
        Some(given) if let Some(valid) = Context::of(given) => Ok(valid),
        Some(_) => Err(Type::TypeError.fixed_error("optional argument must be a context")),
    }
}

#[collects]
fn make_current(cx: Cx, context: Context) -> Result<()> {
    let state = shared();
    let Some((holder, values)) = state.variables() else {
        return call_named(cx, state.variable(), "set", vec![context.value()]).map(drop);
    };
    let changed = values.copy();
    changed.insert(cx, state.variable(), context.value())?;
    set_slot(holder, state.values().index(), changed.value());
    Ok(())
}

#[builtin]
fn setcontext(cx: Cx, context: Value) -> Result<()> {
    let given = Context::of(context).ok_or_else(|| Type::TypeError.error("argument must be a context"))?;
    let state = shared();
    let is_template = [state.default_context(), state.basic_context(), state.extended_context()].contains(&given);
    make_current(cx, if is_template { given.copy_with_flags(0) } else { given })
}

#[builtin]
#[allow(non_snake_case, clippy::too_many_arguments)]
fn localcontext(
    cx: Cx,
    #[named] ctx: Option<Value>,
    #[keyword] prec: Option<Value>,
    #[keyword] rounding: Option<Value>,
    #[keyword] Emin: Option<Value>,
    #[keyword] Emax: Option<Value>,
    #[keyword] capitals: Option<Value>,
    #[keyword] clamp: Option<Value>,
    #[keyword] flags: Option<Value>,
    #[keyword] traps: Option<Value>,
) -> Result<Scope> {
    let inner = copy(given_or_current(cx, ctx)?);
    init(cx, inner, prec, rounding, Emin, Emax, capitals, clamp, flags, traps)?;
    let outer = getcontext(cx)?;
    Ok(Scope::new(inner, outer))
}

#[builtin(name = "__enter__")]
fn enter(cx: Cx, this: Scope) -> Result<Context> {
    make_current(cx, this.inner())?;
    Ok(this.inner())
}

#[builtin(name = "__exit__")]
fn exit(cx: Cx, this: Scope, _details: Args) -> Result<()> {
    make_current(cx, this.outer())
}
