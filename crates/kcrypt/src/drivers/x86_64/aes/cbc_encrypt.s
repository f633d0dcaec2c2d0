// CBC encryption and CBC-MAC: C[i] = AES(C[i-1] ^ P[i]).
//
// Each block waits for the one before, so only latency counts, and every tier works in xmm
// registers. The next plaintext and the whitening key are XORed into the last round's key, which
// leaves nothing but AES rounds on the chain. The ciphertext is a second last round, beside it.

// void chain(const RoundKeys *keys, const u8 *src, u8 *dst, usize len, Block *iv)
//
// Without `store` this is the MAC, and `dst` is ignored.
.macro kcrypt_cbc_encrypt length, store
    kcrypt_cipher \length, 0
    .set {L}IV, %r8
    .set {L}STATE, %xmm0
    .set {L}OUTER_KEYS, %xmm1           // the whitening key ^ the last one
    .set {L}NEXT, %xmm2
    .set {L}OUTPUT, %xmm3
    and $-16, {L}LEN
    jz {L}empty\@
    kcrypt_plain movdqa, ({L}KEYS), {L}OUTER_KEYS
    kcrypt_load_halves {L}SRC, {L}NEXT
    kcrypt_load_halves {L}IV, {L}STATE
    kcrypt_op pxor, {L}OUTER_KEYS, {L}NEXT, {L}NEXT
    kcrypt_op pxor, {L}NEXT, {L}STATE, {L}STATE
    kcrypt_op pxor, {L}LAST_SLOT({L}KEYS), {L}OUTER_KEYS, {L}OUTER_KEYS
    .p2align 4
{L}block\@:
    kcrypt_middle_rounds {L}STATE
    sub $16, {L}LEN
    jz {L}last_block\@
    add $16, {L}SRC
    kcrypt_plain movdqu, ({L}SRC), {L}NEXT
    kcrypt_op pxor, {L}OUTER_KEYS, {L}NEXT, {L}NEXT
    .if \store
        kcrypt_plain movdqa, {L}STATE, {L}OUTPUT
    .endif
    kcrypt_last_round {L}NEXT, {L}STATE
    .if \store
        kcrypt_last_round {L}LAST_SLOT({L}KEYS), {L}OUTPUT
        kcrypt_plain movdqu, {L}OUTPUT, ({L}DST)
        add $16, {L}DST
    .endif
    jmp {L}block\@
{L}last_block\@:
    kcrypt_last_round {L}LAST_SLOT({L}KEYS), {L}STATE
    .if \store
        kcrypt_plain movdqu, {L}STATE, ({L}DST)
    .endif
    kcrypt_plain movdqu, {L}STATE, ({L}IV)
    kcrypt_wipe 0,1,2,3
{L}empty\@:
    kcrypt_return
.endm

.macro kcrypt_forget_cbc_encrypt
    .purgem kcrypt_cbc_encrypt
.endm
