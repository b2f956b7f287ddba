//! The names of traces, for perf and gdb.
//!
//! perf reads a text file. gdb reads a list of object files out of the process, each time that a function with an agreed name is
//! called; see "JIT Compilation Interface" in its manual. Invariant: that list changes only under its lock.

use super::listing::Story;
use super::program::printable;
use super::settings::{Destination, Output, Reports};
use object::write::elf::{FileHeader, SectionHeader, Sym, Writer};
use object::{Endianness, elf};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::io;
use std::ops::Range;
use std::ptr::null_mut;
use std::sync::{Mutex, PoisonError};

pub(super) struct Symbols {
    perf_map: Option<RefCell<Output>>,
    /// By the address of their code.
    registered: Option<RefCell<FxHashMap<usize, Registration>>>,
}

impl Symbols {
    pub fn new(reports: &Reports) -> io::Result<Symbols> {
        // perf looks nowhere else.
        let open = || Destination::File(format!("/tmp/perf-{}.map", std::process::id()).into()).open("map for perf");
        let perf_map = reports.perf_map.then(open).transpose()?.map(RefCell::new);
        Ok(Symbols { perf_map, registered: reports.gdb.then(RefCell::default) })
    }

    pub fn add(&self, story: &Story) {
        let Some(code) = story.machine_code.as_ref().filter(|_| self.perf_map.is_some() || self.registered.is_some())
        else {
            return;
        };
        let (at, Range { start, end }) = (story.start.locate(), code.addresses.clone());
        let name =
            printable(&format!("trace {}: {} in {} at {}:{}", story.code.0, story.kind, at.function, at.file, at.line));
        // A name that is missing is no reason to stop the program.
        self.perf_map
            .iter()
            .for_each(|map| _ = map.borrow_mut().write(&format!("{start:x} {:x} {name}\n", end - start)));
        self.registered
            .iter()
            .for_each(|all| _ = all.borrow_mut().insert(start, Registration::new(object_file(&name, start..end))));
    }

    pub fn remove(&self, story: &Story) {
        if let Some((all, code)) = self.registered.as_ref().zip(story.machine_code.as_ref()) {
            all.borrow_mut().remove(&code.addresses.start);
        }
    }
}

/// One with a single symbol, and no contents.
fn object_file(name: &str, code: Range<usize>) -> Vec<u8> {
    let (mut bytes, address, size) = (Vec::new(), code.start as u64, code.len() as u64);
    let mut writer = Writer::new(Endianness::Little, true, &mut bytes);
    writer.reserve_file_header();
    let (section_name, section) = (writer.add_section_name(b".text"), writer.reserve_section_index());
    let name = writer.add_string(name.as_bytes());
    writer.reserve_symbol_index(Some(section));
    writer.reserve_symtab_section_index();
    writer.reserve_strtab_section_index();
    writer.reserve_shstrtab_section_index();
    writer.reserve_symtab();
    writer.reserve_strtab();
    writer.reserve_shstrtab();
    writer.reserve_section_headers();

    let header = FileHeader {
        os_abi: elf::ELFOSABI_NONE,
        abi_version: 0,
        e_type: elf::ET_REL,
        e_machine: elf::EM_X86_64,
        e_entry: 0,
        e_flags: 0,
    };
    writer.write_file_header(&header).expect("it is written to memory");
    writer.write_null_symbol();
    let st_info = elf::STB_GLOBAL << 4 | elf::STT_FUNC;
    writer.write_symbol(&Sym {
        name: Some(name),
        section: Some(section),
        st_info,
        st_other: 0,
        st_shndx: 0,
        st_value: 0,
        st_size: size,
    });
    writer.write_strtab();
    writer.write_shstrtab();
    writer.write_null_section_header();
    writer.write_section_header(&SectionHeader {
        name: Some(section_name),
        sh_type: elf::SHT_NOBITS,
        sh_flags: (elf::SHF_ALLOC | elf::SHF_EXECINSTR).into(),
        sh_addr: address,
        sh_offset: 0,
        sh_size: size,
        sh_link: 0,
        sh_info: 0,
        sh_addralign: 1,
        sh_entsize: 0,
    });
    writer.write_symtab_section_header(1);
    writer.write_strtab_section_header();
    writer.write_shstrtab_section_header();
    bytes
}

#[repr(C)]
struct Entry {
    next: *mut Entry,
    previous: *mut Entry,
    file: *const u8,
    size: u64,
}

#[repr(C)]
struct Descriptor {
    version: u32,
    action: u32,
    relevant: *mut Entry,
    first: *mut Entry,
}

const REGISTER: u32 = 1;
const UNREGISTER: u32 = 2;

#[unsafe(export_name = "__jit_debug_descriptor")]
static mut DESCRIPTOR: Descriptor = Descriptor { version: 1, action: 0, relevant: null_mut(), first: null_mut() };
static LOCK: Mutex<()> = Mutex::new(());

/// gdb keeps a breakpoint here. The body keeps the calls, and the stores before them, from being optimized away.
#[unsafe(export_name = "__jit_debug_register_code")]
#[inline(never)]
extern "C" fn notify_debugger() {
    std::hint::black_box(&raw const DESCRIPTOR);
}

/// An object file that is in the list.
struct Registration {
    entry: *mut Entry,
    _file: Vec<u8>,
}

impl Registration {
    fn new(file: Vec<u8>) -> Registration {
        let _lock = LOCK.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the lock is held, and each entry in the list is alive.
        unsafe {
            let next = DESCRIPTOR.first;
            let entry = Box::into_raw(Box::new(Entry {
                next,
                previous: null_mut(),
                file: file.as_ptr(),
                size: file.len() as u64,
            }));
            next.as_mut().into_iter().for_each(|next| next.previous = entry);
            (DESCRIPTOR.first, DESCRIPTOR.relevant, DESCRIPTOR.action) = (entry, entry, REGISTER);
            notify_debugger();
            Registration { entry, _file: file }
        }
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let _lock = LOCK.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: as above, and this owns its entry.
        unsafe {
            let Entry { next, previous, .. } = *self.entry;
            next.as_mut().into_iter().for_each(|next| next.previous = previous);
            if previous.is_null() {
                DESCRIPTOR.first = next
            } else {
                (*previous).next = next
            }
            (DESCRIPTOR.relevant, DESCRIPTOR.action) = (self.entry, UNREGISTER);
            notify_debugger();
            drop(Box::from_raw(self.entry));
        }
    }
}
