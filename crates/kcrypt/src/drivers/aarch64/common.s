// What all AArch64 drivers share: the calling convention, register names and partial blocks.
//
// Every function is a leaf that uses no stack and only x0-x17, v0-v7 and v16-v31. So it has
// nothing to save (v8-v15), leaves the platform's x18 alone, and needs no unwind data. Constants
// are immediates or arguments and labels are numbers, because relocations and local names are
// spelled differently in ELF, COFF and Mach-O.
//
// A macro's labels are its own: no branch to a number crosses a macro that defines the same one.

.arch_extension fp
.arch_extension simd

// Names vector register `number`, and its scalar views q_NAME, d_NAME and so on.
.macro _name_vector name, number
    \name   .req v\number
    q_\name .req q\number
    d_\name .req d\number
    s_\name .req s\number
    h_\name .req h\number
    b_\name .req b\number
.endm

// Names consecutive vector registers, starting at `first`.
.macro _name_vectors first, name, others:vararg
    .irp number, 0,1,2,3,4,5,6,7,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
        .if \number == \first
            _name_vector \name, \number
        .endif
    .endr
    .ifnb \others
        _name_vectors (\first+1), \others
    .endif
.endm

.macro _unname_vectors names:vararg
    .irp name, \names
        .unreq \name
        .unreq q_\name
        .unreq d_\name
        .unreq s_\name
        .unreq h_\name
        .unreq b_\name
    .endr
.endm

.macro _unname names:vararg
    .irp name, \names
        .unreq \name
    .endr
.endm

.macro _purge macros:vararg
    .irp name, \macros
        .purgem \name
    .endr
.endm

// The first arguments of every function that works on a text.
key       .req x0
src       .req x1
dst       .req x2
len       .req x3
// Only ever holds an address, a length or a constant, so it needs no wiping.
scratch   .req x15
w_scratch .req w15

.macro _xor into, other
    eor     \into\().16b, \into\().16b, \other\().16b
.endm

.macro _copy into, from
    mov     \into\().16b, \from\().16b
.endm

.macro _zero vector
    movi    \vector\().2d, #0
.endm

// Moves every byte `count` places up, and the top ones round to the bottom.
.macro _rotate_bytes into, from, count
    ext     \into\().16b, \from\().16b, \from\().16b, #(16 - \count)
.endm

.macro _wipe vectors:vararg
    .irp vector, \vectors
        _zero   \vector
    .endr
.endm

// Loads `count` mod 16 bytes from `address`, padded with zeros, and reads no others. The pieces
// that the count's bits stand for are taken from the last to the first, each pushing the others up.
.macro _load_partial vector, address, count
    and     scratch, \count, #15
    add     scratch, \address, scratch
    _zero   \vector
    tbz     \count, #0, 90f
    ldr     b_\vector, [scratch, #-1]!
90: _push_piece \vector, \count, 1, h
    _push_piece \vector, \count, 2, s
    _push_piece \vector, \count, 3, d
.endm

.macro _push_piece vector, count, bit, lane
    tbz     \count, #\bit, 90f
    sub     scratch, scratch, #(1 << \bit)
    _rotate_bytes \vector, \vector, (1<<\bit)
    ld1     {{\vector\().\lane}}[0], [scratch]
90:
.endm

// XORs the last `len` mod 16 bytes of the text with `stream`. Destroys `stream` and `temporary`.
.macro _xor_partial stream, temporary
    _load_partial \temporary, src, len
    _xor    \stream, \temporary
    _pop_piece \stream, 3, d
    _pop_piece \stream, 2, s
    _pop_piece \stream, 1, h
    _pop_piece \stream, 0, b
.endm

.macro _pop_piece vector, bit, view
    tbz     len, #\bit, 90f
    str     \view\()_\vector, [dst], #(1 << \bit)
    _rotate_bytes \vector, \vector, (16-(1<<\bit))
90:
.endm

.macro _forget_common
    _unname key, src, dst, len, scratch, w_scratch
    _purge  _name_vector, _name_vectors, _unname_vectors, _unname, _xor, _copy, _zero, _wipe
    _purge  _rotate_bytes, _load_partial, _push_piece, _xor_partial, _pop_piece
    .purgem _purge
.endm
