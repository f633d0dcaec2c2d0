// ChaCha20 on NEON, with Poly1305 beside it on the integer multiplier (RFC 8439).
//
// Four blocks run at once: `word`N holds word N of each. No round then moves data between lanes,
// and the blocks are transposed only at the end. A quarter round is one long chain, so four blocks
// take no longer than one would, and short texts need no path of their own.

kcrypt_name iv, x4
kcrypt_name poly, x5
kcrypt_name unhashed, x6
kcrypt_name sum0, x7                        // the hash is sum0 + sum1 * 2^64 + sum2 * 2^128
kcrypt_name sum1, x8
kcrypt_name sum2, x9
kcrypt_name r_low, x10
kcrypt_name r_high, x11
kcrypt_name r_folded, x12
kcrypt_name part0, x13
kcrypt_name part1, x14
kcrypt_name part2, x16
kcrypt_name term, x17
kcrypt_name_vectors 0, tmp0, tmp1, tmp2, tmp3, rotate8, counters, four
kcrypt_name_vectors 16, word0, word1, word2, word3, word4, word5, word6, word7
kcrypt_name_vectors 24, word8, word9, word10, word11, word12, word13, word14, word15

// One line of four quarter rounds: sum += addend, then mixed = (mixed ^ sum) <<< bits.
// Each argument lists the four words that take that part.
.macro kcrypt_mix sums, addends, mixed, bits
    kcrypt_each kcrypt_add_word, \sums, \addends
    kcrypt_each kcrypt_xor_word, \mixed, \sums
    kcrypt_each kcrypt_rotate_word, \mixed, \bits, \bits, \bits, \bits
.endm

.macro kcrypt_each operation, a0, a1, a2, a3, b0, b1, b2, b3
    \operation \a0, \b0, tmp0
    \operation \a1, \b1, tmp1
    \operation \a2, \b2, tmp2
    \operation \a3, \b3, tmp3
.endm

.macro kcrypt_add_word sum, addend, unused
    add     word\sum\().4s, word\sum\().4s, word\addend\().4s
.endm

.macro kcrypt_xor_word first, second, into
    eor     \into\().16b, word\first\().16b, word\second\().16b
.endm

.macro kcrypt_rotate_word into, bits, from
    .if \bits == 16
        rev32   word\into\().8h, \from\().8h
    .elseif \bits == 8
        tbl     word\into\().16b, {{\from\().16b}}, rotate8.16b
    .else
        shl     word\into\().4s, \from\().4s, #\bits
        sri     word\into\().4s, \from\().4s, #(32 - \bits)
    .endif
.endm

.macro kcrypt_round a, b, c, d
    kcrypt_mix "\a", "\b", "\d", 16
    kcrypt_mix "\c", "\d", "\b", 12
    kcrypt_mix "\a", "\b", "\d", 8
    kcrypt_mix "\c", "\d", "\b", 7
.endm

// sum = (sum + block + 2^128) * r modulo 2^130 - 5, for the block at `unhashed`, with sum2 left at
// most 4. Clamping makes r_high a multiple of 4, so what it carries past 2^130 comes back as
// r_folded = 5/4 r_high. It is skipped in the last two of the ten double rounds, which leaves the
// sixteen blocks of 256 bytes.
.macro kcrypt_absorb_block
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
.macro kcrypt_load_row row, a, b, c, d
    .if \row < 3
        add     scratch, key, #16 * \row
        ld4r    {{\a\().4s, \b\().4s, \c\().4s, \d\().4s}}, [scratch]
    .else
        ld4r    {{\a\().4s, \b\().4s, \c\().4s, \d\().4s}}, [iv]
        add     \a\().4s, \a\().4s, counters.4s
    .endif
.endm

// Adds the input to a row, and transposes it: `a` becomes that row of the first block, and so on.
.macro kcrypt_finish_row row, a, b, c, d
    kcrypt_load_row \row, tmp0, tmp1, tmp2, tmp3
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

.macro kcrypt_each_row operation
    \operation 0, word0, word1, word2, word3
    \operation 1, word4, word5, word6, word7
    \operation 2, word8, word9, word10, word11
    \operation 3, word12, word13, word14, word15
.endm

// XORs the next 16 bytes of the text with `tmp0`, or goes to `short` if there are fewer.
.macro kcrypt_xor_vector short
    subs    len, len, #16
    b.lo    \short
    ldr     q_tmp1, [src], #16
    kcrypt_xor tmp1, tmp0
    str     q_tmp1, [dst], #16
.endm

// chacha(key, src, dst, len, iv), and with `hashes` also (poly, unhashed).
//
// The second form hashes 256 bytes from `unhashed` on for each 256 of text or part thereof, and
// does so before it stores that text.
.macro kcrypt_chacha hashes
    cbz     len, 4f
    ldp     q_rotate8, q_counters, [key, #{rotate8}]
    movi    four.4s, #4
    .if \hashes
        ldp     r_low, r_high, [poly, #{r}]
        ldp     sum0, sum1, [poly, #{hash}]
        ldr     sum2, [poly, #{hash} + 16]
        add     r_folded, r_high, r_high, lsr #2
    .endif

1:  kcrypt_each_row kcrypt_load_row
    mov     w_scratch, #10
2:  kcrypt_round "0,1,2,3", "4,5,6,7", "8,9,10,11", "12,13,14,15"
    .if \hashes
        kcrypt_absorb_block
    .endif
    kcrypt_round "0,1,2,3", "5,6,7,4", "10,11,8,9", "15,12,13,14"
    .if \hashes
        kcrypt_absorb_block
    .endif
    subs    w_scratch, w_scratch, #1
    b.ne    2b
    kcrypt_each_row kcrypt_finish_row
    add     counters.4s, counters.4s, four.4s
    .irp n, 0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15
        kcrypt_copy tmp0, word\n
        kcrypt_xor_vector 3f
    .endr
    cbnz    len, 1b
3:  kcrypt_xor_partial tmp0, tmp1

    .if \hashes
        stp     sum0, sum1, [poly, #{hash}]
        str     sum2, [poly, #{hash} + 16]
        .irp register, sum0, sum1, sum2, r_low, r_high, r_folded, part0, part1, part2, term
            mov     \register, xzr
        .endr
    .endif
    kcrypt_wipe tmp0, tmp1, tmp2, tmp3, word0, word1, word2, word3, word4, word5, word6, word7
    kcrypt_wipe word8, word9, word10, word11, word12, word13, word14, word15
4:  ret
.endm

// xor_stream(stream: x0, src, dst, len), where the stream is at least 16 bytes longer than the
// text's whole vectors.
.macro kcrypt_xor_stream
1:  ldr     q_tmp0, [x0], #16
    kcrypt_xor_vector 2f
    b       1b
2:  kcrypt_xor_partial tmp0, tmp1
    kcrypt_wipe tmp0, tmp1
    ret
.endm

.macro kcrypt_forget_chacha
    kcrypt_unname iv, poly, unhashed, sum0, sum1, sum2, r_low, r_high, r_folded, part0, part1, part2
    kcrypt_unname term
    kcrypt_unname_vectors tmp0, tmp1, tmp2, tmp3, rotate8, counters, four
    kcrypt_unname_vectors word0, word1, word2, word3, word4, word5, word6, word7
    kcrypt_unname_vectors word8, word9, word10, word11, word12, word13, word14, word15
    kcrypt_purge mix, each, add_word, xor_word, rotate_word, round, absorb_block, load_row
    kcrypt_purge finish_row, each_row, xor_vector, chacha, xor_stream
.endm
