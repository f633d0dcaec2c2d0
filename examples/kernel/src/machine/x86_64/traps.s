# Trap entry and exit. Like any soft-float kernel's, they save no vector register.

# One 16-byte stub for each vector, which evens out the error code and adds the vector's number.
.balign 16
.global trap_stubs
trap_stubs:
.set .Lvector, 0
.rept {vectors}
    .balign 16
    .if ((1 << .Lvector) & 0x60227d00) == 0     # the exceptions that push an error code
        push 0
    .endif
    .byte 0x6a, .Lvector                        # push
    jmp .Lenter
    .set .Lvector, .Lvector + 1
.endr

.Lenter:
    .irp register, r15, r14, r13, r12, r11, r10, r9, r8, rbp, rbx, rcx, rdx, rsi, rdi, rax
        push \register
    .endr
    cld
    mov rdi, rsp
    call {handler}

.global trap_return
trap_return:
    .irp register, rax, rdi, rsi, rdx, rcx, rbx, rbp, r8, r9, r10, r11, r12, r13, r14, r15
        pop \register
    .endr
    add rsp, 16
    iretq
