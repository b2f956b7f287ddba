//! What the rest of the JIT tells the explainer. Invariant: what is called during a collection asks nothing of the guest.

use super::Explainer;
use super::listing::{Note, Story};
use super::log::{Log, Section};
use super::settings::Category;
use crate::jit::Jit;
use crate::machine::GuestCall;
use crate::portal::Position;
use crate::record::{Origin, Recorder};
use crate::statistics::{Abort, Effort};
use serde_json::json;
use sidewinder_backend::{CodeId, Trace};
use std::cell::Cell;
use std::rc::Rc;
use std::time::{Duration, Instant};

/// A trace that has just been compiled.
pub(crate) struct Birth {
    pub code: CodeId,
    pub trace: Trace,
    pub notes: Vec<(usize, Note)>,
    /// When it went to the CPU.
    pub optimized: Instant,
}

/// Why a tree is invalidated.
#[derive(Clone, Copy)]
pub(crate) enum Cause {
    /// Of a quasi-immutable field, by its name.
    Write(&'static str),
    FrameEscapes,
    Erratic,
}

impl Explainer {
    pub fn compiled(
        &self,
        jit: &Jit,
        recorder: &Recorder,
        Birth { code, trace, notes, optimized }: Birth,
    ) -> Rc<Story> {
        let (assembled, anchor) = (Instant::now(), recorder.origin.anchor());
        let (kind, start, parent) = match &recorder.origin {
            Origin::Anchor(_) => (if anchor.is_call { "function" } else { "loop" }, anchor.position, None),
            Origin::Exit(id, parent) => {
                let start = parent.calls_at(*id).next().map_or(anchor.position, |call| call.position);
                ("bridge", start, parent.story.clone().map(|story| (story, id.guard)))
            }
        };
        let machine_code = jit.cpu().and_then(|cpu| cpu.machine_code(code));
        let story =
            Rc::new(Story { code, kind, start, parent, trace, notes, machine_code, is_freed: Cell::new(false) });
        self.profile.iter().for_each(|profile| profile.add_trace(&story));
        #[cfg(feature = "x64")]
        self.symbols.add(&story);
        self.log.iter().for_each(|log| log_trace(jit, log, &story, recorder, [optimized, assembled]));
        story
    }

    pub fn aborted(&self, reason: &Abort, position: Position, effort: &Effort) {
        self.profile.iter().for_each(|profile| profile.add_setback(position, format!("abort: {reason}")));
        if let Some(log) = self.logs(Category::Aborts) {
            let location = position.locate();
            let details = json!({"reason": reason.to_string(), "location": location.to_json()});
            log.add(
                Section::new("abort", format!("abort: {reason}, at {location}"), details)
                    .during(effort.began, effort.began.elapsed()),
            );
        }
    }

    pub fn cannot_compile(&self, error: &std::io::Error) {
        if let Some(log) = self.logs(Category::Aborts) {
            let reason = format!("nothing will be compiled: {error}");
            log.add(Section::new("abort", format!("abort: {reason}"), json!({"reason": reason, "location": null})));
        }
    }

    /// `call` is the innermost that the exit has rebuilt.
    pub fn exited(&self, story: &Rc<Story>, guard: u32, call: GuestCall) {
        self.profile.iter().for_each(|profile| profile.add_exit(story, guard, call));
        if let Some(log) = self.logs(Category::Exits)
            && let Some(reason) = story.reason(guard, call)
        {
            let (trace, location) = (story.code.0, call.position.locate());
            let details = json!({"trace": trace, "exit": guard, "reason": reason, "location": location.to_json()});
            log.add(Section::new("exit", format!("exit {guard} of trace {trace}: {reason}, at {location}"), details));
        }
    }

