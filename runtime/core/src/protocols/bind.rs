//! Puts a call's arguments in its function's parameters. Every choice here depends only on the code and on the number
//! and names of the arguments, so a trace keeps none of it.

use super::bind_error::{Mismatch, binding_error};
use super::calling::copy_args;
use crate::builtin::keyword_count;
use crate::prelude::*;

#[traced]
#[inline(never)]
pub(super) fn bind(function: Function, code: Code, frame: Frame, args: Args, names: Option<Tuple>) -> Result<()> {
    let (parameters, given) = (code.parameters(), args.len() - keyword_count(names));
    let (taken, mut next) = (given.min(parameters.positional), 1 + parameters.positional + parameters.keyword_only);
    copy_args(args.slice(0, taken), frame, 1);
    if parameters.has_varargs {
        frame.set(next, Tuple::from_args(args.slice(taken, given - taken)).value());
        next += 1;
    }
    let extra = if parameters.has_varkeywords { Some(Dict::empty()) } else { None };
    if let Some(extra) = extra {
        frame.set(next, extra.value());
    }
    if let Some(names) = names {
        #[unroll]
        for index in 0..args.len() - given {
            let (name, value) = (promote(names.get(index)), args.get(given + index));
            match (code.keyword_register(name), extra, Str::of(name)) {
                (Some(register), ..) if frame.get(register).is_null() => frame.set(register, value),
                (Some(_), ..) => {
                    return Err(binding_error(function, Mismatch::Repeated, name, given, frame.args(0, frame.len())));
                }
                (None, Some(extra), Some(name)) => extra.append_name(name, value),
                _ => {
                    return Err(binding_error(
                        function,
                        Mismatch::Unexpected,
                        names.value(),
                        index,
                        frame.args(0, frame.len()),
                    ));
                }
            }
        }
    }
    if given > taken && !parameters.has_varargs {
        return Err(binding_error(function, Mismatch::TooMany, NONE, given, frame.args(0, frame.len())));
    }
    let mut is_complete = true;
    #[unroll]
    for register in 1 + taken..1 + parameters.positional + parameters.keyword_only {
        if frame.get(register).is_null() {
            match default(function, code, register, parameters.positional) {
                Some(value) => frame.set(register, value),
                None => is_complete = false,
            }
        }
    }
    if is_complete {
        Ok(())
    } else {
        Err(binding_error(function, Mismatch::Missing, NONE, given, frame.args(0, frame.len())))
    }
}

#[traced]
#[inline]
fn default(function: Function, code: Code, register: usize, positional: usize) -> Option<Value> {
    if register > positional {
        return function.keyword_defaults()?.get_name(code.parameter_name(register));
    }
    let (defaults, from_end) = (function.defaults()?, positional + 1 - register);
    if from_end <= defaults.len() { Some(defaults.get(defaults.len() - from_end)) } else { None }
}
