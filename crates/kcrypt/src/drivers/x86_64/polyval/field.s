// POLYVAL's field (RFC 8452), which GHASH uses too, on byte-reversed blocks (its appendix A).
//
// The product of a and b is a*b/x^128 modulo x^128 + c*x^64 + 1, where c = x^63 + x^62 + x^57.
// Hashing blocks D1..Dn onto a hash Z under the key H gives
//
//     (Z + D1)*H^n + D2*H^(n-1) + ... + Dn*H
//
// so with the powers of H at hand the products are independent, and their sum is reduced once.
// A key holds the powers in descending order, enough for a group: two, four or eight vectors.
// Any n blocks then line up with the table's last n entries. A vector that is not full reads
// past the table's end, but only in lanes whose data is zero.

// Selects the tier. `reversed` is 1 for GHASH. V0 to V7 and V15 are left to the caller.
.macro kcrypt_field_roles length, reversed, vectors=8
    kcrypt_tier \length
    .set {L}REVERSED, \reversed
    .set {L}GROUP, \vectors * {L}VL
    .set {L}KEY, %rdi
    // A sum of products in Karatsuba's form: of the low halves, of the XORs of each factor's two
    // halves, and of the high halves.
    kcrypt_alias {L}LOW, 8
    kcrypt_alias {L}MIDDLE, 9
    kcrypt_alias {L}HIGH, 10
    kcrypt_alias {L}HASH, 10            // what reducing the sum leaves
    kcrypt_alias {L}A, 11               // A and B hold factors
    kcrypt_alias {L}B, 12
    kcrypt_alias {L}T, 13               // any macro may clobber T and U
    kcrypt_alias {L}U, 14
.endm

// Reverses the bytes of each block.
.macro kcrypt_reverse from, to
    kcrypt_op pshufb, {field}+{reverse}(%rip), \from, \to
.endm

// Converts between blocks as they are in memory and field elements.
.macro kcrypt_orient from, to
    .if {L}REVERSED
        kcrypt_reverse \from, \to
    .else
        .ifnc \from, \to
            kcrypt_move \from, \to
        .endif
    .endif
.endm

// sum ^= x*y on the chosen halves, or with `first`, sum = x*y.
.macro kcrypt_term first, halves, x, y, sum
    .if \first
        kcrypt_op_imm pclmulqdq, \halves, \x, \y, \sum
    .else
        kcrypt_op_imm pclmulqdq, \halves, \x, \y, {L}T
        kcrypt_xor {L}T, \sum, \sum
    .endif
.endm

// out = the XOR of x's halves, then the XOR of y's, in each lane. Clobbers T.
.macro kcrypt_xor_halves x, y, out
    kcrypt_op punpckhqdq, \y, \x, {L}T
    kcrypt_op punpcklqdq, \y, \x, \out
    kcrypt_xor {L}T, \out, \out
.endm

// Adds x*y to the sum, lane by lane, or with `first` starts the sum, and then `y` may be HASH.
.macro kcrypt_product x, y, first=0
    kcrypt_xor_halves \x, \y, {L}U
    kcrypt_term \first, 0x00, \x, \y, {L}LOW
    kcrypt_term \first, 0x01, {L}U, {L}U, {L}MIDDLE
    kcrypt_term \first, 0x11, \x, \y, {L}HIGH
.endm

// Reduces each lane of the sum into HASH. A word w divided by x^64 is w*x^64 + w*c, so each of two
// steps moves the lowest word up with one multiplication and a swap of halves.
.macro kcrypt_reduce_lanes
    kcrypt_op_imm pclmulqdq, 0x00, {field}+{modulus}(%rip), {L}LOW, {L}T
    kcrypt_xor3 {L}LOW, {L}HIGH, {L}MIDDLE
    kcrypt_plain pshufd, $(0x4e), {L}LOW, {L}LOW
    kcrypt_xor3 {L}LOW, {L}T, {L}MIDDLE
    kcrypt_op_imm pclmulqdq, 0x00, {field}+{modulus}(%rip), {L}MIDDLE, {L}T
    kcrypt_plain pshufd, $(0x4e), {L}MIDDLE, {L}MIDDLE
    kcrypt_xor3 {L}MIDDLE, {L}T, {L}HIGH
.endm

// Reduces the sum into the first lane of HASH, and zeroes the others.
.macro kcrypt_reduce
    kcrypt_reduce_lanes
    .if {L}VL == 64
        vextracti64x4 $(1), {L}HASH, {L}T_Y
        vpxor {L}T_Y, {L}HASH_Y, {L}HASH_Y
    .endif
    .if {L}VL > 16
        vextracti128 $(1), {L}HASH_Y, {L}T_X
        vpxor {L}T_X, {L}HASH_X, {L}HASH_X
    .endif
