// What all AArch64 drivers share: the calling convention, register names and partial blocks.
//
// Every function is a leaf that uses no stack and only x0-x17, v0-v7 and v16-v31. So it has
// nothing to save (v8-v15), and leaves the platform's x18 alone. Its unwind entry, in asm.rs, says
// just that. Constants are immediates or arguments and labels are numbers, because relocations and
// local names are spelled differently in ELF, COFF and Mach-O.
//
// A macro's labels are its own: no branch to a number crosses a macro that defines the same one.

// Names a register. An alias that the program's own assembly left behind would win over ours, and
// a macro of that name would be invoked, so both are put out of the way.
.macro kcrypt_name name, register
    .unreq \name
    .macros_off
    \name .req \register
    .macros_on
.endm

// Names vector register `number`, and its scalar views q_NAME, d_NAME and so on.
.macro kcrypt_name_vector name, number
    kcrypt_name \name, v\number
    kcrypt_name q_\name, q\number
    kcrypt_name d_\name, d\number
    kcrypt_name s_\name, s\number
    kcrypt_name h_\name, h\number
    kcrypt_name b_\name, b\number
.endm

// Names consecutive vector registers, starting at `first`.
.macro kcrypt_name_vectors first, name, others:vararg
    .irp number, 0,1,2,3,4,5,6,7,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
        .if \number == \first
            kcrypt_name_vector \name, \number
        .endif
    .endr
    .ifnb \others
        kcrypt_name_vectors (\first+1), \others
    .endif
.endm

.macro kcrypt_unname_vectors names:vararg
    .irp name, \names
        .unreq \name
        .unreq q_\name
        .unreq d_\name
        .unreq s_\name
        .unreq h_\name
        .unreq b_\name
    .endr
.endm

.macro kcrypt_unname names:vararg
    .irp name, \names
        .unreq \name
    .endr
.endm

.macro kcrypt_purge macros:vararg
    .irp name, \macros
        .purgem kcrypt_\name
    .endr
.endm

// The first arguments of every function that works on a text.
kcrypt_name key, x0
kcrypt_name src, x1
kcrypt_name dst, x2
kcrypt_name len, x3
// Only ever holds an address, a length or a constant, so it needs no wiping.
kcrypt_name scratch, x15
kcrypt_name w_scratch, w15

.macro kcrypt_xor into, other
    eor     \into\().16b, \into\().16b, \other\().16b
.endm

.macro kcrypt_copy into, from
    mov     \into\().16b, \from\().16b
.endm

.macro kcrypt_zero vector
    movi    \vector\().2d, #0
.endm

// Moves every byte `count` places up, and the top ones round to the bottom.
.macro kcrypt_rotate_bytes into, from, count
    ext     \into\().16b, \from\().16b, \from\().16b, #(16 - \count)
.endm

.macro kcrypt_wipe vectors:vararg
    .irp vector, \vectors
        kcrypt_zero \vector
    .endr
.endm

// Loads `count` mod 16 bytes from `address`, padded with zeros, and reads no others. The pieces
// that the count's bits stand for are taken from the last to the first, each pushing the others up.
.macro kcrypt_load_partial vector, address, count
    and     scratch, \count, #15
    add     scratch, \address, scratch
    kcrypt_zero \vector
    tbz     \count, #0, 90f
    ldr     b_\vector, [scratch, #-1]!
90: kcrypt_push_piece \vector, \count, 1, h
    kcrypt_push_piece \vector, \count, 2, s
    kcrypt_push_piece \vector, \count, 3, d
.endm

.macro kcrypt_push_piece vector, count, bit, lane
    tbz     \count, #\bit, 90f
    sub     scratch, scratch, #(1 << \bit)
    kcrypt_rotate_bytes \vector, \vector, (1<<\bit)
    ld1     {{\vector\().\lane}}[0], [scratch]
90:
.endm

// XORs the last `len` mod 16 bytes of the text with `stream`. Destroys `stream` and `temporary`.
.macro kcrypt_xor_partial stream, temporary
    kcrypt_load_partial \temporary, src, len
    kcrypt_xor \stream, \temporary
    kcrypt_pop_piece \stream, 3, d
    kcrypt_pop_piece \stream, 2, s
    kcrypt_pop_piece \stream, 1, h
    kcrypt_pop_piece \stream, 0, b
.endm

.macro kcrypt_pop_piece vector, bit, view
    tbz     len, #\bit, 90f
    str     \view\()_\vector, [dst], #(1 << \bit)
    kcrypt_rotate_bytes \vector, \vector, (16-(1<<\bit))
90:
.endm

.macro kcrypt_forget_common
    kcrypt_unname key, src, dst, len, scratch, w_scratch
    kcrypt_purge name, name_vector, name_vectors, unname_vectors, unname, xor, copy, zero, wipe
    kcrypt_purge rotate_bytes, load_partial, push_piece, xor_partial, pop_piece
    .purgem kcrypt_purge
.endm
