//! The backtracking matcher. Invariant: its state holds no address and is on no stack of Rust's, so a search of any depth can
//! pause for a poll, at which the text may move.

use crate::characters::is_word;
use crate::program::{Appetite, Instruction, Program, UNBOUNDED};
use sidewinder_core::make_room;

pub const UNSET: usize = usize::MAX;
const LONG_TRAIL: usize = 1 << 14;
const LONG_TEXT: usize = 200;
const FAILURES_BETWEEN_PAUSES: u32 = 1 << 20;

pub trait Unit: Copy + Into<u32> + PartialEq {
    fn find(text: &[Self], byte: u8) -> Option<usize> {
        text.iter().position(|&unit| unit.into() == u32::from(byte))
    }
}

impl Unit for u8 {
    fn find(text: &[u8], byte: u8) -> Option<usize> {
        memchr::memchr(byte, text)
    }
}

impl Unit for u16 {}
impl Unit for u32 {}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Anchor {
    #[default]
    Nowhere,
    Start,
    Both,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Found,
    Absent,
    Paused,
}

/// A way that has yet to be tried.
#[derive(Clone, Copy)]
struct Choice {
    way: Way,
    pc: u32,
    position: usize,
    trail_length: usize,
}

#[derive(Clone, Copy)]
enum Way {
    Resume,
    /// From before `position`, down to this one.
    Shorter(usize),
    /// From after `position`, up to this one, over characters of the `Run` before `pc`.
    Longer(usize),
    /// Another turn of the lazy `Loop` at `pc`.
    AnotherTurn,
}

#[derive(Default)]
pub struct Machine {
    pub registers: Vec<usize>,
    /// The bounds of the match that is being tried, or was found.
    pub start: usize,
    pub end: usize,
    choices: Vec<Choice>,
    /// Registers, with what they held before.
    trail: Vec<(usize, usize)>,
    anchor: Anchor,
    /// A match may not end here, since an empty one has been found here already.
    forbidden_end: usize,
    is_paused: bool,
    /// The length of the trail at which to make room for it and the choices to grow.
    next_check: usize,
    /// If so, the search has ended without an answer.
    pub is_out_of_memory: bool,
}

impl Machine {
    pub fn reset(&mut self, program: &Program, start: usize, anchor: Anchor, must_advance: bool) {
        self.registers.clear();
        self.registers.resize(program.register_count, UNSET);
        self.choices.clear();
        self.trail.clear();
        (self.start, self.anchor, self.is_paused) = (start, anchor, false);
        (self.next_check, self.is_out_of_memory) = (LONG_TRAIL, false);
        self.forbidden_end = if must_advance { start } else { UNSET };
    }

    /// Of a group, counted from zero.
    pub fn span(&self, group: usize) -> Option<(usize, usize)> {
        Some((self.registers[group * 2], self.registers[group * 2 + 1]))
            .filter(|&(start, end)| start <= end && end != UNSET)
    }

    /// `text` is the same length each time, until the next `reset`.
    pub fn search<U: Unit>(&mut self, program: &Program, text: &[U]) -> Outcome {
        let is_anchored = self.anchor != Anchor::Nowhere || matches!(program.instructions[0], Instruction::At(0 | 2));
        let mut fuel = FAILURES_BETWEEN_PAUSES;
        loop {
            if !self.is_paused {
                let Some(rest) = text.get(self.start..).filter(|rest| rest.len() >= program.min_length) else {
                    return Outcome::Absent;
                };
                let skipped = match &program.starts[0] {
                    Some(starts) if !is_anchored && let Some(byte) = starts.only => U::find(rest, byte),
                    _ if !is_anchored
                        && text.len() >= LONG_TEXT
                        && let Some(prefix) = program.prefix() =>
                    {
                        prefix.find(rest)
                    }
                    Some(starts) if !is_anchored => rest.iter().position(|&unit| starts.admit(unit.into())),
                    _ => Some(0),
                };
                let Some(skipped) = skipped else { return Outcome::Absent };
                self.start += skipped;
            }
            match self.attempt(program, text, &mut fuel) {
                Outcome::Absent if !is_anchored => self.start += 1,
                outcome => return outcome,
            }
        }
    }

