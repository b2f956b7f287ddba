//! `sub`, `subn` and `expand`. The library parses a replacement into a template, and caches that.

use crate::machine::Anchor;
use crate::matches::Match;
use crate::pattern::{Pattern, scanner};
use crate::subject::Subject;
use sidewinder_builtins::call_named;
use sidewinder_builtins::system::import_name;
use sidewinder_core::prelude::*;
use sidewinder_core::with_units;

#[object(name = "RegexTemplate")]
pub struct Template {
    /// Texts, with the number of a group between each two.
    #[immutable]
    parts: Tuple,
}

sidewinder_core::builtin_handles!(Template "_sre.SRE_Template");

#[collects]
pub(crate) fn install(cx: Cx) {
    Class::builtin(cx, ClassSpec::of::<Template>("_sre.SRE_Template").sealed(), &[]);
}

#[builtin]
pub(crate) fn template(_pattern: Value, parts: List) -> Result<Template> {
    let is_number = |index| parts.get(index).int().is_some_and(|group| group >= 0);
    if parts.length().is_multiple_of(2) || !(1..parts.length()).step_by(2).all(is_number) {
        return Err(Type::TypeError.error("invalid template"));
    }
    Ok(Template::new(parts.to_tuple()?))
}

#[collects]
impl Template {
    fn parse(cx: Cx, pattern: Pattern, replacement: Subject) -> Result<Template> {
        let text = replacement.slice((0, replacement.length()));
        #[allow(clippy::useless_conversion)]
        let has_escapes = with_units!(replacement.units(), |units| units.contains(&b'\\'.into()));
        if !has_escapes {
            return Ok(Template::new(Tuple::new(&[text])));
        }
        let parsed = call_2(cx, import_name(cx, "re", "_compile_template")?, pattern.value(), text)?;
        Template::of(parsed)
            .ok_or_else(|| Type::RuntimeError.error_about("the result of compiling a replacement string is {}", parsed))
    }

    fn fill(self, found: Match, output: List) -> Result<()> {
        for (index, &part) in self.parts().items().iter().enumerate() {
            let text = match part.int().filter(|_| index % 2 == 1).map(|group| group as usize) {
                Some(group) if group > found.scanner().pattern().group_count() => {
                    return Err(Type::IndexError.error("no such group"));
                }
                Some(group) => found.text_of(group),
                None => Some(part),
            };
            text.into_iter().try_for_each(|text| output.push(text))?;
        }
        Ok(())
    }
}

#[collects]
fn join(cx: Cx, subject: Subject, parts: List) -> Result<Value> {
    call_named(cx, subject.slice((0, 0)), "join", vec![parts.value()])
}

#[builtin]
pub(crate) fn expand(cx: Cx, this: Match, #[named] template: Value) -> Result<Value> {
    let (replacement, output) = (Subject::of(template)?, List::empty());
    Template::parse(cx, this.scanner().pattern(), replacement)?.fill(this, output)?;
    join(cx, replacement, output)
}

#[builtin]
pub(crate) fn sub(
    cx: Cx,
    this: Pattern,
    #[named] repl: Value,
    #[named] string: Value,
    #[named] count: Option<i64>,
) -> Result<Value> {
    Ok(subn(cx, this, repl, string, count)?.get(0))
}

#[builtin]
pub(crate) fn subn(
    cx: Cx,
    this: Pattern,
    #[named] repl: Value,
    #[named] string: Value,
    #[named] count: Option<i64>,
) -> Result<Tuple> {
    let is_callable = class_of(repl).special(Name::Call).is_some();
    let fixed = if is_callable { None } else { Some(Template::parse(cx, this, Subject::of(repl)?)?) };
    let (matches, output) = (scanner(this, string, None, None)?, List::empty());
    let (limit, mut made, mut position) = (count.filter(|&limit| limit != 0).unwrap_or(i64::MAX), 0, 0);
    while made < limit
        && let Some((start, end)) = matches.find(cx, Anchor::Nowhere)?
    {
        if position < start {
            output.push(matches.subject().slice((position, start)))?;
        }
        match fixed {
            Some(fixed) => fixed.fill(Match::last_of(matches), output)?,
            None => {
                let text = call_1(cx, repl, Match::last_of(matches).value())?;
                present(Some(text)).into_iter().try_for_each(|text| output.push(text))?;
            }
        }
        (made, position) = (made + 1, end);
    }
    let rest = matches.subject().slice((position, matches.end()));
    output.push(rest)?;
    let result = if made == 0 { rest } else { join(cx, matches.subject(), output)? };
    Ok(Tuple::pair(result, from_i64(made)))
}
