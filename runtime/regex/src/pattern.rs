//! `re.Pattern`, and the scanners that find one match after another.

use crate::machine::{Anchor, Machine, Outcome};
use crate::matches::Match;
use crate::program::Program;
use crate::subject::Subject;
use crate::substitution::{sub, subn};
use sidewinder_builtins::{class_get_item, mapping_proxy};
use sidewinder_core::prelude::*;
use sidewinder_core::{builtin_handles, with_units};
use sidewinder_gc::{ExternalMemory, Native};
use std::cell::{Ref, RefCell};

const FLAG_NAMES: [&str; 8] = ["IGNORECASE", "LOCALE", "MULTILINE", "DOTALL", "UNICODE", "VERBOSE", "DEBUG", "ASCII"];
const UNICODE_FLAG: i64 = 32;
const MAX_SHOWN_LENGTH: usize = 200;

pub struct Compiled {
    pub program: Program,
    /// It has the last match, and room that the next search can use again.
    machine: RefCell<Machine>,
    _claim: ExternalMemory,
}

#[object]
pub struct Pattern {
    /// `None` for one that was built from a tree.
    #[immutable]
    pub source: Value,
    #[immutable]
    flags: i64,
    #[immutable]
    code: Tuple,
    #[immutable]
    pub numbers_by_name: Dict,
    #[immutable]
    pub names_by_number: Tuple,
    #[immutable]
    pub compiled: Native<Compiled>,
}

/// Its next search starts where its last match ended.
#[object]
pub struct Scanner {
    #[immutable]
    pub pattern: Pattern,
    #[immutable]
    pub string: Value,
    /// The [`Subject`] of `string`.
    #[immutable]
    pub text: Value,
    #[immutable]
    pub start: usize,
    #[immutable]
    pub end: usize,
    /// Past `end` once a search has failed.
    position: usize,
    must_advance: bool,
}

builtin_handles!(Pattern "re.Pattern", Scanner "_sre.SRE_Scanner");
sidewinder_gc::root_as_nothing!(Machine);
sidewinder_gc::root_as_nothing!(Anchor);

#[collects]
pub(crate) fn install(cx: Cx) {
    let members = definitions![match_start, fullmatch, search, findall, finditer, scanner, split, sub, subn];
    let class = Class::builtin(cx, ClassSpec::of::<Pattern>("re.Pattern").sealed().weak(), members);
    class.define(
        cx,
        definitions![source, flags, groups, groupindex, repr, is_equal, hash, copy, deep_copy, class_get_item],
    );
    let members = definitions![scan_at_start, scan, scanned_pattern, itself, next];
    Class::builtin(cx, ClassSpec::of::<Scanner>("_sre.SRE_Scanner").sealed(), members);
}

#[builtin]
pub(crate) fn compile(
    pattern: Value,
    flags: i64,
    code: List,
    groups: i64,
    numbers: Dict,
    names: Tuple,
) -> Result<Pattern> {
    let words: Option<Vec<u32>> = code.to_vec().into_iter().map(|word| u32::try_from(as_big(word)?).ok()).collect();
    let words = words.ok_or_else(|| Type::OverflowError.error("regular expression code size limit exceeded"))?;
    present(Some(pattern)).map(Subject::of).transpose()?;
    let program = u32::try_from(groups).ok().and_then(|groups| Program::translate(&words, groups as usize));
    let program = program.ok_or_else(|| Type::RuntimeError.error("invalid SRE code"))?;
    Ok(Pattern::new(
        pattern,
        flags,
        code.to_tuple()?,
        numbers,
        names,
        Native::new(Compiled { _claim: ExternalMemory::new(program.size()), program, machine: RefCell::default() }),
    ))
}

impl Pattern {
    pub fn group_count(self) -> usize {
        self.compiled().get().program.group_count
    }

    /// Reads the match that a scanner has just found. No Python code may have run since.
    pub fn with_match<R>(self, read: impl FnOnce(Ref<Machine>) -> R) -> R {
        read(self.compiled().get().machine.borrow())
    }
}

#[collects]
impl Scanner {
    pub fn subject(self) -> Subject {
        Subject::of(self.text()).expect("it is a subject's value")
    }

