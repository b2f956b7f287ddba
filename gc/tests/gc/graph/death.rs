//! Judges what the collector finds dead: never too much, and after a full collection, all of it.
//!
//! Finalizers and callbacks only post what they are given to a mailbox in the globals, which is read after each poll.

use super::model::{Edge, Follow, Id, Kind};
use super::objects::{EXTERNAL_BYTES, Pair, layout_of};
use super::world::{Both, World};
use crate::support::Drops;
use sidewinder_gc::{
    Array, Root, Traced, TypeCount, Value, collects, entry, globals, object, set_error_reporter, set_globals,
    statistics,
};

#[derive(Clone, Copy, Root)]
enum Event {
    Finalized(Value),
    /// With the id of the weak reference, and the value that it was made with.
    CalledBack(Value),
    Reported(Value),
}

#[object]
struct Mailbox {
    events: Traced<Vec<Event>>,
}

pub fn open_mailbox() {
    set_globals(Mailbox::new(Traced::new(Vec::new())).value());
    set_error_reporter(entry!(report));
}

fn with_events<R>(action: impl FnOnce(&mut Vec<Event>) -> R) -> R {
    Mailbox::of(globals()).unwrap().events().with_mut(action)
}

fn fails(id: Id) -> bool {
    id.is_multiple_of(3)
}

#[collects]
pub fn finalize(cx: Cx, pair: Value) -> Result<(), Value> {
    with_events(|events| events.push(Event::Finalized(pair)));
    if fails(Pair::of(pair).unwrap().id()) { Err(pair) } else { Ok(()) }
}

#[collects]
pub fn call_back(cx: Cx, ticket: Value) -> Result<(), Value> {
    with_events(|events| events.push(Event::CalledBack(ticket)));
    Ok(())
}

#[collects]
fn report(cx: Cx, error: Value) {
    with_events(|events| events.push(Event::Reported(error)));
}

impl World {
    /// Returns what the finalizers and callbacks were given.
    fn judge(&mut self, events: Vec<Event>) -> Vec<Both> {
        let (reachable, mut events, mut given) = (self.model.survey(), events.into_iter(), Vec::new());
        while let Some(event) = events.next() {
            given.push(match event {
                Event::Finalized(value) => {
                    let id = Pair::of(value).unwrap().id();
                    assert!(!reachable[id], "{id} was finalized while it was reachable");
                    let is_reported = |event| matches!(event, Event::Reported(error) if error == value);
                    assert!(!fails(id) || events.next().is_some_and(is_reported), "the error of {id} was lost");
                    self.judge_finalization(id);
                    Both { value, edge: Edge::to(id) }
                }
                Event::CalledBack(ticket) => {
                    let ticket = Array::of(ticket).unwrap();
                    let weak = &mut self.model.vertices[ticket.get(0).int().unwrap() as Id];
                    assert!(std::mem::take(&mut weak.awaits_callback), "a callback ran twice");
                    assert!(weak.ephemerons.drain(..).all(|entry| entry.may_be_cleared), "a callback ran too soon");
                    Both { value: ticket.get(1), edge: weak.hidden }
                }
                Event::Reported(_) => panic!("an error was reported that no finalizer gave"),
            });
        }
        given
    }

    fn judge_finalization(&mut self, id: Id) {
        let left = &mut self.model.vertices[id].finalizers_left;
        *left = left.checked_sub(1).unwrap_or_else(|| panic!("{id} was finalized too often"));
        let referents = self.model.reach(&[Edge::to(id)], Follow::All);
        let waiting = self
            .model
            .vertices
            .iter()
            .enumerate()
            .filter(|(other, vertex)| vertex.finalizers_left > 0 && !referents[*other]);
        let outside_its_cycle: Vec<_> = waiting.map(|(other, _)| Edge::to(other)).collect();
        assert!(!self.model.reach(&outside_its_cycle, Follow::Strong)[id], "{id} was finalized before a referrer");
    }

    fn assert_the_dead_are_finalized(&self) {
        let may_live = self.model.reach(&self.model.roots, Follow::Doubtful);
        for (id, vertex) in self.model.vertices.iter().enumerate() {
            assert!(may_live[id] || vertex.finalizers_left == 0, "{id} is dead, and has not been finalized");
        }
    }

    /// Nothing is due, and a full collection has just ended.
    fn assert_the_dead_are_gone(&mut self, census: &[TypeCount]) {
        let (must_live, may_live) = (self.model.survey(), self.model.reach(&self.model.roots, Follow::Doubtful));
        for (id, vertex) in self.model.vertices.iter().enumerate() {
            let (drops, allowed) =
                (vertex.drops.as_ref().map(Drops::count), (!may_live[id]).into()..=(!must_live[id]).into());
            assert!(drops.is_none_or(|drops| allowed.contains(&drops)), "{id} was dropped {drops:?} times");
            let has_lost_callback = vertex.awaits_callback && vertex.ephemerons.is_empty();
            assert!(!has_lost_callback || vertex.has_been_unreachable, "{id} was cleared without its callback");
        }
        let count = |kind| match layout_of(kind) {
            Some(layout) => census.iter().find(|ty| ty.name == layout.name).map_or(0, |ty| ty.count),
            None => statistics().records,
        };
        use Kind::*;
        for kind in [Pair, Anchor, Typed, Bytes, Rows, Tuple, Cache, Native, Traced, Table, Coroutine, Record] {
            let of_kind = |lives: &[bool]| {
                self.model.vertices.iter().zip(lives).filter(|&(vertex, &lives)| lives && vertex.kind == kind).count()
            };
            let (found, expected) = (count(kind), of_kind(&must_live)..=of_kind(&may_live));
            assert!(expected.contains(&found), "{found} of {kind:?} are left, and not {expected:?}");
        }
        // A coroutine claims an amount of its own choosing.
        let (external, payloads) = (statistics().external_bytes, count(Native) * EXTERNAL_BYTES);
        assert!(if count(Coroutine) == 0 { external == payloads } else { external > payloads });
    }
}

#[collects]
impl World {
    /// Polls, and returns whether any finalizer or callback ran.
    pub fn deliver(&mut self, cx: Cx, resurrects: bool) -> bool {
        cx.poll().unwrap();
        let events = with_events(std::mem::take);
        if events.is_empty() {
            return false;
        }
        let given = self.judge(events);
        self.compare(given.clone());
        for both in given {
            if resurrects && self.rng.u8(..3) == 0 {
                self.store(both);
            }
        }
        true
    }

    pub fn collect_fully(&mut self, cx: Cx) {
        self.deliver(cx, true);
        self.compare_from_roots();
        // What an earlier cycle makes due is a root of the next.
        let is_one_cycle = !statistics().is_collecting;
        cx.collect();
        let mut is_eventful = self.deliver(cx, false);
        if is_one_cycle {
            self.compare_from_roots();
            self.assert_the_dead_are_finalized();
        }
        while is_eventful {
            cx.collect();
            is_eventful = self.deliver(cx, false);
        }
        let census = cx.census(|record| record.layout().name.to_owned());
        self.compare_from_roots();
        self.assert_the_dead_are_finalized();
        self.assert_the_dead_are_gone(&census);
    }
}