.endm

// out = x*y, lane by lane.
.macro kcrypt_multiply x, y, out
    kcrypt_product \x, \y, 1
    kcrypt_reduce_lanes
    kcrypt_move {L}HASH, \out
.endm

// B = B*B. A square has no middle term, so it is quicker than a product.
.macro kcrypt_square
    kcrypt_op_imm pclmulqdq, 0x00, {L}B, {L}B, {L}LOW
    kcrypt_op_imm pclmulqdq, 0x11, {L}B, {L}B, {L}B
    kcrypt_op_imm pclmulqdq, 0x00, {field}+{modulus}(%rip), {L}LOW, {L}T
    kcrypt_plain pshufd, $(0x4e), {L}LOW, {L}LOW
    kcrypt_xor {L}T, {L}LOW, {L}LOW
    kcrypt_op_imm pclmulqdq, 0x00, {field}+{modulus}(%rip), {L}LOW, {L}T
    kcrypt_plain pshufd, $(0x4e), {L}LOW, {L}LOW
    kcrypt_xor3 {L}LOW, {L}T, {L}B
.endm

// Fills the key's table from H in every lane of V7. Each step doubles the powers known, by
// multiplying them all by the highest. B has that in every lane, from squaring, which is sooner
// than it could be spread from the table. Leaves the table in the registers that end at V7, and
// the last multiplier in B.
.macro kcrypt_write_powers
    kcrypt_move {L}V7, {L}B
    kcrypt_square
    .if {L}VL == 16
        kcrypt_move {L}B, {L}V6
    .else
        vpblendd $(0x0f), {L}B_Y, {L}V7_Y, {L}V7_Y
        .if {L}VL == 64
            kcrypt_multiply {L}V7, {L}B, {L}A
            kcrypt_square
            vinserti64x4 $(1), {L}V7_Y, {L}A, {L}V7
        .endif
        kcrypt_multiply {L}V7, {L}B, {L}V6
    .endif
    .if {L}GROUP > 2*{L}VL
        .if {L}VL > 16
            kcrypt_square
        .endif
        kcrypt_multiply {L}V7, {L}B, {L}V5
        kcrypt_multiply {L}V6, {L}B, {L}V4
    .endif
    .if {L}GROUP > 4*{L}VL
        .if {L}VL == 16
            kcrypt_move {L}V4, {L}B
        .else
            kcrypt_square
        .endif
        kcrypt_multiply {L}V7, {L}B, {L}V3
        kcrypt_multiply {L}V6, {L}B, {L}V2
        kcrypt_multiply {L}V5, {L}B, {L}V1
        kcrypt_multiply {L}V4, {L}B, {L}V0
    .endif
    .irp i, 0,1,2,3,4,5,6,7
        .if (8-\i)*{L}VL <= {L}GROUP
            kcrypt_move {L}V\i, {powers}+{L}GROUP-(8-\i)*{L}VL({L}KEY)
        .endif
    .endr
.endm

// Loads the `len` bytes at `base`, 1 to VL of them, into A, padded with zeros. `base` and `len`
// are preserved. Clobbers %rax and %rcx. AVX-512 leaves the bytes' mask in %k1.
.macro kcrypt_load_last base, len
    .if {L}VL == 64
        kcrypt_byte_mask \len, %k1, %rax
        vmovdqu8 (\base), {L}A{{%k1}}{{z}}
    .else
        mov \len, %rcx
        and $15, %ecx
        jnz {L}ragged\@
        .if {L}VL == 32
            vmovdqu (\base), {L}A_X
            cmp $16, \len
            je {L}loaded\@
        .endif
        kcrypt_move (\base), {L}A
        jmp {L}loaded\@
{L}ragged\@:
        .if {L}VL == 32
            cmp $16, \len
            jb {L}one_block\@
            add $16, \base
            kcrypt_load_partial \base, {L}T_X
            sub $16, \base
            vmovdqu (\base), {L}A_X
            vinserti128 $1, {L}T_X, {L}A, {L}A
            jmp {L}loaded\@
{L}one_block\@:
        .endif
        kcrypt_load_partial \base, {L}A_X
{L}loaded\@:
    .endif
.endm

