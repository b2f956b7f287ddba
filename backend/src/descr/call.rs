//! What a call needs to know about its callee, and how to make one whose signature is known only at run time.
//! Invariant: a callee is given, and gives back, the same whether this makes the call or machine code does.

use crate::verify::require;
use crate::{Storage, Type};

/// A callee of the convention [`Convention::Words`].
pub type Function = unsafe extern "C" fn(words: *mut u64);

/// The most arguments or results that a call can have.
pub const MAX_CALL_WORDS: usize = 32;

/// How many arguments of each class System V passes in registers.
pub(crate) const INT_REGISTERS: usize = 6;
pub(crate) const FLOAT_REGISTERS: usize = 8;

/// How a callee takes its arguments and gives its results.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum Convention {
    /// A [`Function`], which reads its arguments from `words` and then writes its results there, all 64 bits wide. It
    /// suits Rust, whose results are often several words.
    Words,
    /// Any C function, variadic or not. A struct in registers is described by its 8-byte parts, so there are up to two
    /// results.
    SystemV,
}

/// What a callee does to objects. It may always use raw memory, unless it is `Pure` or `Reads`.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum Effects {
    /// The same arguments give the same results, for ever.
    Pure,
    /// They do until one of the fields with these names is written. It writes nothing.
    Reads(Vec<&'static str>),
    /// Only the fields with these names.
    Writes(Vec<&'static str>),
    /// Any field, but it does not collect.
    WritesEverything,
    /// It may also collect, run guest code, invalidate traces, and force its caller.
    Anything,
}

impl Effects {
    /// Whether the field with this name may have changed after the call.
    pub fn may_write(&self, field: &str) -> bool {
        match self {
            Effects::Pure | Effects::Reads(_) => false,
            Effects::Writes(fields) => fields.contains(&field),
            Effects::WritesEverything | Effects::Anything => true,
        }
    }

    /// Whether a call can be dropped if its results are unused.
    pub fn are_invisible(&self) -> bool {
        matches!(self, Effects::Pure | Effects::Reads(_))
    }
}

/// A function that traces call.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub struct CallDescr {
    /// What the text of a trace calls it.
    pub name: &'static str,
    /// May be zero if it is only for `call_indirect`.
    pub address: usize,
    /// How to call it.
    pub convention: Convention,
    /// At most [`MAX_CALL_WORDS`].
    pub arguments: Vec<Storage>,
    /// Likewise.
    pub results: Vec<Storage>,
    /// What it does to objects.
    pub effects: Effects,
}

/// The registers that return a struct of two such parts.
#[repr(C)]
struct Pair<A, B>(A, B);

impl CallDescr {
    /// The arguments are the fields.
    pub fn new(
        name: &'static str,
        address: usize,
        convention: Convention,
        arguments: Vec<Storage>,
        results: Vec<Storage>,
        effects: Effects,
    ) -> CallDescr {
        CallDescr { name, address, convention, arguments, results, effects }
    }

    /// Says what is wrong with it, if anything.
    #[doc(hidden)]
    pub fn check(&self) -> Result<(), &'static str> {
        require(self.arguments.len().max(self.results.len()) <= MAX_CALL_WORDS, "its descr has too many words")?;
        let has_record = self.arguments.iter().chain(&self.results).any(|&storage| storage == Storage::Record);
        require(!has_record, "its descr must pass a record as a value")?;
        match self.convention {
            Convention::Words => require(
                self.arguments.iter().chain(&self.results).all(|storage| storage.size() == 8),
                "its descr passes words, which cannot be narrow",
            ),
            Convention::SystemV => {
                require(cfg!(all(target_arch = "x86_64", unix)), "its descr needs x86-64 with the System V ABI")?;
                require(self.results.len() <= 2, "its descr has more results than C can return")
            }
        }
    }

    /// Replaces the arguments in `words` with the results. Both are as registers hold them.
    ///
    /// # Safety
    /// This descr has passed `check`, it is true of the function at `address`, and the arguments suit that.
    #[inline]
    #[doc(hidden)]
    pub unsafe fn call(&self, address: usize, words: &mut [u64; MAX_CALL_WORDS]) {
        // SAFETY: the caller's promise.
        unsafe {
            match self.convention {
                Convention::Words => std::mem::transmute::<usize, Function>(address)(words.as_mut_ptr()),
                Convention::SystemV => self.call_system_v(address, words),
            }
        }
    }

    /// One call fits every signature: it fills all the argument registers and the stack, and the callee ignores what it
    /// does not take. Being variadic, it also says in `al` that SSE registers are in use.
    unsafe fn call_system_v(&self, address: usize, words: &mut [u64; MAX_CALL_WORDS]) {
        let (mut ints, mut floats, mut stack) = ([0; INT_REGISTERS], [0; FLOAT_REGISTERS], [0; MAX_CALL_WORDS]);
        let (mut free_ints, mut free_floats, mut free_stack) = (ints.iter_mut(), floats.iter_mut(), stack.iter_mut());
        for (storage, &word) in self.arguments.iter().zip(&*words) {
            let register = if storage.ty() == Type::Float { free_floats.next() } else { free_ints.next() };
            *register.or_else(|| free_stack.next()).expect("there is room for every argument") = storage.narrow(word);
        }
        let ([i0, i1, i2, i3, i4, i5], [f0, f1, f2, f3, f4, f5, f6, f7]) = (ints, floats.map(f64::from_bits));
        macro_rules! returning {
            ($A:ty, $B:ty) => {
                // SAFETY: see above. An array this large is passed on the stack.
                unsafe {
                    let function =
                        std::mem::transmute::<usize, unsafe extern "C" fn(Stack, ...) -> Pair<$A, $B>>(address);
                    let results = function(Stack(stack), i0, i1, i2, i3, i4, i5, f0, f1, f2, f3, f4, f5, f6, f7);
                    std::mem::transmute::<Pair<$A, $B>, [u64; 2]>(results)
                }
            };
        }
        let results = match [0, 1].map(|index| self.results.get(index).is_some_and(|part| part.ty() == Type::Float)) {
            [false, false] => returning!(u64, u64),
            [false, true] => returning!(u64, f64),
            [true, false] => returning!(f64, u64),
            [true, true] => returning!(f64, f64),
        };
        for ((word, storage), result) in words.iter_mut().zip(&self.results).zip(results) {
            *word = storage.widen(result);
        }
    }
}

#[repr(C)]
struct Stack([u64; MAX_CALL_WORDS]);
