//! Calls. Invariant: arguments are a run of the value stack, whose last are named by a tuple if there are keywords.
//! Whoever pushes such a run pops it. In a trace it is virtual, so putting a receiver in front costs nothing.

use super::bind::bind;
use crate::builtin::Role;
use crate::interpreter::run;
use crate::objects::watch_instance;
use crate::prelude::*;
use sidewinder_compiler::CONTEXT;
use sidewinder_metainterp::{can_call, is_erratic, stacks_have_room};

#[traced]
#[inline(always)]
pub fn call(cx: Cx, callee: Value, args: Args, names: Option<Tuple>) -> Result<Value> {
    if let Some(function) = Function::of(callee) {
        function.call(cx, args, names)
    } else if let Some(builtin) = Builtin::of(callee) {
        call_builtin(cx, builtin, args, names)
    } else {
        call_other(cx, callee, args, names)
    }
}

#[traced]
#[inline(always)]
fn call_builtin(cx: Cx, builtin: Builtin, args: Args, names: Option<Tuple>) -> Result<Value> {
    // Builtins can be made to call each other for ever, with no Python frame to count.
    if !stacks_have_room() {
        return Err(recursion_error());
    }
    let result = builtin.call(cx, args, names)?;
    if result == EXHAUSTED { Err(Type::StopIteration.error_with(Value::NULL)) } else { Ok(result) }
}

/// For what is neither a function nor a builtin.
#[traced]
fn call_other(cx: Cx, callee: Value, args: Args, names: Option<Tuple>) -> Result<Value> {
    if !stacks_have_room() {
        return Err(recursion_error());
    } else if let Some(method) = Method::of(callee) {
        return call_with_receiver(cx, method.function(), method.receiver(), args, names);
    } else if let Some(class) = Class::exactly(callee) {
        return instantiate(cx, class, args, names);
    }
    let Some(method) = class_of(callee).special(Name::Call) else {
        return Err(Type::TypeError.error_about("'{}' object is not callable", callee));
    };
    if can_call() { call_method(cx, method, callee, args, names) } else { Err(recursion_error()) }
}

#[traced]
impl Function {
    #[inline(always)]
    pub fn call(self, cx: Cx, args: Args, names: Option<Tuple>) -> Result<Value> {
        if !can_call() {
            return Err(recursion_error());
        } else if !tracing() && sidewinder_gc::poll_is_due() {
            poll(cx)?;
        }
        let blueprint = try_promote(self.blueprint());
        if tracing() && !is_constant(blueprint) {
            return self.call_any(cx, args, names);
        }
        let code = self.code_from(blueprint);
        if tracing() && !is_constant(code) {
            return self.call_any(cx, args, names);
        }
        let frame = Frame::push(code.frame_length());
        frame.set(CONTEXT as usize, self.value());
        if names.is_none() && args.len() == code.plain_arity() {
            copy_args(args, frame, 1);
        } else if let Err(error) = bind(self, code, frame, args, names) {
            frame.pop();
            return Err(error);
        }
        run(cx, frame, code, 0)
    }

    /// For a site that has called too many functions to have a bridge for each.
    #[residual]
    fn call_any(self, cx: Cx, args: Args, names: Option<Tuple>) -> Result<Value> {
        self.call(cx, args, names)
    }
}

#[traced]
impl Builtin {
    /// It may give [`EXHAUSTED`].
    #[inline(always)]
    pub(crate) fn call(self, cx: Cx, args: Args, names: Option<Tuple>) -> Result<Value> {
        check_heap_limit()?;
        let builtin = try_promote(self);
        if tracing() && (!is_constant(builtin) || is_erratic()) {
            return builtin.call_any(cx, args, names);
        }
        builtin.entry().call(cx, (args, names))
    }

    /// For a site that has called too many builtins, or given one too many classes, to have a bridge for each.
    #[residual]
    fn call_any(self, cx: Cx, args: Args, names: Option<Tuple>) -> Result<Value> {
        self.entry().call(cx, (args, names))
    }
}

#[traced]
#[inline(always)]
pub(super) fn copy_args(args: Args, frame: Frame, first: usize) {
    #[unroll]
    for index in 0..args.len() {
        frame.set(first + index, args.get(index));
    }
}

/// `callee(receiver, *args)`.
#[traced]
pub fn call_with_receiver(cx: Cx, callee: Value, receiver: Value, args: Args, names: Option<Tuple>) -> Result<Value> {
    let all = Frame::push(args.len() + 1);
    all.set(0, receiver);
    copy_args(args, all, 1);
    let result = delegate(cx, callee, all.args(0, all.len()), names);
    all.pop();
    result
}

/// A call that one callable hands on to another. Unless that is a function it may hand it back, so it counts as a call.
#[traced]
#[inline(always)]
fn delegate(cx: Cx, callee: Value, args: Args, names: Option<Tuple>) -> Result<Value> {
    if let Some(function) = Function::of(callee) {
        function.call(cx, args, names)
    } else if let Some(builtin) = Builtin::of(callee) {
        call_builtin(cx, builtin, args, names)
    } else {
        call_deeper(cx, callee, args, names)
    }
}

