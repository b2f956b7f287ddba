//! Values outside the heap, and copying them in and out.

use super::Error;
use sidewinder_core::prelude::*;
use sidewinder_gc::Value as Word;
use sidewinder_gc::{Native, Persistent};
use std::fmt;
use std::sync::Arc;

/// It is what stops a container that holds itself.
const MAX_DEPTH: usize = 200;
/// And this stops containers that share their parts, whose copy could be exponentially larger.
const MAX_VALUES: usize = 1 << 24;

/// A copy of a Python value. Instances of subclasses, and all that has no variant, stay in the heap.
#[derive(Clone, PartialEq, Debug)]
#[non_exhaustive]
pub enum Value {
    /// `None`.
    None,
    /// A `bool`.
    Bool(bool),
    /// An `int` that fits.
    Int(i64),
    /// A `float`.
    Float(f64),
    /// A `str` with no lone surrogate.
    Str(String),
    /// `bytes`.
    Bytes(Vec<u8>),
    /// A `list`.
    List(Vec<Value>),
    /// A `tuple`.
    Tuple(Vec<Value>),
    /// A `dict`, in its order.
    Dict(Vec<(Value, Value)>),
    /// Anything else.
    Object(Object),
}

/// Keeps a Python object alive, so that it can be passed back to the VM that it came from. It equals only its clones.
#[derive(Clone)]
pub struct Object(Arc<Kept>);

struct Kept {
    object: Persistent,
    /// Tells one VM from another.
    home: Arc<()>,
    class: String,
}

#[object]
struct Home {
    #[immutable]
    token: Native<Arc<()>>,
}

fn home() -> Arc<()> {
    vm().extension_or("embedder's token", || Home::new(Native::new(Arc::new(())))).token().get().clone()
}

impl PartialEq for Object {
    fn eq(&self, other: &Object) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Object {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "<{} object>", self.0.class)
    }
}

sidewinder_gc::root_as_nothing!(Value);

impl Value {
    pub(super) fn copy_of(value: Word) -> Result<Value> {
        Value::copy_within(value, MAX_DEPTH, &std::cell::Cell::new(0))
    }

    fn copy_within(value: Word, depth: usize, count: &std::cell::Cell<usize>) -> Result<Value> {
        if count.replace(count.get() + 1) == MAX_VALUES {
            return Err(Type::ValueError.error(format!("a value for Rust has more than {MAX_VALUES} parts")));
        }
        let too_deep = || {
            Type::ValueError.error(format!("a value for Rust is nested more than {MAX_DEPTH} deep, or holds itself"))
        };
        let part = |item| Value::copy_within(item, depth.checked_sub(1).ok_or_else(too_deep)?, count);
        let parts = |items: Vec<Word>| items.into_iter().map(part).collect::<Result<_>>();
        let integer = || value.int().or_else(|| BigInt::exactly(value)?.to_big().try_into().ok());
        let text = || Str::exactly(value)?.codes().map(char::from_u32).collect();
        Ok(match value {
            NONE => Value::None,
            TRUE | FALSE => Value::Bool(value == TRUE),
            _ if let Some(n) = integer() => Value::Int(n),
            _ if let Some(x) = value.float() => Value::Float(x),
            _ if let Some(text) = text() => Value::Str(text),
            _ if let Some(bytes) = Bytes::exactly(value) => Value::Bytes(bytes.bytes().to_vec()),
            _ if let Some(list) = List::exactly(value) => Value::List(parts(list.to_vec())?),
            _ if let Some(tuple) = Tuple::exactly(value) => Value::Tuple(parts(tuple.items().to_vec())?),
            _ if let Some(dict) = Dict::exactly(value) => {
                Value::Dict(dict.pairs().map(|(key, value)| Ok((part(key)?, part(value)?))).collect::<Result<_>>()?)
            }
            _ => Value::Object(Object(Arc::new(Kept {
                object: Persistent::new(value),
                home: home(),
                class: type_name(value),
            }))),
        })
    }
}

