//! Recording calls out of the trace. Invariant: while one runs, the call limit counts every inlined call, and the only
//! virtual slots that exist are those lent to it, which are put on the real stack just before and cleared just after.

use super::Recorder;
use crate::Frame;
use crate::anchor::Anchor;
use crate::data::Kind;
use crate::frame::LENGTH_SHIFT;
use crate::jit::jit;
use crate::machine::Held;
use crate::optimize::Refs;
use sidewinder_backend::{CallDescr, Convention, Effects, Inst, Op, Ref, Storage};
use sidewinder_gc::Record;
use sidewinder_gc::raw::{self, header};
use smallvec::SmallVec;
use std::rc::Rc;

/// Bigger objects are neither removed nor allocated inline.
const MAX_INLINE_SIZE: usize = 512;

/// Takes a record and a length, and gives an object whose fields and items are zero.
///
/// # Safety
/// As for any [`sidewinder_backend::Function`].
pub(crate) unsafe extern "C" fn allocate_zeroed(words: *mut u64) {
    // SAFETY: zeroed fields are null to the collector, and the stores that follow an allocation fill them in.
    unsafe {
        let (record, length) = (Record::from_bits(words.read()), words.add(1).read() as usize);
        let (layout, request) =
            (record.layout(), raw::Request { header: record.header(), length, zeroed: true, is_fallible: false });
        let object = raw::allocate(layout, request).expect("out of memory");
        let prefix = if layout.item_size == 0 { 8 } else { 16 };
        object.pointer::<u8>(header::from_reference(prefix)).write_bytes(0, layout.fixed_size - prefix);
        words.write(object.bits());
    }
}

impl Recorder {
    pub fn allocate(&mut self, record: Record, length: Held, object: Held) -> Held {
        self.effort.operations += 1;
        let (layout, count) = (record.layout(), length.bits as usize);
        let small = layout.size(count, record.slot_count()).is_some_and(|size| size <= MAX_INLINE_SIZE);
        if small && raw::is_inline(layout, record.header()) && self.knows(length) {
            self.made.insert(object.bits);
            return object.named(self.optimizer.new_virtual(record, count));
        }
        let id = jit().descrs.borrow_mut().call(CallDescr::new(
            "allocate_zeroed",
            allocate_zeroed as sidewinder_backend::Function as usize,
            Convention::Words,
            vec![Storage::Value, Storage::I64],
            vec![Storage::Value],
            Effects::Writes(Vec::new()),
        ));
        let arguments = [self.optimizer.record(record), self.name(length)];
        let name = self.optimizer.call(id, &arguments)[0];
        self.optimizer.learn_allocation(name, record, arguments[1]);
        object.named(name)
    }

    /// How many of `portals` active calls the limit does not count while the trace runs.
    fn uncounted(&self, portals: usize) -> i64 {
        portals as i64 - i64::from(self.origin.anchor().arguments.is_none())
    }

    pub fn can_call(&mut self, portals: usize, allowed: Held) -> Held {
        let operands = [self.optimizer.int(self.uncounted(portals)), self.optimizer.calls_left()];
        let name = self.optimizer.pure(Op::IntLt, &operands);
        self.named(allowed, name)
    }

    /// `inst` is a call with its descr, and `operand` what it takes besides its arguments. `portals` guest calls are
    /// active. Returns the names of the results.
    pub fn call(&mut self, inst: Inst, operand: Option<Held>, arguments: &[Held], portals: usize) -> Refs {
        self.effort.operations += 1;
        let frames = arguments.iter().filter(|argument| argument.kind() == Kind::Frame && argument.frame().len() > 0);
        let lent: Vec<_> = frames.flat_map(|frame| self.slot_names(frame.frame())).collect();
        let uncounted = inst.may_collect(&jit().descrs.borrow()).then(|| self.uncounted(portals));
        self.lending(&lent, uncounted, |recorder| {
            let mut offset = -(lent.len() as i64);
            let name = |&argument: &Held| match argument.kind() {
                Kind::Frame if argument.frame().len() == 0 => recorder.optimizer.int(0),
                Kind::Frame => {
                    let (optimizer, length) = (&mut recorder.optimizer, argument.frame().len() as i64);
                    let start = optimizer.int(offset);
                    offset += length;
                    let operands =
                        [optimizer.effect(Op::StackAddress, &[start]), optimizer.int(length << LENGTH_SHIFT)];
                    optimizer.pure(Op::IntOr, &operands)
                }
                _ => recorder.name(argument),
            };
            let arguments: SmallVec<[Ref; 8]> = arguments.iter().map(name).collect();
            let operand = operand.map(|operand| recorder.name(operand));
            recorder.optimizer.call_like(inst, operand.as_slice(), &arguments)
        })
    }

    /// Runs `frame`, which is the topmost, from `target` to its return, and pops it. `callers` portals are below it.
    pub fn call_trace(&mut self, target: Rc<Anchor>, frame: Frame, callers: usize) -> [Ref; 2] {
        assert!(
            frame.is_topmost() && self.offset(frame) >= self.real_slots,
            "a portal is called with the newest frame"
        );
        self.effort.operations += 1;
        let slots = self.slot_names(frame.with_hidden_slots());
        self.pop_frame(frame);
        let (lent, arguments, uncounted) = match &target.arguments {
            Some(live) => (&[][..], live.iter().map(|&slot| slots[slot]).collect(), self.uncounted(callers)),
            None => (&slots[..], Vec::new(), self.uncounted(callers) + 1),
        };
        let (inst, entry) = (Inst::new(Op::CallTrace, &[]), self.link_to(target));
        let results =
            self.lending(lent, Some(uncounted), |recorder| recorder.optimizer.call_like(inst, &[entry], &arguments));
        [results[0], results[1]]
    }

    fn slot_names(&mut self, frame: Frame) -> Vec<Ref> {
        let first = self.offset(frame);
        (first..first + frame.len()).map(|slot| self.slot_name(slot)).collect()
    }

    /// `uncounted` is given for a call that may do anything.
    fn lending<R>(&mut self, slots: &[Ref], uncounted: Option<i64>, call: impl FnOnce(&mut Recorder) -> R) -> R {
        // Its `guard_not_forced` needs this, which cannot be asked once the stack has grown.
        let uncounted = uncounted.inspect(|_| _ = self.stack_top()).unwrap_or(0);
        let (count, null) = (slots.len() as i64, self.optimizer.null());
        // The stack grows first: storing a virtual object allocates it, and a collection would not see above the top.
        self.optimizer.adjust(Op::StackGrow, count);
        for (offset, &name) in (-count..).zip(slots).filter(|&(_, &name)| name != null) {
            let offset = self.optimizer.int(offset);
            self.optimizer.effect(Op::StackStore, &[offset, name]);
        }
        self.optimizer.adjust(Op::AddCallsLeft, -uncounted);
        let results = call(self);
        self.optimizer.adjust(Op::AddCallsLeft, uncounted);
        self.optimizer.adjust(Op::StackGrow, -count);
        (0..count).for_each(|offset| self.optimizer.stack_store(offset, null));
        results
    }
}
