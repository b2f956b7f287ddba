//! Random changes to a graph, made both on the heap and in a model that never frees or moves anything.

use crate::{TINY_NURSERY, heap};
use fastrand::Rng;
use sidewinder_gc::{Array, Native, Object, Record, Root, Value, collects, entry, object, statistics};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

const ROOTS: usize = 12;

#[object]
struct Pair {
    mark: u8,
    left: Value,
    #[immutable]
    number: f64,
    right: Value,
}

#[object(old)]
struct Pinned {
    content: Value,
}

/// Its slots come after items that are not values, and do not fill a word.
#[object]
struct Bytes {
    #[immutable]
    bytes: [u8],
}

#[object]
struct Owner {
    payload: Native<Payload>,
    content: Value,
}

struct Payload(Arc<AtomicU32>);

impl Drop for Payload {
    fn drop(&mut self) {
        self.0.fetch_add(1, Relaxed);
    }
}

#[derive(Clone, Copy, PartialEq, Debug)]
enum Edge {
    Null,
    Int(i32),
    Float(f64),
    To(usize),
}

#[derive(Default)]
struct Vertex {
    edges: Vec<Edge>,
    identity: Option<u64>,
    drops: Option<Arc<AtomicU32>>,
}

fn object(value: Value) -> Option<Object> {
    value.object().filter(|_| value.float().is_none())
}

/// The fields or items that hold values, and then the slots.
fn children(parent: Object) -> Vec<Value> {
    let value = parent.value();
    let mut children = Vec::new();
    children.extend(Pair::of(value).into_iter().flat_map(|pair| [pair.left(), pair.right()]));
    children.extend(Pinned::of(value).map(Pinned::content));
    children.extend(Owner::of(value).map(Owner::content));
    Array::of(value).iter().for_each(|array| children.extend(array.items().iter()));
    children.extend((0..parent.record().slot_count().into()).map(|slot| parent.slot(slot)));
    children
}

fn set_child(parent: Object, index: usize, count: usize, child: Value) {
    let (value, first_slot) = (parent.value(), count - usize::from(parent.record().slot_count()));
    if index >= first_slot {
        parent.set_slot(index - first_slot, child);
    } else if let Some(pair) = Pair::of(value) {
        if index == 0 { pair.set_left(child) } else { pair.set_right(child) }
    } else if let Some(pinned) = Pinned::of(value) {
        pinned.set_content(child);
    } else if let Some(owner) = Owner::of(value) {
        owner.set_content(child);
    } else {
        Array::of(value).unwrap().set(index, child);
    }
}

fn bytes_of(vertex: usize) -> Vec<u8> {
    (0..vertex * 37 % 1100).map(|index| (vertex + index) as u8).collect()
}

#[derive(Root)]
struct Graph {
    seed: u64,
    rng: Rng,
    roots: Vec<Value>,
    root_edges: Vec<Edge>,
    vertices: Vec<Vertex>,
}

impl Graph {
    /// A root, or something a few steps from one.
    fn pick(&mut self) -> (Value, Edge) {
        let root = self.rng.usize(..ROOTS);
        let (mut value, mut edge) = (self.roots[root], self.root_edges[root]);
        while let Edge::To(vertex) = edge
            && let count @ 1..100 = self.vertices[vertex].edges.len()
            && self.rng.u8(..3) == 0
        {
            let index = self.rng.usize(..count);
            (value, edge) = (children(value.object().unwrap())[index], self.vertices[vertex].edges[index]);
        }
        (value, edge)
    }

    fn make(&mut self) -> (Value, Edge) {
        let (vertex, (child, edge), slots) = (self.vertices.len(), self.pick(), [0, 0, 1, 3, 255][self.rng.usize(..5)]);
        let record = |default: Record| if slots == 0 { default } else { default.sibling(slots).unwrap() };
        let mut drops = None;
        let (value, mut edges) = match self.rng.u8(..12) {
            0 => return (Value::from_i32(vertex as i32), Edge::Int(vertex as i32)),
            1 => return (Value::from_f64(vertex as f64 * 1e100), Edge::Float(vertex as f64 * 1e100)),
            2 => (Pinned::new_as(record(Record::default_of::<Pinned>()), child).value(), vec![edge]),
            3 => (Bytes::new_as(record(Record::default_of::<Bytes>()), &bytes_of(vertex)).value(), vec![]),
            4 => {
                let payload = Native::new(Payload(Arc::clone(drops.insert(Arc::default()))));
                (Owner::new_as(record(Record::default_of::<Owner>()), payload, child).value(), vec![edge])
            }
            5..9 => {
                // Around the largest cell, and the largest young object.
                let length = if self.rng.u8(..12) == 0 { self.rng.usize(8185..8195) } else { self.rng.usize(..140) };
                (Array::new_as(record(Record::default_of::<Array>()), length).value(), vec![Edge::Null; length])
            }
            _ => {
                let record = record(Record::default_of::<Pair>());
                (Pair::new_as(record, vertex as u8, child, vertex as f64, child).value(), vec![edge; 2])
            }
        };
        edges.resize(edges.len() + usize::from(slots), Edge::Null);
        self.vertices.push(Vertex { edges, identity: None, drops });
        (value, Edge::To(vertex))
    }

