//! How the JIT explains itself: a log of what it does, a profile of where the time goes, and names for other tools.
//!
//! Invariant: with no report asked for there is no [`Explainer`], and nothing here runs. With one, the same traces are made.

mod events;
mod evidence;
mod listing;
mod log;
mod page;
mod profile;
mod program;
mod sampler;
mod settings;
mod summary;
#[cfg(feature = "x64")]
mod symbols;

pub(crate) use events::{Birth, Cause};
pub(crate) use evidence::Evidence;
pub(crate) use listing::{Note, Story};
pub use log::LOG_VERSION;
pub(crate) use profile::Profile;
pub(crate) use program::Described;
pub use program::Location;
pub(crate) use sampler::{Activity, Timer, doing};
pub use settings::{Category, Destination, LogFormat, Reports};

use crate::jit::{Jit, jit};
use log::Log;
use settings::Output;
use std::cell::RefCell;
use std::io;

pub(crate) struct Explainer {
    log: Option<Log>,
    pub profile: Option<Profile>,
    summary: RefCell<Option<Output>>,
    page: RefCell<Option<Output>>,
    #[cfg(feature = "x64")]
    symbols: symbols::Symbols,
}

impl Explainer {
    /// Opens all the files, so that a wrong path costs no run.
    pub fn new(reports: &Reports) -> io::Result<Option<Explainer>> {
        let Reports { log, summary, page, perf_map, gdb, .. } = reports;
        if [log, summary, page].iter().all(|report| report.is_none()) && !perf_map && !gdb {
            return Ok(None);
        }
        let open = |destination: &Option<Destination>, what| destination.as_ref().map(|it| it.open(what)).transpose();
        Ok(Some(Explainer {
            log: open(log, "log")?.map(|output| Log::new(output, reports)),
            profile: (summary.is_some() || page.is_some()).then(Profile::new),
            summary: RefCell::new(open(summary, "summary")?),
            page: RefCell::new(open(page, "report")?),
            #[cfg(feature = "x64")]
            symbols: symbols::Symbols::new(reports)?,
        }))
    }

    fn logs(&self, category: Category) -> Option<&Log> {
        self.log.as_ref().filter(|log| log.has(category))
    }

    /// Whether recordings should note what each instruction was given, to say later why a guard has failed.
    pub fn wants_evidence(&self) -> bool {
        self.profile.is_some() || self.logs(Category::Exits).is_some()
    }

    pub fn write_reports(&self, jit: &Jit) -> io::Result<()> {
        let Some(profile) = &self.profile else { return Ok(()) };
        let summary = summary::write(jit, profile);
        let shown = self.summary.take().map_or(Ok(()), |mut output| output.write(&summary));
        self.page.take().map_or(Ok(()), |mut output| output.write(&page::write(jit, profile, &summary))).and(shown)
    }
}

/// One screen on where the time has gone so far, and why. `None` unless [`Reports`] asks for a summary or a page.
pub fn summary() -> Option<String> {
    Some(summary::write(jit(), jit().profile()?))
}