    /// `culprit` is the guest's instruction in progress.
    pub fn invalidated(&self, story: &Story, cause: Cause, culprit: Option<Position>) {
        let reason = match cause {
            Cause::Write(field) => format!("something that it assumed ({field}) was changed"),
            Cause::FrameEscapes => "calls keep looking at its frames".into(),
            Cause::Erratic => "a value that it was specialized to keeps changing".into(),
        };
        let setback = format!("a trace was invalidated: {reason}");
        self.profile.iter().for_each(|profile| profile.add_setback(culprit.unwrap_or(story.start), setback.clone()));
        if let Some(log) = self.logs(Category::Invalidations) {
            let location = culprit.map(Position::locate);
            let place = location.as_ref().map(|location| format!(", at {location}")).unwrap_or_default();
            let details = json!({"trace": story.code.0, "reason": reason, "location": location.map(|it| it.to_json())});
            log.add(Section::new(
                "invalidation",
                format!("invalidate trace {}: {reason}{place}", story.code.0),
                details,
            ));
        }
    }

    /// During a collection.
    pub fn abandoned(&self, CodeId(trace): CodeId) {
        if let Some(log) = self.logs(Category::Invalidations) {
            let reason = "its code, or a type that it was specialized to, is gone";
            let details = json!({"trace": trace, "reason": reason, "location": null});
            log.add(Section::new("invalidation", format!("invalidate trace {trace}: {reason}"), details));
        }
    }

    pub fn freed(&self, story: &Story) {
        story.is_freed.set(true);
        self.profile.iter().for_each(|profile| profile.remove_code(story));
        #[cfg(feature = "x64")]
        self.symbols.remove(story);
        if let Some(log) = self.logs(Category::Invalidations).filter(|_| story.parent.is_none()) {
            log.add(Section::new(
                "free",
                format!("free trace {} and its bridges", story.code.0),
                json!({"trace": story.code.0}),
            ));
        }
    }

    pub fn paused(&self, length: Duration) {
        self.profile.iter().for_each(|profile| profile.take_samples());
        let Some(log) = self.logs(Category::Gc) else { return };
        let heap = sidewinder_gc::statistics();
        let [minor, major] = log.collections.replace([heap.minor_collections, heap.major_collections]);
        let kind = match () {
            _ if heap.major_collections > major => "the end of a major collection",
            _ if heap.is_collecting || heap.minor_collections == minor => "a step of a major collection",
            _ => "a minor collection",
        };
        let title = format!("gc: {kind}, which leaves {} KB old", heap.old_bytes >> 10);
        let details = json!({"kind": kind, "old_bytes": heap.old_bytes, "allocated_bytes": heap.allocated_bytes});
        log.add(Section::new("gc", title, details).during(Instant::now() - length, length));
    }
}

fn log_trace(jit: &Jit, log: &Log, story: &Story, recorder: &Recorder, [optimized, assembled]: [Instant; 2]) {
    let (began, recorded) = (recorder.effort.began, recorder.effort.recorded.unwrap_or(optimized));
    let part = |name, start, end: Instant, lines| Section {
        lines,
        ..Section::new(name, name.into(), json!({})).during(start, end - start)
    };
    let lines_of = |text: String| text.lines().map(str::to_owned).collect::<Vec<_>>();
    let mut parts = Vec::new();
    if log.has(Category::Recorded) {
        parts.push(part("recorded", began, recorded, lines_of(recorder.optimizer.recorded())));
    }
    if log.has(Category::Optimized) || log.has(Category::Assembly) {
        let (rows, out_of_line) = story.rows(jit, log.has(Category::Assembly));
        if log.has(Category::Optimized) {
            let mut lines = lines_of(story.trace.declarations(&jit.descrs.borrow()));
            lines.extend(rows.iter().flat_map(|row| row.comments().chain([row.ir.clone()])));
            parts.push(part("optimized", recorded, optimized, lines));
        }
        if log.has(Category::Assembly) && story.machine_code.is_some() {
            let code = |line: &String| format!("#     {line}");
            let mixed = rows
                .iter()
                .flat_map(|row| row.comments().chain([format!("#   {}", row.ir)]).chain(row.assembly.iter().map(code)));
            parts.push(part("assembly", optimized, assembled, mixed.chain(out_of_line.iter().map(code)).collect()));
        }
    }
    if !parts.is_empty() {
        let parent = story.parent.as_ref().map(|(parent, guard)| json!({"trace": parent.code.0, "exit": guard}));
        let details = json!({"trace": story.code.0, "kind": story.kind, "parent": parent, "location": story.start.locate().to_json()});
        log.add(Section { parts, ..Section::new("trace", story.title(), details).during(began, assembled - began) });
    }
}
