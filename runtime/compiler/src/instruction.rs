//! The instruction set.
//!
//! Invariant: an instruction reads all its operands before it writes a register, and writes none if it raises. So a
//! destination may also be an operand, and may be a named local.
//!
//! A frame is laid out as [`CONTEXT`], the parameters, the other named locals and cells, the free variables' cells, and
//! the temporaries. A register that was never written is empty, which is how an unbound local looks.

use serde::{Deserialize, Serialize};

/// An index into the frame.
pub type Reg = u16;
/// An index into a code unit's instructions.
pub type Pc = u32;
/// An index into a code unit's names.
pub type NameIndex = u32;
/// An index into a code unit's constants.
pub type ConstantIndex = u32;
/// An index into a code unit's attribute sites. Each instruction has its own, for its inline cache.
pub type SiteIndex = u32;

/// Holds the function being called, and from [`Instruction::MakeGenerator`] on, the generator. In a module's
/// code, holds the mapping that its names are in.
pub const CONTEXT: Reg = 0;

/// One step of a code unit. `first` and `count` name a run of consecutive registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "vm", derive(sidewinder_metainterp::Data))]
#[repr(u8)]
#[rustfmt::skip]
pub enum Instruction {
    /// Gives a line that has no other instruction one, for tracing hooks to see.
    Pass,
    Move { dst: Reg, src: Reg },
    LoadConstant { dst: Reg, index: ConstantIndex },
    LoadInt { dst: Reg, value: i32 },
    /// Raises `UnboundLocalError` if `local` is empty. Other instructions assume that their operands are not.
    CheckBound { local: Reg },
    /// Empties a register.
    Clear { local: Reg },

    LoadGlobal { dst: Reg, name: NameIndex },
    StoreGlobal { src: Reg, name: NameIndex },
    DeleteGlobal { name: NameIndex },
    /// Looks in the mapping `namespace` of a class body, then in the globals and the builtins.
    LoadName { dst: Reg, namespace: Reg, name: NameIndex },
    StoreName { src: Reg, namespace: Reg, name: NameIndex },
    DeleteName { namespace: Reg, name: NameIndex },

    /// Replaces what `local` holds, which may be nothing, with a new cell that holds it.
    MakeCell { local: Reg },
    /// Copies the closure of the function in [`CONTEXT`].
    CopyFreeVariables { first: Reg, count: u16 },
    LoadCell { dst: Reg, cell: Reg },
    /// A class body's read of a free variable: looks for the cell's name in `namespace` first.
    LoadNameOrCell { dst: Reg, namespace: Reg, cell: Reg },
    StoreCell { src: Reg, cell: Reg },
    DeleteCell { cell: Reg },

    LoadAttribute { dst: Reg, object: Reg, site: SiteIndex },
    /// Writes a callable to `dst`, and to `dst + 1` its first argument, or nothing if it needs none.
    LoadMethod { dst: Reg, object: Reg, site: SiteIndex },
    StoreAttribute { src: Reg, object: Reg, site: SiteIndex },
    DeleteAttribute { object: Reg, name: NameIndex },
    LoadItem { dst: Reg, object: Reg, key: Reg },
    StoreItem { src: Reg, object: Reg, key: Reg },
    DeleteItem { object: Reg, key: Reg },

    // The commonest operators have their own instructions, to save the interpreter a second dispatch.
    Add { in_place: bool, dst: Reg, left: Reg, right: Reg },
    Subtract { in_place: bool, dst: Reg, left: Reg, right: Reg },
    Multiply { in_place: bool, dst: Reg, left: Reg, right: Reg },
    Binary { operator: BinaryOperator, in_place: bool, dst: Reg, left: Reg, right: Reg },
    Unary { operator: UnaryOperator, dst: Reg, src: Reg },
    Not { dst: Reg, src: Reg },
    Compare { operator: Comparison, dst: Reg, left: Reg, right: Reg },
    Is { negated: bool, dst: Reg, left: Reg, right: Reg },
    Contains { negated: bool, dst: Reg, item: Reg, container: Reg },

    // Only `Loop` jumps backwards, so every cycle passes its poll and its hotness counter.
    Jump { target: Pc },
    Loop { target: Pc },
    /// Jumps if the truth of `src` equals `when`.
    JumpIf { when: bool, src: Reg, target: Pc },
    JumpIfNone { when: bool, src: Reg, target: Pc },
    JumpIfCompare { operator: Comparison, when: bool, left: Reg, right: Reg, target: Pc },
    /// Fills `state` and `state + 1`, which only `ForNext` may read. Ranges and lists need no iterator object.
    ForStart { state: Reg, iterable: Reg },
    /// Writes the next item to `dst` and updates both state registers, or jumps to `exhausted`.
    ForNext { dst: Reg, state: Reg, exhausted: Pc },
    /// `iter(src)`.
    GetIterator { dst: Reg, src: Reg },

