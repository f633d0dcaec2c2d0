// Both CPUs arrive at EL1, with the MMU off and every interrupt masked.

.macro _address register, symbol
    adrp \register, \symbol
    add \register, \register, :lo12:\symbol
.endm

.pushsection .boot, "ax"
.global boot
boot:
    _address x0, bss_start
    _address x1, bss_end
2:  stp xzr, xzr, [x0], #16
    cmp x0, x1
    b.lo 2b
    _address x0, .Lfirst_stack_top
    mov sp, x0
    b {first_cpu}

.global second_boot
second_boot:
    _address x0, .Lsecond_stack_top
    mov sp, x0
    b {second_cpu}
.popsection

.pushsection .bss.boot, "aw", @nobits
    .balign 16
    .skip 512 * 1024
.Lfirst_stack_top:
    .skip 256 * 1024
.Lsecond_stack_top:
.popsection