#[collects]
pub(super) fn to_heap(cx: Cx, value: Value) -> Result<Word> {
    let _deeper = deeper()?;
    match value {
        Value::List(items) => Ok(List::from_slice(&all_to_heap(cx, items)?).value()),
        Value::Tuple(items) => Ok(Tuple::new(&all_to_heap(cx, items)?).value()),
        Value::Dict(pairs) => {
            let (flat, dict) =
                (all_to_heap(cx, pairs.into_iter().flat_map(<[Value; 2]>::from).collect())?, Dict::empty());
            for index in 0..flat.len() / 2 {
                dict.insert(cx, flat[index * 2], flat[index * 2 + 1])?;
            }
            Ok(dict.value())
        }
        Value::None => Ok(NONE),
        Value::Bool(flag) => Ok(from_bool(flag)),
        Value::Int(n) => Ok(from_i64(n)),
        Value::Float(x) => Ok(Word::from_f64(x)),
        Value::Str(text) => Ok(Str::from(text).value()),
        Value::Bytes(bytes) => Ok(Bytes::try_new(&bytes).ok_or_else(memory_error)?.value()),
        Value::Object(Object(kept)) if Arc::ptr_eq(&kept.home, &home()) => Ok(kept.object.get()),
        Value::Object(_) => Err(Type::ValueError.error("this object belongs to another VM")),
    }
}

/// Holds no reference, so the collector need not go through it at each step.
struct Remaining(std::vec::IntoIter<Value>);

sidewinder_gc::root_as_nothing!(Remaining);

#[collects]
pub(super) fn all_to_heap(cx: Cx, values: Vec<Value>) -> Result<Vec<Word>> {
    let (mut remaining, made) = (Remaining(values.into_iter()), List::empty());
    while let Some(value) = remaining.0.next() {
        let item = to_heap(cx, value)?;
        made.push(item)?;
    }
    Ok(made.to_vec())
}

fn mismatch(wanted: &str, found: &Value) -> Error {
    let found = match found {
        Value::None => "None",
        Value::Bool(_) => "bool",
        Value::Int(_) => "int",
        Value::Float(_) => "float",
        Value::Str(_) => "str",
        Value::Bytes(_) => "bytes",
        Value::List(_) => "list",
        Value::Tuple(_) => "tuple",
        Value::Dict(_) => "dict",
        Value::Object(object) => &object.0.class,
    };
    Error::new("TypeError", format!("expected {wanted}, not {found}"))
}

macro_rules! conversions {
    ($($Variant:ident $ty:ty, $wanted:literal;)*) => {$(
        impl From<$ty> for Value {
            fn from(content: $ty) -> Value {
                Value::$Variant(content)
            }
        }

        impl TryFrom<Value> for $ty {
            type Error = Error;

            fn try_from(value: Value) -> std::result::Result<$ty, Error> {
                if let Value::$Variant(content) = value { Ok(content) } else { Err(mismatch($wanted, &value)) }
            }
        }
    )*};
}

conversions! {
    Bool bool, "a bool";
    Int i64, "an int of at most 64 bits";
    Float f64, "a float";
    Str String, "a str with no lone surrogate";
}

impl From<()> for Value {
    fn from((): ()) -> Value {
        Value::None
    }
}

impl From<i32> for Value {
    fn from(n: i32) -> Value {
        Value::Int(n.into())
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Value {
        Value::Str(text.into())
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(content: Option<T>) -> Value {
        content.map_or(Value::None, T::into)
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Value {
        Value::List(items.into_iter().map(T::into).collect())
    }
}

impl<T: TryFrom<Value, Error = Error>> TryFrom<Value> for Vec<T> {
    type Error = Error;

    fn try_from(value: Value) -> std::result::Result<Vec<T>, Error> {
        match value {
            Value::List(items) | Value::Tuple(items) => items.into_iter().map(T::try_from).collect(),
            other => Err(mismatch("a list or a tuple", &other)),
        }
    }
}
