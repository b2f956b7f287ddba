//! `Unpickler`, `load` and `loads`.

use super::input::Input;
use super::loading::Loader;
use super::{UNPICKLING_ERROR, builtin_named, translated};
use sidewinder_builtins::{Buffer, call_named};
use sidewinder_core::prelude::*;

#[collects]
pub(super) fn install(cx: Cx, module: Module) {
    let members = definitions![new, init, load_from_file, find_class, persistent_load, memo, set_memo];
    module.add_class(cx, Class::builtin(cx, ClassSpec::of::<Unpickler>("_pickle.Unpickler").with_dict(), members));
    module.define(cx, definitions![load, loads]);
}

#[object]
pub(super) struct Unpickler {
    /// The file's methods. Null if there is no file.
    read: Value,
    readline: Value,
    /// That of the pickle that is being read.
    pub protocol: u8,
    fixes_imports: bool,
    /// For the strings of Python 2.
    pub encoding: Str,
    pub errors: Str,
    /// An iterator, or null.
    pub buffers: Value,
    pub memo: Dict,
}

sidewinder_core::builtin_handles!(Unpickler "_pickle.Unpickler");

#[builtin(static_method, name = "__new__")]
fn new(class: Class, _args: Args, _keywords: Keywords) -> Result<Unpickler> {
    blank(class)
}

fn blank(class: Class) -> Result<Unpickler> {
    let (record, encoding, errors) =
        (record_for::<Unpickler>(class)?, Str::from_text("ASCII"), Str::from_text("strict"));
    Ok(Unpickler::new_as(record, Value::NULL, Value::NULL, 0, true, encoding, errors, Value::NULL, Dict::empty()))
}

#[collects]
fn configure(
    cx: Cx,
    unpickler: Unpickler,
    fixes: Option<bool>,
    codec: (Option<Str>, Option<Str>),
    buffers: Option<Value>,
) -> Result<()> {
    unpickler.set_fixes_imports(fixes != Some(false));
    unpickler.set_encoding(codec.0.unwrap_or(unpickler.encoding()));
    unpickler.set_errors(codec.1.unwrap_or(unpickler.errors()));
    unpickler.set_buffers(if let Some(given) = buffers.filter(|&given| given != NONE) {
        iterate(cx, given)?
    } else {
        Value::NULL
    });
    Ok(())
}

#[builtin(name = "__init__")]
fn init(
    cx: Cx,
    this: Unpickler,
    #[named] file: Value,
    #[keyword] fix_imports: Option<bool>,
    #[keyword] encoding: Option<Str>,
    #[keyword] errors: Option<Str>,
    #[keyword] buffers: Option<Value>,
) -> Result<()> {
    let methods =
        find_attribute(cx, file, Str::interned("read"))?.zip(find_attribute(cx, file, Str::interned("readline"))?);
    let (read, readline) =
        methods.ok_or_else(|| Type::TypeError.error("file must have 'read' and 'readline' attributes"))?;
    this.set_read(read);
    this.set_readline(readline);
    this.set_memo(Dict::empty());
    configure(cx, this, fix_imports, (encoding, errors), buffers)
}

#[builtin(name = "load")]
fn load_from_file(cx: Cx, this: Unpickler) -> Result<Value> {
    if this.read().is_null() {
        let name = type_name(this.value());
        return Err(UNPICKLING_ERROR.error(format!("Unpickler.__init__() was not called by {name}.__init__()")));
    }
    let mut loader = Loader::new(this, Input::new(Bytes::new(&[]), Some((this.read(), this.readline()))));
    loader.run(cx)
}

#[builtin]
fn load(
    cx: Cx,
    #[named] file: Value,
    #[keyword] fix_imports: Option<bool>,
    #[keyword] encoding: Option<Str>,
    #[keyword] errors: Option<Str>,
    #[keyword] buffers: Option<Value>,
) -> Result<Value> {
    let unpickler = blank(class_for::<Unpickler>())?;
    init(cx, unpickler, file, fix_imports, encoding, errors, buffers)?;
    load_from_file(cx, unpickler)
}

#[builtin]
fn loads(
    cx: Cx,
    data: Value,
    #[keyword] fix_imports: Option<bool>,
    #[keyword] encoding: Option<Str>,
    #[keyword] errors: Option<Str>,
    #[keyword] buffers: Option<Value>,
) -> Result<Value> {
    let (contents, unpickler) = (Buffer::of(cx, data)?, blank(class_for::<Unpickler>())?);
    let bytes = Bytes::of(data).map_or_else(|| crate::to_bytes(&contents.contents()), Ok)?;
    configure(cx, unpickler, fix_imports, (encoding, errors), buffers)?;
    let mut loader = Loader::new(unpickler, Input::new(bytes, None));
    loader.run(cx)
}

#[builtin]
fn find_class(cx: Cx, this: Unpickler, module_name: Value, global_name: Value) -> Result<Value> {
    let (mut home, mut name) = (module_name, global_name);
    if this.protocol() < 3 && this.fixes_imports() {
        (home, name) = translated(cx, home, name, ["NAME_MAPPING", "IMPORT_MAPPING"])?;
    }
    call_1(cx, builtin_named(cx, "__import__")?, home)?;
    let mut found = get_item(cx, vm().modules().value(), home)?;
    let text =
        Str::of(name).ok_or_else(|| Type::TypeError.error_about("attribute name must be string, not '{}'", name))?;
    if this.protocol() < 4 || !text.codes().any(|code| code == u32::from('.')) {
        return get_attribute(cx, found, text.intern());
    }
    for part in List::collect(cx, call_named(cx, name, "split", vec![Str::from_text(".").value()])?)?.to_vec() {
        let Some(inner) = find_attribute(cx, found, to_str(cx, part)?.intern())? else {
            let (path, module) = (to_repr(cx, name)?, to_repr(cx, home)?);
            return Err(Type::AttributeError.error(format!("Can't resolve path {path} on module {module}")));
        };
        found = inner;
    }
    Ok(found)
}

#[builtin]
fn persistent_load(_unpickler: Unpickler, _pid: Value) -> Result<()> {
    Err(UNPICKLING_ERROR
        .error("A load persistent id instruction was encountered, but no persistent_load function was specified."))
}

#[builtin(getter)]
fn memo(this: Unpickler) -> Dict {
    this.memo()
}

#[builtin(setter, name = "memo")]
fn set_memo(this: Unpickler, given: Option<Value>) -> Result<()> {
    let given = given.ok_or_else(|| Type::TypeError.error("attribute deletion is not supported"))?;
    let complaint =
        || Type::TypeError.error_about("'memo' attribute must be an UnpicklerMemoProxy object or dict, not {}", given);
    let entries = Dict::of(given).ok_or_else(complaint)?;
    for (key, _) in entries.to_vec() {
        if key.int().ok_or_else(|| Type::TypeError.error("memo key must be integers"))? < 0 {
            return Err(Type::ValueError.error("memo key must be positive integers."));
        }
    }
    this.set_memo(entries.copy());
    Ok(())
}
