//! Character classes, as `str`'s methods define them. Invariant: all come from Unicode 16, whatever version Rust's
//! `char` follows, and a lone surrogate is in none.

use icu_properties::props::{
    BinaryProperty, GeneralCategory, GeneralCategoryGroup, Lowercase, Uppercase, XidContinue, XidStart,
};
use icu_properties::{CodePointMapData, CodePointSetData};

fn category(code: u32) -> GeneralCategory {
    CodePointMapData::<GeneralCategory>::new().get32(code)
}

pub(crate) fn has<P: BinaryProperty>(code: u32) -> bool {
    CodePointSetData::new::<P>().contains32(code)
}

#[inline]
pub fn is_space(code: u32) -> bool {
    matches!(code, 0x09..=0x0d | 0x1c..=0x20 | 0x85 | 0xa0 | 0x1680 | 0x2000..=0x200a | 0x2028 | 0x2029 | 0x202f | 0x205f | 0x3000)
}

pub fn is_alpha(code: u32) -> bool {
    GeneralCategoryGroup::Letter.contains(category(code))
}

pub fn is_decimal(code: u32) -> bool {
    category(code) == GeneralCategory::DecimalNumber
}

/// Decimal digits, and those such as superscripts that are not used positionally.
pub fn is_digit(code: u32) -> bool {
    // Numeric_Type=Digit, which ICU4X 2.0 lacks. Unicode has closed this class to new characters.
    is_decimal(code)
        || matches!(code,
            0xb2..=0xb3 | 0xb9 | 0x1369..=0x1371 | 0x19da | 0x2070 | 0x2074..=0x2079 | 0x2080..=0x2089
            | 0x2460..=0x2468 | 0x2474..=0x247c | 0x2488..=0x2490 | 0x24ea | 0x24f5..=0x24fd | 0x24ff
            | 0x2776..=0x277e | 0x2780..=0x2788 | 0x278a..=0x2792 | 0x10a40..=0x10a43 | 0x10e60..=0x10e68
            | 0x11052..=0x1105a | 0x1f100..=0x1f10a)
}

pub fn is_numeric(code: u32) -> bool {
    // The letters with a Numeric_Type, which ICU4X 2.0 lacks.
    const IDEOGRAPHS: &[u32] = &[
        0x3405, 0x3483, 0x382a, 0x3b4d, 0x4e00, 0x4e03, 0x4e07, 0x4e09, 0x4e24, 0x4e5d, 0x4e8c, 0x4e94, 0x4e96, 0x4eac,
        0x4ebf, 0x4ec0, 0x4edf, 0x4ee8, 0x4f0d, 0x4f70, 0x4fe9, 0x5006, 0x5104, 0x5146, 0x5169, 0x516b, 0x516d, 0x5341,
        0x5343, 0x5344, 0x5345, 0x534c, 0x53c1, 0x53c2, 0x53c3, 0x53c4, 0x56db, 0x58f1, 0x58f9, 0x5e7a, 0x5efe, 0x5eff,
        0x5f0c, 0x5f0d, 0x5f0e, 0x5f10, 0x62d0, 0x62fe, 0x634c, 0x67d2, 0x6d1e, 0x6f06, 0x7396, 0x767e, 0x7695, 0x79ed,
        0x8086, 0x842c, 0x8cae, 0x8cb3, 0x8d30, 0x920e, 0x94a9, 0x9621, 0x9646, 0x964c, 0x9678, 0x96f6, 0xf96b, 0xf973,
        0xf978, 0xf9b2, 0xf9d1, 0xf9d3, 0xf9fd, 0x20001, 0x20064, 0x200e2, 0x20121, 0x2092a, 0x20983, 0x2098c, 0x2099c,
        0x20aea, 0x20afd, 0x20b19, 0x22390, 0x22998, 0x23b1b, 0x2626d, 0x2f890,
    ];
    GeneralCategoryGroup::Number.contains(category(code)) || IDEOGRAPHS.binary_search(&code).is_ok()
}

pub fn is_alnum(code: u32) -> bool {
    GeneralCategoryGroup::Letter.union(GeneralCategoryGroup::Number).contains(category(code))
}

pub fn is_lower(code: u32) -> bool {
    if code < 0x80 { (code as u8).is_ascii_lowercase() } else { has::<Lowercase>(code) }
}

pub fn is_upper(code: u32) -> bool {
    if code < 0x80 { (code as u8).is_ascii_uppercase() } else { has::<Uppercase>(code) }
}

/// A titlecase letter, such as U+01C5; an uppercase one is not.
pub fn is_title(code: u32) -> bool {
    category(code) == GeneralCategory::TitlecaseLetter
}

pub fn is_cased(code: u32) -> bool {
    is_lower(code) || is_upper(code) || is_title(code)
}

pub fn is_printable(code: u32) -> bool {
    code == 0x20 || !GeneralCategoryGroup::Other.union(GeneralCategoryGroup::Separator).contains(category(code))
}

pub fn is_identifier(text: &[u32]) -> bool {
    text.split_first().is_some_and(|(&first, rest)| {
        (first == u32::from('_') || has::<XidStart>(first)) && rest.iter().all(|&code| has::<XidContinue>(code))
    })
}

pub fn decimal_value(code: u32) -> Option<u8> {
    // Unicode encodes each script's digits as a run from zero to nine; some runs are adjacent.
    let run = (0..=code).rev().take_while(|&earlier| is_decimal(earlier)).count();
    run.checked_sub(1).map(|offset| (offset % 10) as u8)
}

/// How many columns a traceback takes it to fill.
pub fn display_width(character: char) -> usize {
    use icu_properties::props::EastAsianWidth;
    let width = icu_properties::CodePointMapData::<EastAsianWidth>::new().get(character);
    1 + usize::from(matches!(width, EastAsianWidth::Wide | EastAsianWidth::Fullwidth))
}
