//! One screen on where the time has gone, and why. What costs most comes first.

use super::profile::{Counts, Profile, Spot, rank};
use super::program::{Location, printable};
use super::sampler::Activity;
use crate::jit::Jit;
use crate::statistics::Statistics;

/// Of each list.
const LINES: usize = 4;

pub(super) fn write(jit: &Jit, profile: &Profile) -> String {
    let Statistics { loops, functions, bridges, aborts, invalidations, exits, .. } = *jit.statistics.borrow();
    profile.read(|counts| {
        let total = counts.sample_count();
        let shares = |ranked: Vec<(String, u64)>| {
            ranked
                .into_iter()
                .filter(|(_, count)| count * 100 >= total)
                .map(|(text, count)| format!("{:>7}  {text}", percent(count, total)))
                .collect()
        };
        let times = |ranked: Vec<(String, u64)>| {
            ranked.into_iter().map(|(text, count)| format!("{count:>6}x  {text}")).collect()
        };
        let time = Activity::NAMES.map(|(activity, name)| {
            let spent = counts.spots.iter().filter(|(spot, _)| spot.activity == activity).map(|(_, count)| count).sum();
            format!("{name} {}", percent(spent, total))
        });
        let failures = counts
            .exits
            .values()
            .filter_map(|it| Some((format!("{}, at {}", it.reason.as_ref()?, it.position.locate()), it.count)));
        let setbacks = counts
            .setbacks
            .iter()
            .map(|((position, reason), &count)| (format!("{reason}, at {}", position.locate()), count));
        [
            list(
                &format!("JIT summary, from {total} samples of CPU time"),
                shares(counts.ranked(|spot, at| Some(hot_spot(jit, &counts, spot, at)))),
            ),
            format!("time: {}\n", time.join(", ")),
            format!("traces: {loops} loops, {functions} functions, {bridges} bridges; "),
            format!("{exits} exits, {aborts} aborts, {invalidations} invalidations\n"),
            list("hottest loops and functions", shares(counts.ranked(|spot, at| hot_loop(&counts, spot, at)))),
            list("guards that fail most", times(rank(failures))),
            list("aborts and invalidations", times(rank(setbacks))),
        ]
        .concat()
    })
}

pub(super) fn percent(count: u64, total: u64) -> String {
    format!("{:.0}%", count as f64 * 100.0 / total.max(1) as f64)
}

fn list(title: &str, lines: Vec<String>) -> String {
    let ending = if lines.is_empty() { " none" } else { "" };
    lines.iter().take(LINES).fold(format!("{title}:{ending}\n"), |text, line| text + line + "\n")
}

fn hot_spot(jit: &Jit, counts: &Counts, spot: &Spot, location: Option<Location>) -> String {
    let call = spot.place.and_then(|(story, index)| Some(counts.stories[story].trace.insts[index?]));
    let callee = call.filter(|call| spot.activity == Activity::RuntimeCall && call.op.has_call_descr());
    match (spot.activity, location) {
        (Activity::Tracing | Activity::Compiling, _) => "tracing and compiling".into(),
        (activity, None) => format!("{}, outside any call of the guest's", activity.name()),
        (_, Some(at)) if let Some(call) = callee => {
            format!("runtime calls of {}, at {at}", jit.descrs.borrow()[call.call()].name)
        }
        (activity, Some(at)) => format!("{}, at {at}", activity.name()),
    }
}

fn hot_loop(counts: &Counts, spot: &Spot, location: Option<Location>) -> Option<String> {
    match (spot.place, spot.activity) {
        (Some((story, _)), _) => {
            let root = counts.stories[story].root();
            Some(format!("compiled {} at {}", root.kind, root.start.locate()))
        }
        (None, Activity::Interpreter) => {
            location.map(|at| printable(&format!("interpreted {} in {}", at.function, at.file)))
        }
        _ => None,
    }
}
