//! Lists, tuples, dicts, sets, ranges and slices, their iterators, and the builtins that take iterables.

mod adapters;
mod dicts;
mod folds;
mod lists;
mod ranges;
mod rankers;
mod ranking;
pub(crate) mod resuming;
pub(crate) mod sequences;
mod set_algebra;
mod sets;
mod slices;
mod sorting;
mod tuples;
mod views;

pub use rankers::register_rank;
use sidewinder_core::prelude::*;
pub use sorting::is_less;

#[collects]
pub(crate) fn install(cx: Cx, builtins: Module) {
    sequences::install(cx);
    lists::install(cx);
    tuples::install(cx);
    dicts::install(cx);
    views::install(cx);
    sets::install(cx);
    ranges::install(cx);
    slices::install(cx);
    adapters::install(cx, builtins);
    folds::install(cx, builtins);
    for ty in [Type::List, Type::Dict, Type::Set] {
        ty.class().set_own(cx, Name::Hash.str(), Some(NONE));
    }
    for ty in [Type::List, Type::Tuple, Type::Dict, Type::Set, Type::FrozenSet, Type::Range, Type::Slice] {
        builtins.add_class(cx, ty.class());
    }
}

/// Defines the six comparison methods from `fn(cx, operator, this, other)`, and `COMPARISONS`, which lists them.
#[macro_export]
macro_rules! comparison_methods {
    ($compare:ident, $This:ty) => {
        $crate::comparison_methods!(@ $compare, $This, less "__lt__" Less, at_most "__le__" LessOrEqual,
            equals "__eq__" Equal, differs "__ne__" NotEqual, greater "__gt__" Greater, at_least "__ge__" GreaterOrEqual);
    };
    (@ $compare:ident, $This:ty, $($name:ident $python_name:literal $operator:ident),*) => {
        $(
            #[builtin(name = $python_name)]
            fn $name(cx: Cx, this: $This, other: Value) -> Result<Value> {
                $compare(cx, Comparison::$operator, this, other)
            }
        )*
        const COMPARISONS: &[Definition] = definitions![$($name),*];
    };
}
pub(crate) use comparison_methods;

/// Shows a container as its items between brackets, and as `if_nested` when it is met inside itself. `items` has
/// `per_item` values for each, which are joined by colons.
#[collects]
fn show(
    cx: Cx,
    container: Value,
    items: Vec<Value>,
    per_item: usize,
    [open, close, if_nested]: [String; 3],
) -> Result<Str> {
    let Some(shown) = show_once(cx, container, items)? else { return Ok(if_nested.into()) };
    let [comma, colon] = [", ", ": "].map(Str::from_text);
    let separated =
        shown.iter().enumerate().flat_map(|(index, &text)| [if index % per_item == 0 { comma } else { colon }, text]);
    Str::join([open.into()].into_iter().chain(separated.skip(1)).chain([close.into()]))
}

/// So many containers that are being shown are in a list. The rest are in a dict, by identity, which costs more at first.
const LISTED_LEVELS: usize = 64;

/// The `repr` of each item, or `None` if this thread is in the middle of showing `container`.
#[collects]
pub fn show_once(cx: Cx, container: Value, items: Vec<Value>) -> Result<Option<Vec<Str>>> {
    let stack = vm().thread().extension_or("being shown", List::empty);
    if stack.with_items(|items| items.iter().any(|item| item == container)) {
        return Ok(None);
    } else if stack.length() == LISTED_LEVELS {
        return show_once_deep_down(cx, container, items);
    }
    stack.push(container)?;
    let shown = show_each(cx, items);
    // It need not be the last, since greenlets share their thread's list.
    if let Some(position) = (0..stack.length()).rfind(|&index| stack.get(index) == container) {
        stack.splice(position, 1, 0)?;
    }
    shown.map(Some)
}

#[collects]
fn show_once_deep_down(cx: Cx, container: Value, items: Vec<Value>) -> Result<Option<Vec<Str>>> {
    let levels = vm().thread().extension_or("being shown deep down", Dict::empty);
    let key = container.object().map_or(container, |object| from_i64(object.identity() as i64));
    if levels.get(cx, key)?.is_some() {
        return Ok(None);
    }
    levels.insert(cx, key, container)?;
    let shown = show_each(cx, items);
    levels.remove(cx, key)?;
    shown.map(Some)
}

#[collects]
fn show_each(cx: Cx, items: Vec<Value>) -> Result<Vec<Str>> {
    let mut shown: Vec<Str> = Vec::new();
    make_room(&mut shown, items.len())?;
    for item in items {
        check_heap()?;
        shown.push(to_repr(cx, item)?);
    }
    Ok(shown)
}

/// `__iter__` of an iterator.
#[builtin(traced, name = "__iter__")]
pub fn itself(this: Value) -> Value {
    this
}
