//! What the JIT keeps for each instruction of a guest's program. It lives and dies with the program.
//!
//! Invariant: the words are two counters for each pc, then a word of lessons for each. No count reaches `COMPILED`.

use crate::jit::{jit, threshold};
use crate::object;

/// How hot each instruction of one [`Program`](crate::Program) is.
#[object(old, sealed)]
pub struct Counters {
    /// For each pc, the jumps to it and then the calls of it: a count, or `COMPILED` plus the index of an anchor. After
    /// all those, the lessons of each pc.
    counts: [u32],
}

pub(crate) const COMPILED: u32 = 1 << 31;

/// What running compiled code has shown about an instruction, for later traces to heed.
#[derive(Clone, Copy)]
pub(crate) enum Lesson {
    /// What it calls looks at its frame.
    FrameEscapes = 1,
    /// What it tries to promote keeps changing.
    Megamorphic = 2,
    /// So does what it insists on promoting.
    Erratic = 4,
    /// It asks whether that is so, and may then be traced another way.
    HeedsErratic = 8,
}

/// Above the lessons of the first instruction is the number of bridges that inlining the program has led to.
const BRIDGE: u32 = 1 << 8;

impl Counters {
    /// For a program whose pcs are below `count`.
    pub fn for_instructions(count: usize) -> Counters {
        jit().programs_made.update(|made| made + 1);
        Counters::new(count * 3)
    }

    #[inline(always)]
    pub(crate) fn index(pc: usize, is_call: bool) -> usize {
        pc * 2 + usize::from(is_call)
    }

    /// Whether it is compiled, or due to be.
    #[inline(always)]
    pub(crate) fn tick(self, index: usize) -> bool {
        let count = self.get(index);
        if count < threshold() {
            self.set(index, count + 1);
        }
        count >= threshold()
    }

    /// The number of its anchor's entry.
    #[inline]
    pub(crate) fn compiled(self, index: usize) -> Option<u32> {
        self.get(index).checked_sub(COMPILED)
    }

    /// With `None`, counting starts again.
    pub(crate) fn set_compiled(self, index: usize, entry: Option<u32>) {
        self.set(index, entry.map_or(0, |entry| COMPILED + entry));
    }

    fn lessons(self, pc: usize) -> usize {
        self.len() / 3 * 2 + pc
    }

    pub(crate) fn knows(self, pc: usize, lesson: Lesson) -> bool {
        self.get(self.lessons(pc)) & lesson as u32 != 0
    }

    /// Returns whether it is news.
    pub(crate) fn learn(self, pc: usize, lesson: Lesson) -> bool {
        let is_new = !self.knows(pc, lesson);
        self.set(self.lessons(pc), self.get(self.lessons(pc)) | lesson as u32);
        is_new
    }

    pub(crate) fn bridges_bred(self) -> u32 {
        self.get(self.lessons(0)) / BRIDGE
    }

    pub(crate) fn count_bridge(self) {
        let word = self.get(self.lessons(0));
        self.set(self.lessons(0), word.checked_add(BRIDGE).unwrap_or(word));
    }
}
