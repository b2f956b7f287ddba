//! The attributes that particular exception classes add.
//!
//! Invariant: a field that was never assigned is whatever `args` implies. So an exception that Rust makes from its
//! arguments alone is complete without running `__init__`.

use super::exception;
use sidewinder_core::prelude::*;

/// The second argument of a `SyntaxError`.
const LOCATION: [&str; 6] = ["filename", "lineno", "offset", "text", "end_lineno", "end_offset"];

const WRITTEN: &str = "characters_written";

/// The arguments and the attributes that make a copy of `exception`, whose `__dict__` is copied in `state`.
pub(super) fn pickled(exception: Exception, state: Dict) -> (Tuple, Dict) {
    let kept: &[&str] = match () {
        _ if exception.is(Type::ImportError) => &["name", "path", "name_from"],
        _ if exception.is(Type::AttributeError) => &["name"],
        _ => &[],
    };
    for name in kept.iter().filter(|name| field(exception, name) != NONE) {
        state.append_name(Str::interned(name), field(exception, name));
    }
    let mut args = exception.args().items().to_vec();
    match [filename(exception), second_filename(exception)] {
        [first, _] if first == NONE || args.len() != 2 || !exception.is(Type::OSError) => {}
        [first, NONE] => args.push(first),
        [first, second] => args.extend([first, NONE, second]),
    }
    (Tuple::new(&args), state)
}

#[builtin(getter, name = "characters_written")]
fn written(this: Exception) -> Result<Value> {
    Some(field(this, WRITTEN)).filter(|&count| count != NONE).ok_or_else(|| Type::AttributeError.error(WRITTEN))
}

#[builtin(setter, name = "characters_written")]
fn set_written(cx: Cx, this: Exception, count: Option<i64>) -> Result<()> {
    assign(cx, this, WRITTEN, count.map_or_else(|| written(this).and(Ok(NONE)), |count| Ok(from_i64(count)))?);
    Ok(())
}

pub(crate) fn field(exception: Exception, name: &str) -> Value {
    let assigned = exception.fields().and_then(|fields| fields.get_name(Str::from_text(name)));
    assigned.or_else(|| implied(exception, name)).unwrap_or(NONE)
}

fn implied(exception: Exception, name: &str) -> Option<Value> {
    let args = exception.args();
    match (name, args.items()) {
        ("code", [_, _, ..]) => Some(args.value()),
        ("value" | "code", [first, ..]) | ("msg", [first]) => Some(*first),
        ("errno" | "strerror", [errno, text, rest @ ..]) if rest.len() <= 3 => {
            Some(if name == "errno" { *errno } else { *text })
        }
        _ if !exception.is(Type::SyntaxError) => None,
        ("msg", [first, ..]) => Some(*first),
        (_, [_, location]) => {
            Tuple::of(*location)?.items().get(LOCATION.iter().position(|&part| part == name)?).copied()
        }
        _ => None,
    }
}

#[collects]
pub(super) fn assign(cx: Cx, exception: Exception, name: &'static str, value: Value) {
    let fields = exception.fields().unwrap_or_else(Dict::empty);
    exception.set_fields(Some(fields));
    fields.insert_name(cx, Str::interned(name), value);
}

macro_rules! fields {
    ($($($Class:ident)|+: $name:literal $getter:ident $setter:ident;)*) => {
        $(
            #[builtin(getter, name = $name)]
            fn $getter(this: Exception) -> Value {
                field(this, $name)
            }

            #[builtin(setter, name = $name)]
            fn $setter(cx: Cx, this: Exception, value: Option<Value>) {
                assign(cx, this, $name, value.unwrap_or(NONE));
            }
        )*

        #[collects]
        fn define_fields(cx: Cx) {
            $(let members = definitions![$getter, $setter]; $(Type::$Class.class().define(cx, members);)+)*
        }

        /// For when `args` is about to be replaced.
        #[collects]
        pub(super) fn keep_implied_fields(cx: Cx, exception: Exception) {
            $(if $(exception.is(Type::$Class))||+ {
                assign(cx, exception, $name, field(exception, $name));
            })*
        }
    };
}

fields! {
    StopIteration: "value" returned set_returned;
    SystemExit: "code" code set_code;
    OSError: "errno" errno set_errno;
    OSError: "strerror" strerror set_strerror;
    OSError | SyntaxError: "filename" filename set_filename;
    OSError: "filename2" second_filename set_second_filename;
    ImportError | SyntaxError: "msg" message set_message;
    SyntaxError: "lineno" line set_line;
    SyntaxError: "offset" offset set_offset;
    SyntaxError: "text" source_text set_source_text;
    SyntaxError: "end_lineno" end_line set_end_line;
    SyntaxError: "end_offset" end_offset set_end_offset;
    AttributeError | ImportError | NameError: "name" missing_name set_missing_name;
    AttributeError: "obj" searched set_searched;
    ImportError: "path" path set_path;
    ImportError: "name_from" name_from set_name_from;
    SyntaxError: "print_file_and_line" prints_place set_prints_place;
    SyntaxError: "_metadata" metadata set_metadata;
}

#[collects]
pub(super) fn install(cx: Cx) {
    define_fields(cx);
    Type::OSError.class().define(cx, definitions![os_new, os_init, os_text, written, set_written]);
    Type::SyntaxError.class().define(cx, definitions![syntax_init, syntax_text]);
    Type::AttributeError.class().define(cx, definitions![attribute_init]);
    Type::ImportError.class().define(cx, definitions![import_init]);
    Type::NameError.class().define(cx, definitions![name_init]);
}

