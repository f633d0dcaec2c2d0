// ChaCha20 on NEON, with Poly1305 beside it on the integer multiplier (RFC 8439).
//
// Four blocks run at once: `word`N holds word N of each. No round then moves data between lanes,
// and the blocks are transposed only at the end. A quarter round is one long chain, so four blocks
// take no longer than one would, and short texts need no path of their own.

{M}name iv, x4
{M}name poly, x5
{M}name unhashed, x6
.irp n, 0, 1, 2, 3
    {M}secret tmp\n, \n
.endr
{M}public rotate8, 4                        // a shuffle
{M}public counters, 5                       // what each block adds to the counter in `iv`
{M}public four, 6
{M}secret word0, 16
{M}secret word1, 17
{M}secret word2, 18
{M}secret word3, 19
{M}secret word4, 20
{M}secret word5, 21
{M}secret word6, 22
{M}secret word7, 23
{M}secret word8, 24
{M}secret word9, 25
{M}secret word10, 26
{M}secret word11, 27
{M}secret word12, 28
{M}secret word13, 29
{M}secret word14, 30
{M}secret word15, 31

// Names Poly1305's registers, in a function that hashes.
.macro {M}name_hash_registers
    {M}secret_integer sum0, x7              // the hash is sum0 + sum1 * 2^64 + sum2 * 2^128
    {M}secret_integer sum1, x8
    {M}secret_integer sum2, x9
    {M}secret_integer r_low, x10
    {M}secret_integer r_high, x11
    {M}secret_integer r_folded, x12
    {M}secret_integer part0, x13            // the product, before it is reduced
    {M}secret_integer part1, x14
    {M}secret_integer part2, x16
    {M}secret_integer term, x17
.endm

// One line of four quarter rounds: sum += addend, then mixed = (mixed ^ sum) <<< bits.
//   Takes:    for each part, a list of the four words' numbers
//   Clobbers: tmp0 to tmp3
.macro {M}mix sums, addends, mixed, bits
    {M}each {M}add_word, \sums, \addends
    {M}each {M}xor_word, \mixed, \sums
    {M}each {M}rotate_word, \mixed, \bits, \bits, \bits, \bits
.endm

// Invokes `operation a, b, temporary` for each of the four.
.macro {M}each operation, a0, a1, a2, a3, b0, b1, b2, b3
    \operation \a0, \b0, tmp0
    \operation \a1, \b1, tmp1
    \operation \a2, \b2, tmp2
    \operation \a3, \b3, tmp3
.endm

// The three operations of a line.
.macro {M}add_word sum, addend, unused
    add     word\sum\().4s, word\sum\().4s, word\addend\().4s
.endm

.macro {M}xor_word first, second, into
    eor     \into\().16b, word\first\().16b, word\second\().16b
.endm

.macro {M}rotate_word into, bits, from
    .if \bits == 16
        rev32   word\into\().8h, \from\().8h
    .elseif \bits == 8
        tbl     word\into\().16b, {{\from\().16b}}, rotate8.16b
    .else
        shl     word\into\().4s, \from\().4s, #\bits
        sri     word\into\().4s, \from\().4s, #(32 - \bits)
    .endif
.endm

// Four quarter rounds.
//   Takes:    lists, as for `mix`
//   Clobbers: tmp0 to tmp3
.macro {M}round a, b, c, d
    {M}mix "\a", "\b", "\d", 16
    {M}mix "\c", "\d", "\b", 12
    {M}mix "\a", "\b", "\d", 8
    {M}mix "\c", "\d", "\b", 7
.endm

// sum = (sum + block + 2^128) * r modulo 2^130 - 5, for the block at `unhashed`. Clamping makes
// r_high a multiple of 4, so what it carries past 2^130 comes back as r_folded = 5/4 r_high. It is
// skipped in the last two of the ten double rounds, which leaves the sixteen blocks of 256 bytes.
//   Takes:    w_scratch: the double rounds left
//   Gives:    the sum, with sum2 at most 4; unhashed past the block
//   Clobbers: part0 to part2, term
.macro {M}absorb_block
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
//   Clobbers: scratch
.macro {M}load_row row, a, b, c, d
    .if \row < 3
        add     scratch, key, #16 * \row
        ld4r    {{\a\().4s, \b\().4s, \c\().4s, \d\().4s}}, [scratch]
    .else
        ld4r    {{\a\().4s, \b\().4s, \c\().4s, \d\().4s}}, [iv]
        add     \a\().4s, \a\().4s, counters.4s
    .endif