    /// The bounds of the next match.
    #[inline(always)]
    pub fn find(self, cx: Cx, anchor: Anchor) -> Result<Option<(usize, usize)>> {
        let compiled = self.pattern().compiled();
        compiled.get().machine.borrow_mut().reset(
            &compiled.get().program,
            self.position(),
            anchor,
            self.must_advance(),
        );
        loop {
            match self.resume() {
                Outcome::Paused => self.pause(cx)?,
                Outcome::Absent if self.pattern().with_match(|machine| machine.is_out_of_memory) => {
                    return Err(memory_error());
                }
                Outcome::Absent => {
                    self.set_position(usize::MAX);
                    return Ok(None);
                }
                Outcome::Found => {
                    let (start, end) = self.pattern().with_match(|found| (found.start, found.end));
                    self.set_position(end);
                    self.set_must_advance(start == end);
                    return Ok(Some((start, end)));
                }
            }
        }
    }

    fn resume(self) -> Outcome {
        let (compiled, subject) = (self.pattern().compiled(), self.subject());
        let Compiled { program, machine, .. } = compiled.get();
        with_units!(subject.units(), |units| machine.borrow_mut().search(program, &units[..self.end()]))
    }

    /// What runs at the poll may use the same pattern.
    #[cold]
    fn pause(self, cx: Cx) -> Result<()> {
        let machine = self.pattern().compiled().get().machine.take();
        poll(cx)?;
        self.pattern().compiled().get().machine.replace(machine);
        Ok(())
    }

    fn next_match(self, cx: Cx, anchor: Anchor) -> Result<Option<Match>> {
        let found = self.find(cx, anchor)?;
        Ok(found.map(|_| Match::last_of(self)))
    }

    /// What a group, counted from zero, took in the last match.
    pub fn captured(self, group: usize) -> Option<Value> {
        self.pattern().with_match(|found| found.span(group)).map(|span| self.subject().slice(span))
    }
}

#[builtin]
pub(crate) fn scanner(
    this: Pattern,
    #[named] string: Value,
    #[named] pos: Option<i64>,
    #[named] endpos: Option<i64>,
) -> Result<Scanner> {
    let subject = Subject::of(string)?;
    match (Str::of(this.source()).is_some(), subject) {
        (true, Subject::Binary(_)) => Err(Type::TypeError.error("cannot use a string pattern on a bytes-like object")),
        (false, Subject::Text(_)) if this.source() != NONE => {
            Err(Type::TypeError.error("cannot use a bytes pattern on a string-like object"))
        }
        _ => {
            let [start, end] =
                [pos.unwrap_or(0), endpos.unwrap_or(i64::MAX)].map(|at| subject.length().min(at.max(0) as usize));
            Ok(Scanner::new(this, string, subject.value(), start, end, start, false))
        }
    }
}

macro_rules! searches {
    ($($function:ident $name:literal $Anchor:ident)*) => {$(
        #[builtin(name = $name)]
        fn $function(
            cx: Cx,
            this: Pattern,
            #[named] string: Value,
            #[named] pos: Option<i64>,
            #[named] endpos: Option<i64>,
        ) -> Result<Option<Match>> {
            scanner(this, string, pos, endpos)?.next_match(cx, Anchor::$Anchor)
        }
    )*};
}

searches!(match_start "match" Start fullmatch "fullmatch" Both search "search" Nowhere);

#[builtin]
fn finditer(
    this: Pattern,
    #[named] string: Value,
    #[named] pos: Option<i64>,
    #[named] endpos: Option<i64>,
) -> Result<Scanner> {
    scanner(this, string, pos, endpos)
}

#[builtin]
fn findall(
    cx: Cx,
    this: Pattern,
    #[named] string: Value,
    #[named] pos: Option<i64>,
    #[named] endpos: Option<i64>,
) -> Result<List> {
    let (matches, all) = (scanner(this, string, pos, endpos)?, List::empty());
    while let Some(span) = matches.find(cx, Anchor::Nowhere)? {
        let group = |group| matches.captured(group).unwrap_or_else(|| matches.subject().slice((0, 0)));
        all.push(match this.group_count() {
            0 => matches.subject().slice(span),
            1 => group(0),
            count => Tuple::new(&(0..count).map(group).collect::<Vec<_>>()).value(),
        })?;
    }
    Ok(all)
}