#[residual]
fn call_deeper(cx: Cx, callee: Value, args: Args, names: Option<Tuple>) -> Result<Value> {
    // If each adds an argument, a chain takes the square of its length in memory.
    if NATIVE_DEPTH.get().min(args.len() as i64) >= sidewinder_metainterp::call_limit() {
        return Err(recursion_error());
    }
    let _deeper = deeper()?;
    call_other(cx, callee, args, names)
}

/// Whether binding `method` to an instance would only put that in front of its arguments.
#[traced]
#[inline(always)]
fn takes_receiver(method: Value) -> bool {
    Function::of(method).is_some()
        || if let Some(builtin) = Builtin::of(method) { builtin.role() == Role::Ordinary } else { false }
}

/// Calls `method`, which was found in the class of `receiver`.
#[traced]
pub fn call_method(cx: Cx, method: Value, receiver: Value, args: Args, names: Option<Tuple>) -> Result<Value> {
    if takes_receiver(method) {
        return call_with_receiver(cx, method, receiver, args, names);
    }
    delegate(cx, bind_descriptor(cx, method, Some(receiver), class_of(receiver))?, args, names)
}

/// Defines calls with a fixed number of arguments: of any callable, and of a method as `call_method` has it.
macro_rules! fixed_calls {
    ($($call:ident, $call_method:ident, $count:literal: $($argument:ident $index:literal),*;)*) => {$(
        #[traced]
        pub fn $call(cx: Cx, callee: Value $(, $argument: Value)*) -> Result<Value> {
            let args = Frame::push($count);
            $(args.set($index, $argument);)*
            let result = call(cx, callee, args.args(0, $count), None);
            args.pop();
            result
        }

        #[traced]
        pub fn $call_method(cx: Cx, method: Value, receiver: Value $(, $argument: Value)*) -> Result<Value> {
            if !takes_receiver(method) {
                return $call(cx, bind_descriptor(cx, method, Some(receiver), class_of(receiver))? $(, $argument)*);
            }
            let args = Frame::push($count + 1);
            args.set(0, receiver);
            $(args.set(1 + $index, $argument);)*
            let result = call(cx, method, args.args(0, $count + 1), None);
            args.pop();
            result
        }
    )*};
}

fixed_calls! {
    call_0, call_method_0, 0: ;
    call_1, call_method_1, 1: a 0;
    call_2, call_method_2, 2: a 0, b 1;
    call_3, call_method_3, 3: a 0, b 1, c 2;
}

/// `callee(*positional, **keywords)`.
#[collects]
pub fn call_with(cx: Cx, callee: Value, positional: Vec<Value>, keywords: Vec<(Str, Value)>) -> Result<Value> {
    let count = positional.len() + keywords.len();
    if !Frame::fits(count) {
        return Err(memory_error());
    }
    let names = (!keywords.is_empty()).then(|| Tuple::collect(keywords.iter().map(|(name, _)| name.value())));
    let args = Frame::push(count);
    positional
        .into_iter()
        .chain(keywords.into_iter().map(|(_, value)| value))
        .enumerate()
        .for_each(|(index, value)| args.set(index, value));
    let result = call(cx, callee, args.args(0, count), names);
    args.pop();
    result
}

/// What `type.__call__` does.
#[traced]
pub fn instantiate(cx: Cx, class: Class, args: Args, names: Option<Tuple>) -> Result<Value> {
    let class = try_promote(class);
    if tracing() && !is_constant(class) {
        return instantiate_any(cx, class, args, names);
    } else if class == Type::Type.class() && args.len() == 1 && names.is_none() {
        return Ok(class_of(args.get(0)).value());
    }
    let (new, object) = (class.special(Name::New), Type::Object.class());
    let (plain_new, plain_init) = (object.special(Name::New), object.special(Name::Init));
    let instance = match new {
        _ if new == plain_new
            && !class.is_builtin()
            && class.layout() == object.layout()
            && !class.refuses_instances() =>
        {
            if !args.is_empty() && class.special(Name::Init) == plain_init {
                return Err(takes_no_arguments(class));
            }
            let instance = Instance::new_as(class.roomy_record()).value();
            if class.is_finalized_late() {
                watch_instance(instance);
            }
            instance
        }
        Some(new) if Builtin::of(new).is_some() && class.is_builtin() => {
            call_with_receiver(cx, new, class.value(), args, names)?
        }
        Some(new) => call_with_receiver(cx, bind_descriptor(cx, new, None, class)?, class.value(), args, names)?,
        None => unreachable!("`object` has `__new__`"),
    };
    let actual = class_of(instance);
    if actual.is_subclass(class)
        && let Some(init) = actual.special(Name::Init)
        && Some(init) != plain_init
    {
        let result = call_method(cx, init, instance, args, names)?;
        if result != NONE {
            return Err(Type::TypeError.error_about("__init__() should return None, not '{}'", result));
        }
    }
    Ok(instance)
}

/// For a site that has called too many classes to have a bridge for each.
#[residual]
fn instantiate_any(cx: Cx, class: Class, args: Args, names: Option<Tuple>) -> Result<Value> {
    instantiate(cx, class, args, names)
}

#[residual(writes())]
#[cold]
pub fn takes_no_arguments(class: Class) -> Exception {
    Type::TypeError.error(format!("{}() takes no arguments", class.name()))
}
