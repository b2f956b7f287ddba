//! Exception groups. Invariant: a group's members are a tuple of exceptions that is never empty and never changes, and
//! the parts that are split from it share its traceback, cause and context.

use super::call_named;
use super::exception_fields::field;
use crate::system::extension;
use sidewinder_core::prelude::*;

const ORDINARY_CLASS: &str = "ExceptionGroup";

#[collects]
pub(super) fn install(cx: Cx, builtins: Module) {
    let base = Type::BaseExceptionGroup.class();
    base.define(cx, definitions![new, text, message, exceptions, derive, split, subgroup]);
    let dict = Dict::empty();
    dict.append_name(Name::Module.str(), Str::interned("builtins").value());
    let bases = [base, Type::Exception.class()];
    let class = Class::derive(Type::Type.class(), Str::interned(ORDINARY_CLASS), &bases, dict, None);
    let class = class.expect("there is room for the builtins");
    class.define(cx, definitions![super::creation::first_weak_reference]);
    vm().extensions().insert_name(cx, class.name(), class.value());
    builtins.add_class(cx, class);
}

/// `None` if it is no group.
pub(crate) fn members(exception: Exception) -> Option<Vec<Exception>> {
    let members = Tuple::of(field(exception, "exceptions"))?;
    Some(members.items().iter().filter_map(|&member| Exception::of(member)).collect())
}

#[builtin(static_method, name = "__new__")]
fn new(cx: Cx, asked: Class, args: Args, _keywords: Keywords) -> Result<Exception> {
    asked.record_as(Type::BaseExceptionGroup.class())?;
    if args.len() != 2 {
        let message = format!("BaseExceptionGroup.__new__() takes exactly 2 arguments ({} given)", args.len());
        return Err(Type::TypeError.error(message));
    }
    let (message, given) = (args.get(0), args.get(1));
    if Str::of(message).is_none() {
        return Err(Type::TypeError.error_about("BaseExceptionGroup.__new__() argument 1 must be str, not {}", message));
    } else if Dict::of(given).is_some() || class_of(given).special(Name::GetItem).is_none() {
        return Err(Type::TypeError.error("second argument (exceptions) must be a sequence"));
    }
    let members = List::collect(cx, given)?.to_tuple()?;
    let group = Exception::blank(class_for(asked, members)?, Tuple::from_args(args));
    Ok(group.with_field("message", message).with_field("exceptions", members.value()))
}

fn class_for(asked: Class, members: Tuple) -> Result<Class> {
    if members.len() == 0 {
        return Err(Type::ValueError.error("second argument (exceptions) must be a non-empty sequence"));
    } else if let Some(index) = members.items().iter().position(|&member| Exception::of(member).is_none()) {
        return Err(Type::ValueError.error(format!("Item {index} of second argument (exceptions) is not an exception")));
    }
    let ordinary = extension(ORDINARY_CLASS).and_then(Class::of).expect("the builtins are installed");
    let is_ordinary = |class: Class| class.is_subclass(Type::Exception.class());
    match members.items().iter().all(|&member| is_ordinary(class_of(member))) {
        true if asked == Type::BaseExceptionGroup.class() => Ok(ordinary),
        false if asked == ordinary => Err(Type::TypeError.error("Cannot nest BaseExceptions in an ExceptionGroup")),
        false if is_ordinary(asked) => {
            Err(Type::TypeError.error(format!("Cannot nest BaseExceptions in '{}'", asked.name())))
        }
        _ => Ok(asked),
    }
}

#[builtin(name = "__str__")]
fn text(this: Exception) -> Str {
    let (message, count) =
        (Str::of(message(this)).unwrap_or(Str::from_text("")), members(this).map_or(0, |all| all.len()));
    format!("{message} ({count} sub-exception{})", if count == 1 { "" } else { "s" }).into()
}

#[builtin(getter)]
fn message(this: Exception) -> Value {
    field(this, "message")
}

#[builtin(getter)]
fn exceptions(this: Exception) -> Value {
    field(this, "exceptions")
}

#[builtin]
fn derive(cx: Cx, this: Exception, members: Value) -> Result<Value> {
    call_2(cx, Type::BaseExceptionGroup.class().value(), message(this), members)
}

