//! Exceptions and their tracebacks.

use crate::prelude::*;

#[object]
pub struct Exception {
    pub args: Tuple,
    pub traceback: Option<Traceback>,
    pub context: Option<Exception>,
    pub cause: Option<Exception>,
    pub suppress_context: bool,
    /// The attributes that builtin subclasses add, such as `errno`, where `args` does not imply them.
    pub fields: Option<Dict>,
}

/// One frame that an exception has passed through. The outermost comes first.
#[object]
pub struct Traceback {
    pub next: Option<Traceback>,
    #[immutable]
    pub frame: FrameObject,
    #[immutable]
    pub pc: usize,
    /// Null, unless a program made the entry and named its line.
    #[zeroed]
    pub given_line: Value,
}

impl Traceback {
    pub fn line(self) -> i64 {
        self.given_line().int().unwrap_or_else(|| self.code().line_at(self.pc()))
    }

    pub fn code(self) -> Code {
        Code::of_frame(self.frame())
    }
}

impl std::fmt::Debug for Exception {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&type_name(self.value()))
    }
}

impl Exception {
    /// For an exception that has just been made.
    pub fn with_field(self, name: &str, value: Value) -> Exception {
        let fields = self.fields().unwrap_or_else(Dict::empty);
        fields.append_name(Str::interned(name), value);
        self.set_fields(Some(fields));
        self
    }
}

#[traced]
impl Exception {
    /// `class` derives from `BaseException`.
    pub fn blank(class: Class, args: Tuple) -> Exception {
        Exception::new_as(class.instance_record(), args, None, None, None, false, None)
    }

    #[inline]
    pub fn is(self, ty: Type) -> bool {
        class_of(self.value()).is_subclass(ty.class())
    }

    /// What a `StopIteration` carries.
    pub fn returned_value(self) -> Value {
        if let Some(fields) = self.fields()
            && let Some(assigned) = fields.get_name(Name::Value.str())
        {
            return assigned;
        }
        if self.args().len() > 0 { self.args().get(0) } else { NONE }
    }

    /// Notes that it was raised while `context` was being handled, without closing a cycle of contexts.
    #[residual(writes(Exception.context))]
    pub fn chain(self, context: Exception) {
        if self == context {
            return;
        }
        // Python code can make a cycle by assigning `__context__`; a second walker at half speed finds that.
        let (mut link, mut slow, mut steps) = (context, context, 0);
        while let Some(next) = link.context().filter(|&next| next != slow) {
            if next == self {
                link.set_context(None);
                break;
            }
            (link, steps) = (next, steps + 1);
            slow = slow.context().filter(|_| steps % 2 == 0).unwrap_or(slow);
        }
        self.set_context(Some(context));
    }
}
