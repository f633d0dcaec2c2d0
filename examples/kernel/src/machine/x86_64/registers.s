# Moves every vector register to or from the `Registers` at rdi. esi is their width in bytes.

.macro _move operation, store, register, offset
    .if \store
        \operation [rdi + \offset], \register
    .else
        \operation \register, [rdi + \offset]
    .endif
.endm

.macro _move_all store
    cmp esi, 32
    je 2f
    ja 3f
    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
        _move movdqu, \store, xmm\n, 16*\n
    .endr
    jmp 4f
2:  .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
        _move vmovdqu, \store, ymm\n, 32*\n
    .endr
    jmp 4f
3:  .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
        _move vmovdqu64, \store, zmm\n, 64*\n
    .endr
    .irp n, 0,1,2,3,4,5,6,7
        _move kmovq, \store, k\n, 64*32+8*\n
    .endr
4:
.endm

.global load_registers
load_registers:
    _move_all 0
    ldmxcsr [rdi + {mxcsr}]
    ret

# Returns true, unless the page-fault handler gives up and resumes at store_registers_failed.
.global store_registers, store_registers_failed
store_registers:
    _move_all 1
    stmxcsr [rdi + {mxcsr}]
    mov eax, 1
    ret
store_registers_failed:
    xor eax, eax
    ret
