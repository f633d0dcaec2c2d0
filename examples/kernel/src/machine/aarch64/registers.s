// Moves every vector register, FPCR and FPSR to or from the `Registers` at x0.

.arch_extension fp
.arch_extension simd

.macro _move_vectors operation
    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
        \operation q\n, [x0], #16
    .endr
.endm

.global load_registers
load_registers:
    _move_vectors ldr
    ldp x1, x2, [x0]
    msr fpcr, x1
    msr fpsr, x2
    ret

// Returns true, unless the page-fault handler gives up and resumes at store_registers_failed.
.global store_registers, store_registers_failed
store_registers:
    _move_vectors str
    mrs x1, fpcr
    mrs x2, fpsr
    stp x1, x2, [x0]
    mov w0, #1
    ret
store_registers_failed:
    mov w0, #0
    ret
