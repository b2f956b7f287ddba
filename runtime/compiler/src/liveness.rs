//! Which registers hold something that matters.

#[derive(Debug)]
pub(crate) struct Liveness;
