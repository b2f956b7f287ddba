//! A loop's header: how the values of its label follow from the frame and the heap, and all that its body assumes.
//!
//! Invariant: the body knows nothing that the header does not establish. So any trace may jump to the label once it has
//! replayed the header, and whatever part of that it has done already folds away.

use super::Optimizer;
use crate::resume::{State, Virtual};
use sidewinder_backend::{CodeId, Inst, Op, Ref, Trace};
use smallvec::SmallVec;

/// What the body expects in a slot, or in a field of a virtual object.
#[derive(Clone, Copy)]
pub(super) enum Shape {
    /// Any real value. This `input` of the header stands for it.
    Real(Ref),
    Virtual(u32),
}

#[derive(Default)]
pub(crate) struct Header {
    /// The slots that the body keeps out of memory, in order. It loads the others with `stack_load`.
    pub(super) slots: Vec<(u32, Shape)>,
    pub(super) virtuals: Vec<Virtual<Shape>>,
    /// It has no effects, its guards have no lists, and each load follows the guards that make it safe.
    pub trace: Trace,
    /// The instructions whose results the label carries.
    pub(super) parameters: Vec<Ref>,
    /// How many slots the frame has.
    pub(super) frame_length: usize,
}

impl Header {
    fn carries(&self, slot: u32) -> bool {
        self.slots.binary_search_by_key(&slot, |carried| carried.0).is_ok()
    }

    pub fn carried_slots(&self) -> impl Iterator<Item = u32> {
        self.slots.iter().map(|slot| slot.0)
    }
}

impl Optimizer {
    /// Ends the trace at the label of `code`. `state` is that at the loop's merge point, where `Ref::NONE` marks a dead
    /// slot. If this fails, the trace still means what it did, and can end another way.
    pub fn jump_to_label(&mut self, code: CodeId, header: &Header, state: &State<Ref>) -> bool {
        let Some(names) = self.enter(header, state) else { return false };
        for &(slot, value) in state.slots.iter().filter(|&&(slot, value)| value != Ref::NONE && !header.carries(slot)) {
            self.stack_store(i64::from(slot) - header.frame_length as i64, value);
        }
        let values: Vec<_> = header.parameters.iter().map(|parameter| names[parameter.index()]).collect();
        let code = self.int(code.0.into());
        self.effect_like(Inst::new(Op::JumpToLabel, &[]), &[code], &values);
        true
    }

    /// Replays `header`, and returns what each of its instructions is here.
    pub(super) fn enter(&mut self, header: &Header, state: &State<Ref>) -> Option<Vec<Ref>> {
        let (source, mut names) = (&header.trace, self.match_shapes(header, state)?);
        for (index, &inst) in source.insts.iter().enumerate() {
            let uses: SmallVec<[Ref; 4]> = source.uses(&inst).map(|value| self.import(source, value, &names)).collect();
            match inst.op {
                Op::Input | Op::Result => {}
                Op::StackLoad => {
                    let slot = source.immediate(inst, 0) + header.frame_length as i64;
                    let value = self.slot_value(header, state, slot as u32);
                    names[index] = self.materialize(value);
                }
                // It might not be safe to make, so only one that has been made will do.
                Op::Call => {
                    let results = self.known_call(inst.call(), &uses)?;
                    names[index + 1..][..results.len()].copy_from_slice(&results);
                }
                Op::GuardNotInvalidated if self.may_be_invalidated => self.guard_not_invalidated(state.for_good()),
                Op::GuardNotInvalidated => {}
                Op::GuardTrue | Op::GuardFalse => match self.test_for(uses[0], inst.op == Op::GuardTrue) {
                    Ok(test) => self.guard(test, state.clone()),
                    Err(passes) => passes.then_some(())?,
                },
                _ => names[index] = self.repeat(inst, &uses),
            }
        }
        Some(names)
    }

    /// `value` is of `source`, whose instructions have `names` here.
    pub(super) fn import(&mut self, source: &Trace, value: Ref, names: &[Ref]) -> Ref {
        match value {
            Ref::NONE => value,
            _ if value.is_constant() => self.constant(source.constants[value.index()]),
            _ => names[value.index()],
        }
    }

    fn slot_value(&mut self, header: &Header, state: &State<Ref>, slot: u32) -> Ref {
        match state.slot(slot as usize) {
            Some(Ref::NONE) => self.null(),
            Some(value) => value,
            None => self.stack_load(i64::from(slot) - header.frame_length as i64),
        }
    }

    /// Returns names for the header's instructions, of which the inputs' are filled in. It fails unless the objects
    /// that the body has virtual are virtual here too, alike, and reachable in no other way.
    fn match_shapes(&mut self, header: &Header, state: &State<Ref>) -> Option<Vec<Ref>> {
        let (mut names, mut objects) =
            (vec![Ref::NONE; header.trace.insts.len()], vec![Ref::NONE; header.virtuals.len()]);
        let mut pending: Vec<_> =
            header.slots.iter().map(|&(slot, shape)| (shape, self.slot_value(header, state, slot))).collect();
        while let Some((shape, value)) = pending.pop() {
            let value = self.resolve(value);
            match shape {
                Shape::Real(input) => names[input.index()] = value,
                Shape::Virtual(index) if objects[index as usize] == value => {}
                Shape::Virtual(index) => {
                    let wanted = &header.virtuals[index as usize];
                    (objects[index as usize] == Ref::NONE && !objects.contains(&value)).then_some(())?;
                    self.virtual_contents(value).filter(|contents| contents.fits(wanted))?;
                    objects[index as usize] = value;
                    for &(field, item, shape) in &wanted.fields {
                        let item = item.map(|item| self.int(item as i64));
                        pending.push((shape, self.load(value, item, field)));
                    }
                }
            }
        }
        let stored = state.slots.iter().filter(|slot| !header.carries(slot.0)).map(|slot| slot.1);
        stored.for_each(|value| _ = self.materialize(value));
        names.iter_mut().for_each(|name| *name = self.materialize(*name));
        objects.iter().all(|&object| self.is_virtual(self.resolve(object))).then_some(names)
    }
}
