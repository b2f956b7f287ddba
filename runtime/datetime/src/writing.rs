//! The pieces of ISO 8601 text and of a `repr`.

use crate::calendar::{MINUTE, SECOND, civil, clock_fields};
use sidewinder_core::prelude::*;

/// Code points.
pub struct Text(pub Vec<u32>);

/// How much of a clock to write.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    Hours,
    Minutes,
    Seconds,
    Milliseconds,
    Microseconds,
}

impl Detail {
    /// What a `timespec` argument asks for.
    pub fn named(name: Option<Str>, clock: i64) -> Result<Detail> {
        const NAMES: [(&str, Detail); 5] = [
            ("hours", Detail::Hours),
            ("minutes", Detail::Minutes),
            ("seconds", Detail::Seconds),
            ("milliseconds", Detail::Milliseconds),
            ("microseconds", Detail::Microseconds),
        ];
        let Some(name) = name.filter(|name| !name.is("auto")) else { return Ok(Detail::enough_for(clock)) };
        let found = NAMES.iter().find(|(known, _)| name.is(known));
        found.map(|&(_, detail)| detail).ok_or_else(|| Type::ValueError.error("Unknown timespec value"))
    }

    fn enough_for(clock: i64) -> Detail {
        if clock % SECOND == 0 { Detail::Seconds } else { Detail::Microseconds }
    }
}

impl Text {
    pub fn new() -> Text {
        Text(Vec::with_capacity(40))
    }

    /// `text` is ASCII.
    #[inline]
    pub fn literal(&mut self, text: &str) -> &mut Text {
        self.0.extend(text.bytes().map(u32::from));
        self
    }

    /// Its last `width` digits, of at most six. It is not negative.
    #[inline(always)]
    pub fn number(&mut self, n: i64, width: usize) -> &mut Text {
        let (mut digits, mut rest) = ([0; 6], n as u32);
        for digit in digits[..width].iter_mut().rev() {
            (*digit, rest) = (u32::from(b'0') + rest % 10, rest / 10);
        }
        self.0.extend_from_slice(&digits[..width]);
        self
    }

    pub fn date(&mut self, ordinal: i64) -> &mut Text {
        let it = civil(ordinal);
        self.number(it.year, 4).literal("-").number(it.month, 2).literal("-").number(it.day, 2)
    }

    pub fn clock(&mut self, clock: i64, detail: Detail, colon: &str) -> &mut Text {
        let (hour, minute, second, microsecond) = clock_fields(clock);
        self.number(hour, 2);
        if detail >= Detail::Minutes {
            self.literal(colon).number(minute, 2);
        }
        if detail >= Detail::Seconds {
            self.literal(colon).number(second, 2);
        }
        match detail {
            Detail::Milliseconds => self.literal(".").number(microsecond / 1000, 3),
            Detail::Microseconds => self.literal(".").number(microsecond, 6),
            _ => self,
        }
    }

    pub fn offset(&mut self, offset: Option<i64>, colon: &str) -> &mut Text {
        let Some(signed) = offset else { return self };
        let detail = if signed % MINUTE == 0 { Detail::Minutes } else { Detail::enough_for(signed) };
        self.literal(if signed < 0 { "-" } else { "+" }).clock(signed.abs(), detail, colon)
    }

    pub fn finish(&self) -> Str {
        Str::from_units(&self.0)
    }
}

/// A subclass is shown without its module.
pub fn class_name(object: Value) -> String {
    format!("{}{}", if class_of(object).is_builtin() { "datetime." } else { "" }, type_name(object))
}

/// The call that would make an object with these parts.
#[collects]
pub fn constructor_call(
    cx: Cx,
    object: Value,
    ordinal: Option<i64>,
    clock: Option<i64>,
    zone: Value,
    fold: bool,
) -> Result<Str> {
    let shown = if zone == NONE { None } else { Some(to_repr(cx, zone)?) };
    let zone_text = shown.map(|text| format!(", tzinfo={text}")).unwrap_or_default();
    let mut numbers: Vec<i64> = ordinal.map(civil).into_iter().flat_map(|it| [it.year, it.month, it.day]).collect();
    if let Some((hour, minute, second, microsecond)) = clock.map(clock_fields) {
        let count = if microsecond != 0 { 4 } else { 2 + usize::from(second != 0) };
        numbers.extend(&[hour, minute, second, microsecond][..count]);
    }
    let listed = numbers.iter().map(i64::to_string).collect::<Vec<_>>().join(", ");
    let fold_text = if fold { ", fold=1" } else { "" };
    // CPython puts these in one order for a time, and in the other for a datetime.
    let (first, last) = if ordinal.is_some() { (fold_text, &*zone_text) } else { (&*zone_text, fold_text) };
    Ok(format!("{}({listed}{first}{last})", class_name(object)).into())
}