.endm

// Twenty rounds, and with `hashes` sixteen blocks of Poly1305 between them.
//   Clobbers: tmp0 to tmp3, scratch
.macro {M}twenty_rounds hashes
    mov     w_scratch, #10
2:  {M}round "0,1,2,3", "4,5,6,7", "8,9,10,11", "12,13,14,15"
    .if \hashes
        {M}absorb_block
    .endif
    {M}round "0,1,2,3", "5,6,7,4", "10,11,8,9", "15,12,13,14"
    .if \hashes
        {M}absorb_block
    .endif
    subs    w_scratch, w_scratch, #1
    b.ne    2b
.endm

// Adds the input to a row, and transposes it: `a` becomes that row of the first block, and so on.
//   Clobbers: tmp0 to tmp3, scratch
.macro {M}finish_row row, a, b, c, d
    {M}load_row \row, tmp0, tmp1, tmp2, tmp3
    add     \a\().4s, \a\().4s, tmp0.4s
    add     \b\().4s, \b\().4s, tmp1.4s
    add     \c\().4s, \c\().4s, tmp2.4s
    add     \d\().4s, \d\().4s, tmp3.4s
    {M}transpose \a, \b, \c, \d
.endm

// Exchanges the rows and columns of four vectors.
//   Clobbers: tmp0 to tmp3
.macro {M}transpose a, b, c, d
    zip1    tmp0.4s, \a\().4s, \b\().4s
    zip2    tmp1.4s, \a\().4s, \b\().4s
    zip1    tmp2.4s, \c\().4s, \d\().4s
    zip2    tmp3.4s, \c\().4s, \d\().4s
    zip1    \a\().2d, tmp0.2d, tmp2.2d
    zip2    \b\().2d, tmp0.2d, tmp2.2d
    zip1    \c\().2d, tmp1.2d, tmp3.2d
    zip2    \d\().2d, tmp1.2d, tmp3.2d
.endm

// Invokes `operation row, a, b, c, d` for each row.
.macro {M}each_row operation
    \operation 0, word0, word1, word2, word3
    \operation 1, word4, word5, word6, word7
    \operation 2, word8, word9, word10, word11
    \operation 3, word12, word13, word14, word15
.endm

// XORs the next 16 bytes of the text with tmp0, or goes to `short` if there are fewer.
//   Gives:    src, dst and len past them
//   Clobbers: tmp1
.macro {M}xor_vector short
    subs    len, len, #16
    b.lo    \short
    ldr     q_tmp1, [src], #16
    {M}xor tmp1, tmp0
    str     q_tmp1, [dst], #16
.endm

// chacha(key, src, dst, len, iv), and with `hashes` also (poly, unhashed)
// The second form hashes 256 bytes from `unhashed` on for each 256 of text or part thereof, and
// does so before it stores that text.
.macro {M}chacha hashes
    cbz     len, 4f
    ldp     q_rotate8, q_counters, [key, #{rotate8}]
    movi    four.4s, #4
    .if \hashes
        {M}name_hash_registers
        ldp     r_low, r_high, [poly, #{r}]
        ldp     sum0, sum1, [poly, #{hash}]
        ldr     sum2, [poly, #{hash} + 16]
        add     r_folded, r_high, r_high, lsr #2
    .endif

1:  {M}each_row {M}load_row
    {M}twenty_rounds \hashes
    {M}each_row {M}finish_row
    add     counters.4s, counters.4s, four.4s
    .irp n, 0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15
        {M}copy tmp0, word\n
        {M}xor_vector 3f
    .endr
    cbnz    len, 1b
3:  {M}xor_partial tmp0, tmp1

    .if \hashes
        stp     sum0, sum1, [poly, #{hash}]
        str     sum2, [poly, #{hash} + 16]
    .endif
    {M}wipe_secrets
4:  ret
.endm

// xor_stream(stream: x0, src, dst, len)
// The stream is at least 16 bytes longer than the text's whole vectors.
.macro {M}xor_stream
1:  ldr     q_tmp0, [x0], #16
    {M}xor_vector 2f
    b       1b
2:  {M}xor_partial tmp0, tmp1
    {M}zero tmp0, tmp1
    ret
.endm
