//! Objects that never move. A *span* is a run of pages, cut into cells of one size or holding one large object.
//!
//! Invariant: in a span that has been swept, a cell is free unless `survivors` has its bit, or its size class has gone
//! past it. So there are no free lists, and sweeping a span only counts bits.

mod bitmap;
mod pages;

pub(crate) use bitmap::{Bitmap, Bits};

use crate::barrier::has_dirty_card;
use crate::handle::Reference;
use crate::nursery::POISON;
use pages::{PAGE, Pages};
use std::io;
use std::ops::Range;

/// Bigger objects get a span of their own.
const MAX_CELL: usize = 16 << 10;
/// Up to here there is a class for each multiple of 8, and beyond it eight for each doubling.
const MAX_EXACT_CELL: usize = 256;
const LEAST_SPAN: usize = 32 << 10;
/// How many spans an allocation sweeps in search of room, before it takes new pages.
const SWEPT_ON_DEMAND: usize = 32;
/// What sweeping a span, and releasing a byte, cost in the marker's units.
const SWEEP_EFFORT: usize = 256;
const RELEASED_PER_EFFORT: usize = 8;

#[derive(Clone)]
struct Span {
    pages: Range<usize>,
    cell_size: usize,
}

#[derive(Default)]
struct SizeClass {
    /// Free cells in a row.
    run: Range<usize>,
    /// The rest of their span.
    unsearched: Range<usize>,
    /// Swept spans that have free cells.
    partial: Vec<Range<usize>>,
}

pub(crate) struct OldSpace {
    pages: Pages,
    /// The marks of the major collection in progress, and of the one before.
    marks: Bitmap,
    survivors: Bitmap,
    /// Indexed by `class_of`.
    classes: Vec<SizeClass>,
    spans: Vec<Span>,
    unswept: Vec<Span>,
    /// In use, and until the sweep ends, also what it will free.
    pub bytes: usize,
    /// How much of `bytes` the sweep has yet to find alive.
    unconfirmed: usize,
    /// Ever.
    pub allocated: u64,
    poisons: bool,
}

/// Returns the class's index, and the size of its cells.
#[inline(always)]
const fn class_of(size: usize) -> (usize, usize) {
    if size <= MAX_EXACT_CELL {
        let size = if size < bitmap::GRANULE { bitmap::GRANULE } else { size };
        return (size / 8, size);
    }
    let doubling = (size - 1).ilog2();
    let steps = size.div_ceil(1 << (doubling - 3));
    (MAX_EXACT_CELL / 8 + (doubling - MAX_EXACT_CELL.ilog2()) as usize * 8 + steps - 8, steps << (doubling - 3))
}

impl OldSpace {
    /// It may get less than `capacity`.
    pub fn new(capacity: usize, poisons: bool) -> io::Result<OldSpace> {
        let pages = Pages::new(capacity)?;
        Ok(OldSpace {
            marks: Bitmap::new(pages.addresses())?,
            survivors: Bitmap::new(pages.addresses())?,
            pages,
            classes: (0..=class_of(MAX_CELL).0).map(|_| SizeClass::default()).collect(),
            spans: Vec::new(),
            unswept: Vec::new(),
            bytes: 0,
            unconfirmed: 0,
            allocated: 0,
            poisons,
        })
    }

    pub fn addresses(&self) -> Range<usize> {
        self.pages.addresses()
    }

    /// The address space that it takes.
    pub fn reserved(&self) -> usize {
        self.addresses().len() + self.marks.reserved() + self.survivors.reserved()
    }

    /// To about `size` bytes, or what it is using.
    pub fn shrink(&mut self, size: usize) {
        self.pages.shrink(size);
        for bitmap in [&mut self.marks, &mut self.survivors] {
            // SAFETY: views are asked only about objects, and none will ever lie in what has been given up.
            unsafe { bitmap.shrink(self.pages.addresses().len()) };
        }
    }

    pub fn footprint(&self) -> usize {
        self.pages.footprint()
    }

    /// Good until the sweep begins.
    pub fn marks(&self) -> Bits {
        self.marks.bits
    }

    /// Returns the start, and whether the memory is zeroed. `None` if there is no room.
    #[inline(always)]
    pub fn allocate(&mut self, size: usize) -> Option<(*mut u8, bool)> {
        if size > MAX_CELL {
            return self.allocate_large(size);
        }
        let (class, cell_size) = class_of(size);
        if self.classes[class].run.is_empty() {
            self.refill(class, cell_size)?;
        }
        let run = &mut self.classes[class].run;
        run.start += cell_size;
        Some(((run.start - cell_size) as *mut u8, false))
    }

    #[inline(never)]
    fn allocate_large(&mut self, size: usize) -> Option<(*mut u8, bool)> {
        let size = size.next_multiple_of(PAGE);
        self.sweep(&mut (SWEPT_ON_DEMAND * SWEEP_EFFORT));
        let (start, is_zeroed) = self.new_span(size, size)?;
        self.count_allocation(size);
        Some((start as *mut u8, is_zeroed))
    }

    fn new_span(&mut self, size: usize, cell_size: usize) -> Option<(usize, bool)> {
        self.pages.allocate(size).inspect(|&(start, _)| self.spans.push(Span { pages: start..start + size, cell_size }))
    }

