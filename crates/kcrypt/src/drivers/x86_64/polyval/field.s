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
.macro _field_roles length, reversed, vectors=8
    _tier \length
    .set REVERSED, \reversed
    .set GROUP, \vectors * VL
    .set KEY, %rdi
    // A sum of products in Karatsuba's form: of the low halves, of the XORs of each factor's two
    // halves, and of the high halves.
    _alias LOW, 8
    _alias MIDDLE, 9
    _alias HIGH, 10
    _alias HASH, 10                     // what reducing the sum leaves
    _alias A, 11                        // A and B hold factors
    _alias B, 12
    _alias T, 13                        // any macro may clobber T and U
    _alias U, 14
.endm

// Reverses the bytes of each block.
.macro _reverse from, to
    _op pshufb, {field}+{reverse}(%rip), \from, \to
.endm

// Converts between blocks as they are in memory and field elements.
.macro _orient from, to
    .if REVERSED
        _reverse \from, \to
    .else
        .ifnc \from, \to
            _move \from, \to
        .endif
    .endif
.endm

// sum ^= x*y on the chosen halves, or with `first`, sum = x*y.
.macro _term first, halves, x, y, sum
    .if \first
        _op_imm pclmulqdq, \halves, \x, \y, \sum
    .else
        _op_imm pclmulqdq, \halves, \x, \y, T
        _xor T, \sum, \sum
    .endif
.endm

// out = the XOR of x's halves, then the XOR of y's, in each lane. Clobbers T.
.macro _xor_halves x, y, out
    _op punpckhqdq, \y, \x, T
    _op punpcklqdq, \y, \x, \out
    _xor T, \out, \out
.endm

// Adds x*y to the sum, lane by lane, or with `first` starts the sum, and then `y` may be HASH.
.macro _product x, y, first=0
    _xor_halves \x, \y, U
    _term \first, 0x00, \x, \y, LOW
    _term \first, 0x01, U, U, MIDDLE
    _term \first, 0x11, \x, \y, HIGH
.endm

// Reduces each lane of the sum into HASH. A word w divided by x^64 is w*x^64 + w*c, so each of two
// steps moves the lowest word up with one multiplication and a swap of halves.
.macro _reduce_lanes
    _op_imm pclmulqdq, 0x00, {field}+{modulus}(%rip), LOW, T
    _xor3 LOW, HIGH, MIDDLE
    _plain pshufd, $(0x4e), LOW, LOW
    _xor3 LOW, T, MIDDLE
    _op_imm pclmulqdq, 0x00, {field}+{modulus}(%rip), MIDDLE, T
    _plain pshufd, $(0x4e), MIDDLE, MIDDLE
    _xor3 MIDDLE, T, HIGH
.endm

// Reduces the sum into the first lane of HASH, and zeroes the others.
.macro _reduce
    _reduce_lanes
    .if VL == 64
        vextracti64x4 $(1), HASH, T_Y
        vpxor T_Y, HASH_Y, HASH_Y
    .endif
    .if VL > 16
        vextracti128 $(1), HASH_Y, T_X
        vpxor T_X, HASH_X, HASH_X
    .endif
.endm

// out = x*y, lane by lane.
.macro _multiply x, y, out
    _product \x, \y, 1
    _reduce_lanes
    _move HASH, \out
.endm

// B = B*B. A square has no middle term, so it is quicker than a product.
.macro _square
    _op_imm pclmulqdq, 0x00, B, B, LOW
    _op_imm pclmulqdq, 0x11, B, B, B
    _op_imm pclmulqdq, 0x00, {field}+{modulus}(%rip), LOW, T
    _plain pshufd, $(0x4e), LOW, LOW
    _xor T, LOW, LOW
    _op_imm pclmulqdq, 0x00, {field}+{modulus}(%rip), LOW, T
    _plain pshufd, $(0x4e), LOW, LOW
    _xor3 LOW, T, B
.endm

// Fills the key's table from H in every lane of V7. Each step doubles the powers known, by
// multiplying them all by the highest. B has that in every lane, from squaring, which is sooner
// than it could be spread from the table. Leaves the table in the registers that end at V7, and
// the last multiplier in B.
.macro _write_powers
    _move V7, B
    _square
    .if VL == 16
        _move B, V6
    .else
        vpblendd $(0x0f), B_Y, V7_Y, V7_Y
        .if VL == 64
            _multiply V7, B, A
            _square
            vinserti64x4 $(1), V7_Y, A, V7
        .endif
        _multiply V7, B, V6
    .endif
    .if GROUP > 2*VL
        .if VL > 16
            _square
        .endif
        _multiply V7, B, V5
        _multiply V6, B, V4
    .endif
    .if GROUP > 4*VL
        .if VL == 16
            _move V4, B
        .else
            _square
        .endif
        _multiply V7, B, V3
        _multiply V6, B, V2
        _multiply V5, B, V1
        _multiply V4, B, V0
    .endif
    .irp i, 0,1,2,3,4,5,6,7
        .if (8-\i)*VL <= GROUP
            _move V\i, {powers}+GROUP-(8-\i)*VL(KEY)
        .endif
    .endr
