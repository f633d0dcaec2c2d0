// SHA-512 on the Arm extension (FIPS 180-4, 6.4.2).
//
// A register holds a pair: of working variables, the earlier letter low, or of the schedule's words.
// `words0` to `words7` hold the next sixteen. Two rounds make a new (a, b) and (e, f), and move the
// old ones on, so the roles of `pair0` to `pair3` come round every eight rounds.

{M}name next_constants, x4
{M}name passes_left, w5

.irpc n, 01234567
    {M}secret words\n, \n
.endr
{M}secret pair0, 16
{M}secret pair1, 17
{M}secret pair2, 18
{M}secret pair3, 19
{M}secret old0, 20                      // the state before the block
{M}secret old1, 21
{M}secret old2, 22
{M}secret old3, 23
{M}secret sums, 24                      // the standard's T1 for each round, the first one's high
{M}secret d_and_e, 25
{M}secret f_and_g, 26
{M}secret seven_back, 27

// The two rounds of `w0`. If `extends`, that then becomes the pair of words after `w7`.
//   Gives:    the new (a, b) in `gh`, and the new (e, f) in `cd`
.macro {M}sha512_two_rounds extends, ab, cd, ef, gh, w0, w1, w4, w5, w7
    ldr     q_sums, [next_constants], #16
    add     sums.2d, sums.2d, words\w0\().2d
    {M}rotate_bytes sums, sums, 8
    ext     d_and_e.16b, pair\cd\().16b, pair\ef\().16b, #8
    ext     f_and_g.16b, pair\ef\().16b, pair\gh\().16b, #8
    add     sums.2d, sums.2d, pair\gh\().2d
    sha512h q_sums, q_f_and_g, d_and_e.2d
    .if \extends
        ext     seven_back.16b, words\w4\().16b, words\w5\().16b, #8
        sha512su0 words\w0\().2d, words\w1\().2d
        sha512su1 words\w0\().2d, words\w7\().2d, seven_back.2d
    .endif
    {M}copy pair\gh, sums
    sha512h2 q_pair\gh, q_pair\cd, pair\ab\().2d
    add     pair\cd\().2d, pair\cd\().2d, sums.2d
.endm

// Sixteen rounds.
.macro {M}sha512_pass extends
    {M}sha512_two_rounds \extends, 0,1,2,3, 0,1,4,5,7
    {M}sha512_two_rounds \extends, 3,0,1,2, 1,2,5,6,0
    {M}sha512_two_rounds \extends, 2,3,0,1, 2,3,6,7,1
    {M}sha512_two_rounds \extends, 1,2,3,0, 3,4,7,0,2
    {M}sha512_two_rounds \extends, 0,1,2,3, 4,5,0,1,3
    {M}sha512_two_rounds \extends, 3,0,1,2, 5,6,1,2,4
    {M}sha512_two_rounds \extends, 2,3,0,1, 6,7,2,3,5
    {M}sha512_two_rounds \extends, 1,2,3,0, 7,0,3,4,6
.endm

// void absorb(State *state, const u8 *src, usize bytes, const u64 constants[80])
.macro {M}sha512_absorb
    cbz     bytes, 3f
    ld1     {{old0.16b-old3.16b}}, [state]
1:  ld1     {{words0.16b-words3.16b}}, [src], #64
    ld1     {{words4.16b-words7.16b}}, [src], #64
    {M}big_endian 64, words0, words1, words2, words3, words4, words5, words6, words7
    .irpc n, 0123
        {M}copy pair\n, old\n
    .endr
    mov     next_constants, constants
    mov     passes_left, #4
2:  {M}sha512_pass extends=1
    subs    passes_left, passes_left, #1
    b.ne    2b
    {M}sha512_pass extends=0
    add     old0.2d, old0.2d, pair0.2d
    add     old1.2d, old1.2d, pair1.2d
    add     old2.2d, old2.2d, pair2.2d
    add     old3.2d, old3.2d, pair3.2d
    subs    bytes, bytes, #128
    b.ne    1b
    st1     {{old0.16b-old3.16b}}, [state]
    {M}wipe_secrets
3:  ret
.endm
