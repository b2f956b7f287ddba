//! The graph as plain data. Invariant: it never looks at the heap, and does not know when the collector runs.
//!
//! So it says what may have happened. What is unreachable stays so until the program revives it, through a weak reference,
//! a cache, a finalizer or a declaration. [`Model::survey`] comes before each of those, and so sees all that was ever
//! unreachable.

use crate::support::Drops;

pub type Id = usize;

#[derive(Clone, Copy, PartialEq, Debug, Default)]
pub enum Edge {
    #[default]
    Null,
    Int(i32),
    /// So many times a number that must be boxed.
    Float(i32),
    To(u32),
}

impl Edge {
    pub fn to(id: Id) -> Edge {
        Edge::To(id as u32)
    }

    pub fn id(self) -> Option<Id> {
        if let Edge::To(id) = self { Some(id as Id) } else { None }
    }

    pub fn or(self, other: Edge) -> Edge {
        if self == Edge::Null { other } else { self }
    }
}

#[derive(Clone, Copy, PartialEq, Debug, Default)]
pub enum Kind {
    #[default]
    Pair,
    Anchor,
    Typed,
    Bytes,
    Array,
    Rows,
    Tuple,
    Cache,
    Native,
    Traced,
    Weak,
    Table,
    Coroutine,
    Record,
}

/// Where a record has these among its `fixed` edges.
pub const DATA: usize = 0;
pub const BASE: usize = 1;
pub const METHOD: usize = 2;
pub const IMAGE: usize = 3;
pub const ARGUMENT: usize = 4;

/// Of a weak reference or a weak table.
#[derive(Clone, Copy, Debug)]
pub struct Ephemeron {
    pub key: Id,
    pub dependent: Edge,
    /// Its key has been unreachable since it was last seen intact.
    pub may_be_cleared: bool,
}

#[derive(Default)]
pub struct Vertex {
    pub kind: Kind,
    /// Null for a default record.
    pub record: Edge,
    /// Fields or items that take any value.
    pub places: Vec<Edge>,
    pub slots: Vec<Edge>,
    /// These can be read, but not written like the others.
    pub fixed: Vec<Edge>,
    /// It cannot be read at will: a coroutine's local, a callback's argument or an interface.
    pub hidden: Edge,
    pub ephemerons: Vec<Ephemeron>,
    pub identity: Option<u64>,
    pub drops: Option<Drops>,
    pub finalizers_left: u32,
    pub awaits_callback: bool,
    pub has_been_unreachable: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Follow {
    /// What the collector must keep.
    Strong,
    /// Also the ephemerons that may have been cleared. After a comparison, those are only behind hidden edges.
    Doubtful,
    /// Caches and weak references too.
    All,
}

#[derive(Default)]
pub struct Model {
    pub vertices: Vec<Vertex>,
    pub roots: Vec<Edge>,
}

impl Model {
    pub fn add(&mut self, vertex: Vertex) -> Edge {
        self.vertices.push(vertex);
        Edge::to(self.vertices.len() - 1)
    }

    /// For each vertex, whether a path leads there.
    pub fn reach(&self, starts: &[Edge], follow: Follow) -> Vec<bool> {
        let (mut reached, mut waiting) = (vec![false; self.vertices.len()], Vec::<Ephemeron>::new());
        let mut pending: Vec<Id> = starts.iter().filter_map(|edge| edge.id()).collect();
        while !pending.is_empty() {
            while let Some(id) = pending.pop() {
                if std::mem::replace(&mut reached[id], true) {
                    continue;
                }
                let vertex = &self.vertices[id];
                let places = if vertex.kind == Kind::Cache && follow != Follow::All { &[] } else { &*vertex.places };
                for edges in [places, &vertex.slots, &vertex.fixed, &[vertex.record, vertex.hidden]] {
                    pending.extend(edges.iter().filter_map(|edge| edge.id()).filter(|&id| !reached[id]));
                }
                waiting
                    .extend(vertex.ephemerons.iter().filter(|entry| follow != Follow::Strong || !entry.may_be_cleared));
            }
            for entry in waiting.extract_if(.., |entry| follow == Follow::All || reached[entry.key]) {
                pending.extend(entry.dependent.id().into_iter().chain([entry.key]));
            }
        }
        reached
    }

    /// Notes what the collector may take, and returns for each vertex whether it is reachable.
    pub fn survey(&mut self) -> Vec<bool> {
        let reachable = self.reach(&self.roots, Follow::Strong);
        for (vertex, &is_reachable) in self.vertices.iter_mut().zip(&reachable) {
            vertex.has_been_unreachable |= !is_reachable;
            vertex.ephemerons.iter_mut().for_each(|entry| entry.may_be_cleared |= !reachable[entry.key]);
        }
        reachable
    }
}
