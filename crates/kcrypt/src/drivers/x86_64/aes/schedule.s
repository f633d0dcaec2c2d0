// The AES key schedule (FIPS 197, 5.2), at a width of 16 for every tier: it is one chain of
// dependent steps, which wider registers would not shorten.
//
// A step makes four words: the running XOR of the four that stand one key length back, each XORed
// with SubWord of the latest word. With that word in all four columns ShiftRows does nothing, so
// aesenclast is SubWord and the XOR at once, and is quicker than aeskeygenassist.

{M}require ({L}VL==16), "the key schedule has a width of 16"

.set {L}KEYS, %rdi
.set {L}MATERIAL, %rsi
.set {L}KEY_LEN, %rdx
.set {L}NEXT, %rdx                      // where the next words go, once the length is known
.set {L}LAST, %rcx                      // the last round key's place
.set {L}RCON, %rax                      // the address of the next round constant
{M}secret {L}EVEN, 0                    // the latest four words
{M}secret {L}ODD, 1                     // the rest of a longer key
{M}secret {L}WORD, 2
{M}secret {L}SHIFTED, 3
{M}secret {L}FARTHEST, 4
{M}public {L}ROTATE, 5                  // a shuffle: RotWord of the latest word, in every column

// The step of AES-128 and AES-192, whose running XOR cannot start any sooner than SubWord. So its
// three shifts run side by side, and aesenclast adds the unshifted words.
//   Takes:    `words`: those one key length back; `latest`: where ROTATE finds the latest word
//   Gives:    the next four in `words`
//   Clobbers: WORD, SHIFTED, FARTHEST
.macro {M}short_key_step words, latest
    {M}op pshufb, {L}ROTATE, \latest, {L}WORD
    {M}xor ({L}RCON), \words, {L}SHIFTED
    {M}op aesenclast, {L}SHIFTED, {L}WORD, {L}WORD
    {M}op pslldq, $8, \words, {L}SHIFTED
    {M}op pslldq, $12, \words, {L}FARTHEST
    {M}op pslldq, $4, \words, \words
    {M}xor3 {L}SHIFTED, {L}FARTHEST, \words
    {M}xor {L}WORD, \words, \words
.endm

// AES-256's step. Its running XOR is ready early, so aesenclast adds all of it.
//   Takes:    the same, and `rotate`: whether this step has RotWord and a round constant
//   Gives:    the next four in `words`
//   Clobbers: SHIFTED
.macro {M}long_key_step words, latest, rotate
    {M}op pslldq, $4, \words, {L}SHIFTED
    {M}xor {L}SHIFTED, \words, \words
    {M}op pslldq, $8, \words, {L}SHIFTED
    .if \rotate
        {M}xor ({L}RCON), \words, \words
    .endif
    {M}xor \words, {L}SHIFTED, {L}SHIFTED
    .if \rotate
        {M}op pshufb, {L}ROTATE, \latest, \words
    .else
        {M}insn pshufd, $0xff, \latest, \words
    .endif
    {M}op aesenclast, {L}SHIFTED, \words, \words
.endm

// Stores EVEN, and moves on to the next step's words and round constant.
//   Gives:    the flags of NEXT compared with LAST
.macro {M}store_step bytes
    {M}move {L}EVEN, ({L}NEXT)
    add $\bytes, {L}NEXT
    add $16, {L}RCON
    cmp {L}LAST, {L}NEXT
.endm

// void expand(RoundKeys *keys, const u8 *material, usize len)
// `len` is 16, 24 or 32.
.macro {M}expand
    {M}load_halves {L}MATERIAL, {L}EVEN
    {M}move {L}EVEN, ({L}KEYS)
    lea 24({L}KEY_LEN), %eax
    shr $(2), %eax
    mov %eax, {rounds}({L}KEYS)
    lea {constants}+{round_constants}(%rip), {L}RCON
    lea 16*14({L}KEYS), {L}LAST
    {M}move {constants}+{rotate_word_3}(%rip), {L}ROTATE
    cmp $(24), {L}KEY_LEN
    je {L}aes192\@
    jb {L}aes128\@

    add $(16), {L}MATERIAL
    {M}load_halves {L}MATERIAL, {L}ODD
    lea 16*2({L}KEYS), {L}NEXT
    jmp {L}even_of_256\@
{L}odd_of_256\@:
    {M}long_key_step {L}ODD, {L}EVEN, 0
{L}even_of_256\@:
    {M}move {L}ODD, -16({L}NEXT)
    {M}long_key_step {L}EVEN, {L}ODD, 1
    {M}store_step 32
    jbe {L}odd_of_256\@
{L}expanded\@:
    {M}wipe {L}SECRETS
    {M}ret

{L}aes128\@:
    lea 16*5({L}KEYS), {L}NEXT
{L}step_of_128\@:
    {M}short_key_step {L}EVEN, {L}EVEN
    {M}store_step 16
    jbe {L}step_of_128\@
    jmp {L}expanded\@

    // Six words a step: four in EVEN, and two in the low half of ODD.
{L}aes192\@:
    {M}move {constants}+{rotate_word_1}(%rip), {L}ROTATE
    {M}insn movq, 16({L}MATERIAL), {L}ODD
    lea 16*3+8({L}KEYS), {L}NEXT
{L}step_of_192\@:
    {M}insn movq, {L}ODD, -8({L}NEXT)
    {M}short_key_step {L}EVEN, {L}ODD
    {M}op psllq, $(32), {L}ODD, {L}SHIFTED
    {M}insn pshufd, $(0xff), {L}EVEN, {L}WORD
    {M}xor3 {L}SHIFTED, {L}WORD, {L}ODD
    {M}store_step 24
    jbe {L}step_of_192\@
    jmp {L}expanded\@
.endm

// void invert(RoundKeys *inverse, const RoundKeys *forward)
// The keys of the equivalent inverse cipher (FIPS 197, 5.3.5): the same ones backwards, with
// InvMixColumns applied to all but the outer two. The two schedules are apart.
.macro {M}invert
    .set {L}FORWARD, %rsi
    mov {rounds}({L}FORWARD), %eax
    mov %eax, {rounds}({L}KEYS)
    {M}move 16*14({L}FORWARD), {L}EVEN
    {M}move {L}EVEN, ({L}KEYS)
    {M}move ({L}FORWARD), {L}EVEN
    {M}move {L}EVEN, 16*14({L}KEYS)
    shl $(4), %eax
    neg %rax
    add $(16*15), %rax                  // the offset of round 1's key
    add $(16*13), {L}FORWARD
{L}next_key\@:
    {M}insn aesimc, ({L}FORWARD), {L}EVEN
    {M}insn movdqa, {L}EVEN, ({L}KEYS,%rax)
    sub $(16), {L}FORWARD
    add $(16), %eax
    cmp $(16*14), %eax
    jb {L}next_key\@
    {M}zero {L}EVEN
    {M}ret
.endm
