//! The programs that run in ring 3. They keep canaries in every vector register, and check them.

use core::cell::UnsafeCell;

use crate::counters::{CANARIES_BROKEN, CANARY_CHECKS};
use crate::machine::{paging::PAGE, registers::Registers};
use crate::system_calls::{Call, call};
use crate::{scenarios, tasks};

/// Makes every kind of call, over and over.
pub extern "sysv64" fn stress(task: usize) -> ! {
    let mut canaries = Canaries::plant(task);
    while !scenarios::stress::is_over() {
        for request in [
            Call::Write(8),
            Call::WaitThenWrite(32),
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
pub extern "sysv64" fn step_by_step(task: usize) -> ! {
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

struct Canaries {
    planted: Registers,
    found: Registers,
}

impl Canaries {
    fn plant(task: usize) -> Self {
        let planted = Registers::canaries(task as u64);
        planted.load();
        Self {
            planted,
            found: Registers::INITIAL,
        }
    }

    fn check_after(&mut self, request: Call) {
        call(request);
        self.found.store();
        if !check(&self.found, &self.planted) {
            self.planted.load();
        }
    }
}

fn check(found: &Registers, planted: &Registers) -> bool {
    CANARY_CHECKS.count();
    let intact = found == planted;
    if !intact {
        CANARIES_BROKEN.count();
    }
    intact
}

/// A frame that starts in memory and runs off its end.
const BAD_FRAME: usize = (16 << 20) - 256;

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

extern "sysv64" fn handler(frame: usize) -> ! {
    // SAFETY: the kernel has just filled the frame.
    let saved = unsafe { &*(frame as *const Registers) };
    check(saved, &Registers::canaries(tasks::current_number() as u64));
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
