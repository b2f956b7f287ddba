//! Natural numbers, with what decimal arithmetic asks of them. Invariant: one that fits 128 bits is `Small`.

use dashu_int::UBig;
use dashu_int::ops::{BitTest, DivRem, SquareRootRem};
use std::borrow::Cow;
use std::cell::RefCell;
use std::cmp::Ordering;
use std::rc::Rc;

/// Any number of this many digits is small.
pub const SMALL_DIGITS: i64 = 38;
const WORD_DIGITS: i64 = 19;

pub const POWERS: [u128; SMALL_DIGITS as usize + 1] = {
    let (mut powers, mut index) = ([1; SMALL_DIGITS as usize + 1], 1);
    while index < powers.len() {
        powers[index] = powers[index - 1] * 10;
        index += 1;
    }
    powers
};

/// The variants are in order of size.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Coefficient {
    Small(u128),
    Large(UBig),
}

use Coefficient::{Large, Small};

/// What some dropped digits came to, in units of the last digit that was kept.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dropped {
    Nothing,
    BelowHalf,
    Half,
    AboveHalf,
}

impl Dropped {
    #[inline]
    fn of(is_zero: bool, against_half: Ordering) -> Dropped {
        match against_half {
            _ if is_zero => Dropped::Nothing,
            Ordering::Less => Dropped::BelowHalf,
            Ordering::Equal => Dropped::Half,
            Ordering::Greater => Dropped::AboveHalf,
        }
    }
}

impl From<u64> for Coefficient {
    #[inline]
    fn from(n: u64) -> Coefficient {
        Small(n.into())
    }
}

impl From<UBig> for Coefficient {
    fn from(n: UBig) -> Coefficient {
        u128::try_from(&n).map_or(Large(n), Small)
    }
}

/// A calculation at one precision asks for the same few over and over.
fn power_of_ten(exponent: i64) -> Rc<UBig> {
    const PLACES: usize = 64;
    const LONGEST_KEPT: i64 = 100_000;
    type Place = Option<(i64, Rc<UBig>)>;
    thread_local!(static RECENT: RefCell<[Place; PLACES]> = const { RefCell::new([const { None }; PLACES]) });
    let compute = || Rc::new(UBig::from(10_u8).pow(exponent as usize));
    if exponent > LONGEST_KEPT {
        return compute();
    }
    RECENT.with_borrow_mut(|recent| match &mut recent[exponent as usize % PLACES] {
        Some((known, power)) if *known == exponent => power.clone(),
        place => place.insert((exponent, compute())).1.clone(),
    })
}

#[inline]
fn small_div_rem(a: u128, b: u128) -> (u128, u128) {
    let quotient = if (a | b) >> 64 == 0 { (a as u64 / b as u64).into() } else { a / b };
    (quotient, a - quotient * b)
}

#[inline(always)]
pub fn small_digits(n: u128) -> i64 {
    // 1233 / 4096 is just under the logarithm of two.
    let at_least = ((u128::BITS - (n | 1).leading_zeros()) * 1233) as usize >> 12;
    at_least as i64 + i64::from(n | 1 >= POWERS[at_least])
}

/// `count` is from 1 to [`SMALL_DIGITS`].
#[inline(always)]
pub fn small_truncated(n: u128, count: i64) -> (u128, Dropped) {
    let unit = POWERS[count as usize];
    let (kept, rest) = small_div_rem(n, unit);
    (kept, Dropped::of(rest == 0, rest.cmp(&(unit / 2))))
}

/// A logarithm decides, unless the number is very near a power of ten.
fn large_digits(n: &UBig) -> i64 {
    const MARGIN: f64 = 1e-5;
    let [.., second, first] = *n.as_words() else { unreachable!("it is large") };
    let lower_bits = (n.as_words().len() - 1) * 64;
    let logarithm =
        (first as f64 + second as f64 / 2_f64.powi(64)).log10() + lower_bits as f64 * std::f64::consts::LOG10_2;
    let (below, above) = ((logarithm - MARGIN) as i64, (logarithm + MARGIN) as i64);
    above + i64::from(below == above || *n >= *power_of_ten(above))
}

impl Coefficient {
    pub const ZERO: Coefficient = Small(0);
    pub const ONE: Coefficient = Small(1);

