//! Signal delivery: the task's vector registers go straight from the CPU to a frame in its memory.

use spin::Mutex;

use crate::counters::{BAD_FRAMES, FAST_FRAMES, SLOW_FRAMES};
use crate::hooks::hooks;
use crate::machine::{paging, registers::Registers, traps::Frame};
use crate::{interrupts, tasks};

/// Where each task was when its handler was called.
static INTERRUPTED: [Mutex<Option<Frame>>; tasks::COUNT] = [const { Mutex::new(None) }; _];

/// Makes the task run `handler(address)` next, with its registers saved at `address`.
///
/// A bad frame changes nothing, and the task carries on.
pub fn deliver(context: &mut Frame, handler: tasks::Program, address: usize) {
    let store = || {
        let mut stored = false;
        with_task_registers(|| {
            // SAFETY: the task gave this memory for the purpose, and this kernel trusts its tasks.
            stored = unsafe { Registers::try_store(address as *mut Registers) };
            if stored {
                Registers::INITIAL.load();
            }
        });
        stored
    };
    // No page can be brought in while the registers are held. Doing it afterwards may well
    // clobber them, which is why the second try reloads them first.
    let outcome = if store() {
        &FAST_FRAMES
    } else if page_in_frame(address) && store() {
        &SLOW_FRAMES
    } else {
        BAD_FRAMES.count();
        return;
    };
    outcome.count();
    *INTERRUPTED[tasks::current_number()].lock() = Some(*context);
    *context = Frame::user_call(handler, address, context.user_stack_pointer());
}

fn with_task_registers(mut f: impl FnMut()) {
    // SAFETY: only system calls come here, outside any section.
    unsafe { hooks().with_task_registers(&mut f) }
}

fn page_in_frame(address: usize) -> bool {
    let ends = [address, address.wrapping_add(size_of::<Registers>() - 1)];
    ends.into_iter()
        .all(|end| paging::is_present(end) || interrupts::page_in(end, false))
}

/// Returns from a handler, with whatever registers it left in the frame.
pub fn finish(context: &mut Frame, saved: &Registers) {
    with_task_registers(|| saved.load());
    let interrupted = INTERRUPTED[tasks::current_number()].lock().take();
    *context = interrupted.expect("no signal is being handled");
}
