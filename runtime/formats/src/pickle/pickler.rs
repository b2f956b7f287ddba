//! `Pickler`, `dump` and `dumps`.

use super::saving::Saver;
use super::{HIGHEST_PROTOCOL, PICKLING_ERROR};
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx, module: Module) {
    let members = definitions![new, init, dump_to_file, clear_memo, persistent_id, memo, set_memo, fast, set_fast, bin];
    module.add_class(cx, Class::builtin(cx, ClassSpec::of::<Pickler>("_pickle.Pickler").with_dict(), members));
    module.define(cx, definitions![dump, dumps]);
}

#[object]
pub(super) struct Pickler {
    /// The file's method. Null if there is no file.
    pub write: Value,
    pub protocol: u8,
    pub fixes_imports: bool,
    /// Null if buffers stay in the pickle.
    pub buffer_callback: Value,
    /// From the `id` of each object that has been saved, to its index and itself.
    pub memo: Dict,
    /// Whether it keeps no memo.
    pub is_fast: bool,
}

sidewinder_core::builtin_handles!(Pickler "_pickle.Pickler");

#[builtin(static_method, name = "__new__")]
fn new(class: Class, _args: Args, _keywords: Keywords) -> Result<Pickler> {
    blank(class)
}

fn blank(class: Class) -> Result<Pickler> {
    Ok(Pickler::new_as(record_for::<Pickler>(class)?, Value::NULL, 0, false, Value::NULL, Dict::empty(), false))
}

#[collects]
fn configure(
    cx: Cx,
    pickler: Pickler,
    protocol: Option<Value>,
    fixes: Option<bool>,
    callback: Option<Value>,
) -> Result<()> {
    let asked = if let Some(number) = protocol.filter(|&number| number != NONE) { to_index(cx, number)? } else { -1 };
    if asked > HIGHEST_PROTOCOL.into() {
        return Err(Type::ValueError.error(format!("pickle protocol must be <= {HIGHEST_PROTOCOL}")));
    }
    let (number, callback) = (u8::try_from(asked).unwrap_or(HIGHEST_PROTOCOL), callback.filter(|&given| given != NONE));
    if callback.is_some() && number < 5 {
        return Err(Type::ValueError.error("buffer_callback needs protocol >= 5"));
    }
    pickler.set_protocol(number);
    pickler.set_fixes_imports(fixes != Some(false) && number < 3);
    pickler.set_buffer_callback(callback.unwrap_or(Value::NULL));
    Ok(())
}

#[builtin(name = "__init__")]
fn init(
    cx: Cx,
    this: Pickler,
    #[named] file: Value,
    #[named] protocol: Option<Value>,
    #[named] fix_imports: Option<bool>,
    #[named] buffer_callback: Option<Value>,
) -> Result<()> {
    configure(cx, this, protocol, fix_imports, buffer_callback)?;
    let write = find_attribute(cx, file, Str::interned("write"))?;
    this.set_write(write.ok_or_else(|| Type::TypeError.error("file must have a 'write' attribute"))?);
    clear_memo(this);
    Ok(())
}

#[builtin(name = "dump")]
fn dump_to_file(cx: Cx, this: Pickler, obj: Value) -> Result<()> {
    if this.write().is_null() {
        return Err(PICKLING_ERROR
            .error(format!("Pickler.__init__() was not called by {}.__init__()", type_name(this.value()))));
    }
    let hook = get_attribute(cx, this.value(), Str::interned("persistent_id"))?;
    let is_own = Method::of(hook)
        .is_some_and(|method| Builtin::of(method.function()).is_some() && method.receiver() == this.value());
    let reducer = find_attribute(cx, this.value(), Str::interned("reducer_override"))?;
    let table = find_attribute(cx, this.value(), Str::interned("dispatch_table"))?;
    let mut saver = Saver::new(this, (!is_own).then_some(hook), reducer, table);
    saver.run(cx, obj)?;
    saver.flush(cx)
}

#[builtin]
fn dump(
    cx: Cx,
    #[named] obj: Value,
    #[named] file: Value,
    #[named] protocol: Option<Value>,
    #[keyword] fix_imports: Option<bool>,
    #[keyword] buffer_callback: Option<Value>,
) -> Result<()> {
    let pickler = blank(class_for::<Pickler>())?;
    init(cx, pickler, file, protocol, fix_imports, buffer_callback)?;
    dump_to_file(cx, pickler, obj)
}

#[builtin]
fn dumps(
    cx: Cx,
    #[named] obj: Value,
    #[named] protocol: Option<Value>,
    #[keyword] fix_imports: Option<bool>,
    #[keyword] buffer_callback: Option<Value>,
) -> Result<Bytes> {
    let pickler = blank(class_for::<Pickler>())?;
    configure(cx, pickler, protocol, fix_imports, buffer_callback)?;
    let mut saver = Saver::new(pickler, None, None, None);
    saver.run(cx, obj)?;
    crate::to_bytes(&saver.output.bytes)
}

#[builtin]
fn clear_memo(this: Pickler) {
    this.set_memo(Dict::empty());
}

#[builtin]
fn persistent_id(_pickler: Pickler, _obj: Value) {}

#[builtin(getter)]
fn memo(this: Pickler) -> Dict {
    this.memo()
}

#[builtin(setter, name = "memo")]
fn set_memo(this: Pickler, given: Option<Value>) -> Result<()> {
    let given = given.ok_or_else(|| Type::TypeError.error("attribute deletion is not supported"))?;
    let complaint =
        || Type::TypeError.error_about("'memo' attribute must be a PicklerMemoProxy object or dict, not {}", given);
    Dict::of(given).map(|entries| this.set_memo(entries.copy())).ok_or_else(complaint)
}

#[builtin(getter)]
fn fast(this: Pickler) -> usize {
    this.is_fast().into()
}

#[builtin(setter, name = "fast")]
fn set_fast(this: Pickler, flag: Option<bool>) {
    this.set_is_fast(flag == Some(true));
}

#[builtin(getter)]
fn bin(this: Pickler) -> usize {
    (this.protocol() > 0).into()
}