macro_rules! keyword_fields {
    ($($init:ident $Class:ident: $($name:literal)*;)*) => {$(
        #[builtin(name = "__init__")]
        fn $init(cx: Cx, this: Exception, args: Args, keywords: Keywords) -> Result<()> {
            this.set_args(Tuple::from_args(args));
            for (keyword, value) in keywords.to_vec() {
                let Some(name) = [$($name),*].into_iter().find(|name| keyword.is(name)) else {
                    let class = Type::$Class.class().name();
                    return Err(Type::TypeError.error(format!("{class}() got an unexpected keyword argument '{keyword}'")));
                };
                assign(cx, this, name, value);
            }
            Ok(())
        }
    )*};
}

keyword_fields! {
    attribute_init AttributeError: "name" "obj";
    import_init ImportError: "name" "path" "name_from";
    name_init NameError: "name";
}

/// `OSError` itself stands for the subclass that goes with the error number.
#[builtin(static_method, name = "__new__")]
fn os_new(class: Class, args: Args, keywords: Keywords) -> Result<Exception> {
    let is_open = class == Type::OSError.class() && (2..=5).contains(&args.len());
    let number = args.iter().next().filter(|_| is_open).and_then(|number| i32::try_from(number.int()?).ok());
    let inherits = |name: Name| class.special(name) == Type::OSError.class().special(name);
    // Such a class's arguments are its own affair, until it passes some on.
    let args = if inherits(Name::New) && !inherits(Name::Init) { args.slice(0, 0) } else { args };
    exception::new(number.and_then(class_for_errno).map_or(class, Type::class), args, keywords)
}

pub(crate) fn class_for_errno(number: i32) -> Option<Type> {
    Some(match number {
        libc::EAGAIN | libc::EALREADY | libc::EINPROGRESS => Type::BlockingIOError,
        libc::EPIPE | libc::ESHUTDOWN => Type::BrokenPipeError,
        libc::ECHILD => Type::ChildProcessError,
        libc::ECONNABORTED => Type::ConnectionAbortedError,
        libc::ECONNREFUSED => Type::ConnectionRefusedError,
        libc::ECONNRESET => Type::ConnectionResetError,
        libc::EEXIST => Type::FileExistsError,
        libc::ENOENT => Type::FileNotFoundError,
        libc::EINTR => Type::InterruptedError,
        libc::EISDIR => Type::IsADirectoryError,
        libc::ENOTDIR => Type::NotADirectoryError,
        libc::EACCES | libc::EPERM => Type::PermissionError,
        libc::ESRCH => Type::ProcessLookupError,
        libc::ETIMEDOUT => Type::TimeoutError,
        _ => return None,
    })
}

#[builtin(name = "__init__")]
fn os_init(cx: Cx, this: Exception, args: Args, keywords: Keywords) -> Result<()> {
    let has_filename = (3..=5).contains(&args.len()) && args.get(2) != NONE;
    if has_filename && class_of(this.value()) == Type::BlockingIOError.class() && args.get(2).int().is_some() {
        assign(cx, this, WRITTEN, args.get(2));
        return exception::init(this, args, keywords);
    }
    if has_filename {
        assign(cx, this, "filename", args.get(2));
        assign(cx, this, "filename2", args.iter().nth(4).unwrap_or(NONE));
    }
    exception::init(this, if has_filename { args.slice(0, 2) } else { args }, keywords)
}

#[builtin(name = "__str__")]
fn os_text(cx: Cx, this: Exception) -> Result<Str> {
    let has_number = implied(this, "errno").is_some() || errno(this) != NONE && strerror(this) != NONE;
    if filename(this) == NONE && !has_number {
        return exception::text(cx, this);
    }
    let number = to_str(cx, errno(this))?;
    let reason = to_str(cx, strerror(this))?;
    let mut text = format!("[Errno {number}] {reason}");
    if filename(this) != NONE {
        let first = to_repr(cx, filename(this))?;
        text += &format!(": {first}");
        if second_filename(this) != NONE {
            let second = to_repr(cx, second_filename(this))?;
            text += &format!(" -> {second}");
        }
    }
    Ok(text.into())
}

#[builtin(name = "__init__")]
fn syntax_init(cx: Cx, this: Exception, args: Args, keywords: Keywords) -> Result<()> {
    exception::init(this, args, keywords)?;
    if args.len() != 2 {
        return Ok(());
    }
    let location = List::collect(cx, args.get(1))?;
    let complaint = match location.length() {
        4 | 6 | 7 => None,
        5 => Some("end_offset must be provided when end_lineno is provided".to_owned()),
        few @ ..4 => Some(format!("function takes at least 4 arguments ({few} given)")),
        many => Some(format!("function takes at most 7 arguments ({many} given)")),
    };
    complaint.map_or(Ok(()), |complaint| Err(Type::TypeError.error(complaint)))?;
    for index in 0..location.length().min(LOCATION.len()) {
        assign(cx, this, LOCATION[index], location.get(index));
    }
    Ok(())
}

#[builtin(name = "__str__")]
fn syntax_text(cx: Cx, this: Exception) -> Result<Str> {
    let reason = to_str(cx, message(this))?;
    let file = Str::of(filename(this)).and_then(|path| path.to_string().rsplit('/').next().map(str::to_owned));
    let place: Vec<_> = file.into_iter().chain(line(this).int().map(|line| format!("line {line}"))).collect();
    Ok(if place.is_empty() { reason } else { format!("{reason} ({})", place.join(", ")).into() })
}
