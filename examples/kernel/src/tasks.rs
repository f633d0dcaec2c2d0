//! A round-robin scheduler. Task 0 is the kernel thread that booted; the others run in ring 3.

use core::arch::naked_asm;
use core::cell::UnsafeCell;
use core::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use x86_64::instructions::interrupts::without_interrupts;

use crate::adapter;
use crate::machine::{segments, traps::Frame};

pub const COUNT: usize = 3;

/// What a user task runs. Its argument is the task's number.
pub type Program = extern "sysv64" fn(usize) -> !;

pub struct Task {
    /// Switched out since it last ran in ring 3, so the CPU may hold another task's registers.
    pub switched_out: AtomicBool,
    runnable: AtomicBool,
    stack_pointer: AtomicUsize,
    kernel_stack: Stack,
    user_stack: Stack,
}

struct Stack(UnsafeCell<[u128; 16 * 1024]>);

// SAFETY: only the task that runs on a stack touches it.
unsafe impl Sync for Stack {}

impl Stack {
    const fn new() -> Self {
        Self(UnsafeCell::new([0; _]))
    }

    fn top(&self) -> *mut usize {
        self.0.get().wrapping_add(1).cast()
    }
}

static TASKS: [Task; COUNT] = [const {
    Task {
        switched_out: AtomicBool::new(false),
        runnable: AtomicBool::new(false),
        stack_pointer: AtomicUsize::new(0),
        kernel_stack: Stack::new(),
        user_stack: Stack::new(),
    }
}; COUNT];
static CURRENT: AtomicUsize = AtomicUsize::new(0);

pub fn current_number() -> usize {
    CURRENT.load(SeqCst)
}

pub fn current() -> &'static Task {
    &TASKS[current_number()]
}

pub fn users_remain() -> bool {
    TASKS.iter().any(|task| task.runnable.load(SeqCst))
}

/// Starts `program` as task `number`, which has not run before.
pub fn spawn(number: usize, program: Program) {
    let task = &TASKS[number];
    assert!(number != 0 && task.stack_pointer.load(SeqCst) == 0);
    // What `switch_stacks` pops, then a slot that gives `start` an aligned stack.
    let frame = [
        program as usize,
        0,
        0,
        0,
        0,
        0,
        start as *const () as usize,
        0,
    ];
    let stack_pointer = task.kernel_stack.top().wrapping_sub(frame.len());
    // SAFETY: the stack is unused, by the assertion.
    unsafe { stack_pointer.cast::<[usize; 8]>().write(frame) };
    task.stack_pointer.store(stack_pointer as usize, SeqCst);
    task.runnable.store(true, SeqCst);
}

extern "sysv64" fn start(program: Program) -> ! {
    let frame = Frame::user_call(
        program,
        current_number(),
        current().user_stack.top() as usize,
    );
    prepare_for_ring_3();
    // SAFETY: a switch leaves interrupts off, and that is this task's user stack.
    unsafe { frame.resume() }
}

/// The last thing that the kernel does before ring 3 runs. Interrupts are off.
pub fn prepare_for_ring_3() {
    adapter::return_to_user();
    current().switched_out.store(false, SeqCst);
}

pub fn exit() -> ! {
    current().runnable.store(false, SeqCst);
    yield_now();
    unreachable!("a finished task was resumed")
}

/// Lets the next task run.
pub fn yield_now() {
    without_interrupts(|| {
        let from = current_number();
        let to = (from + 1..COUNT)
            .find(|&n| TASKS[n].runnable.load(SeqCst))
            .unwrap_or(0);
        if to == from {
            return;
        }
        TASKS[from].switched_out.store(true, SeqCst);
        adapter::switch(to, || {
            CURRENT.store(to, SeqCst);
            let (from, to) = (&TASKS[from], &TASKS[to]);
            // SAFETY: interrupts are off, and `to` was left by `switch_stacks` or set up by `spawn`.
            unsafe {
                segments::set_kernel_stack(to.kernel_stack.top() as usize);
                switch_stacks(from.stack_pointer.as_ptr(), to.stack_pointer.load(SeqCst));
            }
        });
    });
}

/// Parks the caller's stack pointer in `from` and continues on `to`.
#[unsafe(naked)]
unsafe extern "sysv64" fn switch_stacks(from: *mut usize, to: usize) {
    naked_asm!(
        ".irp register, r15, r14, r13, r12, rbp, rbx",
        "push \\register",
        ".endr",
        "mov [rdi], rsp",
        "mov rsp, rsi",
        ".irp register, rbx, rbp, r12, r13, r14, r15",
        "pop \\register",
        ".endr",
        "mov rdi, rbx", // the argument of `start`, for a new task
        "ret",
    )
}
