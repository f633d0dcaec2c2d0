// POLYVAL and GHASH (`kind` is `polyval` or `ghash`).
//
// POLYVAL's product is D * H * x^-128, modulo x^128 + x^127 + x^126 + x^121 + 1. With D split into
// 64-bit halves D0 and D1, and K = H * x^-64 stored beside H, that is
//
//     (D0 * K + D1 * H) * x^-64.
//
// The bracket is four PMULLs and only 192 bits long: `low` + `high` * x^64. Brackets are summed
// over many blocks, each under its own power of H, and the sum is multiplied by x^-64 once. By the
// modulus x^-64 = x^64 + x^63 + x^62 + x^57, so that takes one PMULL and an exchange of halves.
//
// A power's entry is two vectors, (K0, H0) and (K1, H1), so that PMULL and PMULL2 each meet the
// right half of D. The table runs from the highest power down to H itself.
//
// GHASH is POLYVAL on byte-reversed blocks, under the byte-reversed key times x (RFC 8452,
// appendix A). REV64 reverses a block but for exchanging its halves. They are left that way, in
// `hash` too, and the table's entries have their halves exchanged to match.

kcrypt_name powers, x10                     // the end of the table
kcrypt_name entry, x11
kcrypt_name unhashed, x12                   // the next byte to hash
kcrypt_name pending, x13                    // how many there are
kcrypt_name_vectors 23, hash, low, high, fold, data, for_low, for_high, product

.macro kcrypt_start_hash table
    add     powers, \table, #32 * {powers}
    movi    fold.16b, #0xc2
    shl     fold.2d, fold.2d, #56           // x^63 + x^62 + x^57
.endm

// Converts between a block's bytes and the form that is multiplied. It is its own inverse.
.macro kcrypt_orient kind, vector
    .ifc \kind, ghash
        rev64   \vector\().16b, \vector\().16b
    .endif
.endm

// low, high = the bracket of `factor` and the entry in `for_low` and `for_high`.
.macro kcrypt_multiply factor
    pmull   low.1q, \factor\().1d, for_low.1d
    pmull   high.1q, \factor\().1d, for_high.1d
    kcrypt_add_upper_products \factor
.endm

// The same, added to `low` and `high`. Both macros destroy the entry.
.macro kcrypt_multiply_add factor
    pmull   product.1q, \factor\().1d, for_low.1d
    kcrypt_xor low, product
    pmull   product.1q, \factor\().1d, for_high.1d
    kcrypt_xor high, product
    kcrypt_add_upper_products \factor
.endm

.macro kcrypt_add_upper_products factor
    pmull2  for_low.1q, \factor\().2d, for_low.2d
    kcrypt_xor low, for_low
    pmull2  for_high.1q, \factor\().2d, for_high.2d
    kcrypt_xor high, for_high
.endm

// into = from * x^-64
.macro kcrypt_divide into, from
    pmull   product.1q, \from\().1d, fold.1d
    kcrypt_rotate_bytes \into, \from, 8
    kcrypt_xor \into, product
.endm

// hash = (low + high * x^64) * x^-64
.macro kcrypt_reduce kind
    kcrypt_divide low, low
    eor     hash.16b, low.16b, high.16b
    .ifc \kind, ghash
        kcrypt_rotate_bytes hash, hash, 8
    .endif
.endm

// Block `index` of the eight at `unhashed`, to be run from 7 down to 0. Block 0 takes in the hash
// so far, and comes last so that little waits for the previous group's reduction.
.macro kcrypt_hash_step kind, index
    ldr     q_data, [unhashed, #16 * \index]
    ldp     q_for_low, q_for_high, [powers, #32 * (\index - 8)]
    kcrypt_orient \kind, data
    .if \index == 7
        kcrypt_multiply data
    .elseif \index > 0
        kcrypt_multiply_add data
    .else
        kcrypt_xor data, hash
        kcrypt_multiply_add data
        kcrypt_reduce \kind
        add     unhashed, unhashed, #128
    .endif
.endm

// Adds `data`, a block's bytes, under the power at `entry`, and moves to the next lower one.
.macro kcrypt_hash_next kind
    ldp     q_for_low, q_for_high, [entry], #32
    kcrypt_orient \kind, data
    kcrypt_multiply_add data
.endm

// Continues `hash` over the `pending` bytes at `unhashed`, padded with zeros, and then over one
// more block if a macro `last_block` is given to put its bytes in `data`. All that follows the
// groups of eight, nine blocks at most, shares one reduction.
.macro kcrypt_absorb kind, last_block
    subs    pending, pending, #128
    b.lo    51f
50: .irp index, 7, 6, 5, 4, 3, 2, 1, 0
        kcrypt_hash_step \kind, \index
    .endr
    subs    pending, pending, #128
    b.hs    50b
51: ands    pending, pending, #127
    .ifb \last_block
        b.eq    55f
        add     scratch, pending, #15
    .else
        add     scratch, pending, #31
    .endif
    and     scratch, scratch, #~15
    sub     entry, powers, scratch, lsl #1
    ldp     q_for_low, q_for_high, [entry]
    kcrypt_multiply hash
    b       53f
52: ldr     q_data, [unhashed], #16
    kcrypt_hash_next \kind
53: subs    pending, pending, #16
    b.hs    52b
    tst     pending, #15
    b.eq    54f
    kcrypt_load_partial data, unhashed, pending
    kcrypt_hash_next \kind
54: .ifnb \last_block
        \last_block
        kcrypt_hash_next \kind
    .endif
    kcrypt_reduce \kind
55:
.endm

.macro kcrypt_wipe_hash
    kcrypt_wipe hash, low, high, data, for_low, for_high, product
.endm

// Fills the table from the POLYVAL key H in `hash`.
.macro kcrypt_fill_table kind
    mov     entry, powers
    mov     pending, #{powers}
    .ifc \kind, ghash
        kcrypt_rotate_bytes data, hash, 8
    .else
        kcrypt_copy data, hash
    .endif
50: kcrypt_divide low, hash
    .ifc \kind, ghash
        zip1    for_low.2d, hash.2d, low.2d
        zip2    for_high.2d, hash.2d, low.2d
    .else
        zip1    for_low.2d, low.2d, hash.2d
        zip2    for_high.2d, low.2d, hash.2d
    .endif
    stp     q_for_low, q_for_high, [entry, #-32]!
    subs    pending, pending, #1
    b.eq    51f
    kcrypt_multiply data
    kcrypt_reduce polyval
    b       50b
51:
.endm

// polyval_init(table: x0, key: x1)
.macro kcrypt_polyval_init
    kcrypt_start_hash x0
    ldr     q_hash, [x1]
    kcrypt_fill_table polyval
    kcrypt_wipe_hash
    ret
.endm

// absorb(table: x0, data: x1, length: x2, hash: x3)
.macro kcrypt_absorb_into kind
    kcrypt_start_hash x0
    mov     unhashed, x1
    mov     pending, x2
    ldr     q_hash, [x3]
    kcrypt_orient \kind, hash
    kcrypt_absorb \kind
    kcrypt_orient \kind, hash
    str     q_hash, [x3]
    kcrypt_wipe_hash
    ret
.endm

.macro kcrypt_forget_hash
    kcrypt_unname powers, entry, unhashed, pending
    kcrypt_unname_vectors hash, low, high, fold, data, for_low, for_high, product
    kcrypt_purge start_hash, orient, multiply, multiply_add, add_upper_products, divide, reduce
    kcrypt_purge hash_step, hash_next, absorb, wipe_hash, fill_table, polyval_init, absorb_into
.endm
