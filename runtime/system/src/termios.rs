//! `termios`: a terminal's settings.

use rustix::termios::{tcgetwinsize as get_size, tcsetwinsize as set_size};
use sidewinder_builtins::system::os_error;
use sidewinder_calls::{CInt, Descriptor, integers, last_error, libc_constants, list_of, to_c_ints};
use sidewinder_core::prelude::*;

const ERROR: &str = "termios.error";

#[rustfmt::skip]
const CONSTANTS: &[(&str, i64)] = libc_constants! {
    B0 B50 B75 B110 B134 B150 B200 B300 B600 B1200 B1800 B2400 B4800 B9600 B19200 B38400 B57600 B115200 B230400 B460800 B500000
    B576000 B921600 B1000000 B1152000 B1500000 B2000000 B2500000 B3000000 B3500000 B4000000 CBAUD CBAUDEX CIBAUD
    TCSANOW TCSADRAIN TCSAFLUSH TCIFLUSH TCOFLUSH TCIOFLUSH TCOOFF TCOON TCIOFF TCION
    IGNBRK BRKINT IGNPAR PARMRK INPCK ISTRIP INLCR IGNCR ICRNL IXON IXANY IXOFF IMAXBEL IUTF8
    OPOST OLCUC ONLCR OCRNL ONOCR ONLRET OFILL OFDEL NLDLY CRDLY TABDLY BSDLY VTDLY FFDLY NL0 NL1 CR0 CR1 CR2 CR3 TAB0 TAB1 TAB2
    TAB3 XTABS BS0 BS1 VT0 VT1 FF0 FF1 CSIZE CS5 CS6 CS7 CS8 CSTOPB CREAD PARENB PARODD HUPCL CLOCAL CRTSCTS
    ISIG ICANON ECHO ECHOE ECHOK ECHONL ECHOCTL ECHOPRT ECHOKE FLUSHO NOFLSH TOSTOP PENDIN IEXTEN EXTPROC
    VINTR VQUIT VERASE VKILL VEOF VTIME VMIN VSWTC VSTART VSTOP VSUSP VEOL VREPRINT VDISCARD VWERASE VLNEXT VEOL2 NCCS _POSIX_VDISABLE
    FIOASYNC FIOCLEX FIONBIO FIONCLEX FIONREAD TCFLSH TCGETS TCSETS TCSETSF TCSETSW TCSBRK TCXONC TIOCCONS TIOCEXCL TIOCGETD
    TIOCGPGRP TIOCGWINSZ TIOCINQ TIOCMBIC TIOCMBIS TIOCMGET TIOCMSET TIOCM_CAR TIOCM_CD TIOCM_CTS TIOCM_DSR TIOCM_DTR TIOCM_LE
    TIOCM_RI TIOCM_RNG TIOCM_RTS TIOCNOTTY TIOCNXCL TIOCOUTQ TIOCPKT TIOCSCTTY TIOCSETD TIOCSPGRP TIOCSTI TIOCSWINSZ
};

#[builtin(name = "termios")]
pub(crate) fn initialize(cx: Cx, module: Module) {
    module.add_numbers(cx, CONSTANTS);
    module.define(
        cx,
        definitions![tcgetattr, tcsetattr, tcgetwinsize, tcsetwinsize, tcdrain, tcflow, tcflush, tcsendbreak],
    );
    let error = Class::builtin(cx, ClassSpec::derived(ERROR, Type::Exception), &[]);
    module.add_class(cx, error);
    vm().extensions().insert_name(cx, Str::interned(ERROR), error.value());
}

fn checked<T>(outcome: rustix::io::Result<T>) -> Result<T> {
    outcome.map_err(|error| Exception::blank(kept_class(ERROR), os_error(error.into(), &[]).args()))
}

fn settings(file: Descriptor) -> Result<libc::termios> {
    // SAFETY: it is only numbers, which the call fills in.
    unsafe {
        let mut it = std::mem::zeroed();
        checked(last_error(libc::tcgetattr(file.number, &raw mut it))).and(Ok(it))
    }
}

