//! `--gc-summary` and `--heap-dump`. Invariant: a dump's file is opened before the program runs, so that a wrong path costs
//! no run.

use sidewinder_builtins::system::describe_os_error;
use sidewinder_core::prelude::*;
use sidewinder_gc::{pauses, statistics};
use std::fs::File;
use std::path::PathBuf;
use std::time::Duration;

const TYPES_SHOWN: usize = 10;

pub struct HeapReport {
    wants_summary: bool,
    dump: Option<(PathBuf, File)>,
}

fn failure(path: &std::path::Path, error: &std::io::Error) -> String {
    format!("can't write the heap dump '{}': {}", path.display(), describe_os_error(error))
}

impl HeapReport {
    pub fn prepare(wants_summary: bool, dump: Option<PathBuf>) -> std::result::Result<HeapReport, String> {
        let create =
            |path: PathBuf| File::create(&path).map_err(|error| failure(&path, &error)).map(|file| (path, file));
        Ok(HeapReport { wants_summary, dump: dump.map(create).transpose()? })
    }
}

#[collects]
pub fn write(cx: Cx, report: HeapReport) -> std::result::Result<(), String> {
    let HeapReport { wants_summary, dump } = report;
    if wants_summary {
        let text = summary(cx);
        super::complain(&text);
    }
    let Some((path, file)) = dump else { return Ok(()) };
    cx.dump_heap(file, record_name).map_err(|error| failure(&path, &error))
}

#[collects]
fn summary(cx: Cx) -> String {
    let (counts, pauses) = (statistics(), pauses(false));
    let (megabytes, millis) =
        (|bytes: u64| bytes as f64 / f64::from(1 << 20), |time: Duration| time.as_secs_f64() * 1e3);
    let mut text = format!(
        "allocated: {:.1} MB\ncollections: {} minor, {} major\n\
         pauses: {}, {:.1} ms in all, 99% within {:.2} ms, the longest {:.2} ms\n",
        megabytes(counts.allocated_bytes),
        counts.minor_collections,
        counts.major_collections,
        pauses.count(),
        millis(pauses.total()),
        millis(pauses.quantile(0.99)),
        millis(pauses.longest()),
    );
    let types = cx.census(record_name);
    let live = megabytes(types.iter().map(|ty| ty.bytes as u64).sum());
    text += &format!("alive at exit: {live:.1} MB\n{:>14}{:>12}  type\n", "bytes", "objects");
    text.extend(
        types
            .iter()
            .take(TYPES_SHOWN)
            .map(|ty| format!("{:>14}{:>12}  {}\n", ty.bytes, ty.count, ty.name.escape_debug())),
    );
    text
}