    fn count_allocation(&mut self, size: usize) {
        self.bytes += size;
        self.allocated += size as u64;
    }

    #[inline(never)]
    fn refill(&mut self, class: usize, cell_size: usize) -> Option<()> {
        if self.classes[class].partial.is_empty() {
            self.sweep(&mut (SWEPT_ON_DEMAND * SWEEP_EFFORT));
        }
        let run = self.classes[class].next_run(cell_size, self.survivors.bits).or_else(|| {
            let size = LEAST_SPAN.max(cell_size * 8);
            self.new_span(size, cell_size).map(|(start, _)| start..start + size / cell_size * cell_size)
        })?;
        self.count_allocation(run.len());
        self.classes[class].run = run;
        Some(())
    }

    /// Every object that is alive has been marked.
    pub fn begin_sweep(&mut self) {
        std::mem::swap(&mut self.marks, &mut self.survivors);
        std::mem::swap(&mut self.spans, &mut self.unswept);
        self.classes.fill_with(SizeClass::default);
        self.unconfirmed = self.bytes;
    }

    /// Returns whether it has finished.
    pub fn sweep(&mut self, budget: &mut usize) -> bool {
        while *budget > 0
            && let Some(span) = self.unswept.pop()
        {
            self.sweep_span(span);
            *budget = budget.saturating_sub(SWEEP_EFFORT);
        }
        self.unswept.is_empty()
    }

    pub fn end_sweep(&mut self) {
        self.bytes -= std::mem::take(&mut self.unconfirmed);
    }

    fn sweep_span(&mut self, mut span: Span) {
        let (Span { pages, cell_size }, survivors) = (span.clone(), self.survivors.bits);
        let cells = pages.start..pages.end - pages.len() % cell_size;
        let starts = pages.start..if cell_size > MAX_CELL { pages.start + PAGE } else { pages.end };
        self.marks.bits.clear(&starts);
        if self.poisons {
            let dead = cells.clone().step_by(cell_size).filter(|&cell| !survivors.get(cell));
            // SAFETY: nothing refers to a cell that was not marked.
            dead.for_each(|cell| unsafe { (cell as *mut u8).write_bytes(POISON, cell_size) });
        }
        let count = survivors.count(&starts);
        if count == 0 {
            return self.pages.free(pages);
        } else if cell_size > MAX_CELL {
            self.trim(&mut span);
        } else if count * cell_size < cells.len() {
            self.classes[class_of(cell_size).0].partial.push(cells);
        }
        self.unconfirmed -= count * span.cell_size;
        self.spans.push(span);
    }

    /// Frees the pages that a large object has given up by shrinking.
    fn trim(&mut self, span: &mut Span) {
        // SAFETY: the span holds one object, which has survived.
        let object = unsafe { Reference::at(span.pages.start as *mut u8) };
        let size = object.size(object.layout()).max(MAX_CELL + 1).next_multiple_of(PAGE);
        let spare = span.pages.start + size..span.pages.end;
        // The barrier would take a dirty card for that of the pages' next owner, and never remember it.
        if size < span.cell_size && !has_dirty_card(spare.clone()) {
            self.pages.free(spare);
            *span = Span { pages: span.pages.start..span.pages.start + size, cell_size: size };
        }
    }

    /// Where the objects start that the last sweep found alive. Good until the next one begins.
    pub fn survivors(&self) -> impl Iterator<Item = usize> + use<> {
        let (spans, survivors) = (self.spans.clone(), self.survivors.bits);
        let cells = |Span { pages, cell_size }| (pages.start..pages.end - pages.len() % cell_size).step_by(cell_size);
        spans.into_iter().flat_map(cells).filter(move |&cell| survivors.get(cell))
    }

    /// Returns free pages to the system until no more than `allowance` bytes are held. Says whether it has finished.
    pub fn release(&mut self, allowance: usize, budget: usize) -> bool {
        self.pages.allowance = allowance;
        self.pages.release_excess(budget.saturating_mul(RELEASED_PER_EFFORT))
    }
}

impl SizeClass {
    fn next_run(&mut self, cell_size: usize, survivors: Bits) -> Option<Range<usize>> {
        loop {
            let end = self.unsearched.end;
            let mut cells = self.unsearched.clone().step_by(cell_size);
            if let Some(start) = cells.find(|&cell| !survivors.get(cell)) {
                self.unsearched.start = cells.find(|&cell| survivors.get(cell)).unwrap_or(end);
                return Some(start..self.unsearched.start);
            }
            self.unsearched = 0..0;
            self.unsearched = self.partial.pop()?;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::barrier::{CARD_SIZE, MAX_UNCARDED_SIZE};

    #[test]
    fn each_size_has_a_class_that_wastes_little() {
        let mut previous = class_of(8);
        for size in (16..=MAX_CELL).step_by(8) {
            let (class, cell_size) = class_of(size);
            assert!(size <= cell_size && cell_size <= size + size / 8 && class_of(cell_size) == (class, cell_size));
            assert!((class, cell_size) == previous || class == previous.0 + 1);
            assert!(size <= MAX_UNCARDED_SIZE || cell_size % CARD_SIZE == 0 && cell_size * 8 % PAGE == 0);
            previous = (class, cell_size);
        }
    }
}
