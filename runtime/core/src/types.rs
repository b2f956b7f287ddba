//! The builtin classes that the interpreter itself needs. Invariant: an instance of exactly one of these has its
//! layout's default record, unless it has a `__dict__` or may change its class. So `List::exactly` means
//! `type(x) is list`.

use crate::prelude::*;
use sidewinder_gc::Handle;

/// How to make a builtin class.
#[derive(Clone, Copy)]
pub struct ClassSpec {
    /// It may start with a module's name and a dot.
    pub(crate) name: &'static str,
    pub(crate) base: Option<Type>,
    /// The default record of its instances' layout, if it differs from the base's.
    pub(crate) layout: Option<Record>,
    pub(crate) is_final: bool,
    pub(crate) has_dict: bool,
    pub(crate) allows_weak_references: bool,
    pub(crate) slot_count: u8,
    /// Whether an instance's `__class__` can be assigned, which a default record does not allow.
    pub(crate) is_changeable: bool,
}

sidewinder_gc::root_as_nothing!(ClassSpec);

impl ClassSpec {
    /// A subclass of `object` whose instances are `H`s.
    pub fn of<H: Handle>(name: &'static str) -> ClassSpec {
        ClassSpec { layout: Some(Record::default_of::<H>()), ..ClassSpec::derived(name, Type::Object) }
    }

    /// A class with the layout of `base`.
    pub fn derived(name: &'static str, base: Type) -> ClassSpec {
        ClassSpec {
            name,
            base: Some(base),
            layout: None,
            is_final: false,
            has_dict: false,
            allows_weak_references: false,
            slot_count: 0,
            is_changeable: false,
        }
    }

    /// It cannot be subclassed.
    pub fn sealed(self) -> ClassSpec {
        ClassSpec { is_final: true, ..self }
    }

    /// Its instances can be weakly referred to.
    pub fn weak(self) -> ClassSpec {
        ClassSpec { allows_weak_references: true, ..self }
    }

    /// Its instances keep something of their own after their layout's fields, as those of a class with `__slots__` do.
    pub fn with_slots(self, slot_count: u8) -> ClassSpec {
        ClassSpec { slot_count, ..self }
    }

    /// Its instances have a `__dict__`, and must be made with `new_as(class.instance_record(), ..)`.
    pub fn with_dict(self) -> ClassSpec {
        ClassSpec { has_dict: true, ..self }
    }
}

macro_rules! types {
    ({ $($Type:ident = $spec:expr;)* } exceptions { $($Exception:ident: $Base:ident),* }) => {
        #[derive(Clone, Copy, PartialEq, Eq, Debug, Data)]
        pub enum Type { $($Type,)* $($Exception,)* }

        impl Type {
            pub const ALL: &[Type] = &[$(Type::$Type,)* $(Type::$Exception,)*];

            fn spec(self) -> ClassSpec {
                match self {
                    $(Type::$Type => $spec,)*
                    $(Type::$Exception => ClassSpec::derived(stringify!($Exception), Type::$Base),)*
                }
            }
        }
    };
}

