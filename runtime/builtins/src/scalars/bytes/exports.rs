//! The views of an object that can be resized, as a list of weak references.

use super::view::MemoryView;
use sidewinder_core::prelude::*;
use sidewinder_gc::Weak;

/// Those that are neither released nor known to be dead.
fn open_among(views: Option<List>) -> Vec<Value> {
    let mut views = views.map(List::to_vec).unwrap_or_default();
    let view_of = |weak| MemoryView::of(Weak::of(weak)?.target()?.value());
    views.retain(|&weak| view_of(weak).is_some_and(|view| !view.is_released()));
    views
}

pub(super) fn adding(views: Option<List>, view: MemoryView) -> Result<Option<List>> {
    let roomy = views.filter(|views| views.length() < views.storage().len());
    let views = roomy.unwrap_or_else(|| List::from_slice(&open_among(views)));
    views.push(Weak::to(view.object()).value()).and(Ok(Some(views)))
}

/// Programs count on a view being released once it is dropped, and only a collection can tell that it has been.
#[collects]
pub(super) fn is_any_open(cx: Cx, views: Option<List>) -> bool {
    if open_among(views).is_empty() {
        return false;
    }
    crate::system::collect_dropped(cx);
    !open_among(views).is_empty()
}
