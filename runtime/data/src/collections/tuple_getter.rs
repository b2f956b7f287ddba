//! The descriptor of a named tuple's field.

use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx, module: Module) {
    let members = definitions![new, get, set, delete, doc, set_doc, repr, reduce];
    module
        .add_class(cx, Class::builtin(cx, ClassSpec::of::<TupleGetter>("collections._tuplegetter").sealed(), members));
}

#[object]
struct TupleGetter {
    #[immutable]
    index: i64,
    doc: Value,
}

sidewinder_core::builtin_handles!(TupleGetter "collections._tuplegetter");

#[builtin(static_method, name = "__new__")]
fn new(_class: Class, index: i64, text: Value) -> TupleGetter {
    TupleGetter::new(index, text)
}

#[builtin(traced, name = "__get__")]
fn get(this: TupleGetter, instance: Value, _owner: Option<Value>) -> Result<Value> {
    match Tuple::of(instance) {
        Some(tuple) if (this.index() as usize) < tuple.len() => Ok(tuple.get(this.index() as usize)),
        Some(_) => Err(Type::IndexError.fixed_error("tuple index out of range")),
        None if instance == NONE => Ok(this.value()),
        None => Err(no_tuple(this, instance)),
    }
}

#[residual(writes())]
fn no_tuple(getter: TupleGetter, instance: Value) -> Exception {
    let (index, name) = (getter.index(), type_name(instance));
    Type::TypeError
        .error(format!("descriptor for index '{index}' for tuple subclasses doesn't apply to '{name}' object"))
}

#[builtin(name = "__set__")]
fn set(_getter: TupleGetter, _instance: Value, _value: Value) -> Result<()> {
    Err(Type::AttributeError.error("can't set attribute"))
}

#[builtin(name = "__delete__")]
fn delete(_getter: TupleGetter, _instance: Value) -> Result<()> {
    Err(Type::AttributeError.error("can't delete attribute"))
}

#[builtin(getter, name = "__doc__")]
fn doc(this: TupleGetter) -> Value {
    this.doc()
}

#[builtin(setter, name = "__doc__")]
fn set_doc(this: TupleGetter, text: Option<Value>) {
    this.set_doc(text.unwrap_or(NONE));
}

#[builtin(name = "__repr__")]
fn repr(cx: Cx, this: TupleGetter) -> Result<Str> {
    let text = to_repr(cx, this.doc())?;
    crate::listed(&format!("_tuplegetter({}, ", this.index()), &[text], ")")
}

#[builtin(name = "__reduce__")]
fn reduce(this: TupleGetter) -> Tuple {
    Tuple::pair(class_of(this.value()).value(), Tuple::pair(from_i64(this.index()), this.doc()).value())
}
