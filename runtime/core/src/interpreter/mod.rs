//! The interpreter. This is the only definition of what each instruction does: it runs natively, and it is what the JIT
//! traces. A new instruction is an arm here and its place in the compiler.

mod awaiting;
mod displays;
mod imports;
mod loops;
mod observing;
mod raising;
mod variables;

pub use awaiting::awaited_iterator;
pub use raising::catches;
pub(crate) use variables::{find_name, undefined};

use crate::prelude::*;
use crate::state::intrinsic;
use displays::*;
use imports::*;
use loops::*;
use observing::*;
use raising::*;
use sidewinder_compiler::{CONTEXT, Conversion, FunctionPart, Instruction, Reg};
use variables::*;

/// A frame, indexed as instructions index it.
#[derive(Clone, Copy, Data)]
struct Registers {
    frame: Frame,
}

sidewinder_gc::root_as_nothing!(Registers);

#[traced]
impl Registers {
    #[inline(always)]
    fn get(self, register: Reg) -> Value {
        self.frame.get(register as usize)
    }

    #[inline(always)]
    fn set(self, register: Reg, value: Value) {
        self.frame.set(register as usize, value);
    }

    #[inline(always)]
    fn run(self, first: Reg, count: u16) -> Args {
        self.frame.args(first as usize, count as usize)
    }

    /// For a register that the compiler knows to hold a `T`.
    #[inline(always)]
    fn known<T: Operand>(self, register: Reg) -> T {
        T::from_operand(self.get(register))
    }
}

#[traced]
trait Operand: Data {
    fn from_operand(value: Value) -> Self;
}

macro_rules! operands {
    ($($Handle:ident),*) => {$(
        #[traced]
        impl Operand for $Handle {
            #[inline(always)]
            fn from_operand(value: Value) -> Self {
                if let Some(handle) = Self::of(value) { handle } else { unreachable!("the compiler put another type there") }
            }
        }
    )*};
}

operands!(Cell, Dict, Exception, Function, Generator, List, Set, Str, Tuple);

#[collects]
impl Code {
    /// Runs the code of a module, or of an expression. `namespace` is where its names are.
    pub fn evaluate(self, cx: Cx, namespace: Value) -> Result<Value> {
        if !sidewinder_metainterp::can_call() {
            return Err(recursion_error());
        }
        let frame = Frame::push(self.frame_length());
        frame.set(CONTEXT.into(), namespace);
        run(cx, frame, self, 0)
    }
}

