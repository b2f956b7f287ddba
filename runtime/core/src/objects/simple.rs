//! The constants, and the objects that are little more than their fields.

use crate::prelude::*;

pub const NONE: Value = Value::immediate(1);
pub const FALSE: Value = Value::immediate(2);
pub const TRUE: Value = Value::immediate(3);
pub const NOT_IMPLEMENTED: Value = Value::immediate(4);
pub const ELLIPSIS: Value = Value::immediate(5);
/// What a builtin `__next__` returns at the end, so that a loop need make no exception.
pub const EXHAUSTED: Value = Value::NULL;
/// What a function without `cx` returns if the answer would take running Python code. Python never sees it.
pub const UNDECIDED: Value = Value::immediate(6);

#[traced]
#[inline(always)]
pub fn from_bool(flag: bool) -> Value {
    if flag { TRUE } else { FALSE }
}

/// An optional argument, unless it is Python's `None`.
#[traced]
#[inline(always)]
pub fn present(argument: Option<Value>) -> Option<Value> {
    if argument? == NONE { None } else { argument }
}

/// Storage for other objects. Python never sees one.
#[object(name = "Storage")]
pub struct Array {
    pub items: [Value],
}

#[object]
pub struct Tuple {
    /// Zero until it is first needed.
    #[zeroed]
    pub(crate) cached_hash: i64,
    #[immutable]
    pub items: [Value],
}

#[traced]
impl Tuple {
    pub fn pair(first: Value, second: Value) -> Tuple {
        let items = Frame::push(2);
        items.set(0, first);
        items.set(1, second);
        let pair = Tuple::from_args(items.args(0, 2));
        items.pop();
        pair
    }
}

impl Tuple {
    /// `value`, if it is a tuple whose class has the builtin method `name`, as a named tuple does.
    #[inline(always)]
    pub(crate) fn inheriting(value: Value, name: Name) -> Option<Tuple> {
        Tuple::of(value).filter(|tuple| tuple.record().is_default() || class_of(value).inherits(Type::Tuple, name))
    }

    pub fn collect(mut items: impl ExactSizeIterator<Item = Value>) -> Tuple {
        Tuple::new_from_fn(Record::default_of::<Tuple>(), items.len(), |_| items.next().expect("it knows its length"))
    }
}

#[object]
pub struct Complex {
    #[immutable]
    pub real: f64,
    #[immutable]
    pub imaginary: f64,
}

#[object]
pub struct Bytes {
    #[immutable]
    pub bytes: [u8],
}

/// Its bounds and its length are small ints, so stepping through it cannot overflow.
#[object]
pub struct Range {
    #[immutable]
    pub start: i64,
    #[immutable]
    pub stop: i64,
    /// Not zero.
    #[immutable]
    pub step: i64,
}

#[traced]
impl Range {
    pub fn length(self) -> i64 {
        let (span, step) = if self.step() > 0 {
            (self.stop() - self.start(), self.step())
        } else {
            (self.start() - self.stop(), -self.step())
        };
        if span > 0 { (span - 1) / step + 1 } else { 0 }
    }
}

#[object]
pub struct Slice {
    #[immutable]
    pub start: Value,
    #[immutable]
    pub stop: Value,
    #[immutable]
    pub step: Value,
}

/// A variable that closures share. It is null while unbound.
#[object]
pub struct Cell {
    pub content: Value,
}

/// Iterates over anything with `__getitem__`.
#[object]
pub struct SequenceIterator {
    /// Null once it is exhausted.
    pub sequence: Value,
    pub index: i64,
}

#[object]
pub struct Super {
    /// The search starts after this class, in the MRO of `receiver_class`.
    #[immutable]
    pub class: Class,
    #[immutable]
    pub receiver: Value,
    #[immutable]
    pub receiver_class: Class,
}

#[object]
pub struct Module {
    #[immutable]
    pub dict: Dict,
}

#[collects]
impl Module {
    pub fn named(cx: Cx, name: Str) -> Module {
        let dict = Dict::empty();
        dict.make_namespace();
        dict.insert_name(cx, Name::Name.str(), name.value());
        dict.insert_name(cx, Name::Doc.str(), NONE);
        Module::with_dict(dict)
    }

    pub fn with_dict(dict: Dict) -> Module {
        Module::new_as(Type::Module.class().instance_record(), dict)
    }

    pub fn add(self, cx: Cx, name: &'static str, value: Value) {
        self.dict().insert_name(cx, Str::interned(name), value);
    }

    pub fn add_class(self, cx: Cx, class: Class) {
        self.dict().insert_name(cx, class.name(), class.value());
    }

    /// Adds it, and lets [`kept_class`] find it.
    pub fn keep_class(self, cx: Cx, class: Class) {
        vm().extensions().insert_name(cx, class.name(), class.value());
        self.add_class(cx, class);
    }

    pub fn add_numbers(self, cx: Cx, numbers: &'static [(&'static str, i64)]) {
        for index in 0..numbers.len() {
            self.add(cx, numbers[index].0, from_i64(numbers[index].1));
        }
    }

    pub fn define(self, cx: Cx, functions: &'static [Definition]) {
        for definition in functions {
            self.add(cx, definition.signature.name, Builtin::function(definition, Some(self)).value());
        }
    }

    /// Whether `importlib` is still running its code.
    pub fn is_initializing(self) -> bool {
        self.spec_attribute("_initializing") == Some(TRUE)
    }

    fn spec_attribute(self, name: &str) -> Option<Value> {
        own_attribute(self.dict().get_name(Str::interned("__spec__"))?, Str::interned(name))
    }

    /// The message for an attribute that it does not have.
    pub(crate) fn lacks(self, attribute: Str) -> String {
        let Some(name) = self.name() else { return format!("module has no attribute '{attribute}'") };
        if !self.is_initializing() {
            return format!("module '{name}' has no attribute '{attribute}'");
        }
        let origin = self.spec_attribute("origin").and_then(Str::of).map(|origin| format!(" from '{origin}'"));
        format!(
            "partially initialized module '{name}'{} has no attribute '{attribute}' (most likely due to a circular import)",
            origin.unwrap_or_default()
        )
    }

    pub fn name(self) -> Option<Str> {
        self.dict().get_name(Name::Name.str()).and_then(Str::of)
    }
}
