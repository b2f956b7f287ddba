//! The matcher's instructions, and their translation from the code that `re` emits.
//!
//! Invariant: all the state that backtracking must undo is in registers. The first are the bounds of the groups, the next is
//! `lastindex`, and each loop, atomic group and lookaround has a pair of its own.

use crate::characters::{CharacterClass, Folding, Item};
use crate::starts::{self, Prefix, Starts};
use std::cell::OnceCell;

pub const UNBOUNDED: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Appetite {
    Greedy,
    Lazy,
    Possessive,
}

#[derive(Clone, Copy)]
pub enum Instruction {
    Character(u32),
    OneOf(u32),
    /// A run of characters of one class.
    Run {
        class: u32,
        min: u32,
        max: u32,
        appetite: Appetite,
    },
    /// One of `re`'s `ATCODES`.
    At(u32),
    /// Goes on, and if that fails, tries from the target.
    Either(u32),
    Jump(u32),
    Mark(u32),
    /// The registers count the turns of a loop, and hold where its last optional turn began.
    StartLoop {
        registers: u32,
        test: u32,
    },
    Loop {
        registers: u32,
        min: u32,
        max: u32,
        is_greedy: bool,
        body: u32,
    },
    /// Notes how many choices are open, and the position.
    Enter(u32),
    /// Drops the choices that were made since its `Enter`, and may return to that one's position.
    Cut {
        registers: u32,
        rewinds: bool,
    },
    Back(u32),
    SameAsGroup {
        group: u32,
        folding: Folding,
    },
    UnlessGroup {
        group: u32,
        target: u32,
    },
    Fail,
    Succeed,
}

pub struct Program {
    pub instructions: Vec<Instruction>,
    pub classes: Vec<CharacterClass>,
    /// For the first instruction, and those that follow an `Either` or a `Run`: what the next character must be.
    pub starts: Vec<Option<Box<Starts>>>,
    /// Only a search of a long text works it out.
    prefix: OnceCell<Option<Box<Prefix>>>,
    pub group_count: usize,
    pub register_count: usize,
    pub min_length: usize,
}

/// `re`'s `OPCODES`.
#[rustfmt::skip]
mod op {
    pub const FAILURE: u32 = 0; pub const SUCCESS: u32 = 1; pub const ANY: u32 = 2; pub const ANY_ALL: u32 = 3;
    pub const ASSERT: u32 = 4; pub const ASSERT_NOT: u32 = 5; pub const AT: u32 = 6; pub const BRANCH: u32 = 7;
    pub const CATEGORY: u32 = 8; pub const CHARSET: u32 = 9; pub const BIGCHARSET: u32 = 10; pub const GROUPREF: u32 = 11;
    pub const GROUPREF_EXISTS: u32 = 12; pub const IN: u32 = 13; pub const INFO: u32 = 14; pub const JUMP: u32 = 15;
    pub const LITERAL: u32 = 16; pub const MARK: u32 = 17; pub const MAX_UNTIL: u32 = 18; pub const MIN_UNTIL: u32 = 19;
    pub const NOT_LITERAL: u32 = 20; pub const NEGATE: u32 = 21; pub const RANGE: u32 = 22; pub const REPEAT: u32 = 23;
    pub const REPEAT_ONE: u32 = 24; pub const MIN_REPEAT_ONE: u32 = 26; pub const ATOMIC_GROUP: u32 = 27;
    pub const POSSESSIVE_REPEAT: u32 = 28; pub const POSSESSIVE_REPEAT_ONE: u32 = 29; pub const RANGE_UNI_IGNORE: u32 = 42;
    /// From here on come these four, ignoring case as ASCII, the locale and Unicode do.
    pub const FIRST_IGNORING: u32 = 30;
    pub const IGNORING: [u32; 4] = [GROUPREF, IN, LITERAL, NOT_LITERAL];
}

impl Program {
    /// In bytes, roughly.
    pub fn size(&self) -> usize {
        let starts = self.starts.iter().flatten().count() * size_of::<Starts>();
        size_of_val(&*self.instructions) + size_of_val(&*self.classes) + starts
    }

    pub fn prefix(&self) -> Option<&Prefix> {
        self.prefix.get_or_init(|| Prefix::of(self)).as_deref()
    }

    /// `None` if `code` is malformed.
    pub fn translate(code: &[u32], group_count: usize) -> Option<Program> {
        let register_count = group_count.checked_mul(2)? + 1;
        let (instructions, classes, starts, prefix) = Default::default();
        let program = Program { instructions, classes, starts, prefix, group_count, register_count, min_length: 0 };
        let mut translator = Translator { code, position: 0, program };
        translator.block(op::SUCCESS)?;
        translator.emit(Instruction::Succeed);
        translator.program.starts = starts::analyze(&translator.program);
        Some(translator.program)
    }
}