#[builtin]
fn tcgetattr(cx: Cx, fd: Value) -> Result<List> {
    let it = settings(Descriptor::of_file(cx, fd)?)?;
    let is_count = |index| it.c_lflag & libc::ICANON == 0 && [libc::VMIN, libc::VTIME].contains(&index);
    let show = |(index, &byte): (usize, &u8)| {
        if is_count(index) { from_i64(byte.into()) } else { Bytes::new(&[byte]).value() }
    };
    // SAFETY: they only read the structure.
    let speeds = unsafe { [libc::cfgetispeed(&raw const it), libc::cfgetospeed(&raw const it)] };
    let all =
        List::from_slice(integers([it.c_iflag, it.c_oflag, it.c_cflag, it.c_lflag, speeds[0], speeds[1]]).items());
    all.push(list_of(it.c_cc.iter().enumerate().map(show)).value()).and(Ok(all))
}

#[builtin]
fn tcsetattr(cx: Cx, fd: Value, when: CInt, attributes: Value) -> Result<()> {
    let file = Descriptor::of_file(cx, fd)?;
    let complaint = |message: &str| Type::TypeError.error(format!("tcsetattr{message}"));
    let given = List::of(attributes)
        .filter(|given| given.length() == 7)
        .ok_or_else(|| complaint(", arg 3: must be 7 element list"))?;
    let characters = List::of(given.get(6)).filter(|characters| characters.length() == libc::NCCS);
    let mut it = settings(file)?;
    for (place, item) in
        it.c_cc.iter_mut().zip(characters.ok_or_else(|| complaint(": attributes[6] must be 32 element list"))?.to_vec())
    {
        let byte = Bytes::of(item)
            .filter(|bytes| bytes.len() == 1)
            .map(|bytes| bytes.get(0))
            .or(item.int().map(|count| count as u8));
        *place = byte.ok_or_else(|| complaint(": elements of attributes must be characters or integers"))?;
    }
    let mut numbers = [0; 6];
    for (index, item) in given.to_vec().into_iter().take(6).enumerate().collect::<Vec<_>>() {
        numbers[index] = to_index(cx, item)? as u32;
    }
    [it.c_iflag, it.c_oflag, it.c_cflag, it.c_lflag, _, _] = numbers;
    // SAFETY: they only use the structure.
    let apply = move || unsafe {
        last_error(libc::cfsetispeed(&raw mut it, numbers[4]))?;
        last_error(libc::cfsetospeed(&raw mut it, numbers[5]))?;
        last_error(libc::tcsetattr(file.number, when.number, &raw const it))
    };
    checked(blocking(cx, apply)).map(drop)
}

#[builtin]
fn tcgetwinsize(cx: Cx, fd: Value) -> Result<Tuple> {
    let size = checked(get_size(Descriptor::of_file(cx, fd)?.fd()))?;
    Ok(integers([size.ws_row, size.ws_col]))
}

#[builtin]
fn tcsetwinsize(cx: Cx, fd: Value, winsize: Value) -> Result<()> {
    let (file, counts) = (Descriptor::of_file(cx, fd)?, to_c_ints(cx, winsize)?);
    let [rows, columns] = counts[..] else {
        return Err(Type::TypeError.error("tcsetwinsize, arg 2: must be a two-item sequence"));
    };
    let fit =
        |count: i32| u16::try_from(count).map_err(|_| Type::OverflowError.error("winsize value(s) out of range."));
    let mut size = checked(get_size(file.fd()))?;
    (size.ws_row, size.ws_col) = (fit(rows)?, fit(columns)?);
    checked(set_size(file.fd(), size))
}

macro_rules! commands {
    ($($function:ident($($argument:ident)?))*) => {$(
        #[builtin]
        fn $function(cx: Cx, fd: Value $(, $argument: CInt)?) -> Result<()> {
            let file = Descriptor::of_file(cx, fd)?;
            // SAFETY: it touches no memory.
            checked(blocking(cx, move || last_error(unsafe { libc::$function(file.number $(, $argument.number)?) }))).map(drop)
        }
    )*};
}

commands!(tcdrain() tcflow(action) tcflush(queue) tcsendbreak(duration));
