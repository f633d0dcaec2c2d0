//! The programs that run in user mode. They keep canaries in every vector register, and check them.

use core::cell::UnsafeCell;
use core::sync::atomic::{AtomicU64, Ordering::SeqCst};

use crate::counters::{CANARIES_BROKEN, CANARY_CHECKS};
use crate::machine::paging::{MEMORY_END, PAGE};
use crate::machine::registers::Registers;
use crate::system_calls::{Call, call};
use crate::{scenarios, tasks};

/// Makes every kind of call, over and over.
pub extern "C" fn stress(task: usize) -> ! {
    let mut canaries = Canaries::plant(task);
    while !scenarios::stress::is_over() {
        for request in [
            Call::Write(4),
            Call::WriteSwapped,
            Call::WaitThenWrite(16),
            Call::WriteSwapped,
            Call::WriteVolume,
            Call::WriteSwapped,
            signal(good_frame(task)),
            Call::SwapOut(good_frame(task) + PAGE / 2),
            signal(good_frame(task)),
            signal(BAD_FRAME),
        ] {
            canaries.check_after(request);
        }
    }
    exit()
}

/// Does one thing at a time, so that the counters show what each costs.
pub extern "C" fn step_by_step(task: usize) -> ! {
    let mut canaries = Canaries::plant(task);
    call(Call::EndPhase("start"));
    let mut phase = |name, request| {
        canaries.check_after(request);
        call(Call::EndPhase(name));
    };
    phase("many-sections", Call::Write(100));
    phase("past-idle-thread", Call::Yield);
    phase("past-busy-thread", Call::Yield);
    phase("signal", signal(good_frame(task)));
    call(Call::SwapOut(good_frame(task) + PAGE / 2));
    phase("signal-with-fault", signal(good_frame(task)));
    phase("signal-with-bad-frame", signal(BAD_FRAME));
    exit()
}

/// Goes back and forth, so that each CPU is left with an old copy of its registers.
pub extern "C" fn migrate(task: usize) -> ! {
    let mut canaries = Canaries::plant(task);
    (0..10).for_each(|_| canaries.check_after(Call::Migrate));
    exit()
}

pub extern "C" fn set_up_key(task: usize) -> ! {
    Canaries::plant(task).check_after(Call::SetUpKey);
    exit()
}

/// Each task's canaries change at every call, so that a CPU's stale copy of them does not pass.
static SERIALS: [AtomicU64; tasks::COUNT] = [const { AtomicU64::new(0) }; _];

fn current_canaries(task: usize) -> Registers {
    let mut canaries = Registers::canaries(task as u64);
    canaries.set_serial(SERIALS[task].load(SeqCst));
    canaries
}

struct Canaries {
    task: usize,
    planted: Registers,
    found: Registers,
}

impl Canaries {
    fn plant(task: usize) -> Self {
        let planted = current_canaries(task);
        planted.load();
        Self {
            task,
            planted,
            found: Registers::INITIAL,
        }
    }

    fn check_after(&mut self, request: Call) {
        call(request);
        self.found.store();
        check(&self.found, &self.planted);
        let serial = SERIALS[self.task].fetch_add(1, SeqCst) + 1;
        self.planted.set_serial(serial);
        self.planted.load();
        // Interrupts that come during this wait find the task in user mode.
        (0..200).for_each(|step| _ = core::hint::black_box(step));
    }
}

fn check(found: &Registers, planted: &Registers) {
    CANARY_CHECKS.count();
    if found != planted {
        CANARIES_BROKEN.count();
    }
}

/// A frame that starts in memory and runs off its end.
const BAD_FRAME: usize = MEMORY_END - 256;

/// A frame that lies across two pages, so that a fault can stop the kernel half way through it.
fn good_frame(task: usize) -> usize {
    #[repr(align(4096))]
    struct Pages(UnsafeCell<[u8; 2 * PAGE]>);
    // SAFETY: each task uses only its own.
    unsafe impl Sync for Pages {}
    static PAGES: [Pages; tasks::COUNT] = [const { Pages(UnsafeCell::new([0; _])) }; _];
    PAGES[task].0.get() as usize + PAGE - 256
}

fn signal(frame: usize) -> Call<'static> {
    Call::Signal { handler, frame }
}

extern "C" fn handler(frame: usize) -> ! {
    // SAFETY: the kernel has just filled the frame.
    let saved = unsafe { &*(frame as *const Registers) };
    let task = (0..tasks::COUNT).find(|&task| good_frame(task) == frame);
    check(
        saved,
        &current_canaries(task.expect("the frame is a task's")),
    );
    // Returning has to undo this, with the handler's own registers not loaded.
    Registers::canaries(99).load();
    call(Call::Write(1));
    call(Call::ReturnFromSignal(saved));
    unreachable!()
}

fn exit() -> ! {
    call(Call::Exit);
    unreachable!()
}
