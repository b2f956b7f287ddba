//! Making, describing, converting and releasing a `memoryview`.

use super::binary::{Binary, fixed};
use super::lending::{self, WRITABLE};
use super::shapes::{MAX_DIMENSIONS, tuple_of};
use super::view::MemoryView;
use super::{formats, hexadecimal, sequence};
use crate::classes::address;
use sidewinder_core::prelude::*;

pub(super) const METHODS: &[Definition] = definitions![
    new,
    from_flags,
    buffer,
    release_buffer,
    parameterized,
    repr,
    hash,
    release,
    enter,
    exit,
    tobytes,
    hex,
    toreadonly,
    cast,
    obj,
    nbytes,
    readonly,
    itemsize,
    item_format,
    ndim,
    shape,
    strides,
    suboffsets,
    contiguous,
    c_contiguous,
    f_contiguous,
];

/// More bits of `inspect.BufferFlags` that a view of one dimension can fail to meet.
const STRIDES: i64 = 0x10;
const ANY_CONTIGUITY: i64 = 0x20 | 0x40 | 0x80;

fn view_onto(object: Value) -> Result<MemoryView> {
    let complaint = || Type::TypeError.error_about("memoryview: a bytes-like object is required, not '{}'", object);
    MemoryView::onto(object)?.ok_or_else(complaint)?.open()
}

/// `memoryview(object)`.
#[collects]
pub fn view_of(cx: Cx, object: Value) -> Result<Value> {
    let flags = lending::FULL_READ_ONLY;
    from_flags(cx, class_for::<MemoryView>(), object, flags).map(MemoryView::value)
}

#[builtin(static_method, name = "__new__")]
fn new(cx: Cx, class: Class, #[named] object_: Value) -> Result<Value> {
    record_for::<MemoryView>(class)?;
    view_of(cx, object_)
}

#[builtin(class_method, name = "_from_flags")]
fn from_flags(cx: Cx, _class: Class, #[named] object_: Value, #[named] flags: i64) -> Result<MemoryView> {
    let is_overridden = || lending::method_of(object_).is_some_and(|method| Builtin::of(method).is_none());
    if let Some(view) = lending::view_in(object_) {
        return view.duplicate(view.is_readonly());
    } else if super::memory::Memory::of(object_).is_some() && (class_of(object_).is_builtin() || !is_overridden()) {
        return buffer(object_, flags);
    }
    lending::borrow(cx, object_, flags)?.map_or_else(|| view_onto(object_), Ok)
}

#[builtin(name = "__buffer__")]
pub(super) fn buffer(this: Value, flags: i64) -> Result<MemoryView> {
    let view = view_onto(this)?;
    if flags & WRITABLE != 0 && view.is_readonly() {
        let is_view = view.value() == this;
        let complaint =
            if is_view { "memoryview: underlying buffer is not writable" } else { "Object is not writable." };
        return Err(Type::BufferError.error(complaint));
    } else if flags & STRIDES == 0 || flags & ANY_CONTIGUITY != 0 {
        view.require_contiguous()?;
    }
    view.duplicate(view.is_readonly())
}

#[builtin(name = "__release_buffer__")]
pub(super) fn release_buffer(cx: Cx, this: Value, view: Value) -> Result<()> {
    let view = MemoryView::of(view).ok_or_else(|| Type::TypeError.error("expected a memoryview object"))?;
    if !view.is_released() && view.owner() != MemoryView::of(this).map_or(this, MemoryView::owner) {
        return Err(Type::ValueError.error("memoryview's buffer is not this object"));
    }
    release(cx, view);
    Ok(())
}

#[builtin(class_method, name = "__class_getitem__")]
fn parameterized(cx: Cx, this: Class, parameters: Value) -> Result<Value> {
    let make_alias = Type::List.class().special(Name::ClassGetItem).expect("`list` is generic");
    call_2(cx, make_alias, this.value(), parameters)
}

#[builtin(name = "__repr__")]
fn repr(this: MemoryView) -> Str {
    format!("<{}memory at {}>", if this.is_released() { "released " } else { "" }, address(this.value())).into()
}

#[builtin(name = "__hash__")]
fn hash(cx: Cx, this: MemoryView) -> Result<i64> {
    if this.cached_hash() == 0 {
        if !this.open()?.is_readonly() {
            return Err(Type::ValueError.error("cannot hash writable memoryview object"));
        } else if !this.has_byte_format() {
            return Err(Type::ValueError.error("memoryview: hashing is restricted to formats 'B', 'b' or 'c'"));
        } else if Bytes::exactly(this.owner()).is_none() {
            hash_of(cx, this.owner())?;
        }
        this.set_cached_hash(sequence::hash(tobytes(this, None)?));
    }
    Ok(this.cached_hash())
}

#[builtin]
fn release(cx: Cx, this: MemoryView) {
    lending::release(cx, this);
}

