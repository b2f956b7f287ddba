//! Saving an object by its name, or as the call that its class says will make it again.

use super::opcodes::*;
use super::saving::{APPENDING, ASSIGNING, Saver, repr_of};
use super::{PICKLING_ERROR, builtin_named, translated};
use crate::noted;
use sidewinder_builtins::system::import_name;
use sidewinder_builtins::{call_named, full_name};
use sidewinder_core::prelude::*;

/// `template` has `{}` where the name of `culprit`'s type goes.
fn refusal(template: &str, culprit: Value) -> Exception {
    PICKLING_ERROR.error(template.replacen("{}", &full_name(class_of(culprit)), 1))
}

fn is_callable(value: Value) -> bool {
    class_of(value).special(Name::Call).is_some()
}

#[collects]
impl Saver {
    pub(super) fn save_by_reduction(&mut self, cx: Cx, object: Value) -> Result<()> {
        let mut reduction =
            if let Some(reducer) = self.reducer { call_1(cx, reducer, object)? } else { NOT_IMPLEMENTED };
        if reduction == NOT_IMPLEMENTED {
            let singleton =
                [NONE, ELLIPSIS, NOT_IMPLEMENTED].into_iter().find(|&only| class_of(only).value() == object);
            if let Some(only) = singleton {
                return self.save_call(cx, Type::Type.class().value(), Tuple::new(&[only]), Some(object));
            } else if Class::exactly(object).is_some() || Function::of(object).is_some() {
                return self.save_global(cx, object, None);
            }
            reduction = match self.registered_reducer(cx, class_of(object).value())? {
                Some(reducer) => call_1(cx, reducer, object)?,
                None if Class::of(object).is_some() => return self.save_global(cx, object, None),
                None => reduce(cx, object, self.protocol)?,
            };
        }
        let outcome = match Tuple::of(reduction) {
            _ if Str::of(reduction).is_some() => return self.save_global(cx, object, Some(reduction)),
            Some(parts) => self.save_reduction(cx, object, parts),
            None => Err(refusal("__reduce__ must return a string or tuple, not {}", reduction)),
        };
        if let Err(error) = outcome { Err(noted(cx, error, object, "object".into())) } else { Ok(()) }
    }

