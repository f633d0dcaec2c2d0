// SHA-1 on the Arm extension (FIPS 180-4, 6.1.2).
//
// A group is four words of the schedule, and so four rounds. `words0` to `words3` hold the next four
// groups.

.irpc n, 0123
    {M}secret words\n, \n
.endr
{M}secret abcd, 4
{M}secret e_even, 5                     // e, for the groups in turn
{M}secret e_odd, 6
{M}secret addend, 7
{M}secret old_abcd, 16                  // the state before the block
{M}secret old_e, 17
{M}public constant0, 18
{M}public constant1, 19
{M}public constant2, 20
{M}public constant3, 21

// The four rounds of group `w0`, which then becomes the group after `w3`, if the block needs that.
//   Takes:    `function`: c, p or m; `stage`: 0 to 3; e in `e`
//   Gives:    e in `next_e`
.macro {M}sha1_group function, stage, e, next_e, w0, w1, w2, w3
    add     addend.4s, words\w0\().4s, constant\stage\().4s
    sha1h   s_\next_e, s_abcd
    sha1\function q_abcd, s_\e, addend.4s
    .ifnb \w1
        sha1su0 words\w0\().4s, words\w1\().4s, words\w2\().4s
        sha1su1 words\w0\().4s, words\w3\().4s
    .endif
.endm

// The twenty rounds that share a function and a constant, as `sha1_group`.
.macro {M}sha1_stage function, stage, e, next_e, w0, w1, w2, w3
    {M}sha1_group \function, \stage, \e, \next_e, \w0, \w1, \w2, \w3
    .if \stage < 3
        {M}sha1_group \function, \stage, \next_e, \e, \w1, \w2, \w3, \w0
        {M}sha1_group \function, \stage, \e, \next_e, \w2, \w3, \w0, \w1
        {M}sha1_group \function, \stage, \next_e, \e, \w3, \w0, \w1, \w2
        {M}sha1_group \function, \stage, \e, \next_e, \w0, \w1, \w2, \w3
    .else
        {M}sha1_group \function, \stage, \next_e, \e, \w1
        {M}sha1_group \function, \stage, \e, \next_e, \w2
        {M}sha1_group \function, \stage, \next_e, \e, \w3
        {M}sha1_group \function, \stage, \e, \next_e, \w0
    .endif
.endm

// void absorb(State *state, const u8 *src, usize bytes, const u32 constants[4])
.macro {M}sha1_absorb
    cbz     bytes, 2f
    ld4r    {{constant0.4s-constant3.4s}}, [constants]
    ldr     q_old_abcd, [state]
    ldr     s_old_e, [state, #16]
1:  ld1     {{words0.16b-words3.16b}}, [src], #64
    {M}big_endian 32, words0, words1, words2, words3
    {M}copy abcd, old_abcd
    {M}copy e_even, old_e
    {M}sha1_stage c, 0, e_even, e_odd, 0, 1, 2, 3
    {M}sha1_stage p, 1, e_odd, e_even, 1, 2, 3, 0
    {M}sha1_stage m, 2, e_even, e_odd, 2, 3, 0, 1
    {M}sha1_stage p, 3, e_odd, e_even, 3, 0, 1, 2
    add     old_abcd.4s, old_abcd.4s, abcd.4s
    add     old_e.2s, old_e.2s, e_even.2s
    subs    bytes, bytes, #64
    b.ne    1b
    str     q_old_abcd, [state]
    str     s_old_e, [state, #16]
    {M}wipe_secrets
2:  ret
.endm