types! {
    {
        Object = ClassSpec { base: None, ..ClassSpec::of::<Instance>("object") };
        Type = ClassSpec::of::<Class>("type").weak();
        NoneType = ClassSpec::derived("NoneType", Type::Object).sealed();
        NotImplementedType = ClassSpec::derived("NotImplementedType", Type::Object).sealed();
        Ellipsis = ClassSpec::derived("ellipsis", Type::Object).sealed();
        Int = ClassSpec::of::<BigInt>("int");
        Bool = ClassSpec::derived("bool", Type::Int).sealed();
        Float = ClassSpec::of::<FloatInstance>("float");
        Complex = ClassSpec::of::<Complex>("complex");
        Str = ClassSpec::of::<Str>("str");
        Bytes = ClassSpec::of::<Bytes>("bytes");
        Tuple = ClassSpec::of::<Tuple>("tuple");
        List = ClassSpec::of::<List>("list");
        Dict = ClassSpec::of::<Dict>("dict");
        Set = ClassSpec::of::<Set>("set").weak();
        FrozenSet = ClassSpec::of::<FrozenSet>("frozenset").weak();
        Range = ClassSpec::of::<Range>("range").sealed();
        Slice = ClassSpec::of::<Slice>("slice").sealed();
        SequenceIterator = ClassSpec::of::<SequenceIterator>("iterator").sealed();
        Function = ClassSpec::of::<Function>("function").sealed().weak().with_dict();
        Method = ClassSpec::of::<Method>("method").sealed().weak();
        BuiltinFunction = ClassSpec::of::<Builtin>("builtin_function_or_method").sealed().weak();
        MethodDescriptor = ClassSpec::of::<Builtin>("method_descriptor").sealed();
        ClassMethodDescriptor = ClassSpec::of::<Builtin>("classmethod_descriptor").sealed();
        SlotWrapper = ClassSpec::of::<Builtin>("wrapper_descriptor").sealed();
        MethodWrapper = ClassSpec::of::<Method>("method-wrapper").sealed();
        Accessor = ClassSpec::of::<Accessor>("getset_descriptor").sealed();
        Member = ClassSpec::of::<Member>("member_descriptor").sealed();
        Super = ClassSpec::of::<Super>("super");
        Code = ClassSpec::of::<Code>("code").sealed().weak();
        Cell = ClassSpec::of::<Cell>("cell").sealed();
        Generator = ClassSpec::of::<Generator>("generator").sealed().weak();
        Coroutine = ClassSpec::of::<Generator>("coroutine").sealed().weak();
        AsyncGenerator = ClassSpec::of::<Generator>("async_generator").sealed().weak();
        Module = ClassSpec { is_changeable: true, ..ClassSpec::of::<Module>("module").weak() };
        Frame = ClassSpec::of::<FrameObject>("frame").sealed();
        Traceback = ClassSpec::of::<Traceback>("traceback").sealed();
        BaseException = ClassSpec::of::<Exception>("BaseException").with_dict();
    }
    exceptions {
        BaseExceptionGroup: BaseException,
        GeneratorExit: BaseException, KeyboardInterrupt: BaseException, SystemExit: BaseException, Exception: BaseException,
        ArithmeticError: Exception, FloatingPointError: ArithmeticError, OverflowError: ArithmeticError,
        ZeroDivisionError: ArithmeticError, AssertionError: Exception, AttributeError: Exception, BufferError: Exception,
        EOFError: Exception, ImportError: Exception, ModuleNotFoundError: ImportError, LookupError: Exception,
        IndexError: LookupError, KeyError: LookupError, MemoryError: Exception, NameError: Exception,
        UnboundLocalError: NameError, OSError: Exception, ConnectionError: OSError, BrokenPipeError: ConnectionError,
        FileNotFoundError: OSError, IsADirectoryError: OSError, PermissionError: OSError, TimeoutError: OSError,
        BlockingIOError: OSError, ChildProcessError: OSError, FileExistsError: OSError, InterruptedError: OSError,
        NotADirectoryError: OSError, ProcessLookupError: OSError, ConnectionAbortedError: ConnectionError,
        ConnectionRefusedError: ConnectionError, ConnectionResetError: ConnectionError,
        ReferenceError: Exception, RuntimeError: Exception, NotImplementedError: RuntimeError,
        PythonFinalizationError: RuntimeError,
        RecursionError: RuntimeError, StopAsyncIteration: Exception, StopIteration: Exception, SyntaxError: Exception,
        IndentationError: SyntaxError, TabError: IndentationError,
        _IncompleteInputError: SyntaxError, SystemError: Exception, TypeError: Exception,
        ValueError: Exception, UnicodeError: ValueError, UnicodeEncodeError: UnicodeError,
        UnicodeDecodeError: UnicodeError, UnicodeTranslateError: UnicodeError, Warning: Exception,
        DeprecationWarning: Warning, RuntimeWarning: Warning, UserWarning: Warning, BytesWarning: Warning,
        EncodingWarning: Warning, FutureWarning: Warning, ImportWarning: Warning, PendingDeprecationWarning: Warning,
        ResourceWarning: Warning, SyntaxWarning: Warning, UnicodeWarning: Warning
    }
}

#[residual(pure)]
impl Type {
    #[inline(always)]
    pub fn class(self) -> Class {
        Class::of(vm().classes().get(self as usize)).expect("a base is made before its subclasses")
    }
}

#[collects]
pub(crate) fn make_classes(cx: Cx) {
    for index in 0..Type::ALL.len() {
        let ty = Type::ALL[index];
        let class = Class::builtin(cx, ty.spec(), &[]);
        vm().classes().set(ty as usize, class.value());
    }
    // Builtins need the classes above, so these had to wait.
    Type::Function.class().define(cx, DICT_ATTRIBUTE);
    Type::BaseException.class().define(cx, DICT_ATTRIBUTE);
    Type::BuiltinFunction.class().adopt(vm().bound_builtin());
    Type::Str.class().adopt(Record::default_of::<crate::objects::Appended>());
    let boxed_float = Value::from_f64(f64::MAX.sqrt()).object().expect("so large a float is boxed");
    Type::Float.class().adopt(boxed_float.record());
}
