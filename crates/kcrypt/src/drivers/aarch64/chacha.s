// ChaCha20 on NEON, with Poly1305 beside it on the integer multiplier (RFC 8439).
//
// Four blocks run at once: `word`N holds word N of each. No round then moves data between lanes,
// and the blocks are transposed only at the end. A quarter round is one long chain, so four blocks
// take no longer than one would, and short texts need no path of their own.

iv       .req x4
poly     .req x5
unhashed .req x6
sum0     .req x7                            // the hash is sum0 + sum1 * 2^64 + sum2 * 2^128
sum1     .req x8
sum2     .req x9
r_low    .req x10
r_high   .req x11
r_folded .req x12
part0    .req x13
part1    .req x14
part2    .req x16
term     .req x17
_name_vectors 0, tmp0, tmp1, tmp2, tmp3, rotate8, counters, four
_name_vectors 16, word0, word1, word2, word3, word4, word5, word6, word7
_name_vectors 24, word8, word9, word10, word11, word12, word13, word14, word15

// One line of four quarter rounds: sum += addend, then mixed = (mixed ^ sum) <<< bits.
// Each argument lists the four words that take that part.
.macro _mix sums, addends, mixed, bits
    _each   _add_word, \sums, \addends
    _each   _xor_word, \mixed, \sums
    _each   _rotate_word, \mixed, \bits, \bits, \bits, \bits
.endm

.macro _each operation, a0, a1, a2, a3, b0, b1, b2, b3
    \operation \a0, \b0, tmp0
    \operation \a1, \b1, tmp1
    \operation \a2, \b2, tmp2
    \operation \a3, \b3, tmp3
.endm

.macro _add_word sum, addend, unused
    add     word\sum\().4s, word\sum\().4s, word\addend\().4s
.endm

.macro _xor_word first, second, into
    eor     \into\().16b, word\first\().16b, word\second\().16b
.endm

.macro _rotate_word into, bits, from
    .if \bits == 16
        rev32   word\into\().8h, \from\().8h
    .elseif \bits == 8
        tbl     word\into\().16b, {{\from\().16b}}, rotate8.16b
    .else
        shl     word\into\().4s, \from\().4s, #\bits
        sri     word\into\().4s, \from\().4s, #(32 - \bits)
    .endif
.endm

.macro _round a, b, c, d
    _mix    "\a", "\b", "\d", 16
    _mix    "\c", "\d", "\b", 12
    _mix    "\a", "\b", "\d", 8
    _mix    "\c", "\d", "\b", 7
.endm

// sum = (sum + block + 2^128) * r modulo 2^130 - 5, for the block at `unhashed`, with sum2 left at
// most 4. Clamping makes r_high a multiple of 4, so what it carries past 2^130 comes back as
// r_folded = 5/4 r_high. It is skipped in the last two of the ten double rounds, which leaves the
// sixteen blocks of 256 bytes.
.macro _absorb_block
    cmp     w_scratch, #2
    b.ls    80f
    ldp     part0, part1, [unhashed], #16
    mov     term, #1
    adds    sum0, sum0, part0
    adcs    sum1, sum1, part1
    adc     sum2, sum2, term

    mul     part0, sum0, r_low
    umulh   part1, sum0, r_low
    mul     term, sum1, r_folded
    umulh   part2, sum1, r_folded
    adds    part0, part0, term
    adc     part1, part1, part2
    mul     term, sum0, r_high
    umulh   part2, sum0, r_high
    adds    part1, part1, term
    adc     part2, part2, xzr
    mul     term, sum1, r_low
    umulh   sum0, sum1, r_low
    adds    part1, part1, term
    adc     part2, part2, sum0
    mul     term, sum2, r_folded
    mul     sum2, sum2, r_low
    adds    part1, part1, term
    adc     part2, part2, sum2

    and     term, part2, #~3                // five times what lies above 2^130
    and     sum2, part2, #3
    add     term, term, part2, lsr #2
    adds    sum0, part0, term
    adcs    sum1, part1, xzr
    adc     sum2, sum2, xzr
80:
.endm

// Loads row `row` of the input, each word into every lane of one of the four vectors.
.macro _load_row row, a, b, c, d
    .if \row < 3
        add     scratch, key, #16 * \row
        ld4r    {{\a\().4s, \b\().4s, \c\().4s, \d\().4s}}, [scratch]
    .else
        ld4r    {{\a\().4s, \b\().4s, \c\().4s, \d\().4s}}, [iv]
        add     \a\().4s, \a\().4s, counters.4s
    .endif
