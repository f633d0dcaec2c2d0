//! A round-robin scheduler with one queue for all CPUs, so that tasks migrate all the time.

use core::cell::UnsafeCell;
use core::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use crate::counters::{MIGRATIONS, SOFTIRQ_SWITCHES};
use crate::cpus::PerCpu;
use crate::hooks::hooks;
use crate::machine::{CPUS, cpu, paging, stacks, traps::Frame, without_interrupts};

/// The tasks' numbers. Those below [`CPUS`] are the kernel threads on which the CPUs booted.
pub const USERS: [usize; 2] = [2, 3];
pub const SOFTIRQ_THREADS: [usize; CPUS] = [4, 5];
pub const COUNT: usize = 6;

/// What a task runs. Its argument is the task's number.
pub type Program = extern "C" fn(usize) -> !;

pub struct Task {
    /// Switched out since it last ran in user mode, so the CPU may hold another task's registers.
    pub switched_out: AtomicBool,
    /// A bit for each CPU on which a tick has stopped this task in a driver.
    pub driver_cpus: AtomicUsize,
    pub runnable: AtomicBool,
    /// While this is not zero, the task does not migrate.
    pub pins: AtomicUsize,
    /// Where it runs, or last ran.
    cpu: AtomicUsize,
    /// A CPU is using its kernel stack.
    claimed: AtomicBool,
    stack_pointer: AtomicUsize,
}

struct Stack(UnsafeCell<[u128; 16 * 1024]>);

// SAFETY: only the task that runs on a stack touches it.
unsafe impl Sync for Stack {}

impl Stack {
    fn top(&self) -> usize {
        self.0.get().wrapping_add(1).expose_provenance()
    }
}

static TASKS: [Task; COUNT] = {
    let mut tasks = [const { Task::new(0, false) }; _];
    (tasks[0], tasks[1]) = (Task::new(0, true), Task::new(1, true));
    tasks
};
static KERNEL_STACKS: [Stack; COUNT] = [const { Stack(UnsafeCell::new([0; _])) }; _];
static USER_STACKS: [Stack; COUNT] = [const { Stack(UnsafeCell::new([0; _])) }; _];

static CURRENT: PerCpu<AtomicUsize> = PerCpu([AtomicUsize::new(0), AtomicUsize::new(1)]);
static PREVIOUS: PerCpu<AtomicUsize> = PerCpu([const { AtomicUsize::new(0) }; _]);
static SWITCH_WANTED: PerCpu<AtomicBool> = PerCpu([const { AtomicBool::new(false) }; _]);

impl Task {
    const fn new(cpu: usize, running: bool) -> Self {
        Self {
            switched_out: AtomicBool::new(false),
            driver_cpus: AtomicUsize::new(0),
            runnable: AtomicBool::new(running),
            pins: AtomicUsize::new(0),
            cpu: AtomicUsize::new(cpu),
            claimed: AtomicBool::new(running),
            stack_pointer: AtomicUsize::new(0),
        }
    }

    /// Takes the task for this CPU, if it may run here. Only its holder can change the answer.
    fn claim(&self) -> bool {
        if !self.runnable.load(SeqCst) || self.claimed.swap(true, SeqCst) {
            return false;
        }
        let may_run = self.runnable.load(SeqCst)
            && (self.pins.load(SeqCst) == 0 || self.cpu.load(SeqCst) == cpu::number());
        self.claimed.store(may_run, SeqCst);
        may_run
    }
}

pub fn get(number: usize) -> &'static Task {
    &TASKS[number]
}

pub fn current_number() -> usize {
    without_interrupts(|| CURRENT.get().load(SeqCst))
}

pub fn current() -> &'static Task {
    get(current_number())
}

pub fn users_remain() -> bool {
    USERS.iter().any(|&user| get(user).runnable.load(SeqCst))
}

/// Starts `program` in user mode as task `number`, which has not run before.
pub fn spawn_user(number: usize, program: Program) {
    extern "C" fn start(program: usize) -> ! {
        finish_switch();
        // SAFETY: it is the `Program` that `spawn_user` passed.
        let program = unsafe { core::mem::transmute::<usize, Program>(program) };
        let number = current_number();
        let frame = Frame::user_call(program, number, USER_STACKS[number].top());
        // SAFETY: a switch leaves interrupts off, and that is this task's user stack.
        unsafe {
            prepare_for_user_mode();
            frame.resume()
        }
    }
    prepare(number, start, program as usize);
    get(number).runnable.store(true, SeqCst);
}

