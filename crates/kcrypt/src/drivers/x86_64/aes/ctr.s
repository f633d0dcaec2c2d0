// Counter modes. BASE holds the pass's first counter in every lane, ordered so that the 32 bits
// that count are its first word, where paddd wraps them without a carry.

.macro kcrypt_ctr_roles length, big_endian
    kcrypt_pass_roles \length, 0
    .set {L}BIG_ENDIAN, \big_endian
    .set {L}HASHED, 0                   // see ctr_hashed.s
    .set {L}COUNTER, %r8
    .set {L}MASK, %r9
    kcrypt_alias {L}BASE, 14
    kcrypt_alias {L}REVERSE, 15
.endm

// Only the little-endian form has a mask, which joins the whitening key.
.macro kcrypt_start_counter
    kcrypt_broadcast_halves {L}COUNTER, {L}BASE, {L}TEMP
    .if {L}BIG_ENDIAN
        kcrypt_broadcast {constants}+{reversal}(%rip), {L}REVERSE
        kcrypt_op pshufb, {L}REVERSE, {L}BASE, {L}BASE
    .endif
    kcrypt_load_keys
    .if !{L}BIG_ENDIAN
        kcrypt_broadcast_halves {L}MASK, {L}TEMP, {L}V0
        kcrypt_xor {L}TEMP, {L}FIRST_KEY, {L}FIRST_KEY
    .endif
.endm

.macro kcrypt_enter i, text, state
    kcrypt_op paddd, {constants}+{block_numbers}+\i*{L}VL(%rip), {L}BASE, \state
    .if {L}BIG_ENDIAN
        kcrypt_op pshufb, {L}REVERSE, \state, \state
    .endif
    kcrypt_xor {L}FIRST_KEY, \state, \state
.endm

.macro kcrypt_leave i, text, state, full
    kcrypt_xor_memory \text, {L}LAST_KEY, {L}TEMP
    kcrypt_last_round {L}TEMP, \state
.endm

.macro kcrypt_prepare i
    .if \i == 0
        kcrypt_op paddd, {constants}+{pass_lengths}+64*({L}VL/32)(%rip), {L}BASE, {L}BASE
    .endif
    .if {L}HASHED
        kcrypt_hash_vector \i
    .endif
.endm

// void ctr(const RoundKeys *keys, const u8 *src, u8 *dst, usize len, const Block *counter,
//          const Block *mask)
.macro kcrypt_ctr length, big_endian
    kcrypt_ctr_roles \length, \big_endian
    cmp $16, {L}LEN
    jne {L}not_one_block\@
    kcrypt_load_halves {L}COUNTER, {L}V0_X
    .if !{L}BIG_ENDIAN
        kcrypt_load_halves {L}MASK, {L}V1_X
        kcrypt_op pxor, {L}V1_X, {L}V0_X, {L}V0_X
    .endif
    kcrypt_op pxor, ({L}KEYS), {L}V0_X, {L}V0_X
    kcrypt_middle_rounds {L}V0_X
    kcrypt_load_halves {L}SRC, {L}V1_X
    kcrypt_op pxor, {L}LAST_SLOT({L}KEYS), {L}V1_X, {L}V1_X
    kcrypt_last_round {L}V1_X, {L}V0_X
    kcrypt_plain movdqu, {L}V0_X, ({L}DST)
    kcrypt_wipe 0,1
    kcrypt_return

{L}not_one_block\@:
    test {L}LEN, {L}LEN
    jz {L}empty\@
    kcrypt_start_counter
    kcrypt_passes 1
    kcrypt_wipe_range 0, 14
{L}empty\@:
    kcrypt_return
.endm

.macro kcrypt_forget_ctr
    .irp name, ctr_roles, start_counter, enter, leave, prepare, ctr
        .purgem kcrypt_\name
    .endr
.endm