.endm

// Loads the `len` bytes at `base`, 1 to VL of them, into A, padded with zeros. `base` and `len`
// are preserved. Clobbers %rax and %rcx. AVX-512 leaves the bytes' mask in %k1.
.macro _load_last base, len
    .if VL == 64
        _byte_mask \len, %k1, %rax
        vmovdqu8 (\base), A{{%k1}}{{z}}
    .else
        mov \len, %rcx
        and $15, %ecx
        jnz .Lragged\@
        .if VL == 32
            vmovdqu (\base), A_X
            cmp $16, \len
            je .Lloaded\@
        .endif
        _move (\base), A
        jmp .Lloaded\@
.Lragged\@:
        .if VL == 32
            cmp $16, \len
            jb .Lone_block\@
            add $16, \base
            _load_partial \base, T_X
            sub $16, \base
            vmovdqu (\base), A_X
            vinserti128 $1, T_X, A, A
            jmp .Lloaded\@
.Lone_block\@:
        .endif
        _load_partial \base, A_X
.Lloaded\@:
    .endif
.endm

// Continues HASH over the `len` bytes at `data`, at least one, padded with zeros. This form is the
// compact one. Clobbers its three registers, %rax, %rcx and V0.
.macro _hash_bytes data, len, offset
.Lgroup\@:
    // `offset` counts up to the end of the table.
    mov $GROUP, \offset
    cmp \offset, \len
    cmovb \len, \offset
    neg \offset
    and $-16, \offset
    _move HASH, V0
    _wipe 8, 9, 10
.Lvector\@:
    _move {powers}+GROUP(KEY,\offset), B
    cmp $VL, \len
    jbe .Llast\@
    _move (\data), A
    _orient A, A
    _xor V0, A, A
    _wipe 0
    _product A, B
    add $VL, \data
    sub $VL, \len
    add $VL, \offset
    jnz .Lvector\@
    _reduce
    jmp .Lgroup\@
.Llast\@:
    _load_last \data, \len
    _orient A, A
    _xor V0, A, A
    _product A, B
    _reduce
.endm

// void absorb(const Key *key, Block *hash, const u8 *data, usize len)
//
// Continues the hash over any number of bytes, padded with zeros.
.macro _absorb length, reversed, vectors=8
    _field_roles \length, \reversed, \vectors
    .set STATE, %rsi
    .set DATA, %rdx
    .set LEN, %r8
    mov %rcx, LEN
    test LEN, LEN
    jz .Lreturn\@
    _load_halves STATE, HASH_X
    _orient HASH, HASH
    .if VL == 64
        cmp $16, LEN
        je .Lone_block\@
    .endif
    cmp $GROUP, LEN
    jb .Lrest\@
.Lgroup\@:
    // The first vector goes last, so that the others need not wait for the previous reduction.
    _move HASH, V0
    .irp i, 7,6,5,4,3,2,1,0
        .if \i < \vectors
            _move \i*VL(DATA), A
            _move {powers}+\i*VL(KEY), B
            _orient A, A
            .if \i == 0
                _xor V0, A, A
            .endif
            _product A, B, (\i==\vectors-1)
        .endif
    .endr
    _reduce
    add $GROUP, DATA
    sub $GROUP, LEN
    cmp $GROUP, LEN
    jae .Lgroup\@
    test LEN, LEN
    jz .Lhashed\@
.Lrest\@:
    _hash_bytes DATA, LEN, %r9
.Lhashed\@:
    _orient HASH, HASH
    _plain movdqu, HASH_X, (STATE)
    xor %eax, %eax
    _wipe 0
    _wipe_range 8, 14
.Lreturn\@:
    _return

    // A lone block, such as the lengths, has often just been written. A masked load would wait for
    // it to reach the cache, and there are no lanes to sum.
    .if VL == 64
.Lone_block\@:
        _load_halves DATA, A_X
        vmovdqa {powers}+GROUP-16(KEY), B_X
        _orient A, A
        _xor HASH, A, A
        _product A, B, 1
        _reduce_lanes
        jmp .Lhashed\@
    .endif
.endm

// void polyval_init(Key *key, const Block *h)
.macro _polyval_init length, vectors
    _field_roles \length, 0, \vectors
    _load_halves %rsi, V7_X
    _spread V7
    _write_powers
    _wipe_range 0, 14
    _return
.endm

.macro _forget_field
    .irp name, _field_roles, _reverse, _orient, _term, _xor_halves, _product, _reduce_lanes, _reduce
        .purgem \name
    .endr
    .irp name, _multiply, _write_powers, _square, _load_last, _hash_bytes, _absorb
        .purgem \name
    .endr
    .purgem _polyval_init
.endm