#[builtin]
fn split(cx: Cx, this: Pattern, #[named] string: Value, #[named] maxsplit: Option<i64>) -> Result<List> {
    let (matches, parts) = (scanner(this, string, None, None)?, List::empty());
    let (mut left, mut position) = (maxsplit.filter(|&limit| limit != 0).unwrap_or(i64::MAX), 0);
    while left > 0
        && let Some((start, end)) = matches.find(cx, Anchor::Nowhere)?
    {
        parts.push(matches.subject().slice((position, start)))?;
        (0..this.group_count()).try_for_each(|group| parts.push(matches.captured(group).into_value()))?;
        (left, position) = (left - 1, end);
    }
    parts.push(matches.subject().slice((position, matches.end()))).and(Ok(parts))
}

#[builtin(getter, name = "pattern")]
fn source(this: Pattern) -> Value {
    this.source()
}

#[builtin(getter)]
fn flags(this: Pattern) -> i64 {
    this.flags()
}

#[builtin(getter)]
fn groups(this: Pattern) -> usize {
    this.group_count()
}

#[builtin(getter)]
fn groupindex(this: Pattern) -> Value {
    if this.numbers_by_name().length() == 0 { Dict::empty().value() } else { mapping_proxy(this.numbers_by_name()) }
}

#[builtin(name = "__repr__")]
fn repr(cx: Cx, this: Pattern) -> Result<Str> {
    let source = to_repr(cx, this.source())?;
    let flags = if Str::of(this.source()).is_some() { this.flags() & !UNICODE_FLAG } else { this.flags() };
    let named =
        FLAG_NAMES.iter().zip(1..).filter(|(_, bit)| flags >> bit & 1 != 0).map(|(name, _)| format!("re.{name}"));
    let others = Some(flags & !0x1fe).filter(|&others| others != 0).map(|others| format!("{others:#x}"));
    let names = named.chain(others).collect::<Vec<_>>().join("|");
    let source = source.substring(0..source.length().min(MAX_SHOWN_LENGTH));
    Ok(format!("re.compile({source}{}{names})", if flags == 0 { "" } else { ", " }).into())
}

impl Pattern {
    fn identity(self) -> Value {
        let is_text = from_bool(Str::of(self.source()).is_some());
        Tuple::new(&[is_text, from_i64(self.flags()), self.source(), self.code().value()]).value()
    }
}

#[builtin(name = "__eq__")]
fn is_equal(cx: Cx, this: Pattern, other: Value) -> Result<Value> {
    let Some(other) = Pattern::of(other) else { return Ok(NOT_IMPLEMENTED) };
    Ok(from_bool(equal(cx, this.identity(), other.identity())?))
}

#[builtin(name = "__hash__")]
fn hash(cx: Cx, this: Pattern) -> Result<i64> {
    Ok(hash_of(cx, this.source())? ^ this.flags())
}

#[builtin(name = "__copy__")]
pub(crate) fn copy(this: Value) -> Value {
    this
}

#[builtin(name = "__deepcopy__")]
pub(crate) fn deep_copy(this: Value, _memo: Value) -> Value {
    this
}

#[builtin(name = "match")]
fn scan_at_start(cx: Cx, this: Scanner) -> Result<Option<Match>> {
    this.next_match(cx, Anchor::Start)
}

#[builtin(name = "search")]
fn scan(cx: Cx, this: Scanner) -> Result<Option<Match>> {
    this.next_match(cx, Anchor::Nowhere)
}

#[builtin(getter, name = "pattern")]
fn scanned_pattern(this: Scanner) -> Pattern {
    this.pattern()
}

#[builtin(traced, name = "__iter__")]
fn itself(this: Scanner) -> Scanner {
    this
}

#[builtin(name = "__next__")]
fn next(cx: Cx, this: Scanner) -> Result<Value> {
    Ok(scan(cx, this)?.map_or(EXHAUSTED, Match::value))
}
