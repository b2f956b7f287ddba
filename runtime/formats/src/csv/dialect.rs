//! Dialects. Invariant: a dialect's special characters differ, and none of them ends a line.

use sidewinder_core::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq, Data)]
pub(super) enum Quoting {
    Minimal,
    All,
    NonNumeric,
    Never,
    Strings,
    NotNull,
}

/// In the order of their numbers.
pub(super) const QUOTINGS: [(&str, Quoting); 6] = [
    ("QUOTE_MINIMAL", Quoting::Minimal),
    ("QUOTE_ALL", Quoting::All),
    ("QUOTE_NONNUMERIC", Quoting::NonNumeric),
    ("QUOTE_NONE", Quoting::Never),
    ("QUOTE_STRINGS", Quoting::Strings),
    ("QUOTE_NOTNULL", Quoting::NotNull),
];

/// Stands for a character that the dialect does not have.
pub(super) const UNSET: u32 = u32::MAX;

#[object]
pub(super) struct Dialect {
    #[immutable]
    pub delimiter: u32,
    #[immutable]
    pub quote: u32,
    #[immutable]
    pub escape: u32,
    #[immutable]
    pub terminator: Str,
    #[immutable]
    pub quoting: Quoting,
    #[immutable]
    pub doubles_quotes: bool,
    #[immutable]
    pub skips_spaces: bool,
    #[immutable]
    pub is_strict: bool,
}

sidewinder_core::builtin_handles!(Dialect "_csv.Dialect");

#[collects]
pub(super) fn install(cx: Cx, module: Module) {
    let class = Class::builtin(cx, ClassSpec::of::<Dialect>("_csv.Dialect"), ATTRIBUTES);
    class.define(cx, definitions![new, reduce, reduce_ex]);
    module.add_class(cx, class);
}

macro_rules! attributes {
    ($($name:ident: $ty:ty = |$dialect:ident| $value:expr;)*) => {
        $(
            #[builtin(getter)]
            fn $name($dialect: Dialect) -> $ty {
                $value
            }
        )*
        const ATTRIBUTES: &[Definition] = definitions![$($name),*];
        const NAMES: [&str; 8] = [$(stringify!($name)),*];
    };
}

attributes! {
    delimiter: Str = |this| Str::character(this.delimiter());
    doublequote: bool = |this| this.doubles_quotes();
    escapechar: Option<Str> = |this| (this.escape() != UNSET).then(|| Str::character(this.escape()));
    lineterminator: Str = |this| this.terminator();
    quotechar: Option<Str> = |this| (this.quote() != UNSET).then(|| Str::character(this.quote()));
    quoting: usize = |this| this.quoting() as usize;
    skipinitialspace: bool = |this| this.skips_spaces();
    strict: bool = |this| this.is_strict();
}

fn character(name: &str, given: Option<Value>, default: u32, may_be_none: bool) -> Result<u32> {
    let found = match given {
        None => return Ok(default),
        Some(NONE) if may_be_none => return Ok(UNSET),
        Some(given) => match Str::of(given) {
            Some(text) if text.length() == 1 => return Ok(text.code_at(0)),
            Some(text) => format!("a string of length {}", text.length()),
            None => type_name(given),
        },
    };
    let alternative = if may_be_none { " or None" } else { "" };
    Err(Type::TypeError.error(format!("\"{name}\" must be a unicode character{alternative}, not {found}")))
}

fn quoting_from(given: Value) -> Result<Quoting> {
    let number = given.int().ok_or_else(|| Type::TypeError.error("\"quoting\" must be an integer"))?;
    QUOTINGS.get(number as usize).map(|known| known.1).ok_or_else(|| Type::TypeError.error("bad \"quoting\" value"))
}

#[builtin(static_method, name = "__new__")]
#[allow(clippy::too_many_arguments, reason = "Python's has as many")]
fn new(
    cx: Cx,
    class: Class,
    #[named] dialect: Option<Value>,
    #[named] delimiter_: Option<Value>,
    #[named] doublequote_: Option<Value>,
    #[named] escapechar_: Option<Value>,
    #[named] lineterminator_: Option<Value>,
    #[named] quotechar_: Option<Value>,
    #[named] quoting_: Option<Value>,
    #[named] skipinitialspace_: Option<Value>,
    #[named] strict_: Option<Value>,
) -> Result<Dialect> {
    let mut given: [Option<Value>; 8] =
        [delimiter_, doublequote_, escapechar_, lineterminator_, quotechar_, quoting_, skipinitialspace_, strict_];
    if let Some(named) = dialect {
        let base = if Str::of(named).is_some() { super::get_dialect(cx, named)? } else { named };
        if let Some(same) = Dialect::of(base).filter(|_| given.iter().all(Option::is_none)) {
            return Ok(same);
        }
        for index in 0..NAMES.len() {
            if given[index].is_none() {
                given[index] = get_attribute(cx, base, Str::interned(NAMES[index])).ok();
            }
        }
    }
    let [separator, doubles, escape, terminator, quote, rule, skips, is_strict] = given;
    let doubles = is_true(cx, doubles.unwrap_or(TRUE))?;
    let skips = is_true(cx, skips.unwrap_or(FALSE))?;
    let is_strict = is_true(cx, is_strict.unwrap_or(FALSE))?;
    let (separator, escape) =
        (character("delimiter", separator, ','.into(), false)?, character("escapechar", escape, UNSET, true)?);
    let terminator = terminator.unwrap_or(Str::from_text("\r\n").value());
    let complaint = || Type::TypeError.error_about("\"lineterminator\" must be a string, not {}", terminator);
    let (ending, quote) =
        (Str::of(terminator).ok_or_else(complaint)?, character("quotechar", quote, '"'.into(), true)?);
    let rule = rule.map_or(Ok(if quote == UNSET { Quoting::Never } else { Quoting::Minimal }), quoting_from)?;
    if quote == UNSET && rule != Quoting::Never {
        return Err(Type::TypeError.error("quotechar must be set if quoting enabled"));
    }
    let made = Dialect::new_as(
        record_for::<Dialect>(class)?,
        separator,
        quote,
        escape,
        ending,
        rule,
        doubles,
        skips,
        is_strict,
    );
    check(made).map_err(|reason| Type::ValueError.error(reason)).and(Ok(made))
}

fn check(dialect: Dialect) -> std::result::Result<(), String> {
    let specials =
        [("delimiter", dialect.delimiter()), ("escapechar", dialect.escape()), ("quotechar", dialect.quote())];
    for (index, &(name, code)) in specials.iter().enumerate().filter(|(_, special)| special.1 != UNSET) {
        if matches!(code, 0x0a | 0x0d) || code == 0x20 && index > 0 && dialect.skips_spaces() {
            return Err(format!("bad {name} value"));
        } else if dialect.terminator().codes().any(|ending| ending == code) {
            return Err(format!("bad {name} or lineterminator value"));
        } else if let Some((earlier, _)) = specials[..index].iter().find(|earlier| earlier.1 == code) {
            return Err(format!("bad {earlier} or {name} value"));
        }
    }
    Ok(())
}

#[builtin(name = "__reduce__")]
fn reduce(this: Dialect) -> Result<()> {
    Err(Type::TypeError.error(format!("cannot pickle '{}' instances", class_of(this.value()).name())))
}

#[builtin(name = "__reduce_ex__")]
fn reduce_ex(this: Dialect, _protocol: Value) -> Result<()> {
    reduce(this)
}
