//! The methods of `bytes` and `bytearray` that ask what their bytes are, or change their case. Only ASCII has letters.

use super::binary::Binary;
use crate::scalars::strings::spans::Text;
use sidewinder_core::prelude::*;

pub(super) const METHODS: &[Definition] = definitions![
    lower, upper, capitalize, title, swapcase, isalpha, isalnum, isdigit, isspace, isascii, islower, isupper, istitle,
];

/// Says whether the letter at a position is to be a capital.
type Casing = fn(Binary, usize) -> bool;

const LOWER: Casing = |_, _| false;
const UPPER: Casing = |_, _| true;
const CAPITALIZED: Casing = |_, index| index == 0;
const TITLE: Casing = |binary, index| index == 0 || !binary.get(index - 1).is_ascii_alphabetic();
const SWAPPED: Casing = |binary, index| binary.get(index).is_ascii_lowercase();

macro_rules! case_methods {
    ($($name:ident $casing:ident)*) => {$(
        #[builtin]
        fn $name(this: Binary) -> Result<Value> {
            let mut bytes = this.to_vec();
            for (index, byte) in bytes.iter_mut().enumerate() {
                if $casing(this, index) { byte.make_ascii_uppercase() } else { byte.make_ascii_lowercase() }
            }
            this.holding(&bytes)
        }
    )*};
}

case_methods!(lower LOWER upper UPPER capitalize CAPITALIZED title TITLE swapcase SWAPPED);

macro_rules! case_tests {
    ($($name:ident $casing:ident)*) => {$(
        #[builtin]
        fn $name(this: Binary) -> bool {
            let mut letters = (0..this.size()).filter(|&index| this.get(index).is_ascii_alphabetic()).peekable();
            letters.peek().is_some() && letters.all(|index| this.get(index).is_ascii_uppercase() == $casing(this, index))
        }
    )*};
}

case_tests!(islower LOWER isupper UPPER istitle TITLE);

fn all(binary: Binary, is_member: impl Fn(&u8) -> bool) -> bool {
    (0..binary.size()).all(|index| is_member(&binary.get(index)))
}

macro_rules! class_tests {
    ($($name:ident $is_member:expr),*) => {$(
        #[builtin]
        fn $name(this: Binary) -> bool {
            this.size() > 0 && all(this, $is_member)
        }
    )*};
}

class_tests! {
    isalpha u8::is_ascii_alphabetic, isalnum u8::is_ascii_alphanumeric, isdigit u8::is_ascii_digit,
    isspace |&byte| Binary::is_space(byte.into())
}

#[builtin]
fn isascii(this: Binary) -> bool {
    all(this, u8::is_ascii)
}