.endm

// Adds the input to a row, and transposes it: `a` becomes that row of the first block, and so on.
.macro _finish_row row, a, b, c, d
    _load_row \row, tmp0, tmp1, tmp2, tmp3
    add     \a\().4s, \a\().4s, tmp0.4s
    add     \b\().4s, \b\().4s, tmp1.4s
    add     \c\().4s, \c\().4s, tmp2.4s
    add     \d\().4s, \d\().4s, tmp3.4s
    zip1    tmp0.4s, \a\().4s, \b\().4s
    zip2    tmp1.4s, \a\().4s, \b\().4s
    zip1    tmp2.4s, \c\().4s, \d\().4s
    zip2    tmp3.4s, \c\().4s, \d\().4s
    zip1    \a\().2d, tmp0.2d, tmp2.2d
    zip2    \b\().2d, tmp0.2d, tmp2.2d
    zip1    \c\().2d, tmp1.2d, tmp3.2d
    zip2    \d\().2d, tmp1.2d, tmp3.2d
.endm

.macro _each_row operation
    \operation 0, word0, word1, word2, word3
    \operation 1, word4, word5, word6, word7
    \operation 2, word8, word9, word10, word11
    \operation 3, word12, word13, word14, word15
.endm

// XORs the next 16 bytes of the text with `tmp0`, or goes to `short` if there are fewer.
.macro _xor_vector short
    subs    len, len, #16
    b.lo    \short
    ldr     q_tmp1, [src], #16
    _xor    tmp1, tmp0
    str     q_tmp1, [dst], #16
.endm

// chacha(key, src, dst, len, iv), and with `hashes` also (poly, unhashed).
//
// The second form hashes 256 bytes from `unhashed` on for each 256 of text or part thereof, and
// does so before it stores that text.
.macro _chacha hashes
    cbz     len, 4f
    ldp     q_rotate8, q_counters, [key, #{rotate8}]
    movi    four.4s, #4
    .if \hashes
        ldp     r_low, r_high, [poly, #{r}]
        ldp     sum0, sum1, [poly, #{hash}]
        ldr     sum2, [poly, #{hash} + 16]
        add     r_folded, r_high, r_high, lsr #2
    .endif

1:  _each_row _load_row
    mov     w_scratch, #10
2:  _round  "0,1,2,3", "4,5,6,7", "8,9,10,11", "12,13,14,15"
    .if \hashes
        _absorb_block
    .endif
    _round  "0,1,2,3", "5,6,7,4", "10,11,8,9", "15,12,13,14"
    .if \hashes
        _absorb_block
    .endif
    subs    w_scratch, w_scratch, #1
    b.ne    2b
    _each_row _finish_row
    add     counters.4s, counters.4s, four.4s
    .irp n, 0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15
        _copy   tmp0, word\n
        _xor_vector 3f
    .endr
    cbnz    len, 1b
3:  _xor_partial tmp0, tmp1

    .if \hashes
        stp     sum0, sum1, [poly, #{hash}]
        str     sum2, [poly, #{hash} + 16]
        .irp register, sum0, sum1, sum2, r_low, r_high, r_folded, part0, part1, part2, term
            mov     \register, xzr
        .endr
    .endif
    _wipe   tmp0, tmp1, tmp2, tmp3, word0, word1, word2, word3, word4, word5, word6, word7
    _wipe   word8, word9, word10, word11, word12, word13, word14, word15
4:  ret
.endm

// xor_stream(stream: x0, src, dst, len), where the stream is at least 16 bytes longer than the
// text's whole vectors.
.macro _xor_stream
1:  ldr     q_tmp0, [x0], #16
    _xor_vector 2f
    b       1b
2:  _xor_partial tmp0, tmp1
    _wipe   tmp0, tmp1
    ret
.endm

.macro _forget_chacha
    _unname iv, poly, unhashed, sum0, sum1, sum2, r_low, r_high, r_folded, part0, part1, part2, term
    _unname_vectors tmp0, tmp1, tmp2, tmp3, rotate8, counters, four
    _unname_vectors word0, word1, word2, word3, word4, word5, word6, word7
    _unname_vectors word8, word9, word10, word11, word12, word13, word14, word15
    _purge  _mix, _each, _add_word, _xor_word, _rotate_word, _round, _absorb_block, _load_row
    _purge  _finish_row, _each_row, _xor_vector, _chacha, _xor_stream
.endm
