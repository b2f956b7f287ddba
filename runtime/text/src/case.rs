//! Changing case. Invariant: each character is mapped alone, perhaps to several; only a sigma depends on its neighbors.

use icu_casemap::CaseMapper;
use icu_locale_core::LanguageIdentifier;
use icu_properties::props::CaseIgnorable;

use crate::chars::{has, is_cased, is_lower, is_upper};

#[derive(Clone, Copy, PartialEq)]
enum Case {
    Lower,
    Upper,
    Title,
    Folded,
}

pub fn lower(text: &[u32]) -> Vec<u32> {
    map(text, |_| Some(Case::Lower))
}

pub fn upper(text: &[u32]) -> Vec<u32> {
    map(text, |_| Some(Case::Upper))
}

pub fn casefold(text: &[u32]) -> Vec<u32> {
    map(text, |_| Some(Case::Folded))
}

pub fn capitalize(text: &[u32]) -> Vec<u32> {
    map(text, |index| Some(if index == 0 { Case::Title } else { Case::Lower }))
}

pub fn title(text: &[u32]) -> Vec<u32> {
    map(text, |index| Some(if index > 0 && is_cased(text[index - 1]) { Case::Lower } else { Case::Title }))
}

pub fn swapcase(text: &[u32]) -> Vec<u32> {
    map(
        text,
        |index| if is_upper(text[index]) { Some(Case::Lower) } else { is_lower(text[index]).then_some(Case::Upper) },
    )
}

fn map(text: &[u32], case_at: impl Fn(usize) -> Option<Case>) -> Vec<u32> {
    let mut mapped = Vec::with_capacity(text.len());
    for (index, &code) in text.iter().enumerate() {
        match case_at(index).zip(char::from_u32(code)) {
            None => mapped.push(code),
            Some((Case::Lower | Case::Folded, letter @ '\0'..='\x7f')) => {
                mapped.push(letter.to_ascii_lowercase().into())
            }
            Some((Case::Upper | Case::Title, letter @ '\0'..='\x7f')) => {
                mapped.push(letter.to_ascii_uppercase().into())
            }
            Some((Case::Lower, 'Σ')) if ends_word(text, index) => mapped.push('ς'.into()),
            Some((case, letter)) if may_expand(letter) => {
                mapped.extend(map_letter(letter, case).chars().map(u32::from))
            }
            Some((case, letter)) => mapped.push(map_simply(letter, case).into()),
        }
    }
    mapped
}

/// These blocks have all that Unicode maps to several characters.
fn may_expand(letter: char) -> bool {
    matches!(u32::from(letter), 0xdf | 0x130 | 0x149 | 0x1f0 | 0x390 | 0x3b0 | 0x587 | 0x1e96..=0x1e9e | 0x1f50..=0x1ffc | 0xfb00..=0xfb17)
}

fn map_simply(letter: char, case: Case) -> char {
    match case {
        Case::Lower => CaseMapper::new().simple_lowercase(letter),
        Case::Upper => CaseMapper::new().simple_uppercase(letter),
        Case::Title => CaseMapper::new().simple_titlecase(letter),
        Case::Folded => CaseMapper::new().simple_fold(letter),
    }
}

fn map_letter(letter: char, case: Case) -> String {
    let (mapper, letter, language) = (CaseMapper::new(), letter.to_string(), &LanguageIdentifier::UNKNOWN);
    match case {
        Case::Lower => mapper.lowercase_to_string(&letter, language),
        Case::Upper => mapper.uppercase_to_string(&letter, language),
        Case::Title => mapper.titlecase_segment_with_only_case_data_to_string(&letter, language, Default::default()),
        Case::Folded => mapper.fold_string(&letter),
    }
    .into_owned()
}

fn ends_word(text: &[u32], index: usize) -> bool {
    fn starts_cased<'a>(codes: impl Iterator<Item = &'a u32>) -> bool {
        codes.copied().find(|&code| !has::<CaseIgnorable>(code)).is_some_and(is_cased)
    }
    starts_cased(text[..index].iter().rev()) && !starts_cased(text[index + 1..].iter())
}
