//! How hot code must be before it is traced. Compiling must pay, so the thresholds rise while it takes a large share of
//! the time, and fall back when it does not. Invariant: they are never below the mode's, and fixed ones never move.

use crate::counters::COMPILED;
use crate::engine::{Mode, Options, Thresholds};
use crate::jit::Jit;
use std::time::{Duration, Instant};

/// The share is judged over at least this long, so a short program's warm-up changes nothing.
const WINDOW: Duration = Duration::from_millis(100);
const MAX_DOUBLINGS: u32 = 5;

#[derive(Clone, Copy)]
pub(crate) struct Pace {
    least: Thresholds,
    doublings: u32,
    /// When the window began, and how much had been spent by then. `None` if the thresholds are fixed.
    window: Option<(Instant, Duration)>,
}

impl Pace {
    pub fn new(options: &Options) -> Pace {
        let least = options.thresholds.unwrap_or(options.mode.thresholds());
        let adapts = options.mode == Mode::On && options.thresholds.is_none();
        Pace { least, doublings: 0, window: adapts.then(|| (Instant::now(), Duration::ZERO)) }
    }

    pub fn anchor_threshold(self) -> u32 {
        (self.least.anchor << self.doublings).min(COMPILED - 1)
    }

    pub fn guard_threshold(self) -> u32 {
        self.least.guard << self.doublings
    }

    /// `spent` is all the time that tracing and compiling have taken by `now`.
    pub fn adjusted(self, now: Instant, spent: Duration) -> Pace {
        let Some((start, before)) = self.window.filter(|&(start, _)| now - start >= WINDOW) else { return self };
        let doublings = match (spent - before).div_duration_f64(now - start) {
            0.25.. => (self.doublings + 1).min(MAX_DOUBLINGS),
            ..0.05 => self.doublings / 2,
            _ => self.doublings,
        };
        Pace { doublings, window: Some((now, spent)), ..self }
    }
}

impl Jit {
    /// Call after each recording.
    pub fn review_pace(&self) {
        let spent = self.statistics.borrow().tracing_time + self.statistics.borrow().compiling_time;
        self.set_pace(self.pace.get().adjusted(Instant::now(), spent));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The anchor threshold after windows in which compiling took these percentages.
    fn after(options: &Options, shares: &[u32]) -> u32 {
        let (mut pace, mut now, mut spent) = (Pace::new(options), Instant::now(), Duration::ZERO);
        for &share in shares {
            (now, spent) = (now + WINDOW * 1000, spent + WINDOW * 10 * share);
            pace = pace.adjusted(now, spent);
        }
        pace.anchor_threshold()
    }

    #[test]
    fn thresholds_follow_the_share_of_compiling() {
        let options = Options::default();
        assert_eq!(after(&options, &[10, 10]), 300);
        assert_eq!(after(&options, &[50, 50, 10]), 1200);
        assert_eq!(after(&options, &[90; 20]), 9600);
        assert_eq!(after(&options, &[50, 50, 1, 1]), 300);
        assert_eq!(after(&Options { thresholds: Some(Mode::On.thresholds()), ..options }, &[90; 3]), 300);
    }
}
