// SHA-256 on the Arm extension (FIPS 180-4, 6.2.2), for one message or two.
//
// A message's rounds are one chain of slow instructions, so a second can run in its gaps. The
// messages are `a` and `b`, and `streams` is a string of those that there are.
//
// A group is four words of the schedule, and so four rounds. `words0` to `words3` hold the next four
// groups.

{M}name state_a, x0
{M}name src_a, x1
{M}name state_b, x4
{M}name src_b, x5
{M}name next_constants, x6
{M}name passes_left, w7

// Names a stream's registers. `old_abcd` and `old_efgh` are its state before the block.
.macro {M}sha256_name_stream s, w0, w1, w2, w3, abcd, efgh, old_abcd, old_efgh, addend, spare
    {M}secret words0_\s, \w0
    {M}secret words1_\s, \w1
    {M}secret words2_\s, \w2
    {M}secret words3_\s, \w3
    {M}secret abcd_\s, \abcd
    {M}secret efgh_\s, \efgh
    {M}secret old_abcd_\s, \old_abcd
    {M}secret old_efgh_\s, \old_efgh
    {M}secret addend_\s, \addend
    {M}secret spare_\s, \spare
.endm

{M}sha256_name_stream a, 0, 1, 2, 3, 4, 5, 6, 7, 16, 17
{M}public constant0, 28
{M}public constant1, 29
{M}public constant2, 30
{M}public constant3, 31

// Invokes `operation` for each stream, with that and the other arguments.
.macro {M}sha256_each streams, operation, arguments:vararg
    .irpc s, \streams
        {M}sha256_\operation \s, \arguments
    .endr
.endm

// Loads or stores the state, with `insn`.
.macro {M}sha256_move_state s, insn
    \insn   q_old_abcd_\s, q_old_efgh_\s, [state_\s]
.endm

// Loads the next block, and starts the working variables.
.macro {M}sha256_begin_block s, unused
    ld1     {{words0_\s\().16b-words3_\s\().16b}}, [src_\s], #64
    {M}big_endian 32, words0_\s, words1_\s, words2_\s, words3_\s
    {M}copy abcd_\s, old_abcd_\s
    {M}copy efgh_\s, old_efgh_\s
.endm

// Adds them to the state.
.macro {M}sha256_end_block s, unused
    add     old_abcd_\s\().4s, old_abcd_\s\().4s, abcd_\s\().4s
    add     old_efgh_\s\().4s, old_efgh_\s\().4s, efgh_\s\().4s
.endm

// The four rounds of group `w0`, which then becomes the group after `w3`, if that is given.
.macro {M}sha256_group s, w0, w1, w2, w3
    add     addend_\s\().4s, words\w0\()_\s\().4s, constant\w0\().4s
    {M}copy spare_\s, abcd_\s
    sha256h q_abcd_\s, q_efgh_\s, addend_\s\().4s
    sha256h2 q_efgh_\s, q_spare_\s, addend_\s\().4s
    .ifnb \w1
        sha256su0 words\w0\()_\s\().4s, words\w1\()_\s\().4s
        sha256su1 words\w0\()_\s\().4s, words\w2\()_\s\().4s, words\w3\()_\s\().4s
    .endif
.endm

// Compresses `bytes` of each stream, and returns.
.macro {M}sha256_compress streams
    cbz     bytes, 3f
    {M}sha256_each \streams, move_state, ldp
1:  {M}sha256_each \streams, begin_block
    mov     next_constants, constants
    mov     passes_left, #3
    ld1     {{constant0.4s-constant3.4s}}, [next_constants], #64
2:  {M}sha256_each \streams, group, 0, 1, 2, 3
    {M}sha256_each \streams, group, 1, 2, 3, 0
    {M}sha256_each \streams, group, 2, 3, 0, 1
    {M}sha256_each \streams, group, 3, 0, 1, 2
    ld1     {{constant0.4s-constant3.4s}}, [next_constants], #64
    subs    passes_left, passes_left, #1
    b.ne    2b
    .irpc n, 0123
        {M}sha256_each \streams, group, \n
    .endr
    {M}sha256_each \streams, end_block
    subs    bytes, bytes, #64
    b.ne    1b
    {M}sha256_each \streams, move_state, stp
    {M}wipe_secrets
3:  ret
.endm

// void absorb(State *state_a, const u8 *src_a, usize bytes, const u32 constants[64])
.macro {M}sha256_absorb
    {M}sha256_compress a
.endm

// void absorb_two(const Stream streams[2], usize start, usize end, const u32 constants[64])
// A stream is the addresses of its state and of its data, of which the bytes from `start` to `end`
// are compressed.
.macro {M}sha256_absorb_two
    {M}sha256_name_stream b, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27
    sub     bytes, x2, x1
    ldp     state_b, src_b, [x0, #16]
    ldp     state_a, scratch, [x0]
    add     src_b, src_b, x1
    add     src_a, scratch, x1
    {M}sha256_compress ab
.endm
