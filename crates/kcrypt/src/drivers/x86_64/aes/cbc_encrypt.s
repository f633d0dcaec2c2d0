// CBC encryption and CBC-MAC: C[i] = AES(C[i-1] ^ P[i]).
//
// Each block depends on the one before, so only latency counts, and every tier works in xmm
// registers. The next plaintext and the whitening key are XORed into the last round's key, which
// leaves nothing but AES rounds on the chain. The ciphertext is a second last round, beside it.

.set {L}IV, %r8
{M}secret {L}STATE, 0
{M}secret {L}OUTER_KEYS, 1              // the whitening key ^ the last one
{M}secret {L}NEXT, 2                    // the next plaintext ^ OUTER_KEYS
{M}secret {L}OUTPUT, 3

// Loads the next block of plaintext, which the MAC pads with zeros.
//   Takes:    LEN bytes at SRC, at least one, and for a cipher a block
//   Gives:    NEXT
//   Clobbers: %rax; LEN, if it is less than a block, which it stays
.macro {M}load_next store, first
    .if !\store
        cmp $16, {L}LEN
        jae {L}whole\@
        {M}load_partial {L}SRC, {L}NEXT_X
        xor %eax, %eax
        xor %ecx, %ecx
        jmp {L}loaded\@
{L}whole\@:
    .endif
    .if \first || !\store
        {M}load_halves {L}SRC, {L}NEXT_X
    .else
        {M}insn movdqu, ({L}SRC), {L}NEXT_X
    .endif
{L}loaded\@:
.endm

// void chain(const RoundKeys *keys, const u8 *src, u8 *dst, usize len, Block *iv)
// Without `store` this is the MAC, which takes any length, and `dst` is ignored.
.macro {M}cbc_encrypt store
    .set {L}DECRYPT, 0
    .if \store
        and $-16, {L}LEN
    .else
        test {L}LEN, {L}LEN
    .endif
    jz {L}empty\@
    {M}insn movdqa, ({L}KEYS), {L}OUTER_KEYS_X
    {M}load_next \store, 1
    {M}load_halves {L}IV, {L}STATE_X
    {M}op pxor, {L}OUTER_KEYS_X, {L}NEXT_X, {L}NEXT_X
    {M}op pxor, {L}NEXT_X, {L}STATE_X, {L}STATE_X
    {M}op pxor, {L}LAST_SLOT({L}KEYS), {L}OUTER_KEYS_X, {L}OUTER_KEYS_X
    .p2align 4
{L}block\@:
    {M}middle_rounds {L}STATE_X
    sub $16, {L}LEN
    jbe {L}last_block\@
    add $16, {L}SRC
    {M}load_next \store, 0
    {M}op pxor, {L}OUTER_KEYS_X, {L}NEXT_X, {L}NEXT_X
    .if \store
        {M}insn movdqa, {L}STATE_X, {L}OUTPUT_X
    .endif
    {M}last_round {L}NEXT_X, {L}STATE_X
    .if \store
        {M}last_round {L}LAST_SLOT({L}KEYS), {L}OUTPUT_X
        {M}insn movdqu, {L}OUTPUT_X, ({L}DST)
        add $16, {L}DST
    .endif
    jmp {L}block\@
{L}last_block\@:
    {M}last_round {L}LAST_SLOT({L}KEYS), {L}STATE_X
    .if \store
        {M}insn movdqu, {L}STATE_X, ({L}DST)
    .endif
    {M}insn movdqu, {L}STATE_X, ({L}IV)
    {M}wipe {L}SECRETS
{L}empty\@:
    {M}return
.endm
