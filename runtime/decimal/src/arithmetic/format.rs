//! `format` for decimals: `[[fill]align][sign][z][#][0][width][,_][.[precision][,_]][type]`. It is not the grammar of
//! floats, since `0` excludes an alignment. Invariant: a result's length is checked before it is built.

use super::text::{around_point, push_exponent};
use super::{MAX_PRECISION, Number, Rounding, is_too_long};
use std::borrow::Cow;
use std::iter::{Peekable, repeat_n};
use std::str::Chars;

/// How the digits before the point are set apart.
pub struct Punctuation {
    pub point: Cow<'static, str>,
    pub separator: Cow<'static, str>,
    /// The sizes of the groups, from the right. The last repeats, and none is zero.
    pub groups: Cow<'static, [usize]>,
}

pub struct Spec {
    fill: char,
    /// `0` pads with digits, which are grouped.
    align: char,
    sign: Option<char>,
    drops_sign_of_zero: bool,
    keeps_point: bool,
    width: usize,
    precision: Option<i64>,
    fraction_separator: Option<char>,
    presentation: Option<char>,
    pub punctuation: Punctuation,
}

struct Reader<'a>(Peekable<Chars<'a>>);

impl Reader<'_> {
    fn any_of(&mut self, choices: &[char]) -> Option<char> {
        self.0.next_if(|next| choices.contains(next))
    }

    fn number(&mut self) -> Option<i64> {
        let digits = std::iter::from_fn(|| self.0.next_if(char::is_ascii_digit)?.to_digit(10).map(i64::from));
        digits.reduce(|n, digit| n.saturating_mul(10).saturating_add(digit))
    }
}

impl Spec {
    pub fn parse(text: &str) -> Option<Spec> {
        const ALIGNMENTS: &[char] = &['<', '>', '=', '^'];
        let mut reader = Reader(text.chars().peekable());
        let fill = text.chars().nth(1).filter(|second| ALIGNMENTS.contains(second)).and_then(|_| reader.0.next());
        let (align, sign) = (reader.any_of(ALIGNMENTS), reader.any_of(&['+', '-', ' ']).filter(|&sign| sign != '-'));
        let [drops_sign_of_zero, keeps_point, pads_with_zeros] =
            ['z', '#', '0'].map(|it| reader.any_of(&[it]).is_some());
        let (width, separator) = (reader.number().unwrap_or(0), reader.any_of(&[',', '_']));
        let after_point = reader.any_of(&['.']).map(|_| (reader.number(), reader.any_of(&[',', '_'])));
        let (precision, fraction_separator) = after_point.unwrap_or_default();
        let presentation = reader.any_of(&['e', 'E', 'f', 'F', 'g', 'G', 'n', 'N', '%']);
        let spec = Spec {
            fill: fill.unwrap_or(' '),
            align: align.unwrap_or(if pads_with_zeros { '0' } else { '>' }),
            sign,
            drops_sign_of_zero,
            keeps_point,
            width: width as usize,
            precision,
            fraction_separator,
            presentation,
            punctuation: Punctuation {
                point: ".".into(),
                separator: separator.map_or("", |it| if it == ',' { "," } else { "_" }).into(),
                groups: Cow::Borrowed(&[3]),
            },
        };
        let is_wrong = reader.0.next().is_some()
            || pads_with_zeros && align.is_some()
            || after_point == Some((None, None))
            || separator.is_some() && spec.is_local()
            || width.max(precision.unwrap_or(0)) > MAX_PRECISION;
        (!is_wrong).then_some(spec)
    }

    /// Whether the locale gives the punctuation.
    pub fn is_local(&self) -> bool {
        matches!(self.presentation, Some('n' | 'N'))
    }

