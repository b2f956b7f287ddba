//! `gc`. Invariant: the collector is the only way that memory is freed, so `disable` changes only what `isenabled` says.

use sidewinder_core::prelude::*;
use sidewinder_metainterp::frame_object;

const DISABLED: &str = "gc is disabled";
/// Reaching a call takes time in proportion to its depth, so only the innermost are cleared.
const CLEARED_CALLS: usize = 64;

#[builtin(name = "gc")]
pub(crate) fn initialize(cx: Cx, module: Module) {
    module.define(cx, definitions![collect, enable, disable, isenabled]);
    module.add(cx, "garbage", List::empty().value());
}

/// The collector never visits the dead, so it has no count of them to give.
#[builtin]
fn collect(cx: Cx, #[named] generation: Option<i64>) -> Result<i64> {
    if !(0..=2).contains(&generation.unwrap_or(0)) {
        return Err(Type::ValueError.error("invalid generation"));
    }
    clear_dead_temporaries(cx);
    cx.collect();
    poll(cx)?;
    Ok(0)
}

/// The interpreter leaves a temporary as it is after its last use, which could keep alive what the program has deleted.
#[collects]
fn clear_dead_temporaries(cx: Cx) {
    for depth in 0..CLEARED_CALLS {
        let Some(frame) = frame_object(cx, depth) else { return };
        let (unit, pc) = (Code::of_frame(frame).unit().get().clone(), frame.pc(cx) as u32);
        for register in unit.free_variables.end..unit.register_count {
            if !unit.is_live(pc, register) && frame.get(cx, register.into()).object().is_some() {
                frame.set(cx, register.into(), Value::NULL);
            }
        }
    }
}

#[builtin]
fn enable(cx: Cx) {
    vm().extensions().remove_name(cx, Str::interned(DISABLED));
}

#[builtin]
fn disable(cx: Cx) {
    vm().extensions().insert_name(cx, Str::interned(DISABLED), TRUE);
}

#[builtin]
fn isenabled() -> bool {
    vm().extensions().get_name(Str::interned(DISABLED)).is_none()
}
