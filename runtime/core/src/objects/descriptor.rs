//! The descriptors that classes are mostly written with, which are bound without a call to `__get__`.
//!
//! Invariant: their functions change only if `__init__` is called again, so traces fold them.

use crate::prelude::*;

/// What it lacks is `None`.
#[object(old)]
pub struct Property {
    #[quasi_immutable]
    pub reader: Value,
    #[quasi_immutable]
    pub writer: Value,
    pub remover: Value,
    pub doc: Value,
    /// Then a copy with another getter takes that one's instead.
    pub has_getters_doc: bool,
    /// Null until it is told.
    pub name: Value,
}

#[object(old)]
pub struct ClassMethod {
    #[quasi_immutable]
    pub function: Value,
}

#[object(old)]
pub struct StaticMethod {
    #[quasi_immutable]
    pub function: Value,
}

crate::builtin_handles!(Property "property", ClassMethod "classmethod", StaticMethod "staticmethod");
