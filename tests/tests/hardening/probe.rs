//! Runs a closure on a stack of its own, with known registers, and keeps what it leaves behind.

use std::arch::asm;

use kcrypt_tests::guarded::{Guarded, Side};

/// The value of every callee-saved register on entry.
pub const CANARY: u64 = 0x5ca1_ab1e_0ddb_a115;

/// The registers after a call. Those that the CPU lacks are zero.
#[repr(C)]
pub struct Registers {
    pub vectors: [[u8; 64]; 32],
    pub callee_saved: [u64; CALLEE_SAVED],
    /// x86's XINUSE, where the CPU reports it: the parts of its state that are not as at reset.
    pub in_use: u32,
}

pub struct Probe {
    stack: Guarded,
    pub registers: Registers,
}

impl Probe {
    pub fn new() -> Self {
        let registers = Registers {
            vectors: [[0; 64]; 32],
            callee_saved: [0; CALLEE_SAVED],
            in_use: 0,
        };
        Self {
            stack: Guarded::default(),
            registers,
        }
    }

    /// Runs `step`, which must not panic, with zeros on the stack and in the vector registers.
    pub fn run(&mut self, mut step: &mut dyn FnMut()) {
        let stack = self.stack.against(Side::End, Guarded::LEN);
        stack.fill(0);
        // SAFETY: the stack is ours, aligned, and ends at a guard page.
        unsafe { call(&mut step, stack.as_mut_ptr_range().end, &mut self.registers) };
    }

    /// The part of the stack that the last run wrote to.
    pub fn dead_stack(&mut self) -> &[u8] {
        let stack = &*self.stack.against(Side::End, Guarded::LEN);
        let untouched = stack
            .chunks(512)
            .take_while(|chunk| *chunk == [0; 512])
            .count();
        &stack[512 * untouched.saturating_sub(1)..]
    }
}

extern "C" fn enter(step: &mut &mut dyn FnMut()) {
    step();
}

/// rbx, rbp and r12 to r15.
#[cfg(target_arch = "x86_64")]
const CALLEE_SAVED: usize = 6;

/// # Safety
/// `top` ends a stack that nothing else uses, and is aligned to 16 bytes.
#[cfg(target_arch = "x86_64")]
unsafe fn call(step: &mut &mut dyn FnMut(), top: *mut u8, registers: &mut Registers) {
    let width =
        u64::from(is_x86_feature_detected!("avx")) + u64::from(is_x86_feature_detected!("avx512f"));
    static HAS_XINUSE: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
        is_x86_feature_detected!("avx") && std::arch::x86_64::__cpuid_count(0xd, 1).eax & 4 != 0
    });
    // SAFETY: rbx, rbp and rsp are put back, and every other register is declared.
    unsafe {
        asm!(
            "push rbx; push rbp",
            "xchg rsp, rsi",
            "push rsi; push rdx; push rcx; push r8",
            r".irp r, rbx,rbp,r12,r13,r14,r15; mov \r, rax; .endr",
            r".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15; pxor xmm\n, xmm\n; .endr",
            "cmp rcx, 1; jb 2f",
            "vzeroall; je 2f",
            r".irp n, 16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31; vpxord zmm\n, zmm\n, zmm\n; .endr",
            "2: call {enter}",
            "pop rcx; xor eax, eax; jrcxz 5f; xgetbv",
            "5: pop rcx; pop rdx; pop rsp",
            "mov [rdx + 2096], eax",
            "mov [rdx + 2048], rbx; mov [rdx + 2056], rbp",
            r".irp n, 12,13,14,15; mov [rdx + 2064 + 8 * (\n - 12)], r\n; .endr",
            r".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15; movups [rdx + 64 * \n], xmm\n; .endr",
            "cmp rcx, 1; jb 4f",
            r".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15; vmovups [rdx + 64 * \n], ymm\n; .endr",
            "je 3f",
            r".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15; vmovups [rdx + 64 * \n], zmm\n; .endr",
            r".irp n, 16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31; vmovups [rdx + 64 * \n], zmm\n; .endr",
            "3: vzeroupper",
            "4: pop rbp; pop rbx",
            enter = sym enter,
            in("rdi") step, in("rsi") top, in("rdx") registers, in("rcx") width, in("rax") CANARY,
            in("r8") u64::from(*HAS_XINUSE),
            out("r12") _, out("r13") _, out("r14") _, out("r15") _,
            clobber_abi("C"),
        );
    }
}

/// x19 to x28, and the low halves of v8 to v15.
#[cfg(target_arch = "aarch64")]
const CALLEE_SAVED: usize = 18;

/// # Safety
/// `top` ends a stack that nothing else uses, and is aligned to 16 bytes.
#[cfg(target_arch = "aarch64")]
unsafe fn call(step: &mut &mut dyn FnMut(), top: *mut u8, registers: &mut Registers) {
    // SAFETY: x19 and sp are put back, and every other register is declared.
    unsafe {
        asm!(
            "mov x4, sp",
            "stp x4, x2, [x1, #-32]!",
            "str x19, [x1, #16]",
            "mov sp, x1",
            r".irp n, 0,1,2,3,4,5,6,7,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31",
            r"movi v\n\().2d, #0",
            ".endr",
            r".irp r, x19,x20,x21,x22,x23,x24,x25,x26,x27,x28",
            r"mov \r, x3",
            ".endr",
            r".irp n, 8,9,10,11,12,13,14,15",
            r"fmov d\n, x3",
            ".endr",
            "bl {enter}",
            "ldp x4, x2, [sp]",
            r".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31",
            r"str q\n, [x2], #64",
            ".endr",
            r".irp r, x19,x20,x21,x22,x23,x24,x25,x26,x27,x28,d8,d9,d10,d11,d12,d13,d14,d15",
            r"str \r, [x2], #8",
            ".endr",
            "ldr x19, [sp, #16]",
            "mov sp, x4",
            enter = sym enter,
            in("x0") step, in("x1") top, in("x2") registers, in("x3") CANARY,
            out("x20") _, out("x21") _, out("x22") _, out("x23") _, out("x24") _,
            out("x25") _, out("x26") _, out("x27") _, out("x28") _,
            clobber_abi("C"),
        );
    }
}
