// Trap entry and exit. Like any soft-float kernel's, they save no vector register.

.macro _move_integers operation
    .irp n, 2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30
        \operation x\n, [sp, #8 * \n]
    .endr
.endm

// Four sources, each with a vector for exceptions, IRQs, FIQs and errors.
.pushsection .text.traps, "ax"
.balign 2048
.global trap_vectors
trap_vectors:
.rept 4
    .irp kind, 0, 1, 2, 3
        .balign 128
        sub sp, sp, #{frame_size}
        stp x0, x1, [sp]
        mov x0, #\kind
        b .Lenter
    .endr
.endr

.Lenter:
    _move_integers str
    mrs x1, sp_el0
    mrs x2, elr_el1
    mrs x3, spsr_el1
    mrs x4, esr_el1
    mrs x5, far_el1
    stp x1, x2, [sp, #8 * 31]
    stp x3, x4, [sp, #8 * 33]
    stp x5, x0, [sp, #8 * 35]
    // FIQs come on again, unless this is one or the interrupted code had them masked.
    tbnz x3, #6, 2f
    cmp x0, #{fiq}
    b.eq 2f
    msr daifclr, #1
2:  mov x0, sp
    bl {handler}

.global trap_return
trap_return:
    msr daifset, #3
    ldp x1, x2, [sp, #8 * 31]
    ldr x3, [sp, #8 * 33]
    msr sp_el0, x1
    msr elr_el1, x2
    msr spsr_el1, x3
    _move_integers ldr
    ldp x0, x1, [sp]
    add sp, sp, #{frame_size}
    eret
.popsection
