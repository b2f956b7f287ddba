//! Objects that never move. Invariant: each cell of a page holds an object, or has a zero header and is on the free
//! list of its size class.

use crate::handle::Reference;
use crate::header::MARKED;
use crate::nursery::POISON;
use std::alloc::{Layout, alloc, alloc_zeroed, dealloc, handle_alloc_error};
use std::ptr::null_mut;

const PAGE: Layout = Layout::new::<[u64; 4096]>();
/// Bigger objects get an allocation of their own.
const MAX_CELL: usize = 1024;
/// Up to here there is a class for each multiple of 8, and beyond it for each multiple of 64.
const MAX_EXACT_CELL: usize = 256;

#[repr(C)]
struct FreeCell {
    header: u64,
    next: *mut FreeCell,
}

struct SizeClass {
    pages: Vec<*mut u8>,
    free: *mut FreeCell,
}

pub(crate) struct OldSpace {
    /// Indexed by cell size in words.
    classes: Vec<SizeClass>,
    large: Vec<(*mut u8, Layout)>,
    /// In use, including garbage not yet swept.
    pub bytes: usize,
}

#[inline(always)]
fn cell_size(size: usize) -> usize {
    if size <= MAX_EXACT_CELL { size.max(size_of::<FreeCell>()) } else { size.next_multiple_of(64) }
}

fn cells(page: *mut u8, size: usize) -> impl DoubleEndedIterator<Item = *mut FreeCell> {
    (0..PAGE.size() / size).map(move |index| page.wrapping_add(index * size).cast())
}

impl OldSpace {
    pub fn new() -> OldSpace {
        let classes = (0..=MAX_CELL / 8).map(|_| SizeClass { pages: Vec::new(), free: null_mut() }).collect();
        OldSpace { classes, large: Vec::new(), bytes: 0 }
    }

    /// Uninitialized memory, which must become an object before the next sweep. `None` if the system refuses it.
    #[inline(always)]
    pub fn allocate(&mut self, size: usize) -> Option<*mut u8> {
        if size > MAX_CELL {
            return self.allocate_large(size, alloc);
        }
        let size = cell_size(size);
        let class = &mut self.classes[size / 8];
        if class.free.is_null() {
            class.grow(size);
        }
        let cell = class.free;
        // SAFETY: the free list holds free cells.
        class.free = unsafe { (*cell).next };
        self.bytes += size;
        Some(cell.cast())
    }

    pub fn allocate_zeroed(&mut self, size: usize) -> Option<*mut u8> {
        if size > MAX_CELL {
            return self.allocate_large(size, alloc_zeroed);
        }
        // SAFETY: the cell has at least this size.
        self.allocate(size).inspect(|cell| unsafe { cell.write_bytes(0, size) })
    }

    fn allocate_large(&mut self, size: usize, allocator: unsafe fn(Layout) -> *mut u8) -> Option<*mut u8> {
        let layout = Layout::from_size_align(size, 8).ok()?;
        // SAFETY: the size is not zero.
        let start = Some(unsafe { allocator(layout) }).filter(|start| !start.is_null())?;
        self.large.push((start, layout));
        self.bytes += size;
        Some(start)
    }

    /// Frees the unmarked objects and unmarks the rest.
    pub fn sweep(&mut self, poison: bool) {
        self.bytes = 0;
        for (words, class) in self.classes.iter_mut().enumerate() {
            self.bytes += class.sweep(words * 8, poison);
        }
        self.large.retain(|&(start, layout)| {
            // SAFETY: the list holds objects, each in an allocation with this layout.
            unsafe {
                let alive = survives(start, layout.size(), poison);
                if alive {
                    self.bytes += layout.size()
                } else {
                    dealloc(start, layout)
                }
                alive
            }
        });
    }
}

impl SizeClass {
    #[cold]
    fn grow(&mut self, size: usize) {
        // SAFETY: the size is not zero.
        let page = unsafe { alloc(PAGE) };
        if page.is_null() {
            handle_alloc_error(PAGE);
        }
        self.pages.push(page);
        for cell in cells(page, size).rev() {
            // SAFETY: the cell is inside the new page.
            unsafe { cell.write(FreeCell { header: 0, next: self.free }) };
            self.free = cell;
        }
    }

    /// Returns the bytes still in use.
    fn sweep(&mut self, size: usize, poison: bool) -> usize {
        let (mut free, mut total) = (null_mut(), 0);
        self.pages.retain(|&page| {
            let (free_elsewhere, mut used) = (free, 0);
            for cell in cells(page, size).rev() {
                // SAFETY: the module's invariant.
                unsafe {
                    if (*cell).header != 0 && survives(cell.cast(), size, poison) {
                        used += size;
                    } else {
                        cell.write(FreeCell { header: 0, next: free });
                        free = cell;
                    }
                }
            }
            if used == 0 {
                free = free_elsewhere;
                // SAFETY: `grow` allocated it, and no free list leads into it any more.
                unsafe { dealloc(page, PAGE) };
            }
            total += used;
            used != 0
        });
        self.free = free;
        total
    }
}

/// Unmarks a marked object, or destroys an unmarked one.
///
/// # Safety
/// An object occupies the `size` bytes at `start`, and marking is complete.
#[inline(always)]
unsafe fn survives(start: *mut u8, size: usize, poison: bool) -> bool {
    // SAFETY: the caller's promise. Nothing refers to an unmarked object.
    unsafe {
        let object = Reference::at(start);
        if object.has_flag(MARKED) {
            object.set_flag(MARKED, false);
            return true;
        }
        if let Some(destructor) = object.layout().destructor {
            destructor(object);
        }
        if poison {
            start.write_bytes(POISON, size);
        }
    }
    false
}