    #[inline(always)]
    fn attempt<U: Unit>(&mut self, program: &Program, text: &[U], fuel: &mut u32) -> Outcome {
        let mut next = Some((0, self.start)).filter(|_| !std::mem::take(&mut self.is_paused));
        loop {
            if next.is_some_and(|(pc, position)| self.advance(program, text, pc, position)) {
                return Outcome::Found;
            }
            *fuel -= 1;
            if *fuel == 0 {
                self.is_paused = true;
                return Outcome::Paused;
            }
            let Some(choice) = self.choices.pop() else {
                self.undo_to(0);
                return Outcome::Absent;
            };
            self.undo_to(choice.trail_length);
            next = self.take(program, text, choice);
        }
    }

    #[inline(always)]
    fn set(&mut self, register: usize, value: usize) {
        self.trail.push((register, std::mem::replace(&mut self.registers[register], value)));
    }

    #[inline(always)]
    fn undo_to(&mut self, length: usize) {
        while self.trail.len() > length
            && let Some((register, value)) = self.trail.pop()
        {
            self.registers[register] = value;
        }
    }

    #[inline(always)]
    fn offer(&mut self, way: Way, pc: usize, position: usize) {
        self.choices.push(Choice { way, pc: pc as u32, position, trail_length: self.trail.len() });
    }

    /// The pc and the position to go on from.
    #[inline(always)]
    fn take<U: Unit>(&mut self, program: &Program, text: &[U], choice: Choice) -> Option<(usize, usize)> {
        let (pc, position) = (choice.pc as usize, choice.position);
        let (position, limit) = match (choice.way, program.instructions[pc]) {
            (Way::AnotherTurn, Instruction::Loop { registers, body, .. }) => {
                self.begin_optional_turn(registers as usize, position);
                return Some((body as usize, position));
            }
            (Way::Shorter(least), _) => ((least..position).rfind(|&end| may_start(program, text, pc, end))?, least),
            (Way::Longer(most), _) if let Instruction::Run { class, .. } = program.instructions[pc - 1] => {
                let class = &program.classes[class as usize];
                let mut ends = (position + 1..most + 1).take_while(|&end| class.contains(text[end - 1].into()));
                (ends.find(|&end| may_start(program, text, pc, end))?, most)
            }
            _ => return Some((pc, position)),
        };
        if position != limit {
            self.choices.push(Choice { position, ..choice });
        }
        Some((pc, position))
    }

    #[inline(always)]
    fn begin_optional_turn(&mut self, registers: usize, position: usize) {
        self.set(registers, self.registers[registers] + 1);
        self.set(registers + 1, position);
    }

    /// Only loops make the state grow without bound. If there is no room, it leaves nothing more to try.
    #[cold]
    fn grow(&mut self, text_length: usize) -> bool {
        let (trail, choices) = (self.trail.len(), self.choices.len());
        self.next_check = trail + trail / 4;
        self.is_out_of_memory =
            make_room(&mut self.trail, trail / 2).and(make_room(&mut self.choices, choices / 2)).is_err();
        if self.is_out_of_memory {
            (self.trail, self.choices, self.start) = (Vec::new(), Vec::new(), text_length);
        }
        !self.is_out_of_memory
    }

