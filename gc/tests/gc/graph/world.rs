//! The heap's graph beside the model's. Invariant: between operations, all that the test holds is in the model's roots.

use super::Mode;
use super::death::open_mailbox;
use super::model::{Edge, Id, Kind, Model, Vertex};
use super::objects::{fixed, place, word_of};
use fastrand::Rng;
use sidewinder_gc::{Array, Draft, Persistent, Pinned, Root, Value};
use std::collections::HashMap;

/// The roots by index: locals, then those behind the ballast, then persistent handles, then two that are not picked.
const FIRST_FAR: usize = 6;
const FIRST_PERSISTENT: usize = 14;
pub const PINNED: usize = 16;
pub const DRAFT: usize = 17;

/// The same thing on the heap and in the model.
#[derive(Clone, Copy, Default, Root)]
pub struct Both {
    pub value: Value,
    pub edge: Edge,
}

#[derive(Root)]
pub struct World {
    pub mode: Mode,
    pub rng: Rng,
    pub model: Model,
    locals: Vec<Value>,
    /// It ends with the far roots, so that what only they hold stays unmarked for most of a cycle.
    ballast: Array,
    persistents: Vec<Persistent>,
    pub pinned: Option<Pinned>,
    pub draft: Option<Draft<Array, Value>>,
    /// The latest record that was declared with each name and argument.
    pub declared: HashMap<(u8, Option<Id>), Id>,
}

impl World {
    pub fn new(seed: u64, mode: Mode) -> World {
        open_mailbox();
        World {
            mode,
            rng: Rng::with_seed(seed),
            model: Model { vertices: Vec::new(), roots: vec![Edge::Null; DRAFT + 1] },
            locals: vec![Value::NULL; FIRST_FAR],
            ballast: Array::new(mode.ballast + FIRST_PERSISTENT),
            persistents: (FIRST_PERSISTENT..PINNED).map(|_| Persistent::new(Value::NULL)).collect(),
            pinned: None,
            draft: None,
            declared: HashMap::new(),
        }
    }

    pub fn root(&self, index: usize) -> Both {
        let value = match index {
            ..FIRST_FAR => self.locals[index],
            FIRST_FAR..FIRST_PERSISTENT => self.ballast.get(self.mode.ballast + index),
            FIRST_PERSISTENT..PINNED => self.persistents[index - FIRST_PERSISTENT].get(),
            _ => self.pinned.as_ref().map_or(Value::NULL, Pinned::get),
        };
        Both { value, edge: self.model.roots[index] }
    }

    pub fn replace_root(&mut self, Both { value, edge }: Both) {
        let index = self.rng.usize(..PINNED);
        self.model.roots[index] = edge;
        match index {
            ..FIRST_FAR => self.locals[index] = value,
            FIRST_FAR..FIRST_PERSISTENT => self.ballast.set(self.mode.ballast + index, value),
            _ => self.persistents[index - FIRST_PERSISTENT] = Persistent::new(value),
        }
    }

    /// # Panics
    /// If it is a number, or null.
    pub fn vertex(&mut self, both: Both) -> &mut Vertex {
        &mut self.model.vertices[both.edge.id().unwrap()]
    }

    pub fn kind(&self, both: Both) -> Option<Kind> {
        both.edge.id().map(|id| self.model.vertices[id].kind)
    }

    /// The ends and a few places between them are favoured, so that what is stored in a long array is found again.
    pub fn index_below(&mut self, length: usize) -> usize {
        if self.rng.u8(..4) == 0 { self.rng.usize(..length) } else { (length - 1) * self.rng.usize(..=5) / 5 }
    }

    /// One that `parent` holds strongly, if the attempt finds any.
    fn child(&mut self, parent: Both) -> Option<Both> {
        let (id, kind) = (parent.edge.id()?, self.kind(parent)?);
        let (part, vertex) = (self.rng.u8(..6), &self.model.vertices[id]);
        let count = match part {
            0 => 1,
            1 => vertex.slots.len(),
            _ if kind == Kind::Cache || vertex.places.is_empty() => vertex.fixed.len(),
            _ => vertex.places.len(),
        };
        let index = (count > 0).then(|| self.index_below(count))?;
        let vertex = &self.model.vertices[id];
        let (value, edge) = match part {
            0 => (word_of(Some(parent.value.object()?.record())), vertex.record),
            1 => (parent.value.object()?.slot(index), vertex.slots[index]),
            _ if kind == Kind::Cache || vertex.places.is_empty() => {
                (fixed(kind, parent.value)[index], vertex.fixed[index])
            }
            _ => (place(kind, parent.value, index), vertex.places[index]),
        };
        edge.id().map(|_| Both { value, edge })
    }

    /// A root, or something a few strong references from one.
    pub fn pick(&mut self) -> Both {
        let root = self.rng.usize(..PINNED);
        (0..self.rng.u8(..8)).fold(self.root(root), |parent, _| self.child(parent).unwrap_or(parent))
    }

    pub fn pick_where(&mut self, is_wanted: impl Fn(&Vertex) -> bool) -> Option<Both> {
        (0..12).find_map(|_| {
            Some(self.pick()).filter(|both| both.edge.id().is_some_and(|id| is_wanted(&self.model.vertices[id])))
        })
    }

    pub fn pick_kind(&mut self, kind: Kind) -> Option<Both> {
        self.pick_where(|vertex| vertex.kind == kind)
    }

    pub fn pick_object(&mut self) -> Option<Both> {
        self.pick_where(|vertex| vertex.kind != Kind::Record)
    }
}