// Continues HASH over the `len` bytes at `data`, at least one, padded with zeros. This form is the
// compact one. Clobbers its three registers, %rax, %rcx and V0.
.macro kcrypt_hash_bytes data, len, offset
{L}group\@:
    // `offset` counts up to the end of the table.
    mov ${L}GROUP, \offset
    cmp \offset, \len
    cmovb \len, \offset
    neg \offset
    and $-16, \offset
    kcrypt_move {L}HASH, {L}V0
    kcrypt_wipe 8, 9, 10
{L}vector\@:
    kcrypt_move {powers}+{L}GROUP({L}KEY,\offset), {L}B
    cmp ${L}VL, \len
    jbe {L}last\@
    kcrypt_move (\data), {L}A
    kcrypt_orient {L}A, {L}A
    kcrypt_xor {L}V0, {L}A, {L}A
    kcrypt_wipe 0
    kcrypt_product {L}A, {L}B
    add ${L}VL, \data
    sub ${L}VL, \len
    add ${L}VL, \offset
    jnz {L}vector\@
    kcrypt_reduce
    jmp {L}group\@
{L}last\@:
    kcrypt_load_last \data, \len
    kcrypt_orient {L}A, {L}A
    kcrypt_xor {L}V0, {L}A, {L}A
    kcrypt_product {L}A, {L}B
    kcrypt_reduce
.endm

// void absorb(const Key *key, Block *hash, const u8 *data, usize len)
//
// Continues the hash over any number of bytes, padded with zeros.
.macro kcrypt_absorb length, reversed, vectors=8
    kcrypt_field_roles \length, \reversed, \vectors
    .set {L}STATE, %rsi
    .set {L}DATA, %rdx
    .set {L}LEN, %r8
    mov %rcx, {L}LEN
    test {L}LEN, {L}LEN
    jz {L}return\@
    kcrypt_load_halves {L}STATE, {L}HASH_X
    kcrypt_orient {L}HASH, {L}HASH
    .if {L}VL == 64
        cmp $16, {L}LEN
        je {L}one_block\@
    .endif
    cmp ${L}GROUP, {L}LEN
    jb {L}rest\@
{L}group\@:
    // The first vector goes last, so that the others need not wait for the previous reduction.
    kcrypt_move {L}HASH, {L}V0
    .irp i, 7,6,5,4,3,2,1,0
        .if \i < \vectors
            kcrypt_move \i*{L}VL({L}DATA), {L}A
            kcrypt_move {powers}+\i*{L}VL({L}KEY), {L}B
            kcrypt_orient {L}A, {L}A
            .if \i == 0
                kcrypt_xor {L}V0, {L}A, {L}A
            .endif
            kcrypt_product {L}A, {L}B, (\i==\vectors-1)
        .endif
    .endr
    kcrypt_reduce
    add ${L}GROUP, {L}DATA
    sub ${L}GROUP, {L}LEN
    cmp ${L}GROUP, {L}LEN
    jae {L}group\@
    test {L}LEN, {L}LEN
    jz {L}hashed\@
{L}rest\@:
    kcrypt_hash_bytes {L}DATA, {L}LEN, %r9
{L}hashed\@:
    kcrypt_orient {L}HASH, {L}HASH
    kcrypt_plain movdqu, {L}HASH_X, ({L}STATE)
    xor %eax, %eax
    kcrypt_wipe 0
    kcrypt_wipe_range 8, 14
{L}return\@:
    kcrypt_return

    // A lone block, such as the lengths, has often just been written. A masked load would wait for
    // it to reach the cache, and there are no lanes to sum.
    .if {L}VL == 64
{L}one_block\@:
        kcrypt_load_halves {L}DATA, {L}A_X
        vmovdqa {powers}+{L}GROUP-16({L}KEY), {L}B_X
        kcrypt_orient {L}A, {L}A
        kcrypt_xor {L}HASH, {L}A, {L}A
        kcrypt_product {L}A, {L}B, 1
        kcrypt_reduce_lanes
        jmp {L}hashed\@
    .endif
.endm

// void polyval_init(Key *key, const Block *h)
.macro kcrypt_polyval_init length, vectors
    kcrypt_field_roles \length, 0, \vectors
    kcrypt_load_halves %rsi, {L}V7_X
    kcrypt_spread {L}V7
    kcrypt_write_powers
    kcrypt_wipe_range 0, 14
    kcrypt_return
.endm

.macro kcrypt_forget_field
    .irp name, field_roles, reverse, orient, term, xor_halves, product, reduce_lanes, reduce
        .purgem kcrypt_\name
    .endr
    .irp name, multiply, write_powers, square, load_last, hash_bytes, absorb, polyval_init
        .purgem kcrypt_\name
    .endr
.endm
