//! `fork`. Invariant: in the child, the thread that forked is the main one, and every other counts as ended.

use sidewinder_builtins::call_named;
use sidewinder_builtins::system::{builtin_module, os_error, report_unraisable, warn};
use sidewinder_calls::{Descriptor, forget_writers, integers, prepare_to_start_program};
use sidewinder_core::prelude::*;

pub(super) const FUNCTIONS: &[Definition] = definitions![fork, forkpty, register_at_fork];

const MOMENTS: [&str; 3] = ["before", "after_in_child", "after_in_parent"];

fn hooks(moment: &str) -> List {
    vm().extension_or(&format!("fork hooks {moment}"), List::empty)
}

#[builtin]
fn register_at_fork(
    #[keyword] before: Option<Value>,
    #[keyword] after_in_child: Option<Value>,
    #[keyword] after_in_parent: Option<Value>,
) -> Result<()> {
    let all = MOMENTS.into_iter().zip([before, after_in_child, after_in_parent]);
    let given: Vec<_> = all.filter_map(|(moment, hook)| Some((moment, hook?))).collect();
    if given.is_empty() {
        return Err(Type::TypeError.error("At least one argument is required."));
    } else if let Some((moment, hook)) = given.iter().find(|(_, hook)| class_of(*hook).special(Name::Call).is_none()) {
        return Err(Type::TypeError.error(format!("'{moment}' must be callable, not {}", type_name(*hook))));
    }
    given.into_iter().try_for_each(|(moment, hook)| hooks(moment).push(hook))
}

#[collects]
fn run_hooks(cx: Cx, moment: &'static str) {
    let mut all = hooks(moment).to_vec();
    if moment == MOMENTS[0] {
        all.reverse();
    }
    for hook in all {
        if let Err(error) = call_0(cx, hook) {
            report_unraisable(cx, unraisable(error, "in atfork callback", hook));
        }
    }
}

/// Returns the child's id, or zero in the child, which must run no Python.
#[collects]
pub(crate) fn split_without_hooks(cx: Cx) -> Result<i32> {
    // SAFETY: the other threads wait for the heap or are in a system call, and libc resets its own locks.
    let forked = unsafe { cx.fork() };
    forked.map(|child| child.unwrap_or(0) as i32).map_err(|error| os_error(error, &[]))
}

/// Returns the child's id, or zero in the child.
#[collects]
pub(crate) fn split(cx: Cx) -> Result<i32> {
    let importing = builtin_module(cx, Str::interned("_imp"))?.into_value();
    run_hooks(cx, MOMENTS[0]);
    prepare_to_start_program(cx)?;
    call_named(cx, importing, "acquire_lock", Vec::new())?;
    let forked = split_without_hooks(cx);
    let is_child = matches!(forked, Ok(0));
    if is_child {
        vm().set_main_thread(vm().thread());
        forget_writers();
        crate::thread::forget_others()?;
        crate::signal::start_afresh();
    }
    call_named(cx, importing, "release_lock", Vec::new())?;
    run_hooks(cx, MOMENTS[if is_child { 1 } else { 2 }]);
    forked
}

#[builtin]
fn fork(cx: Cx) -> Result<i64> {
    let child = split(cx)?;
    if child != 0 && crate::thread::count() > 0 {
        let id = std::process::id();
        let message =
            format!("This process (pid={id}) is multi-threaded, use of fork() may lead to deadlocks in the child.");
        // The child exists, so its id must be returned even if warnings are errors.
        _ = warn(cx, Type::DeprecationWarning, message);
    }
    Ok(child.into())
}

#[builtin]
fn forkpty(cx: Cx) -> Result<Tuple> {
    let (master, terminal) = super::terminals::open_terminal(cx)?;
    let child = fork(cx);
    if child.is_ok_and(|child| child == 0) {
        _ = master.close();
        return super::terminals::login_tty(Descriptor { number: terminal.number }).and(Ok(integers([0, -1])));
    }
    _ = terminal.close();
    Ok(integers([child.inspect_err(|_| _ = master.close())?, master.number.into()]))
}
