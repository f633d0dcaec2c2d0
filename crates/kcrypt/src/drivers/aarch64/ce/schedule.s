// The AES key schedule (FIPS 197, section 5.2), four words at a time. rounds.s has its layout.

{M}name rounds, w9
{M}name slot, x10                           // where the latest words are
{M}secret front, 20                         // the first four words of a key length
{M}secret back, 21                          // the rest of a longer key
{M}secret word, 22
{M}secret shifted, 23
{M}public zeros, 24

// word = SubWord(lane `index` of `from`), in all four lanes. With four equal columns ShiftRows
// changes nothing, so AESE under a zero key is just the S-box.
.macro {M}sub_word from, index
    dup     word.4s, \from\().s[\index]
    aese    word.16b, zeros.16b
.endm

// word = RotWord(SubWord(lane `index` of `from`)) ^ `rcon`, in all four lanes.
//   Clobbers: shifted
.macro {M}rotated_sub_word from, index, rcon
    {M}sub_word \from, \index
    {M}rotate_bytes word, word, 15
    movi    shifted.4s, #\rcon
    {M}xor word, shifted
.endm

// Advances `words` by one key length. Each new word is the old one XOR the new word before it,
// which unrolls to a running XOR of the old ones, XOR `word`.
//   Takes:    word
//   Clobbers: shifted
.macro {M}next_words words
    ext     shifted.16b, zeros.16b, \words\().16b, #12
    {M}xor \words, shifted
    ext     shifted.16b, zeros.16b, \words\().16b, #8
    {M}xor \words, shifted
    {M}xor \words, word
.endm

// expand(schedule: x0, bytes: x1, length: x2)
// The length is 16, 24 or 32. The words are written in one run that ends with slot 14, and the
// first key goes to slot 0 too.
.macro {M}expand
    lsr     rounds, w2, #2
    add     rounds, rounds, #6
    str     rounds, [key, #{rounds}]
    {M}zero zeros
    ldr     q_front, [src]
    str     q_front, [key]
    cmp     rounds, #12
    b.hi    2f
    b.eq    1f

    add     slot, key, #16 * 4
    str     q_front, [slot]
    .irp rcon, 0x01, 0x02, 0x04, 0x08, 0x10, 0x20, 0x40, 0x80, 0x1b, 0x36
        {M}rotated_sub_word front, 3, \rcon
        {M}next_words front
        str     q_front, [slot, #16]!
    .endr
    b       3f

1:  add     slot, key, #16 * 2
    str     q_front, [slot]
    ldr     d_back, [src, #16]
    .irp rcon, 0x01, 0x02, 0x04, 0x08, 0x10, 0x20, 0x40, 0x80
        str     d_back, [slot, #16]
        {M}rotated_sub_word back, 1, \rcon
        {M}next_words front
        str     q_front, [slot, #24]!
        dup     word.4s, front.s[3]
        {M}next_words back
    .endr
    b       3f

2:  mov     slot, key
    ldr     q_back, [src, #16]
    .irp rcon, 0x01, 0x02, 0x04, 0x08, 0x10, 0x20, 0x40
        {M}rotated_sub_word back, 3, \rcon
        {M}next_words front
        stp     q_back, q_front, [slot, #16]
        .if \rcon != 0x40
            add     slot, slot, #32
            {M}sub_word front, 3
            {M}next_words back
        .endif
    .endr

3:  {M}wipe_secrets
    ret
.endm

// invert(inverse: key, forward: x1)
// The schedule of the equivalent inverse cipher (section 5.3.5). That is the same keys backwards,
// with InvMixColumns applied to all but the two ends.
.macro {M}invert
    ldr     rounds, [x1, #{rounds}]
    str     rounds, [key, #{rounds}]
    ldr     q_front, [x1]
    ldr     q_back, [x1, #16 * 14]
    str     q_back, [key]
    str     q_front, [key, #16 * 14]
    add     slot, x1, #16 * 14
    add     key, key, #16 * 15
    sub     key, key, rounds, uxtw #4
    sub     rounds, rounds, #1
1:  ldr     q_word, [slot, #-16]!
    aesimc  word.16b, word.16b
    str     q_word, [key], #16
    subs    rounds, rounds, #1
    b.ne    1b
    {M}zero front, back, word
    ret
.endm
