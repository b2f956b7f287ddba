//! `_posixsubprocess`. Invariant: unless it must run Python code or change its identity, the child shares this process's
//! memory until it has started its program, so starting one costs the same whatever the size of the heap. Such a child
//! allocates nothing and handles no signal.

use crate::posix::{c_strings, pointers, split, split_without_hooks};
use rustix::io::Errno;
use sidewinder_calls::{OsPath, checked, last_error, prepare_to_start_program, to_c_int, to_c_ints, to_owner_id};
use sidewinder_core::prelude::*;
use std::ffi::{CString, c_char, c_void};
use std::io::Write;
use std::mem::zeroed;
use std::ptr::{null, null_mut};

const ARGUMENT_COUNT: usize = 22;
const CHILD_STACK_SIZE: usize = 64 << 10;
const FAILED_STATUS: i32 = 255;

#[builtin(name = "_posixsubprocess")]
pub(crate) fn initialize(cx: Cx, module: Module) {
    module.define(cx, definitions![fork_exec]);
}

#[derive(Default)]
struct Plan {
    arguments: Vec<CString>,
    /// The paths to try.
    programs: Vec<CString>,
    closes_others: bool,
    /// Sorted.
    kept: Vec<i32>,
    folder: Option<CString>,
    variables: Option<Vec<CString>>,
    /// What becomes each standard stream, and this process's ends of the pipes. One that is negative is absent.
    streams: [i32; 3],
    parent_ends: [i32; 4],
    report: i32,
    restores_signals: bool,
    starts_session: bool,
    process_group: i32,
    group: Option<u32>,
    extra_groups: Option<Vec<u32>>,
    user: Option<u32>,
    umask: i32,
}

/// Why the child gave up, as `subprocess` reads it.
type Failure = (Errno, &'static str);

impl Plan {
    fn prepare(&self) -> std::result::Result<(), Failure> {
        let step = |result: i32| last_error(result).map_err(|error| (error, "noexec"));
        // SAFETY: these calls read only the strings and the list that they are given, and this process is the child.
        unsafe {
            for &file in self.kept.iter().filter(|&&file| file != self.report) {
                step(libc::fcntl(file, libc::F_SETFD, 0))?;
            }
            for &file in self.parent_ends.iter().filter(|&&file| file >= 0) {
                step(libc::close(file))?;
            }
            // One whose number is that of an earlier stream would be overwritten before its turn.
            let mut streams = self.streams;
            for (file, target) in streams.iter_mut().zip(0..).filter(|(file, target)| (0..*target).contains(*file)) {
                *file = step(libc::fcntl(*file, libc::F_DUPFD_CLOEXEC, target.max(3)))?;
            }
            for (file, target) in streams.into_iter().zip(0..).filter(|&(file, _)| file >= 0) {
                step(if file == target { libc::fcntl(file, libc::F_SETFD, 0) } else { libc::dup2(file, target) })?;
            }
            if let Some(folder) = &self.folder {
                last_error(libc::chdir(folder.as_ptr())).map_err(|error| (error, "noexec:chdir"))?;
            }
            if self.umask >= 0 {
                libc::umask(self.umask as u32);
            }
            if self.restores_signals {
                libc::signal(libc::SIGPIPE, libc::SIG_DFL);
                libc::signal(libc::SIGXFSZ, libc::SIG_DFL);
            }
            step(if self.starts_session { libc::setsid() } else { 0 })?;
            step(if self.process_group >= 0 { libc::setpgid(0, self.process_group) } else { 0 })?;
            step(self.extra_groups.as_ref().map_or(0, |groups| libc::setgroups(groups.len(), groups.as_ptr())))?;
            step(self.group.map_or(0, |group| libc::setregid(group, group)))?;
            step(self.user.map_or(0, |user| libc::setreuid(user, user))).map(drop)
        }
    }

    fn close_others(&self) {
        let mut first = libc::STDERR_FILENO + 1;
        for kept in self.kept.iter().copied().chain([i32::MAX]) {
            crate::posix::close_between(first, kept);
            first = first.max(kept.saturating_add(1));
        }
    }

    fn give_up(&self, report: std::fmt::Arguments) -> ! {
        let mut room = [0; 128];
        let mut rest = &mut room[..];
        _ = rest.write_fmt(report);
        let length = 128 - rest.len();
        // SAFETY: it writes from the room, and ends the child without running anything of the parent's.
        unsafe {
            libc::write(self.report, room.as_ptr().cast(), length);
            libc::_exit(FAILED_STATUS)
        }
    }

    fn prepare_or_give_up(&self) {
        if let Err((error, step)) = self.prepare() {
            self.give_up(format_args!("OSError:{:x}:{step}", error.raw_os_error()));
        }
    }

    fn launch(&self) -> Launch<'_> {
        // SAFETY: zeros are an empty set.
        let mask = unsafe { zeroed() };
        Launch {
            plan: self,
            arguments: pointers(&self.arguments),
            variables: self.variables.as_deref().map(pointers),
            mask,
        }
    }
}

/// A plan, with all that would take allocating.
struct Launch<'a> {
    plan: &'a Plan,
    arguments: Vec<*const c_char>,
    variables: Option<Vec<*const c_char>>,
    /// The signals that were blocked before all were.
    mask: libc::sigset_t,
}

