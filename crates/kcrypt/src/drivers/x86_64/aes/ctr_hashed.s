// A little-endian counter mode fused with POLYVAL of its output. It builds on ctr.s and field.s.
//
// Each pass hashes the one before it between its rounds. Only AVX-512 has the registers for that.

// Adds `text`, a pass's vector `i`, to the hash, with its powers in B.
.macro kcrypt_hash_term i, text
    .if \i == 0
        kcrypt_xor {L}HASH, \text, \text
    .endif
    kcrypt_product \text, {L}B, (\i==0)
    .if \i == 7
        kcrypt_reduce
    .endif
.endm

.macro kcrypt_hash_vector i
    kcrypt_move \i*{L}VL-{L}PASS({L}DST), {L}A
    kcrypt_move \i*{L}VL({L}POWERS), {L}B
    kcrypt_hash_term \i, {L}A
.endm

// The last pass has LEN bytes, and only its eighth vector may be partial. That suits HCTR2, which
// takes one block off a sector. Its output is hashed from the registers.
.macro kcrypt_final_pass
    sub $(7*{L}VL), {L}LEN
    kcrypt_byte_mask {L}LEN, %k1, %rax
    .irp i, 0,1,2,3,4,5,6,7
        kcrypt_enter \i, , {L}V\i
    .endr
    kcrypt_each_round 0, kcrypt_full_round
    .irp i, 0,1,2,3,4,5,6
        kcrypt_leave \i, \i*{L}VL({L}SRC), {L}V\i
        kcrypt_move {L}V\i, \i*{L}VL({L}DST)
    .endr
    vmovdqu8 7*{L}VL({L}SRC), {L}A{{%k1}}{{z}}
    kcrypt_leave 7, {L}A, {L}V7
    vmovdqu8 {L}V7, 7*{L}VL({L}DST){{%k1}}
    vmovdqu8 {L}V7, {L}V7{{%k1}}{{z}}

    // Fewer blocks line up with the end of the table.
    add $(15), {L}LEN
    and $-16, {L}LEN
    kcrypt_byte_mask {L}LEN, %k1, %rax
    sub {L}LEN, {L}POWERS
    .irp i, 0,1,2,3,4,5,6
        kcrypt_move (\i+1)*{L}VL({L}POWERS), {L}B
        kcrypt_hash_term \i, {L}V\i
    .endr
    vmovdqu8 8*{L}VL({L}POWERS), {L}B{{%k1}}{{z}}
    kcrypt_hash_term 7, {L}V7
.endm

// void ctr_hashed(const RoundKeys *keys, const u8 *src, u8 *dst, usize len, const Block *counter,
//                 const Block *mask, const Block powers[32], Block *hash)
//
// `len` is two or more full passes, less up to 63 bytes.
.macro kcrypt_ctr_hashed
    kcrypt_field_roles 64, 0
    kcrypt_ctr_roles 64, 0
    .set {L}POWERS, %r10
    .set {L}STATE, %r11
    kcrypt_alias {L}LOW, 8              // ROUND_KEY and EDGE serve only a last pass
    kcrypt_alias {L}MIDDLE, 9
    kcrypt_alias {L}T, 10
    kcrypt_alias {L}HIGH, 11
    kcrypt_alias {L}HASH, 11
    kcrypt_alias {L}A, 16
    kcrypt_alias {L}B, 17
    kcrypt_alias {L}U, 18
    mov 8(%rsp), {L}POWERS
    mov 16(%rsp), {L}STATE
    kcrypt_start_counter
    kcrypt_hold_keys
    kcrypt_load_halves {L}STATE, {L}HASH_X
    kcrypt_full_pass
    sub ${L}PASS, {L}LEN
    .set {L}HASHED, 1
    cmp ${L}PASS, {L}LEN
    jbe {L}final_pass\@
    .p2align 4
{L}pass\@:
    kcrypt_full_pass
    sub ${L}PASS, {L}LEN
    cmp ${L}PASS, {L}LEN
    ja {L}pass\@
{L}final_pass\@:
    kcrypt_final_pass
    vmovdqu {L}HASH_X, ({L}STATE)
    kcrypt_wipe_range 0, 31
    kcrypt_return
.endm

.macro kcrypt_forget_ctr_hashed
    .irp name, hash_term, hash_vector, final_pass, ctr_hashed
        .purgem kcrypt_\name
    .endr
.endm
