//! No driver touches a byte outside its operands.

use std::cell::Cell;
use std::io::{self, Write};
use std::os::fd::AsRawFd;

use kcrypt_tests::catalogue;
use kcrypt_tests::guarded::{Guarded, Side};
use kcrypt_tests::harness::{Harness, Observer, Position};
use kcrypt_tests::inputs::sweep;

use crate::{assembly_drivers, case, report};

thread_local! {
    static RUNNING: Cell<Option<Position>> = const { Cell::new(None) };
}

/// Counts the steps, and records each for [`name_the_fault`].
struct Recorder(u64);

impl Observer for Recorder {
    fn observe(&mut self, position: Position, step: &mut dyn FnMut()) {
        RUNNING.set(Some(position));
        step();
        self.0 += 1;
    }
}

extern "C" fn name_the_fault(_: libc::c_int) {
    if let Some(position) = RUNNING.get() {
        _ = writeln!(io::stderr(), "\na guard page was touched: {position}");
    }
    std::process::abort();
}

/// Every length to 1 KiB, then those around each possible end of a wide loop and of a slice.
fn lengths() -> impl Iterator<Item = usize> {
    let boundaries = (1024 + 128..=4352)
        .step_by(sweep(896, 128))
        .chain([8192, 3 * 4096, 16_384]);
    let around = |end: usize| {
        [
            end - 17,
            end - 16,
            end - 1,
            end,
            end + 1,
            end + 16,
            end + 17,
        ]
    };
    let dense = (0..=140).chain((141..=1024 + 17).step_by(sweep(13, 1)));
    dense.chain(boundaries.flat_map(around))
}

#[test]
fn every_operand_can_lie_against_an_unmapped_page() {
    // SAFETY: the handler runs only in a process that has already failed.
    unsafe {
        libc::signal(
            libc::SIGSEGV,
            name_the_fault as *const () as libc::sighandler_t,
        )
    };
    let (mut harness, mut recorder) = (Harness::default(), Recorder(0));
    for algorithm in catalogue::all() {
        let short = [0, 13, 8, 16, 1, 12, 33].into_iter().cycle();
        let texts = lengths()
            .filter(|&len| (algorithm.takes)(len))
            .zip(short.clone());
        let aads = short.zip(lengths()).filter(|_| algorithm.has_aad);
        for (len, aad_len) in texts.chain(aads) {
            let case = case(algorithm, len, aad_len);
            for driver in assembly_drivers(&algorithm) {
                harness.run(&case, driver, Side::Start, &mut recorder);
                harness.run(&case, driver, Side::End, &mut recorder);
            }
        }
    }
    report(format_args!("{} calls against guard pages", recorder.0));
}

#[test]
fn one_byte_beyond_a_buffer_is_out_of_reach() {
    let (_reader, writer) = io::pipe().unwrap();
    // SAFETY: the kernel checks the address, and reports a fault as an error.
    let readable =
        |byte: *const u8| unsafe { libc::write(writer.as_raw_fd(), byte.cast(), 1) == 1 };
    let mut guarded = Guarded::default();
    let first = guarded.against(Side::Start, 33).as_ptr();
    assert!(readable(first) && !readable(first.wrapping_sub(1)));
    let end = guarded.against(Side::End, 33).as_ptr_range().end;
    assert!(readable(end.wrapping_sub(1)) && !readable(end));
}
