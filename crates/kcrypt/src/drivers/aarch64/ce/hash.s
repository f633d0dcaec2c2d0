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

{M}name powers, x10                         // the end of the table
{M}name entry, x11
{M}name unhashed, x12                       // the next byte to hash
{M}name pending, x13                        // how many there are
{M}secret hash, 23
{M}secret low, 24
{M}secret high, 25
{M}public fold, 26                          // x^63 + x^62 + x^57
{M}secret data, 27
{M}secret for_low, 28                       // an entry of the table
{M}secret for_high, 29
{M}secret product, 30

// Sets up for the table at `table`.
//   Gives:    powers, fold
.macro {M}start_hash table
    add     powers, \table, #32 * {powers}
    movi    fold.16b, #0xc2
    shl     fold.2d, fold.2d, #56           // x^63 + x^62 + x^57
.endm

// Converts between a block's bytes and the form that is multiplied. It is its own inverse.
.macro {M}orient kind, vector
    .ifc \kind, ghash
        rev64   \vector\().16b, \vector\().16b
    .endif
.endm

// low, high = the bracket of `factor` and an entry.
//   Takes:    the entry in for_low and for_high
//   Clobbers: the entry
.macro {M}multiply factor
    pmull   low.1q, \factor\().1d, for_low.1d
    pmull   high.1q, \factor\().1d, for_high.1d
    {M}add_upper_products \factor
.endm

// The same, added to `low` and `high`.
//   Clobbers: the entry, product
.macro {M}multiply_add factor
    pmull   product.1q, \factor\().1d, for_low.1d
    {M}xor low, product
    pmull   product.1q, \factor\().1d, for_high.1d
    {M}xor high, product
    {M}add_upper_products \factor
.endm

// The half that those two share, for the upper half of `factor`.
.macro {M}add_upper_products factor
    pmull2  for_low.1q, \factor\().2d, for_low.2d
    {M}xor low, for_low
    pmull2  for_high.1q, \factor\().2d, for_high.2d
    {M}xor high, for_high
.endm

// into = from * x^-64
//   Clobbers: product
.macro {M}divide into, from
    pmull   product.1q, \from\().1d, fold.1d
    {M}rotate_bytes \into, \from, 8
    {M}xor \into, product
.endm

// hash = (low + high * x^64) * x^-64
//   Clobbers: low, product
.macro {M}reduce kind
    {M}divide low, low
    eor     hash.16b, low.16b, high.16b
    .ifc \kind, ghash
        {M}rotate_bytes hash, hash, 8
    .endif
.endm

// Hashes block `index` of the eight at `unhashed`, to be run from 7 down to 0. Block 0 takes in the
// hash so far, and comes last so that little depends on the previous group's reduction.
//   Gives:    after block 0: hash, and unhashed past the eight
//   Clobbers: data, the entry, low, high, product
.macro {M}hash_step kind, index
    ldr     q_data, [unhashed, #16 * \index]
    ldp     q_for_low, q_for_high, [powers, #32 * (\index - 8)]
    {M}orient \kind, data
    .if \index == 7
        {M}multiply data
    .elseif \index > 0
        {M}multiply_add data
    .else
        {M}xor data, hash
        {M}multiply_add data
        {M}reduce \kind
        add     unhashed, unhashed, #128
    .endif
.endm

// Adds a block to `low` and `high`.
//   Takes:    its bytes in data, and its power at `entry`
//   Gives:    `entry` at the next lower power
//   Clobbers: data, for_low, for_high, product
.macro {M}hash_next kind
    ldp     q_for_low, q_for_high, [entry], #32
    {M}orient \kind, data
    {M}multiply_add data
.endm

// Continues `hash`. All that follows the groups of eight, nine blocks at most, shares one
// reduction.
//   Takes:    `pending` bytes at `unhashed`, which are padded with zeros; optionally a macro
//             `last_block` that puts one more block's bytes in data
//   Gives:    hash
//   Clobbers: every other register of this file but powers and fold; scratch
.macro {M}absorb kind, last_block
    subs    pending, pending, #128
    b.lo    51f
50: .irp index, 7, 6, 5, 4, 3, 2, 1, 0
        {M}hash_step \kind, \index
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
    {M}multiply hash
    b       53f
52: ldr     q_data, [unhashed], #16
    {M}hash_next \kind
53: subs    pending, pending, #16
    b.hs    52b
    tst     pending, #15
    b.eq    54f
    {M}load_partial data, unhashed, pending
    {M}hash_next \kind
54: .ifnb \last_block
        \last_block
        {M}hash_next \kind
    .endif
    {M}reduce \kind
55:
.endm

// Fills the table.
//   Takes:    the POLYVAL key H in hash
//   Clobbers: every register of this file but powers, unhashed and fold
.macro {M}fill_table kind
    mov     entry, powers
    mov     pending, #{powers}
    .ifc \kind, ghash
        {M}rotate_bytes data, hash, 8
    .else
        {M}copy data, hash
    .endif
50: {M}divide low, hash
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
    {M}multiply data
    {M}reduce polyval
    b       50b
51:
.endm

// polyval_init(table: x0, key: x1)
.macro {M}polyval_init
    {M}start_hash x0
    ldr     q_hash, [x1]
    {M}fill_table polyval
    {M}wipe_secrets
    ret
.endm

// absorb(key, hash: x1, data: x2, length: x3)
// The key's table is at `offset`.
.macro {M}absorb_into kind, offset
    add     scratch, key, #\offset
    {M}start_hash scratch
    mov     unhashed, x2
    mov     pending, x3
    ldr     q_hash, [x1]
    {M}orient \kind, hash
    {M}absorb \kind
    {M}orient \kind, hash
    str     q_hash, [x1]
    {M}wipe_secrets
    ret
.endm