    fn change(&mut self) {
        let (child, edge) = if self.rng.bool() { self.make() } else { self.pick() };
        let (parent, Edge::To(vertex)) = self.pick() else { return self.replace_root(child, edge) };
        let (object, count) = (parent.object().unwrap(), self.vertices[vertex].edges.len());
        match (self.rng.u8(..10), Array::of(parent)) {
            (0, _) => self.replace_root(child, edge),
            (1, _) => assert_eq!(*self.vertices[vertex].identity.get_or_insert(object.identity()), object.identity()),
            (2, _) if !object.record().is_default() => {
                object.set_record(object.record().sibling(object.record().slot_count()).unwrap());
            }
            (3 | 4, Some(array)) => {
                let (source, from) = match (Array::of(child), edge) {
                    (Some(source), Edge::To(from)) => (source, from),
                    _ => (array, vertex),
                };
                let length = self.rng.usize(..=array.len().min(source.len()));
                let (start, to) = (self.rng.usize(..=source.len() - length), self.rng.usize(..=array.len() - length));
                array.items().slice(to..to + length).copy_from(source.items().slice(start..start + length));
                let copied = self.vertices[from].edges[start..start + length].to_vec();
                self.vertices[vertex].edges[to..to + length].copy_from_slice(&copied);
            }
            (way @ (5 | 6), Some(array)) if array.len() >= 3 => {
                let start = self.rng.usize(..=array.len() - 3);
                let run = array.items().slice(start..start + 3);
                if way == 5 {
                    run.fill(child)
                } else {
                    run.copy_from_slice(&[child; 3])
                }
                self.vertices[vertex].edges[start..start + 3].fill(edge);
            }
            _ if count > 0 => {
                let index = self.rng.usize(..count);
                set_child(object, index, count, child);
                self.vertices[vertex].edges[index] = edge;
            }
            _ => {}
        }
    }

    fn replace_root(&mut self, value: Value, edge: Edge) {
        let root = self.rng.usize(..ROOTS);
        (self.roots[root], self.root_edges[root]) = (value, edge);
    }

    /// After a full collection, exactly the unreachable payloads have been dropped.
    fn check(&self, collected_fully: bool) {
        let (seed, mut reached, mut addresses) = (self.seed, HashMap::new(), HashSet::new());
        let mut pending: Vec<_> = self.roots.iter().copied().zip(self.root_edges.iter().copied()).collect();
        while let Some((value, edge)) = pending.pop() {
            let Edge::To(vertex) = edge else {
                let number = value.int().map(|n| Edge::Int(n as i32)).or(value.float().map(Edge::Float));
                assert_eq!(number.or(value.is_null().then_some(Edge::Null)), Some(edge), "seed {seed}");
                continue;
            };
            if let Some(before) = reached.insert(vertex, value) {
                assert_eq!(before, value, "seed {seed}");
                continue;
            }
            let (object, model) = (object(value).unwrap(), &self.vertices[vertex]);
            assert!(addresses.insert(value.bits()), "seed {seed}: two objects have become one");
            assert!(model.identity.is_none_or(|identity| identity == object.identity()), "seed {seed}");
            let is_intact = Pair::of(value).is_none_or(|p| (p.mark(), p.number()) == (vertex as u8, vertex as f64))
                && Bytes::of(value).is_none_or(|bytes| bytes.bytes() == bytes_of(vertex))
                && Owner::of(value).is_none_or(|o| Arc::ptr_eq(&o.payload().get().0, model.drops.as_ref().unwrap()));
            let children = children(object);
            assert!(is_intact && children.len() == model.edges.len(), "seed {seed}");
            pending.extend(children.into_iter().zip(model.edges.iter().copied()));
        }
        let identities: Vec<_> = reached.keys().filter_map(|&vertex| self.vertices[vertex].identity).collect();
        assert_eq!(identities.iter().collect::<HashSet<_>>().len(), identities.len(), "seed {seed}");
        for (vertex, model) in self.vertices.iter().enumerate() {
            let Some(drops) = model.drops.as_ref().map(|drops| drops.load(Relaxed)) else { continue };
            let most = u32::from(!reached.contains_key(&vertex));
            assert!(drops == most || drops < most && !collected_fully, "seed {seed}: dropped {drops} times");
        }
    }
}

/// Returns how often each payload has been dropped.
#[collects]
fn churn(cx: Cx, seed: u64) -> Vec<Arc<AtomicU32>> {
    let (roots, root_edges) = (vec![Value::NULL; ROOTS], vec![Edge::Null; ROOTS]);
    let mut graph = Graph { seed, rng: Rng::with_seed(seed), roots, root_edges, vertices: Vec::new() };
    for round in 1..=600 {
        // The long runs go past the nursery's spare room, and so into the old space.
        let changes = if round % 250 == 0 { 800 } else { graph.rng.usize(..6) };
        (0..changes).for_each(|_| graph.change());
        cx.collect_if_due();
        if round % 20 == 0 {
            graph.check(false);
        }
        if round % 280 == 0 {
            cx.collect();
            graph.check(true);
        }
    }
    assert!(statistics().minor_collections >= 2);
    graph.vertices.into_iter().filter_map(|vertex| vertex.drops).collect()
}

fn churn_seeds(nursery_size: usize, stress: bool) {
    for seed in 0..std::env::var("SIDEWINDER_SEEDS").map_or(8, |count| count.parse().unwrap()) {
        let payloads = heap(nursery_size, stress).enter(entry!(churn), seed);
        assert!(!payloads.is_empty() && payloads.iter().all(|drops| drops.load(Relaxed) == 1), "seed {seed}");
    }
}

#[test]
fn with_a_large_nursery() {
    churn_seeds(4 << 20, false);
}

#[test]
fn with_a_tiny_nursery() {
    churn_seeds(TINY_NURSERY, false);
}

#[test]
fn under_stress() {
    churn_seeds(TINY_NURSERY, true);
}
