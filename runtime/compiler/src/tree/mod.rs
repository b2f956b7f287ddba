//! Python's `ast` as plain data, and its conversions from and to the parser's tree.
//!
//! Invariant: each node's fields are what its [`Kind`] lists. A tree is one flat list, so that making, copying and
//! dropping it need no recursion.

mod export;
mod export_strings;
mod grammar;
mod import;
mod import_expressions;
mod import_patterns;

pub(crate) use export::export;
pub use grammar::{GRAMMAR, Kind, Slot};
pub(crate) use import::import;

use crate::unit::Constant;

/// How deep the nodes of a tree that is to be compiled may nest.
pub const MAX_TREE_DEPTH: usize = 5_000;

#[derive(Debug, Default)]
pub struct Tree {
    pub nodes: Vec<Node>,
    pub root: usize,
}

#[derive(Debug)]
pub struct Node {
    pub kind: &'static Kind,
    pub fields: Vec<Field>,
    /// The values of [`Node::POSITION`], if its kind has a position.
    pub position: [i32; 4],
}

impl Node {
    pub const POSITION: [&str; 4] = ["lineno", "col_offset", "end_lineno", "end_col_offset"];
}

#[derive(Debug)]
pub enum Field {
    /// An index into [`Tree::nodes`].
    Node(usize),
    List(Vec<Field>),
    /// Also a name, a number, or the `None` of an optional field.
    Constant(Constant),
}

impl Field {
    pub const NONE: Field = Field::Constant(Constant::None);
}