    pub fn big(&self) -> Cow<'_, UBig> {
        match self {
            Small(n) => Cow::Owned(UBig::from(*n)),
            Large(n) => Cow::Borrowed(n),
        }
    }

    #[inline(always)]
    pub fn to_i64(&self) -> Option<i64> {
        if let Small(n) = *self { n.try_into().ok() } else { None }
    }

    #[inline(always)]
    pub fn is_zero(&self) -> bool {
        matches!(self, Small(0))
    }

    #[inline(always)]
    pub fn is_odd(&self) -> bool {
        match self {
            Small(n) => n & 1 == 1,
            Large(n) => n.bit(0),
        }
    }

    /// Zero has one.
    #[inline(always)]
    pub fn digits(&self) -> i64 {
        match self {
            Small(n) => small_digits(*n),
            Large(n) => large_digits(n),
        }
    }

    #[inline(always)]
    pub fn modulo(&self, divisor: u64) -> u64 {
        match self {
            Small(n) => small_div_rem(*n, divisor.into()).1 as u64,
            Large(n) => n % divisor,
        }
    }

    #[inline(never)]
    fn in_large(&self, other: &Coefficient, operation: fn(&UBig, &UBig) -> UBig) -> Coefficient {
        operation(&self.big(), &other.big()).into()
    }

    #[inline(always)]
    pub fn plus(&self, other: &Coefficient) -> Coefficient {
        match (self, other) {
            (Small(a), Small(b)) if let Some(sum) = a.checked_add(*b) => Small(sum),
            _ => self.in_large(other, |a, b| a + b),
        }
    }

    /// `other` is no greater.
    #[inline(always)]
    pub fn minus(&self, other: &Coefficient) -> Coefficient {
        if let (Small(a), Small(b)) = (self, other) { Small(a - b) } else { self.in_large(other, |a, b| a - b) }
    }

    #[inline(always)]
    pub fn times(&self, other: &Coefficient) -> Coefficient {
        match (self, other) {
            (Small(a), Small(b)) if let Some(product) = a.checked_mul(*b) => Small(product),
            _ => self.in_large(other, |a, b| a * b),
        }
    }

    #[inline(always)]
    pub fn div_rem(&self, divisor: &Coefficient) -> (Coefficient, Coefficient) {
        if let (Small(a), Small(b)) = (self, divisor) {
            let (quotient, remainder) = small_div_rem(*a, *b);
            return (Small(quotient), Small(remainder));
        }
        let (quotient, remainder) = (&*self.big()).div_rem(&*divisor.big());
        (quotient.into(), remainder.into())
    }

    /// Rounded down, and whether it is exact.
    pub fn square_root(&self) -> (Coefficient, bool) {
        let (root, remainder) = self.big().sqrt_rem();
        (root.into(), remainder.is_zero())
    }

    /// With `count` zeros after it.
    #[inline(always)]
    pub fn padded(&self, count: i64) -> Coefficient {
        match POWERS.get(count as usize) {
            Some(&power) => self.times(&Small(power)),
            None => self.padded_widely(count),
        }
    }

    #[inline(never)]
    fn padded_widely(&self, count: i64) -> Coefficient {
        if self.is_zero() { Coefficient::ZERO } else { (&*self.big() * &*power_of_ten(count)).into() }
    }

    /// With one more digit, which stands for all that follow: it rounds the same way as they would.
    #[inline(always)]
    pub fn with_sticky_digit(&self, is_inexact: bool) -> Coefficient {
        match *self {
            Small(n) if n < u128::MAX / 10 => Small(n * 10 + u128::from(is_inexact)),
            _ => self.in_large(&Small(is_inexact.into()), |a, digit| a * 10_u8 + digit),
        }
    }

    /// Without its last `count` digits, of which there is at least one.
    #[inline(always)]
    pub fn truncated(&self, count: i64) -> (Coefficient, Dropped) {
        if let Small(n) = *self
            && count <= SMALL_DIGITS
        {
            let (kept, dropped) = small_truncated(n, count);
            return (Small(kept), dropped);
        }
        self.truncated_widely(count)
    }

    #[inline(never)]
    fn truncated_widely(&self, count: i64) -> (Coefficient, Dropped) {
        // A digit holds over three bits.
        if count > self.big().bit_len() as i64 / 3 + 2 {
            return (Coefficient::ZERO, Dropped::of(self.is_zero(), Ordering::Less));
        }
        let unit = power_of_ten(count);
        let (kept, rest) = (&*self.big()).div_rem(&*unit);
        (kept.into(), Dropped::of(rest.is_zero(), (rest << 1).cmp(&unit)))
    }

    /// Without the zeros at its end, up to `most` of them, and how many those were. It is not zero.
    pub fn stripped(mut self, most: i64) -> (Coefficient, i64) {
        let twos = match &self {
            Small(n) => n.trailing_zeros() as i64,
            Large(n) => n.trailing_zeros().unwrap_or(0) as i64,
        };
        let (most, mut count) = (most.min(twos).max(0), 0);
        for step in (0..i64::BITS - most.leading_zeros()).rev().map(|bit| 1 << bit) {
            if count + step <= most
                && let (shorter, Dropped::Nothing) = self.truncated(step)
            {
                (self, count) = (shorter, count + step);
            }
        }
        (self, count)
    }

    /// A product that rounds to `precision` digits as the exact one does, and the power of ten that it lacks.
    #[inline(always)]
    pub fn times_for(&self, other: &Coefficient, precision: i64) -> (Coefficient, i64) {
        match (self, other) {
            (&Small(a), &Small(b)) if precision <= SMALL_DIGITS - 3 && a.checked_mul(b).is_none() => {
                let excess = self.digits() + other.digits() - (SMALL_DIGITS - 1);
                let (kept, is_inexact) = leading_part_of_product(a, b, excess);
                (Small(kept).with_sticky_digit(is_inexact), excess - 1)
            }
            _ => (self.times(other), 0),
        }
    }

    /// The quotient to `places` decimal places, or perhaps fewer if it is exact. Gives it, its places, and whether it is.
    #[inline(always)]
    pub fn over(&self, divisor: &Coefficient, places: i64) -> (Coefficient, i64, bool) {
        let room = SMALL_DIGITS - divisor.digits();
        if let (&Small(a), &Small(b)) = (self, divisor)
            && room > 0
            && self.digits() - divisor.digits() + places < SMALL_DIGITS
        {
            let ((mut quotient, mut remainder), mut done) = (small_div_rem(a, b), 0);
            // A first step that stays within a word finds most exact quotients.
            let mut stride = if room > WORD_DIGITS { room - WORD_DIGITS } else { room };
            while remainder != 0 && done < places {
                let step = stride.min(places - done);
                let (digits, rest) = small_div_rem(remainder * POWERS[step as usize], b);
                (quotient, remainder) = (quotient * POWERS[step as usize] + digits, rest);
                (done, stride) = (done + step, room);
            }
            return (Small(quotient), done, remainder == 0);
        }
        let (quotient, remainder) = self.padded(places).div_rem(divisor);
        (quotient, places, remainder.is_zero())
    }

    /// `digits` are in ASCII.
    pub fn from_digits(digits: impl Iterator<Item = u8> + Clone) -> Coefficient {
        let step = |n: u128, digit: u8| n.checked_mul(10)?.checked_add((digit - b'0').into());
        digits.clone().try_fold(0, step).map_or_else(
            || UBig::from_str_radix(&digits.map(char::from).collect::<String>(), 10).expect("they are digits").into(),
            Small,
        )
    }

    pub fn with_digits<R>(&self, action: impl FnOnce(&str) -> R) -> R {
        match *self {
            Small(n) if let Ok(word) = u64::try_from(n) => action(itoa::Buffer::new().format(word)),
            Small(n) => action(itoa::Buffer::new().format(n)),
            Large(ref n) => action(&n.to_string()),
        }
    }
}

/// `a * b` without its last `count` digits, and whether any of those was not zero. What is left is small.
fn leading_part_of_product(a: u128, b: u128, mut count: i64) -> (u128, bool) {
    let (low, high) = a.carrying_mul(b, 0);
    let (mut words, mut is_inexact) = ([(high >> 64) as u64, high as u64, (low >> 64) as u64, low as u64], false);
    while count > 0 {
        let (unit, mut rest) = (POWERS[count.min(WORD_DIGITS) as usize], 0);
        for word in words.iter_mut().skip_while(|word| **word == 0) {
            let (quotient, remainder) = small_div_rem(rest << 64 | u128::from(*word), unit);
            (*word, rest) = (quotient as u64, remainder);
        }
        (is_inexact, count) = (is_inexact || rest != 0, count - WORD_DIGITS);
    }
    (u128::from(words[2]) << 64 | u128::from(words[3]), is_inexact)
}
