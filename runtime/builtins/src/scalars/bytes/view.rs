//! How a `memoryview` is stored. Invariant: it holds its object and offsets into it, never an address, since objects
//! move. An object that can be resized knows of each view of it that Python can see.

use super::formats::ItemKind;
use super::lending::Loan;
use super::memory::Memory;
use super::typed::TypedArray;
use sidewinder_core::builtin_handles;
use sidewinder_core::prelude::*;

#[object]
pub(in crate::scalars) struct MemoryView {
    /// What a [`Memory`] can be made of, and null once the view is released.
    pub owner: Value,
    /// Of the first item, in bytes.
    #[immutable]
    pub offset: i64,
    #[immutable]
    pub stride: i64,
    /// In items.
    #[immutable]
    pub length: usize,
    #[immutable]
    pub format: Str,
    #[immutable]
    pub kind: ItemKind,
    #[immutable]
    pub item_size: usize,
    #[immutable]
    pub is_readonly: bool,
    /// Zero until it is first needed. It outlasts a release, so that the view can still be found in a dict.
    pub cached_hash: i64,
    /// If it came from a `__buffer__` method.
    #[immutable]
    pub loan: Option<Loan>,
    /// Its extents, unless it has one dimension.
    pub shape: Option<Tuple>,
}

builtin_handles!(MemoryView "memoryview");

#[traced]
impl MemoryView {
    #[inline(always)]
    pub fn is_released(self) -> bool {
        self.owner().is_null()
    }

    /// Call it before using the owner, and again after anything that may run Python code.
    #[inline(always)]
    pub fn open(self) -> Result<MemoryView> {
        if self.is_released() {
            return Err(Type::ValueError.fixed_error("operation forbidden on released memoryview object"));
        }
        Ok(self)
    }

    #[inline(always)]
    pub fn source(self) -> Memory {
        let Some(source) = Memory::of(self.owner()) else { unreachable!("the view is open") };
        source
    }

    /// Where an item starts in the owner.
    #[inline(always)]
    pub fn place(self, index: usize) -> usize {
        (self.offset() + index as i64 * self.stride()) as usize
    }

    #[inline(always)]
    pub fn has_plain_bytes(self) -> bool {
        self.kind() == ItemKind::Unsigned && self.item_size() == 1
    }

    #[inline]
    pub fn item(self, index: usize) -> Result<Value> {
        if self.has_plain_bytes() {
            Ok(from_length(self.source().get(self.place(index)) as usize))
        } else {
            self.unpacked(index)
        }
    }

    #[residual(writes())]
    fn unpacked(self, index: usize) -> Result<Value> {
        let bits = self.item_bytes(index).rev().fold(0, |bits, byte| bits << 8 | u64::from(byte));
        Ok(self.kind().unpack(self.item_size(), bits))
    }
}

impl MemoryView {
    /// `value` if it is a view, or else one of all of it that the owner does not know of, for use at once.
    pub fn onto(value: Value) -> Result<Option<MemoryView>> {
        if let Some(view) = super::lending::view_in(value) {
            return Ok(Some(view));
        }
        let Some(memory) = Memory::of(value) else { return Ok(None) };
        let typed = TypedArray::of(value).map(|typed| (typed.letter(), typed.kind(), typed.item_size()));
        let (letter, kind, size) = typed.unwrap_or((b'B', ItemKind::Unsigned, 1));
        let format = Str::character(if letter == b'u' { b'w' } else { letter }.into());
        let (length, is_readonly) = (memory.size() / size, !memory.is_mutable());
        Ok(Some(MemoryView::new(value, 0, size as i64, length, format, kind, size, is_readonly, 0, None, None)))
    }

    fn exported(self) -> Result<MemoryView> {
        self.source().add_view(self)?;
        self.loan().into_iter().for_each(|loan| loan.set_view_count(loan.view_count() + 1));
        Ok(self)
    }

    fn part(self, selection: Selection, is_readonly: bool, loan: Option<Loan>) -> Result<MemoryView> {
        let offset = if selection.count == 0 { 0 } else { self.place(selection.start as usize) as i64 };
        // A stride that overflows belongs to a view of at most one item, and is never followed.
        let (stride, length) = (self.stride().wrapping_mul(selection.step), selection.count);
        let (format, kind, size) = (self.format(), self.kind(), self.item_size());
        MemoryView::new(self.owner(), offset, stride, length, format, kind, size, is_readonly, 0, loan, self.shape())
            .exported()
    }

    fn everything(self) -> Selection {
        Selection { start: 0, step: 1, count: self.length() }
    }

    pub fn select(self, selection: Selection, is_readonly: bool) -> Result<MemoryView> {
        self.part(selection, is_readonly, self.loan())
    }

    pub fn duplicate(self, is_readonly: bool) -> Result<MemoryView> {
        self.open()?.select(self.everything(), is_readonly)
    }

    pub fn on_loan(self, loan: Loan) -> Result<MemoryView> {
        self.part(self.everything(), self.is_readonly(), Some(loan))
    }

    /// The view is contiguous, and its size a multiple of `size`.
    pub fn reinterpret(self, format: Str, kind: ItemKind, size: usize) -> Result<MemoryView> {
        let (length, is_readonly) = (self.size() / size, self.is_readonly());
        MemoryView::new(
            self.owner(),
            self.offset(),
            size as i64,
            length,
            format,
            kind,
            size,
            is_readonly,
            0,
            self.loan(),
            None,
        )
        .exported()
    }

    /// In bytes.
    pub fn size(self) -> usize {
        self.length() * self.item_size()
    }

    pub fn is_contiguous(self) -> bool {
        self.length() == 1 || self.stride() == self.item_size() as i64
    }

    pub fn require_contiguous(self) -> Result<()> {
        let complaint = || Type::BufferError.error("memoryview: underlying buffer is not C-contiguous");
        self.open()?.is_contiguous().then_some(()).ok_or_else(complaint)
    }

    pub fn has_byte_format(self) -> bool {
        self.item_size() == 1 && self.kind() != ItemKind::Truth
    }

    fn item_bytes(self, index: usize) -> impl DoubleEndedIterator<Item = u8> {
        let (source, first) = (self.source(), self.place(index));
        (first..first + self.item_size()).map(move |place| source.get(place))
    }

    pub fn to_vec(self) -> Vec<u8> {
        if self.is_contiguous() {
            return self.source().read(self.place(0)..self.place(0) + self.size()).into_owned();
        }
        (0..self.length()).flat_map(|index| self.item_bytes(index)).collect()
    }
}