    BuildTuple { dst: Reg, first: Reg, count: u16 },
    BuildList { dst: Reg, first: Reg, count: u16 },
    BuildSet { dst: Reg, first: Reg, count: u16 },
    /// The `count` registers alternate between keys and values.
    BuildDict { dst: Reg, first: Reg, count: u16 },
    /// Joins strings.
    BuildString { dst: Reg, first: Reg, count: u16 },
    BuildSlice { dst: Reg, start: Reg, stop: Reg, step: Reg },
    ListAppend { list: Reg, src: Reg },
    ListExtend { list: Reg, iterable: Reg },
    ListToTuple { dst: Reg, list: Reg },
    SetAdd { set: Reg, src: Reg },
    SetUpdate { set: Reg, iterable: Reg },
    DictInsert { dict: Reg, key: Reg, src: Reg },
    DictUpdate { dict: Reg, mapping: Reg },
    /// `DictUpdate` for a call's `**mapping`: a repeated key is an error, whose message names `callee`.
    MergeKeywords { dict: Reg, mapping: Reg, callee: Reg },
    /// The run is temporaries, and does not include `src`: it may be partly written when this raises.
    Unpack { src: Reg, first: Reg, count: u16 },
    /// Like `Unpack`, for `before` items, a list of the middle ones, and `after` items.
    UnpackStarred { src: Reg, first: Reg, before: u16, after: u16 },
    /// An f-string's `!s`, `!r` or `!a`.
    Convert { conversion: Conversion, dst: Reg, src: Reg },
    /// `format(src)`.
    Format { dst: Reg, src: Reg },
    FormatWithSpec { dst: Reg, src: Reg, spec: Reg },

    /// `count` arguments follow `callee`.
    Call { dst: Reg, callee: Reg, count: u16 },
    /// `count` arguments follow the pair that `LoadMethod` wrote at `callee`.
    CallMethod { dst: Reg, callee: Reg, count: u16 },
    /// A `Call` or `CallMethod` whose last arguments are named by the constant tuple of strings `names`.
    CallWithKeywords { method: bool, dst: Reg, callee: Reg, count: u16, names: ConstantIndex },
    /// `callee(*positional, **keywords)`. `positional` is any iterable, and `keywords` a new dict or `None`.
    CallUnpacked { dst: Reg, callee: Reg, positional: Reg, keywords: Reg },
    /// A call written `super()` in a method. If `callee` is the builtin, this passes it the other two operands.
    CallSuper { dst: Reg, callee: Reg, class_cell: Reg, receiver: Reg },
    /// Calls a function of the runtime with the run as its arguments.
    CallIntrinsic { function: Intrinsic, dst: Reg, first: Reg, count: u16 },
    Return { src: Reg },

    /// `child` indexes the code unit's children.
    MakeFunction { dst: Reg, child: u32 },
    /// Completes a function that `MakeFunction` has just made.
    SetFunctionPart { part: FunctionPart, function: Reg, src: Reg },
    /// Loads `builtins.__build_class__`.
    LoadBuildClass { dst: Reg },

    /// Ends a generator's prologue: returns a generator that will start at the next instruction. Reads [`CONTEXT`].
    MakeGenerator,
    /// Suspends the generator in [`CONTEXT`]. A `Resume` follows.
    Yield { src: Reg },
    /// Starts `iterable` as the delegate of the generator in [`CONTEXT`], and suspends if that yields. A `Resume` follows.
    YieldFrom { iterable: Reg },
    /// The same, for what `awaitable` waits with.
    Await { source: AwaitSource, awaitable: Reg },
    /// Takes what was sent to the generator in [`CONTEXT`], or what its delegate returned; or raises what was thrown.
    /// One also follows `MakeGenerator`.
    Resume { dst: Reg },

    /// `from_list` holds a tuple of names, or `None`. The result is that of `__import__`.
    Import { level: u8, dst: Reg, from_list: Reg, name: NameIndex },
    ImportFrom { dst: Reg, module: Reg, name: NameIndex },
    ImportStar { module: Reg },

