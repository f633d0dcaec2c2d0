//! Both ends of the system calls.

use kcrypt::AesGcm;

use crate::machine::registers::Registers;
use crate::machine::{paging, traps};
use crate::work::disk;
use crate::{counters, scenarios, signals, tasks};

/// A request from user mode. This kernel trusts its tasks, and takes it by reference.
#[derive(Clone, Copy)]
pub enum Call<'a> {
    /// Encrypts the task's sector this many times, each in a section of its own.
    Write(usize),
    /// The same, after sleeping, as if for a device.
    WaitThenWrite(usize),
    /// Encrypts it once, with its second half swapped out.
    WriteSwapped,
    /// Encrypts the task's volume, in a request that yields.
    WriteVolume,
    /// Sets up a key, and reports the outcome.
    SetUpKey,
    SwapOut(usize),
    /// Encrypts it once, so that the task's registers are not loaded, and then delivers a signal.
    Signal {
        handler: tasks::Program,
        frame: usize,
    },
    ReturnFromSignal(&'a Registers),
    Yield,
    Migrate,
    EndPhase(&'a str),
    Exit,
}

/// Enters the kernel from user mode.
pub fn call(call: Call) {
    traps::system_call((&raw const call).expose_provenance());
}

pub fn serve(context: &mut traps::Frame) {
    let disk = &disk::TASKS[tasks::current_number()];
    let write = |times| (0..times).for_each(|_| disk.write(false));
    // SAFETY: `call` passed this reference, and is waiting for us.
    match unsafe { *(context.argument() as *const Call) } {
        Call::Write(times) => write(times),
        Call::WaitThenWrite(times) => {
            tasks::yield_now();
            write(times);
        }
        Call::WriteSwapped => {
            disk.swap_out_second_half();
            write(1);
        }
        Call::WriteVolume => disk::write_volume(),
        Call::SetUpKey => scenarios::report_outcome("key", AesGcm::new(&[1; 16])),
        Call::SwapOut(address) => paging::swap_out(address),
        Call::Signal { handler, frame } => {
            write(1);
            signals::deliver(context, handler, frame);
        }
        Call::ReturnFromSignal(saved) => signals::finish(context, saved),
        Call::Yield => tasks::yield_now(),
        Call::Migrate => tasks::move_to_other_cpu(),
        Call::EndPhase(name) => counters::end_phase(name),
        Call::Exit => tasks::exit(),
    }
}
