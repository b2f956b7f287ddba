//! The cells of closures. Invariant: an empty one holds null.

use super::address;
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx) {
    Type::Cell.class().define(cx, definitions![new_cell, cell_contents, set_cell_contents, cell_repr]);
    Type::Cell.class().define(cx, COMPARISONS);
    Type::Cell.class().set_own(cx, Name::Hash.str(), Some(NONE));
}

#[builtin(static_method, name = "__new__")]
fn new_cell(_class: Class, content: Option<Value>) -> Cell {
    Cell::new(content.unwrap_or(Value::NULL))
}

#[builtin(getter)]
fn cell_contents(this: Cell) -> Result<Value> {
    non_null(this.content()).ok_or_else(|| Type::ValueError.error("Cell is empty"))
}

#[builtin(setter, name = "cell_contents")]
fn set_cell_contents(this: Cell, value: Option<Value>) {
    this.set_content(value.unwrap_or(Value::NULL));
}

#[builtin(name = "__repr__")]
fn cell_repr(this: Cell) -> Str {
    let content =
        non_null(this.content()).map(|content| format!("{} object at {}", type_name(content), address(content)));
    format!("<cell at {}: {}>", address(this.value()), content.as_deref().unwrap_or("empty")).into()
}

/// An empty cell comes before any other.
#[collects]
fn compare_cells(cx: Cx, operator: Comparison, cell: Cell, other: Value) -> Result<Value> {
    let Some(other) = Cell::of(other) else { return Ok(NOT_IMPLEMENTED) };
    match (non_null(cell.content()), non_null(other.content())) {
        (Some(mine), Some(theirs)) => compare(cx, operator, mine, theirs),
        (mine, theirs) => Ok(from_bool(satisfies(operator, Some(mine.is_some().cmp(&theirs.is_some()))))),
    }
}

crate::containers::comparison_methods!(compare_cells, Cell);
