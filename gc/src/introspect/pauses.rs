//! How long the collector has stopped the program.

use hdrhistogram::Histogram;
use std::time::Duration;

/// In CPU time of the thread that collected. Quantiles are right to within one percent.
#[derive(Clone, Debug)]
pub struct Pauses {
    micros: Histogram<u64>,
    total: Duration,
    longest: Duration,
}

impl Pauses {
    pub(crate) fn new() -> Pauses {
        let micros = Histogram::new(2).expect("two digits are allowed");
        Pauses { micros, total: Duration::ZERO, longest: Duration::ZERO }
    }

    pub(crate) fn record(&mut self, pause: Duration) {
        self.micros.record(pause.as_micros() as u64).expect("it grows to fit");
        (self.total, self.longest) = (self.total + pause, self.longest.max(pause));
    }

    /// How many there have been.
    pub fn count(&self) -> u64 {
        self.micros.len()
    }

    /// Of all of them.
    pub fn total(&self) -> Duration {
        self.total
    }

    /// Zero if there have been none.
    pub fn longest(&self) -> Duration {
        self.longest
    }

    /// The length that this share of them, from 0 to 1, does not exceed.
    pub fn quantile(&self, share: f64) -> Duration {
        Duration::from_micros(self.micros.value_at_quantile(share)).min(self.longest)
    }
}
