// The AES key schedule (FIPS 197, 5.2), in SSE encodings for every tier: it is one chain of
// dependent 128-bit steps, which wider registers would not shorten.
//
// A step makes four words: the running XOR of the four that stand one key length back, each XORed
// with SubWord of the latest word. With that word in all four columns ShiftRows does nothing, so
// aesenclast is SubWord and the XOR at once, and is quicker than aeskeygenassist.

{M}require {L}SSE, "the key schedule is written in SSE"

.set {L}KEYS, %rdi
.set {L}MATERIAL, %rsi
.set {L}KEY_LEN, %rdx
{M}secret {L}EVEN, 0                    // the latest four words
{M}secret {L}ODD, 1                     // the rest of a longer key
{M}secret {L}WORD, 2
{M}secret {L}SHIFTED, 3
{M}secret {L}FARTHEST, 4
{M}public {L}ROTATE, 5                  // a shuffle: RotWord of the latest word, in every column

// XORs round constant number RCON into each of `words`, and counts RCON up.
.macro {M}add_rcon words
    pxor {constants}+{round_constants}+16*{L}RCON(%rip), \words
    .set {L}RCON, {L}RCON + 1
.endm

// The step of AES-128 and AES-192, whose running XOR cannot start any sooner than SubWord. So its
// three shifts run side by side, and aesenclast adds the unshifted words.
//   Takes:    `words`: those one key length back; `latest`: where ROTATE finds the latest word
//   Gives:    the next four in `words`
//   Clobbers: WORD, SHIFTED, FARTHEST
.macro {M}short_key_step words, latest
    movdqa \latest, {L}WORD
    pshufb {L}ROTATE, {L}WORD
    movdqa \words, {L}SHIFTED
    {M}add_rcon {L}SHIFTED
    aesenclast {L}SHIFTED, {L}WORD
    movdqa \words, {L}SHIFTED
    movdqa \words, {L}FARTHEST
    pslldq $4, \words
    pslldq $8, {L}SHIFTED
    pslldq $12, {L}FARTHEST
    pxor {L}SHIFTED, \words
    pxor {L}FARTHEST, \words
    pxor {L}WORD, \words
.endm

// AES-256's step. Its running XOR is ready early, so aesenclast adds all of it.
//   Takes:    the same, and `rotate`: whether this step has RotWord and a round constant
//   Gives:    the next four in `words`
//   Clobbers: WORD, SHIFTED
.macro {M}long_key_step words, latest, rotate
    movdqa \words, {L}SHIFTED
    pslldq $4, {L}SHIFTED
    pxor {L}SHIFTED, \words
    movdqa \words, {L}SHIFTED
    pslldq $8, {L}SHIFTED
    .if \rotate
        {M}add_rcon \words
    .endif
    pxor {L}SHIFTED, \words
    .if \rotate
        movdqa \latest, {L}WORD
        pshufb {L}ROTATE, {L}WORD
    .else
        pshufd $0xff, \latest, {L}WORD
    .endif
    aesenclast \words, {L}WORD
    movdqa {L}WORD, \words
.endm

// void expand(RoundKeys *keys, const u8 *material, usize len)
// `len` is 16, 24 or 32.
.macro {M}expand
    .set {L}RCON, 0
    {M}load_halves {L}MATERIAL, {L}EVEN
    movdqa {L}EVEN, ({L}KEYS)
    lea 24({L}KEY_LEN), %eax
    shr $(2), %eax
    mov %eax, {rounds}({L}KEYS)
    cmp $(24), {L}KEY_LEN
    je {L}aes192\@
    movdqa {constants}+{rotate_word_3}(%rip), {L}ROTATE
    jb {L}aes128\@

    add $(16), {L}MATERIAL
    {M}load_halves {L}MATERIAL, {L}ODD
    .irp slot, 2,4,6,8,10,12,14
        movdqa {L}ODD, 16*(\slot-1)({L}KEYS)
        {M}long_key_step {L}EVEN, {L}ODD, 1
        movdqa {L}EVEN, 16*\slot({L}KEYS)
        .if \slot < 14
            {M}long_key_step {L}ODD, {L}EVEN, 0
        .endif
    .endr
{L}expanded\@:
    {M}wipe {L}SECRETS
    ret

{L}aes128\@:
    .set {L}RCON, 0
    .irp slot, 5,6,7,8,9,10,11,12,13,14
        {M}short_key_step {L}EVEN, {L}EVEN
        movdqa {L}EVEN, 16*\slot({L}KEYS)
    .endr
    jmp {L}expanded\@

    // Six words a step: four in EVEN, and two in the low half of ODD.
{L}aes192\@:
    .set {L}RCON, 0
    movdqa {constants}+{rotate_word_1}(%rip), {L}ROTATE
    movq 16({L}MATERIAL), {L}ODD
    .irp step, 0,1,2,3,4,5,6,7
        movq {L}ODD, 48+24*\step({L}KEYS)
        {M}short_key_step {L}EVEN, {L}ODD
        movdqu {L}EVEN, 56+24*\step({L}KEYS)
        .if \step < 7
            movdqa {L}ODD, {L}SHIFTED
            psllq $(32), {L}SHIFTED
            pxor {L}SHIFTED, {L}ODD
            pshufd $(0xff), {L}EVEN, {L}WORD
            pxor {L}WORD, {L}ODD
        .endif
    .endr
    jmp {L}expanded\@
.endm

// void invert(RoundKeys *inverse, const RoundKeys *forward)
// The keys of the equivalent inverse cipher (FIPS 197, 5.3.5): the same ones backwards, with
// InvMixColumns applied to all but the outer two. The two schedules are apart.
.macro {M}invert
    .set {L}FORWARD, %rsi
    mov {rounds}({L}FORWARD), %eax
    mov %eax, {rounds}({L}KEYS)
    movdqa 16*14({L}FORWARD), {L}EVEN
    movdqa {L}EVEN, ({L}KEYS)
    movdqa ({L}FORWARD), {L}EVEN
    movdqa {L}EVEN, 16*14({L}KEYS)
    shl $(4), %eax
    neg %rax
    add $(16*15), %rax                  // the offset of round 1's key
    add $(16*13), {L}FORWARD
{L}next_key\@:
    aesimc ({L}FORWARD), {L}EVEN
    movdqa {L}EVEN, ({L}KEYS,%rax)
    sub $(16), {L}FORWARD
    add $(16), %eax
    cmp $(16*14), %eax
    jb {L}next_key\@
    {M}zero {L}EVEN
    ret
.endm
