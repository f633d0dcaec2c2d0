// Stack frames, and the data that lets a debugger or profiler unwind from any instruction: SEH on
// COFF, and DWARF elsewhere. asm/mod.rs puts this file before every function.
//
// Code is frameless, with the return address on top of the stack, until `push_frame`. The
// frame then applies to all that follows in the text. Nothing outside a frame may move %rsp, or
// change a callee-saved register that its caller's frame has not saved. A subroutine is a function
// of its own, since Linux's objtool follows no `call` within one.
//
// SEH can describe only a prologue at the start of an entry, so the frame starts an entry of its
// own. Windows takes a jump out of an entry for a tail call, so only frameless code may make one.

// Starts an SEH entry here.
.macro {M}seh_entry
{L}entry\@:
    .seh_proc {L}entry\@
.endm

// Emits whichever of two directives the object format takes.
.macro {M}describe dwarf, seh
    .if {seh}
        \seh
    .else
        \dwarf
    .endif
.endm

// Opens the function's unwind data, without a frame.
.macro {M}begin_function
    .set {L}FRAMED, 0
    {M}describe .cfi_startproc, {M}seh_entry
    {M}describe , .seh_endprologue
.endm

// Closes it.
.macro {M}end_function
    {M}describe .cfi_endproc, .seh_endproc
.endm

// Invokes `step register, offset` for each register that the frame saves at `offset` from %rbp.
.macro {M}each_saved step
    .if {L}SAVES_ALL
        \step %rbx, -8
        \step %r12, -16
        \step %r13, -24
        \step %r14, -32
        \step %r15, -40
    .endif
.endm

// Pushes a callee-saved register, and records where it is.
.macro {M}save register, offset
    push \register
    {M}describe ".cfi_offset \register, \offset-16", ".seh_savereg \register, \offset+48"
.endm

// Loads it back.
.macro {M}reload register, offset
    mov \offset(%rbp), \register
.endm

// Records that it has its caller's value again.
.macro {M}describe_unsaved register, offset
    .cfi_restore \register
.endm

// Makes %rbp the frame pointer, after which %rsp may move freely.
//   Takes:    `saves_all`: whether the other five callee-saved registers go in the 40 bytes below
//             it
.macro {M}push_frame saves_all
    .set {L}FRAMED, 1
    .set {L}SAVES_ALL, \saves_all
    {M}describe , .seh_endproc
    {M}describe , {M}seh_entry
    push %rbp
    {M}describe ".cfi_def_cfa_offset 16", ".seh_pushreg %rbp"
    {M}describe ".cfi_offset %rbp, -16"
    mov %rsp, %rbp
    // SEH counts upwards from a base, so it is given one below the saved registers.
    {M}describe , ".seh_stackalloc 48"
    {M}describe ".cfi_def_cfa_register %rbp", ".seh_setframe %rbp, 48"
    {M}each_saved {M}save
    {M}describe , .seh_endprologue
.endm

// Records for DWARF that the return address is on top of the stack.
.macro {M}describe_no_frame
    .cfi_def_cfa %rsp, 8
    .cfi_restore %rbp
    {M}each_saved {M}describe_unsaved
.endm

// Stands for every `ret`. Linux returns through a thunk, which it patches to suit the CPU's flaws.
.macro {M}ret
    .if {return_thunk}
        jmp __x86_return_thunk
    .else
        ret
    .endif
.endm

// Pops the frame, if there is one, and returns. SEH recognises the `ret` by itself.
.macro {M}pop_frame_and_return
    .if {L}FRAMED
        {M}each_saved {M}reload
        {M}describe .cfi_remember_state
        leave
        {M}describe {M}describe_no_frame
        {M}ret
        {M}describe .cfi_restore_state
    .else
        {M}ret
    .endif
.endm