    /// `None` if the result would be too long.
    pub fn apply(&self, a: Number, rounding: Rounding, prefers_capitals: bool) -> Option<String> {
        if is_too_long(self.width as i64) {
            return None;
        }
        let presentation = self.presentation.unwrap_or(if prefers_capitals { 'G' } else { 'g' });
        let percent = if presentation == '%' { "%" } else { "" };
        if !a.is_finite() {
            return Some(self.pad(self.sign(a.is_negative), a.with_sign(false).to_text(true, false) + percent));
        }
        let (a, point, zeros) = self.rounded(a, presentation.to_ascii_lowercase(), rounding)?;
        let sign = self.sign(a.is_negative && !(self.drops_sign_of_zero && a.is_zero()));
        Some(a.coefficient.with_digits(|digits| {
            let (whole, trailing, leading, fraction) = around_point(digits, point);
            let mut tail = String::with_capacity(fraction.len() + 8);
            if !fraction.is_empty() || zeros > 0 || self.keeps_point {
                tail.push_str(&self.punctuation.point);
            }
            for (index, digit) in repeat_n('0', leading).chain(fraction.chars()).chain(repeat_n('0', zeros)).enumerate()
            {
                tail.extend(self.fraction_separator.filter(|_| index > 0 && index % 3 == 0));
                tail.push(digit);
            }
            let exponent = a.adjusted() + 1 - point;
            if exponent != 0 || matches!(presentation, 'e' | 'E') {
                push_exponent(&mut tail, presentation.is_ascii_uppercase(), exponent);
            }
            tail.push_str(percent);
            let taken = tail.chars().count() + usize::from(sign.is_some());
            let least = if self.align == '0' { self.width.saturating_sub(taken) } else { 0 };
            self.pad(sign, self.grouped(whole, trailing, least) + &tail)
        }))
    }

    /// The digits to show, how many of them come before the point, and how many zeros end the fraction.
    fn rounded(&self, mut a: Number, presentation: char, rounding: Rounding) -> Option<(Number, i64, usize)> {
        let is_fixed = matches!(presentation, 'f' | '%');
        if presentation == '%' {
            a.exponent += 2;
        }
        if is_fixed && a.is_zero() {
            a.exponent = a.exponent.min(0);
        }
        let length = match self.precision {
            Some(places) if is_fixed => a.adjusted().max(0) + places,
            None if is_fixed => a.exponent.abs(),
            Some(places) if presentation == 'e' => places,
            _ => 0,
        };
        if is_too_long(length) {
            return None;
        }
        let zeros = match self.precision {
            Some(places) if is_fixed => places + a.exponent.min(0),
            Some(places) if presentation == 'e' && !a.is_zero() => places + 1 - a.coefficient.digits(),
            _ => -1,
        };
        let a = match self.precision {
            None => a,
            Some(_) if zeros >= 0 => a,
            Some(places) if is_fixed => a.rescaled(-places, rounding).0,
            Some(places) if presentation == 'e' && a.is_zero() => return Some((a, 1 - places, 0)),
            Some(places) if presentation == 'e' => a.with_length(places + 1, rounding).0,
            Some(digits) => a.with_length(digits.clamp(1, a.coefficient.digits()), rounding).0,
        };
        let point = if is_fixed || presentation != 'e' && !a.needs_exponent() { a.adjusted() + 1 } else { 1 };
        Some((a, point, zeros.max(0) as usize))
    }

    fn sign(&self, is_negative: bool) -> Option<char> {
        if is_negative { Some('-') } else { self.sign }
    }

    /// `whole` and then `zeros`, with more zeros in front until there are `least` characters.
    fn grouped(&self, whole: &str, zeros: usize, least: usize) -> String {
        let Punctuation { separator, groups, .. } = &self.punctuation;
        let size = |group: usize| groups.get(group).or(groups.last()).copied().unwrap_or(usize::MAX);
        let (count, mut full_groups, mut grouped) = (whole.len() + zeros, 0, 0);
        let first = loop {
            let width = grouped + full_groups * separator.chars().count();
            let wanted = count.saturating_sub(grouped).max(least.saturating_sub(width)).max(1);
            if wanted <= size(full_groups) {
                break wanted;
            }
            (grouped, full_groups) = (grouped + size(full_groups), full_groups + 1);
        };
        let mut digits = repeat_n('0', grouped + first - count).chain(whole.chars()).chain(repeat_n('0', zeros));
        let mut out = String::with_capacity(48);
        out.extend(digits.by_ref().take(first));
        for group in (0..full_groups).rev() {
            out.push_str(separator);
            out.extend(digits.by_ref().take(size(group)));
        }
        out
    }

    fn pad(&self, sign: Option<char>, body: String) -> String {
        let spare = self.width.saturating_sub(body.chars().count() + usize::from(sign.is_some()));
        let (before, between) = match self.align {
            _ if spare == 0 && sign.is_none() => return body,
            '<' => (0, 0),
            '^' => (spare / 2, 0),
            '=' => (0, spare),
            _ => (spare, 0),
        };
        let mut out: String = repeat_n(self.fill, before).chain(sign).chain(repeat_n(self.fill, between)).collect();
        out.push_str(&body);
        out.extend(repeat_n(self.fill, spare - before - between));
        out
    }
}
