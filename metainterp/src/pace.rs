//! How hot code must be before it is traced. Compiling must pay, and the more traces a program has already, the less
//! likely the next one is to. So the thresholds rise with their number, up to where going without a trace has cost about as
//! much as making it will. They rise faster in a guest that has many programs, whose time is spread thin over branchy code.
//!
//! Invariant: they depend on no clock, so a busy machine changes nothing about what is compiled.

use crate::counters::COMPILED;
use crate::engine::{Mode, Thresholds};
use crate::jit::{Jit, jit};
use crate::statistics::Statistics;
use std::cell::Cell;

const HIGHEST: Thresholds = Thresholds::new(30_000, 250);
/// The threshold of loops and functions rises by this, times the square of their number.
const STEEPNESS: u64 = 3;
/// A guest's breadth is one, and a step more for each so many programs. The highest threshold is multiplied by it, and the
/// rise by its square.
const PROGRAMS_PER_STEP: u64 = 600;
const MOST_STEPS: u64 = 4;

thread_local! {
    static IS_SETTING_UP: Cell<bool> = const { Cell::new(false) };
}

/// See [`setting_up`].
#[must_use]
pub struct SettingUp {
    was_setting_up: bool,
}

sidewinder_gc::root_as_nothing!(SettingUp);

/// Until the result is dropped, the guest does work that it is unlikely to repeat, such as loading a module. Only what gets
/// very hot meanwhile is compiled.
pub fn setting_up() -> SettingUp {
    SettingUp { was_setting_up: switch(true) }
}

/// Suspends [`setting_up`] until the result is dropped. It suits a switch to another coroutine.
pub fn not_setting_up() -> SettingUp {
    SettingUp { was_setting_up: switch(false) }
}

fn switch(is_setting_up: bool) -> bool {
    let was_setting_up = IS_SETTING_UP.replace(is_setting_up);
    if was_setting_up != is_setting_up {
        jit().review_pace();
    }
    was_setting_up
}

impl Drop for SettingUp {
    fn drop(&mut self) {
        switch(self.was_setting_up);
    }
}

/// Those in force now.
pub fn thresholds() -> Thresholds {
    jit().thresholds.get()
}

/// Changes what [`Options::thresholds`](crate::Options::thresholds) was. Another thread that is running heeds it once it has
/// next compiled something.
pub fn fix_thresholds(fixed: Option<Thresholds>) {
    jit().fixed_thresholds.set(fixed);
    jit().review_pace();
}

/// The thresholds, after as much compiling as `so_far` says, in a guest that has made so many programs.
pub(crate) fn thresholds_after(
    mode: Mode,
    fixed: Option<Thresholds>,
    so_far: &Statistics,
    programs: u64,
) -> Thresholds {
    let least = fixed.unwrap_or(mode.thresholds());
    if mode != Mode::On || fixed.is_some() {
        return Thresholds::new(least.anchor.min(COMPILED - 1), least.guard);
    }
    let breadth = 1 + (programs / PROGRAMS_PER_STEP).min(MOST_STEPS);
    let highest = Thresholds::new(HIGHEST.anchor * breadth as u32, HIGHEST.guard);
    if IS_SETTING_UP.get() {
        return highest;
    }
    let trees = so_far.loops + so_far.functions + so_far.aborts;
    let raise = |least: u32, by: u64, highest: u32| by.saturating_add(least.into()).min(highest.into()) as u32;
    Thresholds::new(
        raise(least.anchor, trees.saturating_mul(trees * STEEPNESS).saturating_mul(breadth * breadth), highest.anchor),
        raise(least.guard, so_far.bridges, highest.guard),
    )
}

impl Jit {
    /// Call after each recording.
    pub fn review_pace(&self) {
        self.set_thresholds(thresholds_after(
            self.options.mode,
            self.fixed_thresholds.get(),
            &self.statistics.borrow(),
            self.programs_made.get(),
        ));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thresholds_rise_with_the_number_of_traces() {
        let after = |fixed, loops, bridges| {
            thresholds_after(Mode::On, fixed, &Statistics { loops, bridges, ..Statistics::default() }, 0)
        };
        assert_eq!(after(None, 0, 0), Thresholds::new(300, 60));
        assert_eq!(after(None, 10, 40), Thresholds::new(600, 100));
        assert_eq!(after(None, 1 << 40, 1 << 40), HIGHEST);
        assert_eq!(after(Some(Thresholds::new(7, 2)), 500, 500), Thresholds::new(7, 2));
    }

    #[test]
    fn they_rise_faster_in_a_broad_guest() {
        let after = |loops, programs| {
            thresholds_after(Mode::On, None, &Statistics { loops, ..Statistics::default() }, programs).anchor
        };
        assert_eq!([after(0, 5000), after(10, 600), after(1 << 40, 1 << 40)], [300, 1500, 150_000]);
    }
}
