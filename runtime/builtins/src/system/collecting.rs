//! A collection for when the program can tell whether what it has dropped is gone.

use sidewinder_core::prelude::*;
use sidewinder_metainterp::{abandon_recordings, frame_object};

/// Reaching a call takes time in proportion to its depth, so only the innermost are cleared.
const CLEARED_CALLS: usize = 64;

#[collects]
pub fn collect_dropped(cx: Cx) {
    abandon_recordings(cx);
    clear_dead_temporaries(cx);
    cx.collect();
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