impl Launch<'_> {
    fn execute(&self) -> ! {
        if self.plan.closes_others {
            self.plan.close_others();
        }
        // A path that exists and cannot be run says more than one that is absent.
        let (mut telling, mut last) = (None, Errno::NOENT);
        for program in &self.plan.programs {
            // SAFETY: the plan owns the strings.
            let outcome = last_error(unsafe {
                match &self.variables {
                    Some(variables) => libc::execve(program.as_ptr(), self.arguments.as_ptr(), variables.as_ptr()),
                    None => libc::execv(program.as_ptr(), self.arguments.as_ptr()),
                }
            });
            last = outcome.err().unwrap_or(last);
            telling = telling.or(Some(last).filter(|&error| error != Errno::NOENT && error != Errno::NOTDIR));
        }
        self.plan.give_up(format_args!("OSError:{:x}:", telling.unwrap_or(last).raw_os_error()))
    }

    /// This thread waits until the child has started its program or ended.
    fn start_sharing(mut self) -> rustix::io::Result<i32> {
        extern "C" fn child(launch: *mut c_void) -> i32 {
            // SAFETY: the parent waits, and keeps the launch. The handlers are the child's own copy.
            let launch = unsafe {
                let launch = &*launch.cast::<Launch>();
                for number in 1..=libc::SIGRTMAX() {
                    let mut action: libc::sigaction = zeroed();
                    if libc::sigaction(number, null(), &raw mut action) == 0 && action.sa_sigaction > libc::SIG_IGN {
                        libc::signal(number, libc::SIG_DFL);
                    }
                }
                libc::pthread_sigmask(libc::SIG_SETMASK, &raw const launch.mask, null_mut());
                launch
            };
            launch.plan.prepare_or_give_up();
            launch.execute()
        }
        let mut stack = Vec::<u128>::with_capacity(CHILD_STACK_SIZE / size_of::<u128>());
        let (top, flags) =
            (stack.spare_capacity_mut().as_mut_ptr_range().end, libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD);
        // SAFETY: the module's invariant. The child has a stack of its own, and no signal reaches it before it is ready.
        unsafe {
            let mut all = zeroed();
            libc::sigfillset(&raw mut all);
            libc::pthread_sigmask(libc::SIG_SETMASK, &raw const all, &raw mut self.mask);
            let started = last_error(libc::clone(child, top.cast(), flags, (&raw mut self).cast()));
            libc::pthread_sigmask(libc::SIG_SETMASK, &raw const self.mask, null_mut());
            started
        }
    }
}

#[collects]
fn optional_id(cx: Cx, id: Value) -> Result<Option<u32>> {
    if id == NONE { Ok(None) } else { Ok(Some(to_owner_id(cx, id)?).filter(|&id| id != u32::MAX)) }
}

#[collects]
fn read_plan(cx: Cx, args: Args) -> Result<Plan> {
    let mut plan = Plan::default();
    let kept = Tuple::of(args.get(3))
        .ok_or_else(|| Type::TypeError.error_about("fork_exec() argument 4 must be tuple, not {}", args.get(3)))?;
    let kept: Option<Vec<i32>> =
        kept.items().iter().map(|file| i32::try_from(file.int()?).ok().filter(|&file| file >= 0)).collect();
    plan.kept = kept
        .filter(|kept| kept.is_sorted_by(|a, b| a < b))
        .ok_or_else(|| Type::ValueError.error("bad value(s) in fds_to_keep"))?;
    let pipes = to_c_ints(cx, Tuple::from_args(args.slice(6, 8)).value())?;
    (plan.streams, plan.parent_ends, plan.report) =
        ([pipes[0], pipes[3], pipes[5]], [pipes[1], pipes[2], pipes[4], pipes[6]], pipes[7]);
    plan.closes_others = is_true(cx, args.get(2))?;
    if plan.closes_others && plan.report <= libc::STDERR_FILENO {
        return Err(Type::ValueError.error("errpipe_write must be >= 3"));
    }
    plan.arguments = if args.get(0) == NONE { Vec::new() } else { c_strings(cx, args.get(0))? };
    plan.programs = c_strings(cx, args.get(1))?;
    plan.folder = if args.get(4) == NONE { None } else { Some(OsPath::convert(cx, args.get(4))?.to_c()) };
    plan.variables = if args.get(5) == NONE { None } else { Some(c_strings(cx, args.get(5))?) };
    plan.restores_signals = is_true(cx, args.get(14))?;
    plan.starts_session = is_true(cx, args.get(15))?;
    plan.process_group = to_c_int(cx, args.get(16))?;
    plan.group = optional_id(cx, args.get(17))?;
    if args.get(18) != NONE {
        let mut groups: Vec<u32> = Vec::new();
        for group in List::collect(cx, args.get(18))?.to_vec() {
            groups.push(to_owner_id(cx, group).map_err(|_| Type::ValueError.error("invalid group id"))?);
        }
        plan.extra_groups = Some(groups);
    }
    plan.user = optional_id(cx, args.get(19))?;
    plan.umask = to_c_int(cx, args.get(20))?;
    Ok(plan)
}

#[builtin]
fn fork_exec(cx: Cx, args: Args) -> Result<i64> {
    if args.len() != ARGUMENT_COUNT {
        return Err(Type::TypeError.error(format!("fork_exec expected {ARGUMENT_COUNT} arguments, got {}", args.len())));
    }
    let (plan, hook) = (read_plan(cx, args)?, present(Some(args.get(ARGUMENT_COUNT - 1))));
    prepare_to_start_program(cx)?;
    // libc changes the identity of every thread that shares the memory.
    if hook.is_none() && plan.user.is_none() && plan.group.is_none() && plan.extra_groups.is_none() {
        return checked(plan.launch().start_sharing()).map(i64::from);
    }
    let child = if hook.is_some() { split(cx)? } else { split_without_hooks(cx)? };
    if child != 0 {
        return Ok(child.into());
    }
    plan.prepare_or_give_up();
    if let Some(hook) = hook
        && call_0(cx, hook).is_err()
    {
        plan.give_up(format_args!("SubprocessError:0:Exception occurred in preexec_fn."));
    }
    plan.launch().execute()
}
