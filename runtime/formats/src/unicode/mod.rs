//! `unicodedata`. Invariant: each function is a method of a database, and the module's own are those of the current one.

mod database;
mod tables;

use database::{Form, Version};
use sidewinder_core::prelude::*;
use sidewinder_text::chars;

#[builtin(name = "unicodedata")]
pub(crate) fn initialize(cx: Cx, module: Module) -> Result<()> {
    let class = Class::builtin(cx, ClassSpec::of::<Database>("unicodedata.UCD").sealed(), METHODS);
    class.define(cx, definitions![unidata_version]);
    module.add_class(cx, class);
    module.add(cx, "ucd_3_2_0", Database::new(Version::Old).value());
    let current = Database::new(Version::Current);
    module.add(cx, "unidata_version", unidata_version(current).value());
    for method in METHODS {
        module.add(
            cx,
            method.signature.name,
            get_attribute(cx, current.value(), Str::interned(method.signature.name))?,
        );
    }
    Ok(())
}

const METHODS: &[Definition] = definitions![
    category,
    bidirectional,
    east_asian_width,
    combining,
    mirrored,
    decomposition,
    decimal,
    digit,
    numeric_value,
    name,
    lookup,
    normalize,
    is_normalized,
];

#[object]
struct Database {
    #[immutable]
    version: Version,
}

sidewinder_core::builtin_handles!(Database "unicodedata.UCD");

#[derive(Clone, Copy, Data, Root)]
struct Character {
    code: u32,
}

#[traced]
impl FromValue for Character {
    const EXPECTED: &'static str = "a unicode character";

    fn from_value(cx: Cx, value: Value) -> Result<Option<Character>> {
        Ok(match Str::of(value) {
            Some(text) if text.length() == 1 => Some(Character { code: text.code_at(0) }),
            _ => None,
        })
    }
}

#[builtin(getter)]
fn unidata_version(this: Database) -> Str {
    Str::from_text(if this.version() == Version::Old { "3.2.0" } else { "16.0.0" })
}

#[builtin]
fn category(this: Database, chr: Character) -> Str {
    Str::from_text(this.version().category(chr.code))
}

#[builtin]
fn bidirectional(this: Database, chr: Character) -> Str {
    Str::from_text(this.version().direction(chr.code))
}

#[builtin]
fn east_asian_width(this: Database, chr: Character) -> Str {
    Str::from_text(this.version().width(chr.code))
}

#[builtin]
fn combining(this: Database, chr: Character) -> usize {
    this.version().combining_class(chr.code).into()
}

#[builtin]
fn mirrored(this: Database, chr: Character) -> usize {
    this.version().is_mirrored(chr.code).into()
}

#[builtin]
fn decomposition(this: Database, chr: Character) -> Str {
    this.version().decomposition(chr.code).into()
}

fn or_default(found: Option<impl IntoValue>, default: Option<Value>, complaint: &str) -> Result<Value> {
    found.map(IntoValue::into_value).or(default).ok_or_else(|| Type::ValueError.error(complaint))
}

#[builtin]
fn decimal(this: Database, chr: Character, default: Option<Value>) -> Result<Value> {
    let number = this.version().number(chr.code).filter(|_| chars::is_decimal(chr.code));
    or_default(number.map(|number| number as i64), default, "not a decimal")
}

#[builtin]
fn digit(this: Database, chr: Character, default: Option<Value>) -> Result<Value> {
    let number = this.version().number(chr.code).filter(|_| chars::is_digit(chr.code));
    or_default(number.map(|number| number as i64), default, "not a digit")
}

#[builtin(name = "numeric")]
fn numeric_value(this: Database, chr: Character, default: Option<Value>) -> Result<Value> {
    or_default(this.version().number(chr.code), default, "not a numeric character")
}

#[builtin]
fn name(this: Database, chr: Character, default: Option<Value>) -> Result<Value> {
    or_default(this.version().name(chr.code).map(Str::from), default, "no such name")
}

#[builtin]
fn lookup(this: Database, sought: Str) -> Result<Str> {
    let found = this.version().lookup(&sought.to_string()).map(Str::character);
    found.ok_or_else(|| Type::KeyError.error(format!("undefined character name '{sought}'")))
}

#[builtin]
fn normalize(this: Database, form: Str, unistr: Str) -> Result<Str> {
    let index = ["NFD", "NFC", "NFKD", "NFKC"].iter().position(|known| form.is(known));
    let index = index.ok_or_else(|| Type::ValueError.error("invalid normalization form"))?;
    if matches!(unistr.units(), Units::Narrow(bytes) if bytes.is_ascii()) && unistr.record().is_default() {
        return Ok(unistr);
    }
    Ok(Str::from_units(&this.version().normalize(Form { composes: index % 2 == 1, is_compatible: index >= 2 }, unistr)))
}

#[builtin]
fn is_normalized(this: Database, form: Str, unistr: Str) -> Result<bool> {
    Ok(normalize(this, form, unistr)?.equals(unistr))
}
