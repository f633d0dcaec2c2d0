// What all AArch64 drivers share: the calling convention, register names and partial blocks.
//
// Every function is a leaf that uses no stack and only x0-x17, v0-v7 and v16-v31. So it has
// nothing to save (v8-v15), and leaves the platform's x18 alone. Its unwind entry, in asm/mod.rs, says
// just that. Constants are immediates or arguments and labels are numbers, because relocations and
// local names are spelled differently in ELF, COFF and Mach-O.
//
// A macro's labels are its own: no branch to a number crosses a macro that defines the same one.
//
// asm/mod.rs states the conventions that all the files follow.

// ---- Register maps and wipes ----

// Starts a list. It is kept in macros, since no symbol's name is private in every object format.
//   Gives:    `add_to_LIST item`, and `for_LIST operation` to invoke that on each item in order
.macro {M}list list, items:vararg
    .macro {M}add_to_\list item
        .purgem {M}add_to_\list
        .purgem {M}for_\list
        {M}list \list, \items, \item
    .endm
    .macro {M}for_\list operation
        .irp item, \items
            .ifnb \item
                \operation \item
            .endif
        .endr
    .endm
.endm

{M}list integers
{M}list vectors
{M}list secret_integers
{M}list secret_vectors

// Names a general register. An alias that the program's own assembly left behind would win over
// ours, and a macro of that name would be invoked, so both are put out of the way.
.macro {M}name name, register
    .unreq \name
    .macros_off
    \name .req \register
    .macros_on
    {M}add_to_integers \name
.endm

// The same, for one that `wipe_secrets` is to wipe.
.macro {M}secret_integer name, register
    {M}name \name, \register
    {M}add_to_secret_integers \name
.endm

// Names vector register `n`, for values that need no wipe.
//   Gives:    `name`, and its scalar views q_NAME, d_NAME and so on
.macro {M}public name, n
    {M}forget_vector \name
    .macros_off
    \name .req v\n
    q_\name .req q\n
    d_\name .req d\n
    s_\name .req s\n
    h_\name .req h\n
    b_\name .req b\n
    .macros_on
    {M}add_to_vectors \name
.endm

// The same, for one that `wipe_secrets` is to wipe.
.macro {M}secret name, n
    {M}public \name, \n
    {M}add_to_secret_vectors \name
.endm

// Frees a vector register's names.
.macro {M}forget_vector name
    .unreq \name
    .unreq q_\name
    .unreq d_\name
    .unreq s_\name
    .unreq h_\name
    .unreq b_\name
.endm

// Frees every name. asm/mod.rs ends each function with this.
.macro {M}forget_names
    {M}for_integers .unreq
    {M}for_vectors {M}forget_vector
.endm

// Zeroes vector registers by name: to start a sum, or to wipe in a function that uses only these.
.macro {M}zero vector, others:vararg
    movi    \vector\().2d, #0
    .ifnb \others
        {M}zero \others
    .endif
.endm

// Zeroes a general register.
.macro {M}zero_integer register
    mov     \register, xzr
.endm

// Zeroes every register that has been named as secret.
.macro {M}wipe_secrets
    {M}for_secret_integers {M}zero_integer
    {M}for_secret_vectors {M}zero
.endm

// The first arguments of every function that works on a text.
{M}name key, x0
{M}name src, x1
{M}name dst, x2
{M}name len, x3
// Only ever holds an address, a length or a constant, so it needs no wiping.
{M}name scratch, x15
{M}name w_scratch, w15

// ---- Instructions ----

// into ^= other
.macro {M}xor into, other
    eor     \into\().16b, \into\().16b, \other\().16b
.endm

// into = from
.macro {M}copy into, from
    mov     \into\().16b, \from\().16b
.endm

// Moves every byte `count` places up, and the top ones round to the bottom.
.macro {M}rotate_bytes into, from, count
    ext     \into\().16b, \from\().16b, \from\().16b, #(16 - \count)
.endm

// ---- Partial blocks ----

// Loads part of a block, and reads no other byte. The pieces that the count's bits stand for are
// loaded from the last to the first, each pushing the others up.
//   Takes:    `count` mod 16 bytes at `address`
//   Gives:    `vector`, padded with zeros
//   Clobbers: scratch
.macro {M}load_partial vector, address, count
    and     scratch, \count, #15
    add     scratch, \address, scratch
    {M}zero \vector
    tbz     \count, #0, 90f
    ldr     b_\vector, [scratch, #-1]!
90: {M}push_piece \vector, \count, 1, h
    {M}push_piece \vector, \count, 2, s
    {M}push_piece \vector, \count, 3, d
.endm

// If `count` has `bit`, pushes the piece that ends at `scratch` into `vector`, as a `lane`.
//   Gives:    scratch at the piece's start
.macro {M}push_piece vector, count, bit, lane
    tbz     \count, #\bit, 90f
    sub     scratch, scratch, #(1 << \bit)
    {M}rotate_bytes \vector, \vector, (1<<\bit)
    ld1     {{\vector\().\lane}}[0], [scratch]
90:
.endm

// XORs the last `len` mod 16 bytes of the text with `stream`.
//   Gives:    dst past them
//   Clobbers: `stream`, `temporary`, scratch
.macro {M}xor_partial stream, temporary
    {M}load_partial \temporary, src, len
    {M}xor \stream, \temporary
    {M}pop_piece \stream, 3, d
    {M}pop_piece \stream, 2, s
    {M}pop_piece \stream, 1, h
    {M}pop_piece \stream, 0, b
.endm

// If `len` has `bit`, stores that piece from the bottom of `vector`, through its `view`.
//   Gives:    dst and `vector` past it
.macro {M}pop_piece vector, bit, view
    tbz     len, #\bit, 90f
    str     \view\()_\vector, [dst], #(1 << \bit)
    {M}rotate_bytes \vector, \vector, (16-(1<<\bit))
90:
.endm