#[builtin(name = "__enter__")]
fn enter(this: MemoryView) -> Result<MemoryView> {
    this.open()
}

#[builtin(name = "__exit__")]
fn exit(cx: Cx, this: MemoryView, _exception: Args) {
    release(cx, this);
}

#[builtin]
fn tobytes(this: MemoryView, #[named] order: Option<Value>) -> Result<Bytes> {
    if let Some(order) = order.filter(|&order| order != NONE) {
        let complaint = || Type::TypeError.error_about("tobytes() argument 'order' must be str or None, not {}", order);
        let order = Str::of(order).ok_or_else(complaint)?;
        if !["C", "F", "A"].iter().any(|known| order.is(known)) {
            return Err(Type::ValueError.error("order must be 'C', 'F' or 'A'"));
        } else if order.is("F") {
            return fixed(&this.open()?.transposed());
        }
    }
    fixed(&this.open()?.to_vec())
}

#[builtin]
fn hex(cx: Cx, this: MemoryView, #[named] sep: Option<Value>, #[named] bytes_per_sep: Option<i64>) -> Result<Str> {
    hexadecimal::hex(cx, Binary::from(tobytes(this, None)?), sep, bytes_per_sep)
}

#[builtin]
fn toreadonly(this: MemoryView) -> Result<MemoryView> {
    this.duplicate(true)
}

fn extents_in(shape: Value) -> Result<Vec<usize>> {
    let extents = List::of(shape).map(List::to_vec).or_else(|| Tuple::of(shape).map(|tuple| tuple.items().to_vec()));
    let extents = extents.ok_or_else(|| Type::TypeError.error("shape must be a list or a tuple"))?;
    if extents.len() > MAX_DIMENSIONS {
        return Err(
            Type::ValueError.error(format!("memoryview: number of dimensions must not exceed {MAX_DIMENSIONS}"))
        );
    }
    extents.into_iter().map(extent_from).collect()
}

fn extent_from(extent: Value) -> Result<usize> {
    let extent =
        as_big(extent).ok_or_else(|| Type::TypeError.error("memoryview.cast(): elements of shape must be integers"))?;
    let extent = isize::try_from(extent)
        .map_err(|_| Type::OverflowError.error("Python int too large to convert to C ssize_t"))?;
    let length = usize::try_from(extent).ok().filter(|&length| length > 0);
    length.ok_or_else(|| Type::ValueError.error("memoryview.cast(): elements of shape must be integers > 0"))
}

#[builtin]
fn cast(this: MemoryView, #[named] format_: Str, #[named] shape_: Option<Value>) -> Result<MemoryView> {
    let refuse = |reason: &str| Err(Type::TypeError.error(format!("memoryview: {reason}")));
    if !this.open()?.is_contiguous() {
        return refuse("casts are restricted to C-contiguous views");
    } else if shape_.is_some() && this.length() == 0 {
        return refuse("cannot cast view with zeros in shape or strides");
    }
    let (extents, (kind, size)) = (shape_.map(extents_in).transpose()?, formats::parse(format_)?);
    let extents = extents.unwrap_or(vec![this.size() / size]);
    if this.shape().is_some() && extents.len() != 1 {
        refuse("cast must be 1D -> ND or ND -> 1D")
    } else if !this.has_byte_format() && (size > 1 || kind == formats::ItemKind::Truth) {
        refuse("cannot cast between two non-byte formats")
    } else if !this.size().is_multiple_of(size) {
        refuse("length is not a multiple of itemsize")
    } else if extents.iter().try_fold(size, |total, &extent| total.checked_mul(extent)) != Some(this.size()) {
        refuse("product(shape) * itemsize != buffer size")
    } else {
        Ok(this.reinterpret(format_.intern(), kind, size)?.with_extents(extents))
    }
}

macro_rules! attributes {
    ($($name:ident $python_name:literal: $ty:ty = |$view:pat_param| $value:expr;)*) => {$(
        #[builtin(getter, name = $python_name)]
        fn $name(this: MemoryView) -> Result<$ty> {
            let $view = this.open()?;
            Ok($value)
        }
    )*};
}

attributes! {
    obj "obj": Value = |view| view.loan().map_or(view.owner(), |loan| loan.lender());
    nbytes "nbytes": usize = |view| view.size();
    readonly "readonly": bool = |view| view.is_readonly();
    itemsize "itemsize": usize = |view| view.item_size();
    item_format "format": Str = |view| view.format();
    ndim "ndim": usize = |view| view.extents().len();
    shape "shape": Tuple = |view| tuple_of(view.extents());
    strides "strides": Tuple = |view| view.strides();
    suboffsets "suboffsets": Tuple = |_| Tuple::new(&[]);
    contiguous "contiguous": bool = |view| view.is_contiguous();
    c_contiguous "c_contiguous": bool = |view| view.is_contiguous();
    f_contiguous "f_contiguous": bool = |view| view.is_in_fortran_order();
}
