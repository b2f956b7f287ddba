//! Evaluates what the optimizer leaves beside a trace: the state at each exit, and a loop's header.
//!
//! Invariant: every load is checked first, so one from the wrong kind of object is a failure and not a crash.

use super::scene::{FRAME_LENGTH, stack};
use super::world::{allocate, record_of, value, world};
use crate::optimize::header::Shape;
use crate::optimize::{Header, Heritage, Optimizer};
use crate::resume::{ExitState, Recipe};
use sidewinder_backend::{Constant, MAX_CALL_WORDS, Op, Ref, Type};
use sidewinder_gc::raw::thread;

/// Returns the frame and the live registers, given what the guard has handed over.
pub fn rebuild(exit: &ExitState, handed: &[u64]) -> ([u64; FRAME_LENGTH], Vec<u64>) {
    assert_eq!(exit.inputs.len(), handed.len());
    exit.inputs.iter().zip(handed).for_each(|(&heritage, &bits)| check_heritage(heritage, bits));
    let objects: Vec<_> = exit.virtuals.iter().map(|object| allocate(object.record, object.length as u64)).collect();
    let get = |computed: &[u64], recipe| match recipe {
        Recipe::Constant(constant) => constant.bits,
        Recipe::Live(index) => handed[index as usize],
        Recipe::Computed(index) => computed[index as usize],
        Recipe::Virtual(index) => objects[index as usize],
    };
    let mut computed = Vec::new();
    for &(op, [a, b]) in &exit.computations {
        assert!(![a, b].iter().any(|operand| matches!(operand, Recipe::Virtual(_))), "{op:?} of a virtual object");
        // SAFETY: every value is live.
        computed.push(unsafe { op.evaluate([get(&computed, a), get(&computed, b), 0]) });
    }
    for (contents, &object) in exit.virtuals.iter().zip(&objects) {
        for &(field, index, recipe) in &contents.fields {
            world().store(object, index.unwrap_or(0), field, get(&computed, recipe));
        }
    }
    exit.state.stack_top.inspect(|&top| assert_eq!(get(&computed, top), thread().stack.top.get() as u64));
    let slots =
        std::array::from_fn(|slot| exit.state.slot(slot).map_or(stack()[slot], |recipe| get(&computed, recipe)));
    (slots, exit.state.values.iter().map(|&recipe| get(&computed, recipe)).collect())
}

/// All that a bridge would believe of its input must be true.
fn check_heritage(heritage: Heritage, bits: u64) {
    let mut bridge = Optimizer::new(world().shared, world().header);
    let (input, header) = (bridge.inherit(heritage), world().header);
    if heritage.ty == Type::Int {
        let (range, known) = (bridge.range(input), bridge.bits(input));
        let holds = (range.min..=range.max).contains(&(bits as i64)) && bits & known.zeros | !bits & known.ones == 0;
        assert!(holds, "a bridge takes {} to be in {range:?}, with {known:?}", bits as i64);
    } else if heritage.ty == Type::Value {
        let constant = bridge.constant(Constant { ty: Type::Value, bits });
        assert!(bridge.forms(input) & bridge.forms(constant) != 0, "a bridge mistakes {:?}", value(bits));
        for field in [header.layout, header.slot_count, header.record] {
            if let Some(believed) = bridge.known_load(input, None, field) {
                assert_eq!(bridge.known(believed), Some(world().load(bits, 0, field)), "a bridge mistakes a header");
            }
        }
    }
}

/// Whether a frame passes the header's guards, and whether that took a call.
pub fn run_header(header: &Header, slots: [u64; FRAME_LENGTH]) -> (bool, bool) {
    let (trace, world) = (&header.trace, world());
    let (mut results, mut is_seen) = (vec![0; trace.insts.len()], vec![false; header.virtuals.len()]);
    let mut pending: Vec<_> = header.slots.iter().map(|&(slot, shape)| (shape, slots[slot as usize])).collect();
    while let Some((shape, bits)) = pending.pop() {
        match shape {
            Shape::Real(input) => results[input.index()] = bits,
            Shape::Virtual(index) if std::mem::replace(&mut is_seen[index as usize], true) => {}
            Shape::Virtual(index) => {
                let wanted = &header.virtuals[index as usize];
                let length = || if wanted.length == 0 { 0 } else { world.load(bits, 0, world.header.length) as usize };
                if record_of(bits) != Some(wanted.record) || length() != wanted.length {
                    return (false, false);
                }
                let fields = wanted.fields.iter();
                pending.extend(fields.map(|&(field, item, shape)| (shape, world.load(bits, item.unwrap_or(0), field))));
            }
        }
    }
    let (mut words, mut has_called) = ([0; MAX_CALL_WORDS], false);
    for (index, &inst) in trace.insts.iter().enumerate() {
        let get = |&operand: &Ref| trace.constant(operand).unwrap_or_else(|| results[operand.index()]);
        let [a, b, c] = [0, 1, 2].map(|at| inst.operands().get(at).map_or(0, get));
        assert!(inst.op != Op::UnboxFloat || value(a).is_float(), "the header unboxes {:?}", value(a));
        assert!(!matches!(inst.op, Op::GuardTrue | Op::GuardFalse) || a <= 1, "the header takes {a} for a flag");
        results[index] = match inst.op {
            // SAFETY: every value is live, and a record comes from a checked load.
            op if op.is_pure() => unsafe { op.evaluate([a, b, c]) },
            Op::Load | Op::LoadItem => world.load(a, b, inst.field()),
            Op::StackLoad => slots[FRAME_LENGTH.wrapping_add(a as usize)],
            Op::GuardTrue | Op::GuardFalse if (a != 0) != (inst.op == Op::GuardTrue) => return (false, has_called),
            Op::Call => {
                words.iter_mut().zip(trace.list(inst)).for_each(|(word, argument)| *word = get(argument));
                // SAFETY: the callees that have no effects take any value.
                unsafe { world.descrs[inst.call()].call(world.descrs[inst.call()].address, &mut words) };
                has_called = true;
                0
            }
            Op::Result => words[b as usize],
            Op::CallsLeft => thread().stack.calls_left.get() as u64,
            Op::StacksHaveRoom => 1,
            _ => results[index],
        };
    }
    (true, has_called)
}
