//! `time`: the clocks, and sleeping.

use rustix::time::{ClockId, clock_gettime};
use sidewinder_core::prelude::*;
use std::time::Duration;

const NANOSECONDS_IN_SECOND: i64 = 1_000_000_000;

macro_rules! clocks {
    ($($seconds:ident $nanoseconds:ident $Clock:ident),*) => {
        #[builtin(name = "time")]
        pub(crate) fn initialize(cx: Cx, module: Module) {
            module.define(cx, definitions![sleep $(, $seconds, $nanoseconds)*]);
        }

        $(
            #[builtin]
            fn $nanoseconds() -> i64 {
                let now = clock_gettime(ClockId::$Clock);
                now.tv_sec * NANOSECONDS_IN_SECOND + now.tv_nsec
            }

            #[builtin]
            fn $seconds() -> f64 {
                $nanoseconds() as f64 / NANOSECONDS_IN_SECOND as f64
            }
        )*
    };
}

clocks! {
    time time_ns Realtime,
    monotonic monotonic_ns Monotonic,
    perf_counter perf_counter_ns Monotonic,
    process_time process_time_ns ProcessCPUTime
}

#[builtin]
fn sleep(cx: Cx, seconds: Value) -> Result<()> {
    let seconds = if let Some(x) = as_float(seconds) { x } else { to_index(cx, seconds)? as f64 };
    if seconds.is_nan() {
        return Err(Type::ValueError.error("Invalid value NaN (not a number)"));
    } else if seconds.abs() >= (i64::MAX / NANOSECONDS_IN_SECOND) as f64 {
        return Err(Type::OverflowError.error("timestamp out of range for platform time_t"));
    } else if seconds < 0.0 {
        return Err(Type::ValueError.error("sleep length must be non-negative"));
    }
    std::thread::sleep(Duration::from_secs_f64(seconds));
    Ok(())
}
