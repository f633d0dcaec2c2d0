// The end of a GCM message that came in steps. It builds on field.s and rounds.s.
//
// There is one block to encrypt and one to hash, so only the first lane counts.

.set {L}TAG, %r9
{M}name_states 7                        // the tag's mask
{M}name_field_registers

// void finish(const Key *key, const Block *hash, const Block *first_counter,
//             u64 aad_len, u64 text_len, Block *tag)
// Hashes the lengths, and masks the hash to give the tag.
.macro {M}tag
    {M}load_halves %rdx, {L}V7_X
    {M}op pxor, {aes}({L}KEY), {L}V7_X, {L}V7_X
    {M}encrypt_v7
    {M}load_halves %rsi, {L}HASH_X
    {M}reverse {L}HASH, {L}HASH
    {M}insn movq, %r8, {L}A_X
    {M}op_imm pinsrq, 1, %rcx, {L}A_X, {L}A_X
    {M}op psllq, $(3), {L}A_X, {L}A_X
    {M}xor {L}HASH, {L}A, {L}A
    {M}insn movdqa, {powers}+{L}GROUP-16({L}KEY), {L}B_X
    {M}product {L}A, {L}B, 1
    {M}reduce_lanes
    {M}reverse {L}HASH, {L}HASH
    {M}xor {L}V7, {L}HASH, {L}HASH
    {M}insn movdqu, {L}HASH_X, ({L}TAG)
    {M}wipe {L}SECRETS
    {M}return
.endm