    fn registered_reducer(&mut self, cx: Cx, class: Value) -> Result<Option<Value>> {
        let table =
            if let Some(own) = self.dispatch_table { own } else { import_name(cx, "copyreg", "dispatch_table")? };
        if let Some(plain) = Dict::exactly(table) {
            return plain.get(cx, class);
        }
        match get_item(cx, table, class) {
            Err(error) if error.is(Type::KeyError) => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    fn save_global(&mut self, cx: Cx, object: Value, given: Option<Value>) -> Result<()> {
        let qualified = if given.is_some() { given } else { find_attribute(cx, object, Name::QualifiedName.str())? };
        let name = if let Some(name) = qualified { name } else { get_attribute(cx, object, Name::Name.str())? };
        // It also checks that the name leads to this very object.
        let module = call_2(cx, import_name(cx, "pickle", "whichmodule")?, object, name)?;
        if self.protocol >= 2 && self.save_extension(cx, module, name)? {
            return Ok(());
        } else if self.protocol >= 4 {
            self.save(cx, module)?;
            self.save(cx, name)?;
            self.output.write(&[STACK_GLOBAL]);
        } else {
            let path = List::collect(cx, call_named(cx, name, "split", vec![Str::from_text(".").value()])?)?;
            self.save_path(cx, module, path.to_vec())?;
        }
        self.memoize(cx, object)
    }

    /// Says whether `copyreg` has a code for it.
    fn save_extension(&mut self, cx: Cx, module: Value, name: Value) -> Result<bool> {
        let Some(registry) = Dict::of(import_name(cx, "copyreg", "_extension_registry")?) else { return Ok(false) };
        let Some(code) = registry.get(cx, Tuple::pair(module, name).value())? else { return Ok(false) };
        match to_index(cx, code)? {
            number @ 1..0x100 => self.output.numbered(EXT1, number as u64, 1),
            number @ 0x100..0x1_0000 => self.output.numbered(EXT2, number as u64, 2),
            number @ 0x1_0000..0x8000_0000 => self.output.numbered(EXT4, number as u64, 4),
            number => return Err(Type::RuntimeError.error(format!("extension code {number} is out of range"))),
        }
        Ok(true)
    }

    /// Before protocol 4, each name after the first is a call of `getattr`.
    fn save_path(&mut self, cx: Cx, module: Value, path: Vec<Value>) -> Result<()> {
        for _ in 1..path.len() {
            self.save(cx, builtin_named(cx, "getattr")?)?;
            self.output.write(&[MARK][..usize::from(self.protocol < 2)]);
        }
        let tables = ["REVERSE_NAME_MAPPING", "REVERSE_IMPORT_MAPPING"];
        let (home, first) =
            if self.pickler.fixes_imports() { translated(cx, module, path[0], tables)? } else { (module, path[0]) };
        self.output.write(&[GLOBAL]);
        for (kind, identifier) in [("module", home), ("global", first)] {
            let encoding = Str::from_text(if self.protocol == 3 { "utf-8" } else { "ascii" }).value();
            let Some(encoded) = call_named(cx, identifier, "encode", vec![encoding]).ok().and_then(Bytes::of) else {
                let shown = repr_of(cx, identifier);
                return Err(PICKLING_ERROR
                    .error(format!("can't pickle {kind} identifier {shown} using pickle protocol {}", self.protocol)));
            };
            self.output.write(&[encoded.bytes(), b"\n"].concat());
        }
        for index in 1..path.len() {
            self.save(cx, path[index])?;
            self.output.write(&[if self.protocol < 2 { TUPLE } else { TUPLE1 + 1 }, REDUCE]);
        }
        Ok(())
    }

    fn save_all(&mut self, cx: Cx, parts: Vec<Value>, opcode: u8) -> Result<()> {
        for part in parts {
            self.save(cx, part)?;
        }
        self.output.write(&[opcode]);
        Ok(())
    }

    /// `object` is what the call makes.
    pub(super) fn save_call(&mut self, cx: Cx, maker: Value, arguments: Tuple, object: Option<Value>) -> Result<()> {
        self.save_all(cx, vec![maker, arguments.value()], REDUCE)?;
        if let Some(object) = object { self.claim(cx, object) } else { Ok(()) }
    }

    /// What is on the stack is `object`, unless its arguments led back to it and it has been made already.
    fn claim(&mut self, cx: Cx, object: Value) -> Result<()> {
        let Some(index) = self.index_of(object) else { return self.memoize(cx, object) };
        self.output.write(&[POP]);
        self.recall(index);
        Ok(())
    }

    fn save_new(&mut self, cx: Cx, object: Value, arguments: Tuple) -> Result<()> {
        let class = *arguments
            .items()
            .first()
            .ok_or_else(|| PICKLING_ERROR.error("__newobj__ expected at least 1 argument, got 0"))?;
        let actual = find_attribute(cx, object, Name::Class.str())?.unwrap_or(class_of(object).value());
        if Class::of(class).is_none() {
            return Err(refusal("first argument to __newobj__() must be a class, not {}", class));
        } else if class != actual {
            let (wanted, given) = (repr_of(cx, actual), repr_of(cx, class));
            return Err(PICKLING_ERROR.error(format!("first argument to __newobj__() must be {wanted}, not {given}")));
        }
        let rest = Tuple::new(&arguments.items()[1..]);
        self.save_all(cx, vec![class, rest.value()], NEWOBJ)
    }

    fn save_new_with_keywords(&mut self, cx: Cx, arguments: Tuple) -> Result<()> {
        let &[class, positional, keywords] = arguments.items() else {
            return Err(PICKLING_ERROR.error(format!("__newobj_ex__ expected 3 arguments, got {}", arguments.len())));
        };
        Class::of(class).ok_or_else(|| refusal("first argument to __newobj_ex__() must be a class, not {}", class))?;
        let items = Tuple::of(positional)
            .ok_or_else(|| refusal("second argument to __newobj_ex__() must be a tuple, not {}", positional))?;
        let named = Dict::of(keywords)
            .ok_or_else(|| refusal("third argument to __newobj_ex__() must be a dict, not {}", keywords))?;
        if self.protocol >= 4 {
            return self.save_all(cx, vec![class, positional, keywords], NEWOBJ_EX);
        }
        let (partial, new) = (import_name(cx, "functools", "partial")?, get_attribute(cx, class, Name::New.str())?);
        let all: Vec<Value> = [&[new, class], items.items()].concat();
        let bound = call_with(cx, partial, all, super::building::keywords_of(named)?)?;
        self.save_call(cx, bound, Tuple::new(&[]), None)
    }

    fn save_reduction(&mut self, cx: Cx, object: Value, parts: Tuple) -> Result<()> {
        if !(2..=6).contains(&parts.len()) {
            return Err(PICKLING_ERROR.error("tuple returned by __reduce__ must contain 2 through 6 elements"));
        }
        let [maker, arguments, state, items, entries, setter] =
            std::array::from_fn(|index| *parts.items().get(index).unwrap_or(&NONE));
        let is_iterator = |part: Value| part == NONE || class_of(part).special(Name::Next).is_some();
        let checks = [
            (maker, is_callable(maker), "first", "callable"),
            (arguments, Tuple::of(arguments).is_some(), "second", "a tuple"),
            (items, is_iterator(items), "fourth", "an iterator"),
            (entries, is_iterator(entries), "fifth", "an iterator"),
            (setter, setter == NONE || is_callable(setter), "sixth", "callable"),
        ];
        if let Some((culprit, _, place, wanted)) = checks.into_iter().find(|check| !check.1) {
            return Err(refusal(
                &format!("{place} item of the tuple returned by __reduce__ must be {wanted}, not {{}}"),
                culprit,
            ));
        }
        let arguments = Tuple::of(arguments).expect("it has been checked");
        let name =
            if self.protocol >= 2 { find_attribute(cx, maker, Name::Name.str())?.and_then(Str::of) } else { None };
        match name {
            Some(name) if name.is("__newobj__") => self.save_new(cx, object, arguments)?,
            Some(name) if name.is("__newobj_ex__") => self.save_new_with_keywords(cx, arguments)?,
            _ => self.save_call(cx, maker, arguments, None)?,
        }
        self.claim(cx, object)?;
        if items != NONE {
            let all = List::collect(cx, items)?;
            self.fill(cx, object, all.to_vec(), APPENDING)?;
        }
        if entries != NONE {
            let flat = flattened(List::collect(cx, entries)?)?;
            self.fill(cx, object, flat, ASSIGNING)?;
        }
        if state != NONE && setter == NONE {
            self.save_all(cx, vec![state], BUILD)?;
        } else if state != NONE {
            self.save_all(cx, vec![setter, object, state], TUPLE1 + 1)?;
            self.output.write(&[REDUCE, POP]);
        }
        Ok(())
    }
}

fn flattened(entries: List) -> Result<Vec<Value>> {
    let pair = |entry| Tuple::of(entry).filter(|pair| pair.len() == 2).map(|pair| [pair.get(0), pair.get(1)]);
    let pairs: Option<Vec<_>> = entries.to_vec().into_iter().map(pair).collect();
    pairs.map(Vec::into_flattened).ok_or_else(|| Type::TypeError.error("dict items iterator must return 2-tuples"))
}

#[collects]
fn reduce(cx: Cx, object: Value, protocol: u8) -> Result<Value> {
    if let Some(method) = find_attribute(cx, object, Str::interned("__reduce_ex__"))? {
        return call_1(cx, method, from_length(protocol.into()));
    }
    let method = find_attribute(cx, object, Str::interned("__reduce__"))?;
    call_0(cx, method.ok_or_else(|| refusal("Can't pickle {} object", object))?)
}
