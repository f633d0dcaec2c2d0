// Stack frames, and the data that lets a debugger or profiler unwind from any instruction: SEH on
// COFF, and DWARF elsewhere. asm.rs puts this file before every function.
//
// Code is frameless, with the return address on top of the stack, until `kcrypt_push_frame`. The
// frame then applies to all that follows in the text, up to `kcrypt_frameless`. Nothing outside a
// frame may move %rsp, or change a callee-saved register that its caller's frame has not saved.
//
// SEH can describe only a prologue at the start of an entry, so each such part is an entry of its
// own. Windows takes a jump out of an entry for a tail call, so only frameless code may make one.

.macro kcrypt_seh_entry
{L}entry\@:
    .seh_proc {L}entry\@
.endm

// Emits whichever directive the object format takes.
.macro kcrypt_describe dwarf, seh
    .if {seh}
        \seh
    .else
        \dwarf
    .endif
.endm

.macro kcrypt_begin_function
    .set {L}FRAMED, 0
    kcrypt_describe .cfi_startproc, kcrypt_seh_entry
    kcrypt_describe , .seh_endprologue
.endm

.macro kcrypt_end_function
    kcrypt_describe .cfi_endproc, .seh_endproc
.endm

// Invokes `step register, offset` for each register that the frame saves at `offset` from %rbp.
.macro kcrypt_each_saved step
    .if {L}SAVES_ALL
        \step %rbx, -8
        \step %r12, -16
        \step %r13, -24
        \step %r14, -32
        \step %r15, -40
    .endif
.endm

.macro kcrypt_save register, offset
    push \register
    kcrypt_describe ".cfi_offset \register, \offset-16", ".seh_savereg \register, \offset+48"
.endm

.macro kcrypt_reload register, offset
    mov \offset(%rbp), \register
.endm

.macro kcrypt_describe_unsaved register, offset
    .cfi_restore \register
.endm

// Makes %rbp the frame pointer, after which %rsp may move freely. With `saves_all`, the other five
// callee-saved registers go in the 40 bytes below it.
.macro kcrypt_push_frame saves_all
    .set {L}FRAMED, 1
    .set {L}SAVES_ALL, \saves_all
    kcrypt_describe , .seh_endproc
    kcrypt_describe , kcrypt_seh_entry
    push %rbp
    kcrypt_describe ".cfi_def_cfa_offset 16", ".seh_pushreg %rbp"
    kcrypt_describe ".cfi_offset %rbp, -16"
    mov %rsp, %rbp
    // SEH counts upwards from a base, so it is given one below the saved registers.
    kcrypt_describe , ".seh_stackalloc 48"
    kcrypt_describe ".cfi_def_cfa_register %rbp", ".seh_setframe %rbp, 48"
    kcrypt_each_saved kcrypt_save
    kcrypt_describe , .seh_endprologue
.endm

.macro kcrypt_describe_no_frame
    .cfi_def_cfa %rsp, 8
    .cfi_restore %rbp
    kcrypt_each_saved kcrypt_describe_unsaved
.endm

// Starts code that runs before the frame is pushed, or that is called from within it.
.macro kcrypt_frameless
    .set {L}FRAMED, 0
    kcrypt_describe kcrypt_describe_no_frame, .seh_endproc
    kcrypt_describe , kcrypt_seh_entry
    kcrypt_describe , .seh_endprologue
.endm

// Pops the frame, if there is one, and returns. SEH recognises the `ret` by itself.
.macro kcrypt_pop_frame_and_return
    .if {L}FRAMED
        kcrypt_each_saved kcrypt_reload
        kcrypt_describe .cfi_remember_state
        leave
        kcrypt_describe kcrypt_describe_no_frame
        ret
        kcrypt_describe .cfi_restore_state
    .else
        ret
    .endif
.endm

.macro kcrypt_forget_unwind
    .irp name, seh_entry, describe, begin_function, end_function, each_saved, save, reload
        .purgem kcrypt_\name
    .endr
    .irp name, describe_unsaved, push_frame, describe_no_frame, frameless, pop_frame_and_return
        .purgem kcrypt_\name
    .endr
.endm
