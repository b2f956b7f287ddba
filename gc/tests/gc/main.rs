//! The collector's tests, through the interface that an interpreter uses.

mod cards;
mod constructors;
mod coroutines;
mod descriptions;
mod drafts;
mod finalizers;
mod forking;
mod graph;
mod heaps;
mod hiding;
mod identity;
mod introspection;
mod limits;
mod records;
mod rooting;
mod structs;
mod support;
mod threads;
mod weak;
mod words;

use support::{TINY_NURSERY, heap};
