//! `itertools`. Invariant: a step that takes a bounded number of items is traced, so a loop sees through it.

mod combining;
mod endless;
mod filtering;
mod grouping;
mod joining;
mod tee;

use sidewinder_builtins::itself;
use sidewinder_core::prelude::*;

#[builtin(name = "itertools")]
pub(crate) fn initialize(cx: Cx, module: Module) {
    combining::install(cx, module);
    endless::install(cx, module);
    filtering::install(cx, module);
    grouping::install(cx, module);
    joining::install(cx, module);
    tee::install(cx, module);
}

#[collects]
fn add_iterator(cx: Cx, module: Module, spec: ClassSpec, members: &'static [Definition]) {
    let class = Class::builtin(cx, spec, members);
    class.define(cx, definitions![itself]);
    module.add_class(cx, class);
}

/// An optional argument for which `None` means the same as leaving it out.
#[traced]
fn given(argument: Option<Value>) -> Option<Value> {
    if argument == Some(NONE) { None } else { argument }
}