    /// Runs until it succeeds, or must take another choice.
    #[inline(always)]
    fn advance<U: Unit>(&mut self, program: &Program, text: &[U], mut pc: usize, mut position: usize) -> bool {
        loop {
            pc += 1;
            match program.instructions[pc - 1] {
                Instruction::Character(code) if text.get(position).is_some_and(|&unit| unit.into() == code) => {
                    position += 1
                }
                Instruction::OneOf(class)
                    if text
                        .get(position)
                        .is_some_and(|&unit| program.classes[class as usize].contains(unit.into())) =>
                {
                    position += 1;
                }
                Instruction::Run { class, min, max, appetite } => {
                    let class = &program.classes[class as usize];
                    let (least, most) = (position + min as usize, text.len().min(position.saturating_add(bound(max))));
                    let wanted = &text[position..if appetite == Appetite::Lazy { least.min(most) } else { most }];
                    position += wanted.iter().position(|&unit| !class.contains(unit.into())).unwrap_or(wanted.len());
                    match appetite {
                        _ if position < least => return false,
                        Appetite::Greedy if position > least => self.offer(Way::Shorter(least), pc, position),
                        Appetite::Lazy if position < most => self.offer(Way::Longer(most), pc, position),
                        _ => {}
                    }
                }
                Instruction::At(place) if is_at(place, text, position) => {}
                Instruction::Either(target) if may_start(program, text, pc, position) => {
                    self.offer(Way::Resume, target as usize, position);
                }
                Instruction::Either(target) | Instruction::Jump(target) => pc = target as usize,
                Instruction::Mark(mark) => {
                    self.set(mark as usize, position);
                    if mark % 2 == 1 {
                        self.set(program.group_count * 2, mark as usize / 2 + 1);
                    }
                }
                Instruction::StartLoop { registers, test } => {
                    self.set(registers as usize, 0);
                    self.set(registers as usize + 1, UNSET);
                    pc = test as usize;
                }
                Instruction::Loop { .. } if self.trail.len() >= self.next_check && !self.grow(text.len()) => {
                    return false;
                }
                Instruction::Loop { registers, min, max, is_greedy, body } => {
                    let (registers, body) = (registers as usize, body as usize);
                    let turns = self.registers[registers];
                    // A turn that matched nothing would be repeated for ever.
                    let may_repeat = turns < bound(max) && self.registers[registers + 1] != position;
                    if turns < min as usize {
                        self.set(registers, turns + 1);
                        pc = body;
                    } else if may_repeat && is_greedy {
                        self.offer(Way::Resume, pc, position);
                        self.begin_optional_turn(registers, position);
                        pc = body;
                    } else if may_repeat {
                        self.offer(Way::AnotherTurn, pc - 1, position);
                    }
                }
                Instruction::Enter(registers) => {
                    self.registers[registers as usize..][..2].copy_from_slice(&[self.choices.len(), position]);
                }
                Instruction::Cut { registers, rewinds } => {
                    self.choices.truncate(self.registers[registers as usize]);
                    position = if rewinds { self.registers[registers as usize + 1] } else { position };
                }
                Instruction::Back(distance) if position >= distance as usize => position -= distance as usize,
                Instruction::SameAsGroup { group, folding } => {
                    let Some((start, end)) = self.span(group as usize) else { return false };
                    let is_same = |(&one, &other): (&U, &U)| folding.apply(one.into()) == folding.apply(other.into());
                    if !text[position..]
                        .get(..end - start)
                        .is_some_and(|next| next.iter().zip(&text[start..]).all(is_same))
                    {
                        return false;
                    }
                    position += end - start;
                }
                Instruction::UnlessGroup { group, target } => {
                    pc = if self.span(group as usize).is_some() { pc } else { target as usize };
                }
                Instruction::Succeed => {
                    self.end = position;
                    return position != self.forbidden_end && (self.anchor != Anchor::Both || position == text.len());
                }
                _ => return false,
            }
        }
    }
}

#[inline(always)]
fn bound(max: u32) -> usize {
    if max == UNBOUNDED { usize::MAX } else { max as usize }
}

#[inline(always)]
fn may_start<U: Unit>(program: &Program, text: &[U], pc: usize, position: usize) -> bool {
    program.starts[pc].as_ref().is_none_or(|starts| text.get(position).is_some_and(|&unit| starts.admit(unit.into())))
}

#[inline]
fn is_at<U: Unit>(place: u32, text: &[U], position: usize) -> bool {
    let [before, after] = [position.wrapping_sub(1), position].map(|index| text.get(index).map(|&unit| unit.into()));
    let is_boundary = |is_unicode| {
        before.is_some_and(|code| is_word(code, is_unicode)) != after.is_some_and(|code| is_word(code, is_unicode))
    };
    match place {
        0 | 2 => position == 0,
        1 => matches!(before, None | Some(0x0a)),
        3 | 8 | 10 => is_boundary(place == 10),
        4 | 9 | 11 => !is_boundary(place == 11),
        5 => after.is_none() || after == Some(0x0a) && position + 1 == text.len(),
        6 => matches!(after, None | Some(0x0a)),
        _ => after.is_none(),
    }
}