#[builtin]
fn split(cx: Cx, this: Exception, condition: Value) -> Result<Tuple> {
    let (matching, rest) = partition(cx, this, Condition::from(condition)?, true)?;
    Ok(Tuple::pair(matching.into_value(), rest.into_value()))
}

#[builtin]
fn subgroup(cx: Cx, this: Exception, condition: Value) -> Result<Option<Exception>> {
    Ok(partition(cx, this, Condition::from(condition)?, false)?.0)
}

/// Which exceptions a split takes. Exactly one field is set.
#[derive(Clone, Copy, Default, Root)]
pub(crate) struct Condition {
    classes: Option<Value>,
    predicate: Option<Value>,
    /// Keyed by their ids.
    leaves: Option<Dict>,
}

#[collects]
impl Condition {
    fn from(given: Value) -> Result<Condition> {
        let is_class =
            |&value: &Value| Class::of(value).is_some_and(|class| class.is_subclass(Type::BaseException.class()));
        if is_class(&given) || Tuple::of(given).is_some_and(|classes| classes.items().iter().all(is_class)) {
            Ok(Condition { classes: Some(given), ..Condition::default() })
        } else if Class::of(given).is_none() && class_of(given).special(Name::Call).is_some() {
            Ok(Condition { predicate: Some(given), ..Condition::default() })
        } else {
            Err(Type::TypeError
                .error("expected an exception type, a tuple of exception types, or a callable (other than a class)"))
        }
    }

    /// Takes the very exceptions that are in `groups`, at any depth.
    pub(crate) fn leaves_of(cx: Cx, mut groups: Vec<Exception>) -> Result<Condition> {
        let leaves = Dict::empty();
        while let Some(next) = groups.pop() {
            if members(next).map(|inner| groups.extend(inner)).is_none() {
                leaves.insert(cx, id_of(next), NONE)?;
            }
        }
        Ok(Condition { leaves: Some(leaves), ..Condition::default() })
    }

    fn holds(self, cx: Cx, exception: Exception) -> Result<bool> {
        if let Some(leaves) = self.leaves {
            Ok(leaves.get(cx, id_of(exception))?.is_some())
        } else if let Some(predicate) = self.predicate {
            is_true(cx, call_1(cx, predicate, exception.value())?)
        } else {
            sidewinder_core::catches(self.classes.expect("one field is set"), exception)
        }
    }
}

fn id_of(exception: Exception) -> Value {
    from_i64(exception.object().identity() as i64)
}

/// The part of `exception` that meets `condition`, and the rest if that is wanted.
#[collects]
pub(crate) fn partition(
    cx: Cx,
    exception: Exception,
    condition: Condition,
    wants_rest: bool,
) -> Result<(Option<Exception>, Option<Exception>)> {
    let _deeper = deeper()?;
    if condition.holds(cx, exception)? {
        return Ok((Some(exception), None));
    }
    let Some(all) = members(exception) else { return Ok((None, Some(exception).filter(|_| wants_rest))) };
    let mut matching: Vec<Value> = Vec::new();
    let mut rest: Vec<Value> = Vec::new();
    for member in all {
        let (taken, left) = partition(cx, member, condition, wants_rest)?;
        matching.extend(taken.map(Exception::value));
        rest.extend(left.map(Exception::value));
    }
    let matching = part_of(cx, exception, matching)?;
    let rest = part_of(cx, exception, rest)?;
    Ok((matching, rest))
}

#[collects]
fn part_of(cx: Cx, whole: Exception, kept: Vec<Value>) -> Result<Option<Exception>> {
    if kept.is_empty() {
        return Ok(None);
    }
    let derived = call_named(cx, whole.value(), "derive", vec![List::from_slice(&kept).value()])?;
    let part = Exception::of(derived).filter(|part| part.is(Type::BaseExceptionGroup));
    let part = part.ok_or_else(|| Type::TypeError.error("derive must return an instance of BaseExceptionGroup"))?;
    part.set_traceback(whole.traceback());
    part.set_context(whole.context());
    part.set_cause(whole.cause());
    part.set_suppress_context(true);
    let name = Str::interned("__notes__");
    if let Some(notes) = find_attribute(cx, whole.value(), name)?.filter(|&notes| is_iterable(notes)) {
        let copy = List::collect(cx, notes)?;
        set_attribute(cx, part.value(), name, copy.value())?;
    }
    Ok(Some(part))
}
