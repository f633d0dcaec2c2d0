//! A program for the guest: `canary SOURCE DEVICE OFFSET` copies a file to a block device.
//!
//! It keeps canaries in all of ymm0-15 through each write, and through a spin in user mode after
//! it. It prints how many writes it made, and after how many the canaries were gone.

use std::arch::asm;
use std::fs::{self, OpenOptions};
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;

const O_DIRECT: i32 = 0o40000;
const PWRITE: isize = 18;
const CHUNK: usize = 32 << 10;
const SPINS: usize = 200_000;

#[repr(align(4096))]
struct Chunk([u8; CHUNK]);

type Registers = [[u8; 32]; 16];

fn write_with(canaries: &Registers, fd: i32, chunk: &Chunk, offset: usize) -> Registers {
    let mut found = [[0; 32]; 16];
    let mut result = PWRITE;
    // SAFETY: the guest has AVX, both arrays hold sixteen registers, and the call only reads.
    unsafe {
        asm!(
            ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15",
            "vmovdqu ymm\\n, [r12 + 32*\\n]",
            ".endr",
            "syscall",
            "2: dec r14",
            "jnz 2b",
            ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15",
            "vmovdqu [r13 + 32*\\n], ymm\\n",
            ".endr",
            inout("rax") result,
            in("rdi") fd as isize,
            in("rsi") chunk.0.as_ptr(),
            in("rdx") CHUNK,
            in("r10") offset,
            in("r12") canaries,
            in("r13") &raw mut found,
            inout("r14") SPINS => _,
            clobber_abi("sysv64"),
        );
    }
    assert_eq!(result, CHUNK as isize, "the write failed");
    found
}

fn main() {
    let [_, source, device, offset] = &std::env::args().collect::<Vec<_>>()[..] else {
        panic!("usage: canary SOURCE DEVICE OFFSET");
    };
    let (source, offset) = (fs::read(source).unwrap(), offset.parse::<usize>().unwrap());
    // Without the page cache, dm-crypt can encrypt inside this process's own system call.
    let mut options = OpenOptions::new();
    let device = options.write(true).custom_flags(O_DIRECT).open(device);
    let (device, mut lost) = (device.unwrap(), 0);
    for (index, bytes) in source.chunks(CHUNK).enumerate() {
        let canaries = std::array::from_fn(|n| std::array::from_fn(|i| bytes[32 * n + i] | 1));
        let chunk = Chunk(bytes.try_into().unwrap());
        let found = write_with(
            &canaries,
            device.as_raw_fd(),
            &chunk,
            offset + index * CHUNK,
        );
        lost += usize::from(found != canaries);
    }
    println!("{} {lost}", source.len() / CHUNK);
}
