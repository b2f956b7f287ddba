//! A meta-tracing JIT for interpreters written in ordinary Rust.
//!
//! An interpreter is written once, in [`macro@traced`] functions. They run natively until a guest loop or function gets
//! hot. Then the tracer steps through the same functions, and what they do on that path becomes machine code.

extern crate self as sidewinder_metainterp;

mod anchor;
mod arithmetic;
mod command_line;
mod compile;
mod counters;
mod data;
mod depth;
mod driver;
mod engine;
mod explain;
mod foreign;
mod frame;
mod function;
mod hints;
mod inspect;
mod jit;
mod jitcode;
mod machine;
mod optimize;
mod pace;
mod polling;
mod record;
mod resume;
mod retire;
mod roots;
mod stack_state;
mod statistics;
mod tree;

#[doc(hidden)]
pub mod portal;
#[doc(hidden)]
pub mod stage;

pub use arithmetic::{in_range, multiply_high, multiply_high_unsigned};
pub use command_line::OptionError;
pub use counters::Counters;
pub use data::{Data, Static};
pub use depth::{call_depth, call_limit, can_call, set_call_limit, stacks_have_room};
pub use engine::{Engine, Mode, Options, Thresholds, fit_within};
pub use explain::{Category, Destination, LOG_VERSION, Location, LogFormat, Reports, summary};
pub use foreign::{CArguments, CSignature, CType, UnsupportedSignature, call_c, raw_load, raw_store};
pub use frame::{Args, Frame};
pub use function::Function;
#[doc(hidden)]
pub use function::Pointee;
pub use hints::{
    assert_constant, assume_record, is_constant, is_erratic, is_virtual, keep_alive, note, promote, trace_length,
    tracing, try_promote,
};
pub use inspect::{
    FrameObject, VirtualRef, VirtualScope, abandon_recordings, call_position, existing_frame_object, frame_object,
};
pub use pace::{SettingUp, fix_thresholds, not_setting_up, setting_up, thresholds};
pub use polling::poll;
pub use portal::Program;
pub use sidewinder_metainterp_macros::{Data, Inline, object, residual, traced};
pub use stage::Storable;
pub use statistics::{Statistics, statistics};