struct Translator<'a> {
    code: &'a [u32],
    position: usize,
    program: Program,
}

impl<'a> Translator<'a> {
    fn words(&mut self, count: usize) -> Option<&'a [u32]> {
        self.position += count;
        self.code.get(self.position - count..self.position)
    }

    fn word(&mut self) -> Option<u32> {
        Some(self.words(1)?[0])
    }

    fn here(&self) -> u32 {
        self.program.instructions.len() as u32
    }

    fn emit(&mut self, instruction: Instruction) -> usize {
        self.program.instructions.push(instruction);
        self.program.instructions.len() - 1
    }

    /// Points the instruction at `pc` to the next one that is emitted.
    fn land(&mut self, pc: usize) {
        use Instruction::{Either, Jump, StartLoop, UnlessGroup};
        let here = self.here();
        match &mut self.program.instructions[pc] {
            Either(target) | Jump(target) | StartLoop { test: target, .. } | UnlessGroup { target, .. } => {
                *target = here
            }
            _ => unreachable!("it has no target"),
        }
    }

    fn register_pair(&mut self) -> u32 {
        self.program.register_count += 2;
        self.program.register_count as u32 - 2
    }

    /// Translates up to `end`, or up to an operation that closes a construct.
    fn sequence(&mut self, end: usize) -> Option<()> {
        while self.position < end
            && ![op::SUCCESS, op::JUMP, op::MAX_UNTIL, op::MIN_UNTIL].contains(self.code.get(self.position)?)
        {
            self.operation()?;
        }
        Some(())
    }

    fn block(&mut self, closer: u32) -> Option<()> {
        self.sequence(usize::MAX)?;
        (self.word()? == closer).then_some(())
    }

    fn group(&mut self) -> Option<u32> {
        self.word().filter(|&group| (group as usize) < self.program.group_count)
    }

    /// The next operation as it is when case matters, and how it ignores case: not at all, or as ASCII, the locale or Unicode.
    fn opcode(&mut self) -> Option<(u32, usize)> {
        Some(match self.word()? {
            code @ op::FIRST_IGNORING..op::RANGE_UNI_IGNORE => {
                let index = (code - op::FIRST_IGNORING) as usize;
                (op::IGNORING[index % 4], 1 + index / 4)
            }
            plain => (plain, 0),
        })
    }

    fn operation(&mut self) -> Option<()> {
        let start = self.position;
        let instruction = match self.opcode()? {
            (op::FAILURE, _) => Instruction::Fail,
            (op::LITERAL, 0) => Instruction::Character(self.word()?),
            (op::AT, _) => Instruction::At(self.word()?),
            (op::MARK, _) => {
                Instruction::Mark(self.word().filter(|&mark| (mark as usize) < self.program.group_count * 2)?)
            }
            (op::GROUPREF, case) => Instruction::SameAsGroup { group: self.group()?, folding: FOLDINGS[case] },
            (op::INFO, _) => {
                let length = self.word()?.checked_sub(1)?;
                self.program.min_length = *self.words(length as usize)?.get(1)? as usize;
                return Some(());
            }
            (op::BRANCH, _) => return self.branch(),
            (op::GROUPREF_EXISTS, _) => return self.conditional(),
            (op::REPEAT_ONE, _) => self.run(Appetite::Greedy)?,
            (op::MIN_REPEAT_ONE, _) => self.run(Appetite::Lazy)?,
            (op::POSSESSIVE_REPEAT_ONE, _) => self.run(Appetite::Possessive)?,
            (op::REPEAT, _) => return self.repeat(|this| this.sequence(usize::MAX)),
            (op::POSSESSIVE_REPEAT, _) => {
                return self.atomically(false, |this| {
                    this.repeat(|this| this.atomically(false, |this| this.sequence(usize::MAX)))
                });
            }
            (op::ATOMIC_GROUP, _) => {
                return self.atomically(false, |this| this.word().and_then(|_| this.block(op::SUCCESS)));
            }
            (op::ASSERT, _) => return self.atomically(true, Self::lookaround),
            (op::ASSERT_NOT, _) => return self.negative_lookaround(),
            _ => {
                self.position = start;
                Instruction::OneOf(self.class()?)
            }
        };
        self.emit(instruction);
        Some(())
    }

    fn branch(&mut self) -> Option<()> {
        let mut exits = Vec::new();
        while self.word()? != 0 {
            let choice = self.emit(Instruction::Either(0));
            self.block(op::JUMP)?;
            self.word()?;
            exits.push(self.emit(Instruction::Jump(0)));
            self.land(choice);
        }
        self.emit(Instruction::Fail);
        exits.into_iter().for_each(|exit| self.land(exit));
        Some(())
    }

    fn conditional(&mut self) -> Option<()> {
        let (start, group) = (self.position, self.group()?);
        let (end, mut pending) =
            (start + self.word()? as usize, self.emit(Instruction::UnlessGroup { group, target: 0 }));
        self.sequence(end)?;
        if self.position < end {
            let end = self.position + 1 + self.words(2)?[1] as usize;
            let exit = self.emit(Instruction::Jump(0));
            self.land(std::mem::replace(&mut pending, exit));
            self.sequence(end)?;
        }
        self.land(pending);
        Some(())
    }

    fn run(&mut self, appetite: Appetite) -> Option<Instruction> {
        let &[_, min, max] = self.words(3)? else { return None };
        let class = self.class()?;
        (self.word()? == op::SUCCESS).then_some(Instruction::Run { class, min, max, appetite })
    }

    fn repeat(&mut self, body: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        let &[_, min, max] = self.words(3)? else { return None };
        let registers = self.register_pair();
        let start = self.emit(Instruction::StartLoop { registers, test: 0 });
        body(self)?;
        self.land(start);
        let is_greedy = self.word()? != op::MIN_UNTIL;
        self.emit(Instruction::Loop { registers, min, max, is_greedy, body: start as u32 + 1 });
        Some(())
    }

    fn atomically(&mut self, rewinds: bool, body: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        let registers = self.register_pair();
        self.emit(Instruction::Enter(registers));
        body(self)?;
        self.emit(Instruction::Cut { registers, rewinds });
        Some(())
    }

    fn lookaround(&mut self) -> Option<()> {
        if let distance @ 1.. = self.words(2)?[1] {
            self.emit(Instruction::Back(distance));
        }
        self.block(op::SUCCESS)
    }

    /// If the body matches, the cut drops the way round it as well.
    fn negative_lookaround(&mut self) -> Option<()> {
        let way_round = self.here() as usize + 1;
        self.atomically(false, |this| {
            this.emit(Instruction::Either(0));
            this.lookaround()
        })?;
        self.emit(Instruction::Fail);
        self.land(way_round);
        Some(())
    }

    /// An operation that matches one character.
    fn class(&mut self) -> Option<u32> {
        let (opcode, case) = self.opcode()?;
        let (items, is_negated) = match opcode {
            op::FAILURE | op::ANY_ALL => (Vec::new(), opcode == op::ANY_ALL),
            op::ANY => (vec![Item::Range(0x0a, 0x0a)], true),
            op::LITERAL | op::NOT_LITERAL => (vec![self.item(op::LITERAL)?], opcode == op::NOT_LITERAL),
            op::CATEGORY => (vec![self.item(opcode)?], false),
            op::IN => self.set()?,
            _ => return None,
        };
        self.program.classes.push(match case {
            BY_LOCALE => CharacterClass::of_either_case(items, is_negated),
            _ => CharacterClass::new(items, is_negated, FOLDINGS[case]),
        });
        Some(self.program.classes.len() as u32 - 1)
    }

    fn set(&mut self) -> Option<(Vec<Item>, bool)> {
        let (mut items, mut is_negated) = (Vec::new(), false);
        self.word()?;
        loop {
            match self.word()? {
                op::FAILURE => return Some((items, is_negated)),
                op::NEGATE => is_negated = true,
                opcode => items.push(self.item(opcode)?),
            }
        }
    }

    fn item(&mut self, opcode: u32) -> Option<Item> {
        Some(match opcode {
            op::LITERAL => self.word().map(|code| Item::Range(code, code))?,
            op::RANGE => Item::Range(self.word()?, self.word()?),
            op::RANGE_UNI_IGNORE => Item::CaselessRange(self.word()?, self.word()?),
            op::CATEGORY => Item::Category(self.word()?),
            op::CHARSET => Item::Bitmap(self.words(BLOCK_WORDS)?.to_vec()),
            op::BIGCHARSET => {
                let count = self.word()? as usize;
                let (numbers, blocks) = (self.words(64)?, self.words(count * BLOCK_WORDS)?);
                let numbers = numbers.iter().flat_map(|word| word.to_ne_bytes());
                let chosen: Option<Vec<_>> =
                    numbers.map(|number| blocks.chunks(BLOCK_WORDS).nth(number.into())).collect();
                Item::Bitmap(chosen?.concat())
            }
            _ => return None,
        })
    }
}

/// A block has a bit for each of 256 characters.
const BLOCK_WORDS: usize = 8;
const BY_LOCALE: usize = 2;
const FOLDINGS: [Folding; 4] = [Folding::None, Folding::Ascii, Folding::Ascii, Folding::Unicode];