#[traced(portal)]
pub(crate) fn run(cx: Cx, frame: Frame, code: Code, mut pc: usize) -> Result<Value> {
    loop {
        merge_point!();
        let r = Registers { frame };
        let instruction = if code.is_unobserved_at(pc) {
            code.fetch(pc)
        } else {
            let next = match observe(cx, r, code, pc) {
                Ok(next) => next,
                Err(exception) => Some(unwind(cx, frame, code, pc, exception)?),
            };
            if let Some(next) = next {
                pc = next;
                continue;
            }
            code.fetch(pc)
        };
        pc += 1;
        #[catch]
        let outcome: Result<()> = match instruction {
            Instruction::Pass => {}
            Instruction::Move { dst, src } => r.set(dst, r.get(src)),
            Instruction::LoadConstant { dst, index } => r.set(dst, code.constant(index)),
            Instruction::LoadInt { dst, value } => r.set(dst, Value::from_i32(value)),
            Instruction::CheckBound { local } => {
                bound_variable(code, local, r.get(local))?;
            }
            Instruction::Clear { local } => r.set(local, Value::NULL),

            Instruction::LoadGlobal { dst, name } => r.set(dst, load_global(cx, code, name)?),
            Instruction::StoreGlobal { src, name } => store_global(cx, code, name, r.get(src)),
            Instruction::DeleteGlobal { name } => delete_global(cx, code, name)?,
            Instruction::LoadName { dst, namespace, name } => {
                match find_name(cx, r.get(namespace), code.name_at(name))? {
                    Some(value) => r.set(dst, value),
                    None => r.set(dst, load_global(cx, code, name)?),
                }
            }
            Instruction::StoreName { src, namespace, name } => {
                set_item(cx, r.get(namespace), code.name_at(name).value(), r.get(src))?
            }
            Instruction::DeleteName { namespace, name } => delete_name(cx, r.get(namespace), code.name_at(name))?,

            Instruction::MakeCell { local } => r.set(local, Cell::new(r.get(local)).value()),
            Instruction::CopyFreeVariables { first, count } => copy_closure(r, first, count),
            Instruction::LoadCell { dst, cell } => {
                r.set(dst, bound_variable(code, cell, r.known::<Cell>(cell).content())?)
            }
            Instruction::LoadNameOrCell { dst, namespace, cell } => {
                match find_name(cx, r.get(namespace), code.local_name(cell as usize))? {
                    Some(value) => r.set(dst, value),
                    None => r.set(dst, bound_variable(code, cell, r.known::<Cell>(cell).content())?),
                }
            }
            Instruction::StoreCell { src, cell } => r.known::<Cell>(cell).set_content(r.get(src)),
            Instruction::DeleteCell { cell } => {
                bound_variable(code, cell, r.known::<Cell>(cell).content())?;
                r.known::<Cell>(cell).set_content(Value::NULL);
            }

            Instruction::LoadAttribute { dst, object, site } => {
                let object = r.get(object);
                r.set(dst, plan_at(code, site, object, false).load(cx, object)?);
            }
            Instruction::LoadMethod { dst, object, site } => {
                let object = r.get(object);
                let plan = plan_at(code, site, object, false);
                let (callee, receiver) = if let Some(method) = plan.method(object) {
                    (method, object)
                } else {
                    unbind(plan.load(cx, object)?)
                };
                r.set(dst, callee);
                r.set(dst + 1, receiver);
            }
            Instruction::StoreAttribute { src, object, site } => {
                let object = r.get(object);
                plan_at(code, site, object, true).store(cx, object, r.get(src))?;
            }
            Instruction::DeleteAttribute { object, name } => delete_attribute(cx, r.get(object), code.name_at(name))?,
            Instruction::LoadItem { dst, object, key } => r.set(dst, get_item(cx, r.get(object), r.get(key))?),
            Instruction::StoreItem { src, object, key } => set_item(cx, r.get(object), r.get(key), r.get(src))?,
            Instruction::DeleteItem { object, key } => delete_item(cx, r.get(object), r.get(key))?,

            Instruction::Add { in_place, dst, left, right } => {
                r.set(dst, add(cx, r.get(left), r.get(right), in_place)?)
            }
            Instruction::Subtract { in_place, dst, left, right } => {
                r.set(dst, subtract(cx, r.get(left), r.get(right), in_place)?)
            }
            Instruction::Multiply { in_place, dst, left, right } => {
                r.set(dst, multiply(cx, r.get(left), r.get(right), in_place)?)
            }
            Instruction::Binary { operator, in_place, dst, left, right } => {
                r.set(dst, binary(cx, operator, r.get(left), r.get(right), in_place)?)
            }
            Instruction::Unary { operator, dst, src } => r.set(dst, unary(cx, operator, r.get(src))?),
            Instruction::Not { dst, src } => r.set(dst, from_bool(!is_true(cx, r.get(src))?)),
            Instruction::Compare { operator, dst, left, right } => {
                r.set(dst, compare(cx, operator, r.get(left), r.get(right))?)
            }
            Instruction::Is { negated, dst, left, right } => {
                r.set(dst, from_bool(r.get(left).is(r.get(right)) != negated))
            }
            Instruction::Contains { negated, dst, item, container } => {
                r.set(dst, from_bool(contains(cx, r.get(container), r.get(item))? != negated))
            }

            Instruction::Jump { target } => pc = target as usize,
            Instruction::Loop { target } => {
                poll(cx)?;
                pc = target as usize;
                back_edge!();
            }
            Instruction::JumpIf { when, src, target } => {
                if is_true(cx, r.get(src))? == when {
                    pc = target as usize;
                }
            }
            Instruction::JumpIfNone { when, src, target } => {
                if (r.get(src) == NONE) == when {
                    pc = target as usize;
                }
            }
            Instruction::JumpIfCompare { operator, when, left, right, target } => {
                if holds(cx, operator, r.get(left), r.get(right))? == when {
                    pc = target as usize;
                }
            }
            Instruction::ForStart { state, iterable } => start_loop(cx, r, state, r.get(iterable))?,
            Instruction::ForNext { dst, state, exhausted } => match next_in_loop(cx, r, state)? {
                Some(item) => r.set(dst, item),
                None => pc = exhausted as usize,
            },
            Instruction::GetIterator { dst, src } => r.set(dst, iterate(cx, r.get(src))?),

            Instruction::BuildTuple { dst, first, count } => r.set(dst, Tuple::from_args(r.run(first, count)).value()),
            Instruction::BuildList { dst, first, count } => r.set(dst, List::from_args(r.run(first, count)).value()),
            Instruction::BuildSet { dst, first, count } => r.set(dst, build_set(cx, r.run(first, count))?.value()),
            Instruction::BuildDict { dst, first, count } => r.set(dst, build_dict(cx, r.run(first, count))?.value()),
            Instruction::BuildString { dst, first, count } => r.set(dst, build_string(r.run(first, count))?.value()),
            Instruction::BuildSlice { dst, start, stop, step } => {
                r.set(dst, Slice::new(r.get(start), r.get(stop), r.get(step)).value())
            }
            Instruction::ListAppend { list, src } => r.known::<List>(list).push(r.get(src))?,
            Instruction::ListExtend { list, iterable } => extend_display(cx, r.known(list), r.get(iterable))?,
            Instruction::ListToTuple { dst, list } => r.set(dst, list_to_tuple(r.known(list))?.value()),
            Instruction::SetAdd { set, src } => r.known::<Set>(set).add(cx, r.get(src))?,
            Instruction::SetUpdate { set, iterable } => r.known::<Set>(set).update(cx, r.get(iterable))?,
            Instruction::DictInsert { dict, key, src } => r.known::<Dict>(dict).insert(cx, r.get(key), r.get(src))?,
            Instruction::DictUpdate { dict, mapping } => update_display(cx, r.known(dict), r.get(mapping))?,
            Instruction::MergeKeywords { dict, mapping, callee } => {
                merge_keywords(cx, r.known(dict), r.get(mapping), r.get(callee))?
            }
            Instruction::Unpack { src, first, count } => unpack(cx, r, r.get(src), first, count)?,
            Instruction::UnpackStarred { src, first, before, after } => {
                let items = unpack_starred(cx, r.get(src), before as usize, after as usize)?;
                spread(r, items, first, before + 1 + after);
            }
            Instruction::Convert { conversion, dst, src } => {
                let text = match conversion {
                    Conversion::Str => to_str(cx, r.get(src))?,
                    Conversion::Repr => to_repr(cx, r.get(src))?,
                    Conversion::Ascii => to_ascii(cx, r.get(src))?,
                };
                r.set(dst, text.value());
            }
            Instruction::Format { dst, src } => r.set(dst, format_value(cx, r.get(src), None)?.value()),
            Instruction::FormatWithSpec { dst, src, spec } => {
                r.set(dst, format_value(cx, r.get(src), Some(r.known(spec)))?.value())
            }

            Instruction::Call { dst, callee, count } => {
                r.set(dst, call(cx, r.get(callee), r.run(callee + 1, count), None)?)
            }
            Instruction::CallMethod { dst, callee, count } => {
                r.set(dst, call(cx, r.get(callee), method_arguments(r, callee, count), None)?)
            }
            Instruction::CallWithKeywords { method, dst, callee, count, names } => {
                let args = if method { method_arguments(r, callee, count) } else { r.run(callee + 1, count) };
                r.set(dst, call_with_keywords(cx, r.get(callee), args, code.constant(names))?);
            }
            Instruction::CallUnpacked { dst, callee, positional, keywords } => {
                r.set(dst, call_unpacked(cx, r.get(callee), r.get(positional), Dict::of(r.get(keywords)))?);
            }
            Instruction::CallSuper { dst, callee, class_cell, receiver } => {
                r.set(dst, call_super(cx, r.get(callee), r.known(class_cell), r.get(receiver))?)
            }
            Instruction::CallIntrinsic { function, dst, first, count } => {
                r.set(dst, intrinsic(function).entry().call(cx, (r.run(first, count), None))?)
            }
            Instruction::Return { src } => return Ok(r.get(src)),

            Instruction::MakeFunction { dst, child } => r.set(dst, Function::from_blueprint(code.child(child)).value()),
            Instruction::SetFunctionPart { part, function, src } => match part {
                FunctionPart::Defaults => r.known::<Function>(function).set_defaults(Some(r.known(src))),
                FunctionPart::KeywordDefaults => r.known::<Function>(function).set_keyword_defaults(Some(r.known(src))),
                FunctionPart::Closure => r.known::<Function>(function).set_closure(Some(r.known(src))),
                FunctionPart::Annotate => r.known::<Function>(function).ensure_extras().set_annotate(r.get(src)),
                FunctionPart::TypeParameters => {
                    r.known::<Function>(function).ensure_extras().set_parameters(Some(r.known(src)))
                }
            },
            Instruction::LoadBuildClass { dst } => r.set(dst, load_build_class(cx, code)?),

            Instruction::MakeGenerator => return Ok(Generator::from_frame(frame, code, pc).value()),
            Instruction::Yield { src } => {
                if code.is_observed() || !r.known::<Generator>(CONTEXT).hand_over(r.get(src)) {
                    let yielded = suspend(cx, r, code, pc, r.get(src))?;
                    return Ok(yielded);
                }
            }
            Instruction::YieldFrom { iterable } => {
                let iterator = awaiting::delegated_iterator(cx, code, r.get(iterable))?;
                if let Some(yielded) = r.known::<Generator>(CONTEXT).delegate_to(cx, iterator)? {
                    let yielded = suspend(cx, r, code, pc, yielded)?;
                    return Ok(yielded);
                }
            }
            Instruction::Await { source, awaitable } => {
                let iterator = awaited_iterator(cx, r.get(awaitable), source)?;
                if let Some(yielded) = r.known::<Generator>(CONTEXT).delegate_to(cx, iterator)? {
                    let yielded = suspend(cx, r, code, pc, yielded)?;
                    return Ok(yielded);
                }
            }
            Instruction::Resume { dst } => {
                let step = r.known::<Generator>(CONTEXT).receive(cx)?;
                if step.yielded {
                    let yielded = suspend(cx, r, code, pc - 1, step.value)?;
                    return Ok(yielded);
                }
                r.set(dst, step.value);
            }

            Instruction::Import { level, dst, from_list, name } => {
                r.set(dst, import(cx, code, code.name_at(name), r.get(from_list), level)?)
            }
            Instruction::ImportFrom { dst, module, name } => {
                r.set(dst, import_from(cx, r.get(module), code.name_at(name))?)
            }
            Instruction::ImportStar { module } => import_star(cx, r.get(module), code.namespace(r.get(CONTEXT)))?,

            Instruction::Raise { exception } => raise(cx, r.get(exception), None)?,
            Instruction::RaiseFrom { exception, cause } => raise(cx, r.get(exception), Some(r.get(cause)))?,
            Instruction::RaiseHandled => raise_handled()?,
            Instruction::Reraise { exception } => reraise(r.known(exception))?,
            Instruction::LoadAssertionError { dst } => r.set(dst, Type::AssertionError.class().value()),
            Instruction::EnterHandler { saved, exception } => {
                let exception = r.get(exception);
                r.set(saved, vm().handled());
                vm().set_handled(exception);
            }
            Instruction::LeaveHandler { saved } => vm().set_handled(r.get(saved)),
            Instruction::JumpUnlessCaught { exception, class, target } => {
                if !catches(r.get(class), r.known(exception))? {
                    pc = target as usize;
                }
            }
            Instruction::EnterWith { is_async, dst, exit, manager } => {
                let (bound_exit, entered) = enter_with(cx, r.get(manager), is_async)?;
                r.set(exit, bound_exit);
                r.set(dst, entered);
            }
            Instruction::ExitWith { dst, exit, exception } => {
                r.set(dst, exit_with(cx, r.get(exit), Exception::of(r.get(exception)))?)
            }
        };
        if let Err(exception) = outcome {
            pc = unwind(cx, frame, code, pc - 1, exception)?;
        }
    }
}

