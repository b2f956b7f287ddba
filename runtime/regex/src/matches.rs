//! `re.Match`.

use crate::machine::UNSET;
use crate::pattern::{Pattern, Scanner, copy, deep_copy};
use crate::substitution::expand;
use sidewinder_builtins::class_get_item;
use sidewinder_core::prelude::*;

const MAX_SHOWN_LENGTH: usize = 50;

#[object(name = "RegexMatch")]
pub struct Match {
    #[immutable]
    pub scanner: Scanner,
    #[immutable]
    last_group: usize,
    /// The start and the end of each group, from the whole match on. Both are -1 if it took no part.
    #[immutable]
    bounds: [i64],
}

sidewinder_core::builtin_handles!(Match "re.Match");

#[collects]
pub(crate) fn install(cx: Cx) {
    let members =
        definitions![group, item, groups, groupdict, start, end, span, expand, repr, copy, deep_copy, class_get_item];
    let class = Class::builtin(cx, ClassSpec::of::<Match>("re.Match").sealed(), members);
    class.define(cx, definitions![pos, endpos, lastindex, lastgroup, re, string, regs]);
}

impl Match {
    pub fn last_of(scanner: Scanner) -> Match {
        let count = scanner.pattern().group_count();
        scanner.pattern().with_match(|found| {
            let bound = |index: usize| {
                let span = if index < 2 { Some((found.start, found.end)) } else { found.span(index / 2 - 1) };
                span.map_or(-1, |(start, end)| [start, end][index % 2] as i64)
            };
            Match::new_from_fn(Record::default_of::<Match>(), scanner, found.registers[count * 2], count * 2 + 2, bound)
        })
    }

    pub fn text_of(self, group: usize) -> Option<Value> {
        let (start, end) = (usize::try_from(self.get(group * 2)).ok()?, self.get(group * 2 + 1) as usize);
        Some(self.scanner().subject().slice((start, end)))
    }
}

#[traced]
impl Match {
    #[inline]
    fn number_of(self, cx: Cx, group: Value) -> Result<usize> {
        let number = if let Some(number) = group.int() { number } else { self.look_up(cx, group)? };
        if (number as usize) < self.len() / 2 {
            Ok(number as usize)
        } else {
            Err(Type::IndexError.fixed_error("no such group"))
        }
    }

    #[residual]
    fn look_up(self, cx: Cx, group: Value) -> Result<i64> {
        let number = match try_integer(cx, group)? {
            None => re(self).numbers_by_name().get(cx, group)?,
            number => number,
        };
        Ok(number.and_then(Value::int).unwrap_or(-1))
    }
}

#[builtin]
fn group(cx: Cx, this: Match, groups: Args) -> Result<Value> {
    if groups.len() < 2 {
        return item(cx, this, groups.iter().next().unwrap_or(from_length(0)));
    }
    let mut texts: Vec<Value> = Vec::new();
    for index in 0..groups.len() {
        texts.push(item(cx, this, groups.get(index))?);
    }
    Ok(Tuple::new(&texts).value())
}

#[builtin(name = "__getitem__")]
fn item(cx: Cx, this: Match, group: Value) -> Result<Value> {
    let number = this.number_of(cx, group)?;
    Ok(this.text_of(number).into_value())
}

#[builtin]
fn groups(this: Match, #[named] default: Option<Value>) -> Tuple {
    Tuple::new(&(1..this.len() / 2).map(|group| this.text_of(group).or(default).into_value()).collect::<Vec<_>>())
}

#[builtin]
fn groupdict(cx: Cx, this: Match, #[named] default: Option<Value>) -> Result<Dict> {
    let texts = Dict::empty();
    for (name, group) in re(this).numbers_by_name().to_vec() {
        let number = this.number_of(cx, group)?;
        texts.insert(cx, name, this.text_of(number).or(default).into_value())?;
    }
    Ok(texts)
}

#[builtin(traced)]
fn start(cx: Cx, this: Match, group: Option<Value>) -> Result<i64> {
    let number = this.number_of(cx, group.unwrap_or(from_length(0)))?;
    Ok(this.get(number * 2))
}

#[builtin(traced)]
fn end(cx: Cx, this: Match, group: Option<Value>) -> Result<i64> {
    let number = this.number_of(cx, group.unwrap_or(from_length(0)))?;
    Ok(this.get(number * 2 + 1))
}

#[builtin(traced)]
fn span(cx: Cx, this: Match, group: Option<Value>) -> Result<Tuple> {
    let number = this.number_of(cx, group.unwrap_or(from_length(0)))?;
    Ok(Tuple::pair(from_i64(this.get(number * 2)), from_i64(this.get(number * 2 + 1))))
}

#[builtin(getter)]
fn regs(this: Match) -> Tuple {
    Tuple::new(
        &this
            .bounds()
            .chunks(2)
            .map(|span| Tuple::pair(from_i64(span[0]), from_i64(span[1])).value())
            .collect::<Vec<_>>(),
    )
}

#[builtin(getter)]
fn pos(this: Match) -> usize {
    this.scanner().start()
}

#[builtin(getter)]
fn endpos(this: Match) -> usize {
    this.scanner().end()
}

#[builtin(traced, getter)]
fn lastindex(this: Match) -> Option<usize> {
    if this.last_group() == UNSET { None } else { Some(this.last_group()) }
}

#[builtin(getter)]
fn lastgroup(this: Match) -> Option<Value> {
    re(this).names_by_number().items().get(this.last_group()).copied()
}

#[builtin(getter)]
fn re(this: Match) -> Pattern {
    this.scanner().pattern()
}

#[builtin(getter)]
fn string(this: Match) -> Value {
    this.scanner().string()
}

#[builtin(name = "__repr__")]
fn repr(cx: Cx, this: Match) -> Result<Str> {
    let text = to_repr(cx, this.text_of(0).into_value())?;
    let text = text.substring(0..text.length().min(MAX_SHOWN_LENGTH));
    Ok(format!("<re.Match object; span=({}, {}), match={text}>", this.get(0), this.get(1)).into())
}