/// Makes task `number` a kernel thread that stays on this CPU. It starts once it is made runnable.
pub fn spawn_pinned(number: usize, thread: fn() -> !) {
    extern "C" fn start(thread: usize) -> ! {
        finish_switch();
        cpu::enable_interrupts();
        // SAFETY: it is the function that `spawn_pinned` passed.
        unsafe { core::mem::transmute::<usize, fn() -> !>(thread)() }
    }
    prepare(number, start, thread as usize);
    get(number).pins.store(1, SeqCst);
}

fn prepare(number: usize, start: Program, argument: usize) {
    let task = get(number);
    assert!(number >= CPUS && task.stack_pointer.load(SeqCst) == 0);
    let frame = stacks::first_frame(start, argument);
    let stack_pointer = KERNEL_STACKS[number].top() - size_of_val(&frame);
    // SAFETY: the stack is unused, by the assertion.
    unsafe { (stack_pointer as *mut usize).copy_from(frame.as_ptr(), frame.len()) };
    task.stack_pointer.store(stack_pointer, SeqCst);
    task.cpu.store(cpu::number(), SeqCst);
}

/// # Safety
/// This is the last step before user mode, with interrupts off.
pub(crate) unsafe fn prepare_for_user_mode() {
    // SAFETY: the caller's promise.
    unsafe { hooks().return_to_user() };
    current().switched_out.store(false, SeqCst);
}

pub fn exit() -> ! {
    current().runnable.store(false, SeqCst);
    yield_now();
    unreachable!("a finished task was resumed")
}

/// Whether the scheduler wants this CPU.
pub fn switch_wanted() -> bool {
    SWITCH_WANTED.get().load(SeqCst)
}

pub fn want_switch(wanted: bool) {
    SWITCH_WANTED.get().store(wanted, SeqCst);
}

/// Switches tasks if that is both wanted and allowed.
pub fn preempt() {
    if switch_wanted() && hooks().preemptible() {
        yield_now();
    }
}

/// Lets the next task run. The caller must be preemptible, and may come back on another CPU.
pub(crate) fn yield_now() {
    without_interrupts(|| {
        want_switch(false);
        let from = current_number();
        let others = (from + 1..from + COUNT).map(|number| number % COUNT);
        let to = loop {
            match others.clone().find(|&number| get(number).claim()) {
                Some(to) => break to,
                None if get(from).runnable.load(SeqCst) => return,
                None => core::hint::spin_loop(),
            }
        };
        if get(to).cpu.swap(cpu::number(), SeqCst) != cpu::number() {
            note_arrival();
        }
        if SOFTIRQ_THREADS.contains(&from) && crate::work::packets::is_busy() {
            SOFTIRQ_SWITCHES.count();
        }
        get(from).switched_out.store(true, SeqCst);
        // SAFETY: interrupts are off and `to` is claimed. It was left here or set up by `prepare`.
        unsafe {
            hooks().switch(to, &mut || {
                PREVIOUS.get().store(from, SeqCst);
                CURRENT.get().store(to, SeqCst);
                stacks::set_kernel_stack(KERNEL_STACKS[to].top());
                let parked = get(to).stack_pointer.load(SeqCst);
                stacks::switch(get(from).stack_pointer.as_ptr(), parked);
                finish_switch();
            });
        }
    });
}

/// Moves the caller to the other CPU, once that one yields. Nothing may preempt the caller meanwhile.
pub(crate) fn move_to_other_cpu() {
    let (task, other) = (current(), 1 - cpu::number());
    task.pins.fetch_add(1, SeqCst);
    task.cpu.store(other, SeqCst);
    while cpu::number() != other {
        yield_now();
    }
    task.pins.fetch_sub(1, SeqCst);
    note_arrival();
}

fn note_arrival() {
    MIGRATIONS.count();
    paging::flush_tlb();
}

/// The task that we came from has left its stack, so another CPU may take it.
fn finish_switch() {
    let previous = get(PREVIOUS.get().load(SeqCst));
    previous.claimed.store(false, SeqCst);
}
