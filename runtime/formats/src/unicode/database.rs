//! The properties of characters, in Unicode 16 or in the 3.2 that `stringprep` needs. Invariant: a character that a version
//! lacks has the properties of one that is unassigned.

use super::tables::*;
use icu_normalizer::properties::{CanonicalDecomposition, Decomposed};
use icu_normalizer::{ComposingNormalizer, DecomposingNormalizer};
use icu_properties::props::{
    BidiClass, BidiMirrored, CanonicalCombiningClass, EastAsianWidth, EnumeratedProperty, GeneralCategory,
    NamedEnumeratedProperty,
};
use icu_properties::{CodePointMapData, CodePointSetData};
use sidewinder_core::prelude::*;
use sidewinder_text::chars;

#[derive(Clone, Copy, PartialEq, Eq, Data)]
pub(super) enum Version {
    Current,
    Old,
}

#[derive(Clone, Copy)]
pub(super) struct Form {
    pub composes: bool,
    pub is_compatible: bool,
}

impl Form {
    fn apply(self, text: &str) -> std::borrow::Cow<'_, str> {
        match (self.composes, self.is_compatible) {
            (true, false) => ComposingNormalizer::new_nfc().normalize(text),
            (true, true) => ComposingNormalizer::new_nfkc().normalize(text),
            (false, false) => DecomposingNormalizer::new_nfd().normalize(text),
            (false, true) => DecomposingNormalizer::new_nfkd().normalize(text),
        }
    }
}

fn current<P: EnumeratedProperty + NamedEnumeratedProperty>(code: u32) -> &'static str {
    CodePointMapData::<P>::new().get32(code).short_name()
}

fn in_hexadecimal(characters: impl IntoIterator<Item = char>) -> String {
    characters.into_iter().map(|character| format!("{:04X}", u32::from(character))).collect::<Vec<_>>().join(" ")
}

impl Version {
    /// `code`, unless only later versions have it.
    fn known(self, code: u32) -> Option<u32> {
        (self == Version::Current || WAS_ASSIGNED.get(code).is_some()).then_some(code)
    }

    fn former(self, table: &Table, code: u32) -> Option<&'static str> {
        if self == Version::Old { table.get(code) } else { None }
    }

    pub fn category(self, code: u32) -> &'static str {
        self.known(code)
            .map_or("Cn", |code| self.former(&OLD_CATEGORY, code).unwrap_or(current::<GeneralCategory>(code)))
    }

    pub fn direction(self, code: u32) -> &'static str {
        if self.category(code) == "Cn" {
            ""
        } else {
            self.former(&OLD_DIRECTION, code).unwrap_or(current::<BidiClass>(code))
        }
    }

    pub fn width(self, code: u32) -> &'static str {
        self.known(code).map_or("N", |code| self.former(&OLD_WIDTH, code).unwrap_or(current::<EastAsianWidth>(code)))
    }

    pub fn combining_class(self, code: u32) -> u8 {
        self.known(code)
            .map_or(0, |code| CodePointMapData::<CanonicalCombiningClass>::new().get32(code).to_icu4c_value())
    }

    pub fn is_mirrored(self, code: u32) -> bool {
        let is_now = self.known(code).is_some_and(|code| CodePointSetData::new::<BidiMirrored>().contains32(code));
        self.former(&OLD_MIRRORED, code).map_or(is_now, |flag| flag == "1")
    }

    pub fn number(self, code: u32) -> Option<f64> {
        chars::decimal_value(self.known(code)?).map(f64::from).or_else(|| {
            let written = NUMBER.get(code)?;
            written
                .strip_prefix('@')
                .map_or(written.parse(), |offset| offset.parse().map(|offset: f64| offset + f64::from(code)))
                .ok()
        })
    }

    pub fn decomposition(self, code: u32) -> String {
        let Some(character) = self.known(code).and_then(char::from_u32) else { return String::new() };
        if let Some(tag) = TAG.get(code) {
            let whole =
                || in_hexadecimal(Form { composes: false, is_compatible: true }.apply(&character.to_string()).chars());
            return format!("{tag} {}", PARTIAL_MAPPING.get(code).map_or_else(whole, str::to_owned));
        } else if ('\u{ac00}'..='\u{d7a3}').contains(&character) {
            return in_hexadecimal(
                Form { composes: false, is_compatible: false }.apply(&character.to_string()).chars(),
            );
        }
        match CanonicalDecomposition::new().decompose(character) {
            Decomposed::Default => String::new(),
            Decomposed::Singleton(only) => in_hexadecimal([only]),
            Decomposed::Expansion(first, second) => in_hexadecimal([first, second]),
        }
    }

    pub fn name(self, code: u32) -> Option<String> {
        unicode_names2::name(char::from_u32(self.known(code)?)?).map(|name| name.to_string())
    }

    /// The old version has no aliases.
    pub fn lookup(self, name: &str) -> Option<u32> {
        let name = name.to_ascii_uppercase();
        let is_named = |&code: &u32| self.name(code).is_some_and(|own| own == name);
        unicode_names2::character(&name).map(u32::from).filter(|code| self == Version::Current || is_named(code))
    }

    /// A surrogate, or a character that the version lacks, stays as it is and combines with nothing.
    pub fn normalize(self, form: Form, text: Str) -> Vec<u32> {
        let (mut normal, mut run) = (Vec::with_capacity(text.length()), String::new());
        let flush = |normal: &mut Vec<u32>, run: &mut String| {
            normal.extend(form.apply(&std::mem::take(run)).chars().map(u32::from))
        };
        for code in text.codes() {
            let uncorrected = self.former(&UNCORRECTED, code).and_then(|old| u32::from_str_radix(old, 16).ok());
            if let Some(character) = uncorrected.or(self.known(code)).and_then(char::from_u32) {
                run.push(character);
            } else {
                flush(&mut normal, &mut run);
                normal.push(code);
            }
        }
        flush(&mut normal, &mut run);
        normal
    }
}
