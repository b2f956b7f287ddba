//! `except*`. Invariant: what no clause caught, or a clause raised again, goes on in the shape of the original group.

use crate::classes::call_named;
use crate::classes::exception_group::{Condition, partition};
use sidewinder_core::prelude::*;
use sidewinder_metainterp::frame_object;

pub(super) fn install() {
    define_intrinsics!(SplitGroup => split_group, Regroup => regroup);
}

#[collects]
fn group_of(cx: Cx, members: Value) -> Result<Value> {
    call_2(cx, Type::BaseExceptionGroup.class().value(), Str::interned("").value(), members)
}

#[builtin]
fn split_group(cx: Cx, raised: Value, classes: Value) -> Result<Value> {
    let is_group =
        |&class: &Value| Class::of(class).is_some_and(|class| class.is_subclass(Type::BaseExceptionGroup.class()));
    if is_group(&classes) || Tuple::of(classes).is_some_and(|classes| classes.items().iter().any(is_group)) {
        return Err(Type::TypeError.error("catching ExceptionGroup with except* is not allowed. Use except instead."));
    }
    let Some(exception) = Exception::of(raised) else { return Ok(Tuple::pair(NONE, NONE).value()) };
    let (caught, rest) = match (sidewinder_core::catches(classes, exception)?, exception.is(Type::BaseExceptionGroup)) {
        (true, true) => (raised, NONE),
        (true, false) => (wrap(cx, exception)?, NONE),
        (false, true) => return checked_split(cx, raised, classes),
        (false, false) => (NONE, raised),
    };
    Ok(Tuple::pair(caught, rest).value())
}

/// The group's traceback starts at the clause.
#[collects]
fn wrap(cx: Cx, exception: Exception) -> Result<Value> {
    let group = group_of(cx, Tuple::new(&[exception.value()]).value())?;
    if let Some(frame) = frame_object(cx, 0) {
        let pc = frame.pc(cx);
        Exception::of(group).into_iter().for_each(|group| group.set_traceback(Some(Traceback::new(None, frame, pc))));
    }
    Ok(group)
}

#[collects]
fn checked_split(cx: Cx, group: Value, classes: Value) -> Result<Value> {
    let parts = call_named(cx, group, "split", vec![classes])?;
    let is_part = |part: Value| part == NONE || Exception::of(part).is_some();
    let complaint = match Tuple::exactly(parts).map(|parts| parts.items().to_vec()).as_deref() {
        Some(&[caught, rest, ..]) if is_part(caught) && is_part(rest) => return Ok(Tuple::pair(caught, rest).value()),
        Some([_, _, ..]) => "exceptions or None".to_owned(),
        Some(few) => format!("a 2-tuple, got tuple of size {}", few.len()),
        None => format!("a tuple, not {}", type_name(parts)),
    };
    Err(Type::TypeError.error(format!("{}.split must return {complaint}", type_name(group))))
}

#[builtin]
fn regroup(cx: Cx, original: Exception, raised: List, rest: Value) -> Result<Value> {
    let all: Vec<Exception> = raised.to_vec().into_iter().chain([rest]).filter_map(Exception::of).collect();
    // At most one clause has run for a lone exception.
    if all.is_empty() || !original.is(Type::BaseExceptionGroup) {
        return Ok(all.first().copied().into_value());
    }
    let origin = |exception: Exception| (exception.traceback(), exception.cause(), exception.context());
    let old: Vec<Exception> = all.iter().copied().filter(|&part| origin(part) == origin(original)).collect();
    let mut new: Vec<Value> =
        all.iter().filter(|&&part| origin(part) != origin(original)).map(|part| part.value()).collect();
    let unhandled = Condition::leaves_of(cx, old)?;
    let (remainder, _) = partition(cx, original, unhandled, false)?;
    new.extend(remainder.map(Exception::value));
    if new.len() > 1 { group_of(cx, List::from_slice(&new).value()) } else { Ok(new.pop().into_value()) }
}
