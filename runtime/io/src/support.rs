//! What every kind of stream needs: its class, its errors and its arguments.

use crate::io_class;
use sidewinder_builtins::call_named;
use sidewinder_core::prelude::*;
use sidewinder_gc::Handle;

/// Adds a class to `_io`, under the one called `base`.
#[collects]
pub(crate) fn add_class(
    cx: Cx,
    module: Module,
    base: &'static str,
    spec: ClassSpec,
    members: &'static [Definition],
) -> Class {
    let class = Class::builtin_under(cx, Some(io_class(base)), spec, members);
    module.add_class(cx, class);
    class
}

/// The record for `H`'s `__new__` to allocate with. Several classes may share that layout.
pub(crate) fn record_with<H: Handle>(class: Class) -> Result<Record> {
    if class.layout() == Record::default_of::<H>() { Ok(class.instance_record()) } else { record_for::<H>(class) }
}

/// Whether nothing can have replaced one of its methods.
#[inline]
pub(crate) fn is_plain(stream: Value) -> bool {
    let class = class_of(stream);
    class.is_builtin() && class.instance_record() == record_of(stream)
}

pub(crate) fn unsupported_class() -> Class {
    vm().extension_or("io.UnsupportedOperation", || {
        let (bases, members) = ([Type::OSError, Type::ValueError].map(Type::class), Dict::empty());
        members.append_name(Name::Module.str(), Str::interned("io").value());
        Class::derive(Type::Type.class(), Str::interned("UnsupportedOperation"), &bases, members, None)
            .expect("the bases agree")
    })
}

pub(crate) fn unsupported_operation(message: &str) -> Exception {
    let error = Exception::blank(unsupported_class(), Tuple::new(&[Str::from_text(message).value()]));
    vm().current_exception().into_iter().for_each(|context| error.chain(context));
    error
}

pub(crate) fn closed_error() -> Exception {
    Type::ValueError.error("I/O operation on closed file.")
}

#[collects]
pub(crate) fn attribute(cx: Cx, stream: Value, name: &'static str) -> Result<Value> {
    get_attribute(cx, stream, Str::interned(name))
}

/// Calls a method that takes nothing.
#[collects]
pub(crate) fn ask(cx: Cx, stream: Value, method: &'static str) -> Result<Value> {
    call_named(cx, stream, method, Vec::new())
}

/// Calls a method again for as long as a signal interrupts it.
#[collects]
pub(crate) fn persist(cx: Cx, stream: Value, method: &'static str, args: Vec<Value>) -> Result<Value> {
    loop {
        match call_named(cx, stream, method, args.clone()) {
            Err(error) if error.is(Type::InterruptedError) => {}
            outcome => return outcome,
        }
    }
}

/// A size argument. `None` stands for no limit, as a negative one does.
#[collects]
pub(crate) fn limit(cx: Cx, size: Option<Value>) -> Result<Option<usize>> {
    let Some(size) = present(size) else { return Ok(None) };
    if size.int().is_none() && class_of(size).special(Name::Index).is_none() {
        return Err(Type::TypeError.error_about("argument should be integer or None, not '{}'", size));
    }
    Ok(usize::try_from(to_index(cx, size)?).ok())
}

/// A `str` argument that may be `None`.
pub(crate) fn optional_text(function: &str, name: &str, given: Option<Value>) -> Result<Option<Str>> {
    let complaint = |it| {
        Type::TypeError.error(format!("{function}() argument '{name}' must be str or None, not {}", type_name(it)))
    };
    present(given)
        .map(|it| sidewinder_builtins::codecs::checked_name(Str::of(it).ok_or_else(|| complaint(it))?))
        .transpose()
}

/// The outcome of a step that had to be taken even if the one before it failed.
pub(crate) fn after<T, U>(earlier: Result<U>, later: Result<T>) -> Result<T> {
    if let (Err(earlier), Err(later)) = (&earlier, &later) {
        later.chain(*earlier);
    }
    later.and_then(|result| earlier.and(Ok(result)))
}

pub(crate) fn class_name(stream: Value) -> String {
    let class = class_of(stream);
    if class.is_builtin() { format!("_io.{}", class.name()) } else { class.name().to_string() }
}

/// ` name=` and its `repr`, or nothing if the stream has no such attribute.
#[collects]
pub(crate) fn shown_attribute(cx: Cx, stream: Value, name: &'static str) -> Result<String> {
    let found = match find_attribute(cx, stream, Str::interned(name)) {
        Err(detached) if detached.is(Type::ValueError) => None,
        found => found?,
    };
    let Some(value) = found else { return Ok(String::new()) };
    let shown = to_repr(cx, value)?;
    Ok(format!(" {name}={shown}"))
}

#[builtin(name = "__getstate__")]
pub(crate) fn refuse_pickling(this: Value) -> Result<()> {
    Err(Type::TypeError.error_about("cannot pickle '{}' instances", this))
}

/// Defines methods and getters that hand on to those of the stream that `$inner` returns.
macro_rules! delegated {
    ($This:ident, $inner:path; methods $($method:ident)*; getters $($getter:ident)*) => {
        $(
            #[builtin]
            fn $method(cx: Cx, this: $This) -> Result<Value> {
                $crate::support::ask(cx, $inner(this)?, stringify!($method))
            }
        )*
        $(
            #[builtin(getter)]
            fn $getter(cx: Cx, this: $This) -> Result<Value> {
                $crate::support::attribute(cx, $inner(this)?, stringify!($getter))
            }
        )*
    };
}
pub(crate) use delegated;