    Raise { exception: Reg },
    RaiseFrom { exception: Reg, cause: Reg },
    /// A bare `raise`.
    RaiseHandled,
    /// Goes on unwinding with what a handler caught, and leaves its traceback and context alone.
    Reraise { exception: Reg },
    LoadAssertionError { dst: Reg },
    /// Makes `exception` the one being handled, and keeps the previous one in `saved`.
    EnterHandler { saved: Reg, exception: Reg },
    LeaveHandler { saved: Reg },
    JumpUnlessCaught { exception: Reg, class: Reg, target: Pc },
    /// Writes the bound `__exit__` of `manager` to `exit`, and what its `__enter__` returns to `dst`.
    EnterWith { is_async: bool, dst: Reg, exit: Reg, manager: Reg },
    /// Calls `exit` with the three arguments that describe `exception`, which may hold `None`.
    ExitWith { dst: Reg, exit: Reg, exception: Reg },
}

const _: () = assert!(size_of::<Instruction>() <= 12);
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "vm", derive(sidewinder_metainterp::Data))]
pub enum BinaryOperator {
    Add,
    Subtract,
    Multiply,
    MatrixMultiply,
    TrueDivide,
    FloorDivide,
    Modulo,
    Power,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "vm", derive(sidewinder_metainterp::Data))]
pub enum UnaryOperator {
    Negative,
    Positive,
    Invert,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "vm", derive(sidewinder_metainterp::Data))]
pub enum Comparison {
    Less,
    LessOrEqual,
    Equal,
    NotEqual,
    Greater,
    GreaterOrEqual,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "vm", derive(sidewinder_metainterp::Data))]
pub enum Conversion {
    Str,
    Repr,
    Ascii,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "vm", derive(sidewinder_metainterp::Data))]
pub enum FunctionPart {
    /// A tuple.
    Defaults,
    /// A dict.
    KeywordDefaults,
    /// A tuple of cells.
    Closure,
    /// The function that computes its annotations.
    Annotate,
    /// A tuple.
    TypeParameters,
}

/// Where an awaited object came from, which the error names if it cannot be awaited.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "vm", derive(sidewinder_metainterp::Data))]
pub enum AwaitSource {
    Expression,
    Enter,
    Exit,
    Next,
}

/// The steps of a construct that are just functions of their operands, and so need no instruction of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "vm", derive(sidewinder_metainterp::Data))]
pub enum Intrinsic {
    /// `(result, whether the loop is sure to end, callee)`: the result of a call, if that has just made it as a
    /// generator, so that nothing else refers to it. Otherwise `None`.
    OwnGenerator,
    /// `(generator)`: closes it, as dropping its last reference would in CPython.
    DropGenerator,

    /// `(iterable)`: the iterator of an `async for`.
    AsyncIterator,
    /// `(iterator)`: what to await for its next item.
    AsyncNext,
    /// `(exception)`: whether it ends an `async for`.
    IsAsyncStop,

    /// `(subject)`: its length, or -1 if sequence patterns do not match it.
    SequenceLength,
    /// `(subject, keys)`: a tuple of their values, or `None`.
    MatchMapping,
    /// `(subject, keys)`: a dict of the other entries.
    MappingRest,
    /// `(subject, class, positional count, keywords)`: a tuple of the attributes, or `None`.
    MatchClass,

    /// `(exception, classes)`: the part that `except*` catches, and the rest. Any of the three may be `None`.
    SplitGroup,
    /// `(original, list of what the clauses raised, rest)`: what to raise after them, or `None`.
    Regroup,

    /// `(format)`: raises unless an annotation's own code can compute that format.
    CheckFormat,
    /// `(name, bound, constraints, default)`. Here and below, what is lazy comes as a function or `None`.
    TypeVar,
    /// `(name, default)`.
    TypeVarTuple,
    /// `(name, default)`.
    ParamSpec,
    /// `(name, parameters, value)`.
    TypeAlias,
    /// `(build_class, parameters)`: a callable like `build_class` that adds `Generic[parameters]` to the bases.
    GenericClassBuilder,

    /// `(value)`: passes it to `sys.displayhook`.
    Display,
    /// `(result of a call)`: if it is a coroutine, sees to it that there is a warning should nothing await it.
    Discard,

    /// `(value, source text, conversion, format spec)`.
    Interpolation,
    /// `(list of strings and interpolations)`.
    Template,
}

impl Intrinsic {
    pub const COUNT: usize = Intrinsic::Template as usize + 1;
}
