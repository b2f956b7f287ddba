//! Classes of characters. Invariant: a class's table has its answer for every Latin-1 character, so its items are consulted
//! only beyond those. The only locale is C's.

use sidewinder_text::chars;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Folding {
    None,
    Ascii,
    Unicode,
}

impl Folding {
    #[inline]
    pub fn apply(self, code: u32) -> u32 {
        match (self, char::from_u32(code)) {
            (Folding::Unicode, Some('A'..='Z' | 'À'..='Ö' | 'Ø'..='Þ')) => code + 0x20,
            (Folding::Unicode, Some(..='ÿ')) => code,
            (Folding::Ascii, Some(character)) => character.to_ascii_lowercase().into(),
            (Folding::Unicode, Some(character)) => character.to_lowercase().next().map_or(code, u32::from),
            _ => code,
        }
    }
}

pub fn upper(code: u32) -> u32 {
    char::from_u32(code).and_then(|character| character.to_uppercase().next()).map_or(code, u32::from)
}

#[inline]
pub fn is_word(code: u32, is_unicode: bool) -> bool {
    match u8::try_from(code) {
        Ok(byte @ ..0x80) => byte.is_ascii_alphanumeric() || byte == b'_',
        _ => is_unicode && chars::is_alnum(code),
    }
}

pub enum Item {
    Range(u32, u32),
    /// It also has the characters whose upper case is in the range.
    CaselessRange(u32, u32),
    /// One of `re`'s `CHCODES`, of which each odd one is the opposite of the one before.
    Category(u32),
    /// A bit for each character.
    Bitmap(Vec<u32>),
}

impl Item {
    fn contains(&self, code: u32) -> bool {
        match *self {
            Item::Range(first, last) => (first..=last).contains(&code),
            Item::CaselessRange(first, last) => [code, upper(code)].iter().any(|code| (first..=last).contains(code)),
            Item::Bitmap(ref words) => words.get(code as usize / 32).is_some_and(|word| word >> (code % 32) & 1 != 0),
            Item::Category(category) => is_in_category(category / 2, code) == (category % 2 == 0),
        }
    }
}

fn is_in_category(pair: u32, code: u32) -> bool {
    match pair {
        0 => matches!(code, 0x30..=0x39),
        1 => matches!(code, 0x09..=0x0d | 0x20),
        2 | 4 => is_word(code, false),
        3 => code == 0x0a,
        5 => chars::is_decimal(code),
        6 => chars::is_space(code),
        7 => is_word(code, true),
        _ => matches!(code, 0x0a..=0x0d | 0x1c..=0x1e | 0x85 | 0x2028 | 0x2029),
    }
}

pub struct CharacterClass {
    pub table: [bool; 256],
    items: Vec<Item>,
    is_negated: bool,
    folding: Folding,
}

impl CharacterClass {
    pub fn new(items: Vec<Item>, is_negated: bool, folding: Folding) -> CharacterClass {
        let mut unfolded = [false; 256];
        for item in &items {
            match *item {
                Item::Range(first, last) => {
                    unfolded.iter_mut().take(last as usize + 1).skip(first as usize).for_each(|has| *has = true)
                }
                _ => unfolded.iter_mut().zip(0..).for_each(|(has, code)| *has |= item.contains(code)),
            }
        }
        // The lower case of a Latin-1 character is one too.
        let table = std::array::from_fn(|code| unfolded[folding.apply(code as u32) as usize] != is_negated);
        CharacterClass { table, items, is_negated, folding }
    }

    /// One that has either case of each ASCII letter in `items`, which `re` has not folded.
    pub fn of_either_case(items: Vec<Item>, is_negated: bool) -> CharacterClass {
        let mut class = CharacterClass::new(items, false, Folding::None);
        let plain = class.table;
        let has =
            |byte: u8| plain[usize::from(byte.to_ascii_lowercase())] || plain[usize::from(byte.to_ascii_uppercase())];
        (class.table, class.is_negated) = (std::array::from_fn(|byte| has(byte as u8) != is_negated), is_negated);
        class
    }

    #[inline(always)]
    pub fn contains(&self, code: u32) -> bool {
        self.table.get(code as usize).copied().unwrap_or_else(|| self.consult_items(code))
    }

    #[inline(never)]
    fn consult_items(&self, code: u32) -> bool {
        let code = self.folding.apply(code);
        self.items.iter().any(|item| item.contains(code)) != self.is_negated
    }
}