/// Returns `yielded`. The generator will go on at `pc`.
#[traced]
#[inline(always)]
fn suspend(cx: Cx, r: Registers, code: Code, pc: usize, yielded: Value) -> Result<Value> {
    if code.is_observed() {
        observe_yield(cx, code, yielded)?;
    }
    r.known::<Generator>(CONTEXT).suspend(cx, r.frame, pc);
    Ok(yielded)
}

/// A function and its receiver, or else `callee` and null.
#[traced]
#[inline(always)]
fn unbind(callee: Value) -> (Value, Value) {
    match Method::exactly(callee) {
        Some(method) if Function::of(method.function()).is_some() => (method.function(), method.receiver()),
        _ => (callee, Value::NULL),
    }
}

/// With the receiver, if `LoadMethod` left one.
#[traced]
#[inline(always)]
fn method_arguments(r: Registers, callee: Reg, count: u16) -> Args {
    if r.get(callee + 1).is_null() { r.run(callee + 2, count) } else { r.run(callee + 1, count + 1) }
}

#[traced]
#[inline(never)]
fn call_with_keywords(cx: Cx, callee: Value, args: Args, names: Value) -> Result<Value> {
    call(cx, callee, args, Tuple::of(names))
}

#[traced]
fn call_super(cx: Cx, callee: Value, class_cell: Cell, receiver: Value) -> Result<Value> {
    match non_null(class_cell.content()) {
        _ if callee != Type::Super.class().value() => call_0(cx, callee),
        Some(class)
            if let Some(skipped) = Class::of(promote(class))
                && Class::of(receiver).is_none()
                && class_of(receiver).is_subclass(skipped) =>
        {
            Ok(Super::new(skipped, receiver, class_of(receiver)).value())
        }
        Some(class) => call_2(cx, callee, class, receiver),
        None => Err(Type::RuntimeError.fixed_error("super(): empty __class__ cell")),
    }
}
