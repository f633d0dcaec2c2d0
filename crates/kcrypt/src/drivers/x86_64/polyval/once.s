// POLYVAL of a few blocks under a key that is used once. It builds on field.s and partial.s.
//
// Each block waits for the one before, but that is sooner done than making powers of the key.

{M}require ({L}VL==16), "one block at a time needs a width of 16"

.set {L}DATA, %rsi
.set {L}LEN, %rdx
.set {L}NEXT_DATA, %r10
.set {L}NEXT_LEN, %r8
.set {L}BLOCK, %r9
{M}name_field_registers low=0, middle=0, high=2, a=3, b=4, t=5, u=6
{M}secret {L}FOLDED, 1                  // the key, divided by x^64

// HASH = (HASH + A) * B. The low half is multiplied by FOLDED instead, so that it lines up with the
// high half's product, and one step of the reduction is left.
//   Clobbers: A, LOW, T, U
.macro {M}hash_block
    {M}xor {L}HASH, {L}A, {L}A
    {M}op_imm pclmulqdq, 0x00, {L}FOLDED, {L}A, {L}LOW
    {M}op_imm pclmulqdq, 0x01, {L}B, {L}A, {L}T
    {M}op_imm pclmulqdq, 0x10, {L}FOLDED, {L}A, {L}HASH
    {M}op_imm pclmulqdq, 0x11, {L}B, {L}A, {L}A
    {M}xor {L}T, {L}LOW, {L}LOW
    {M}xor {L}A, {L}HASH, {L}HASH
    {M}add_folded {L}LOW, {L}HASH
.endm

// sum += x / x^64
//   Clobbers: T, U
.macro {M}add_folded x, sum
    {M}op_imm pclmulqdq, 0x00, {field}+{modulus}(%rip), \x, {L}T
    {M}insn pshufd, $0x4e, \x, {L}U
    {M}xor3 {L}U, {L}T, \sum
.endm

// void hash_once(const Block *key, const u8 *first, usize first_len, const u8 *second,
//                usize second_len, Block *block)
// Hashes the two parts, each padded with zeros, and then `block`, which the hash replaces.
.macro {M}hash_once
    mov %rcx, {L}NEXT_DATA
    {M}load_halves {L}KEY, {L}B
    {M}zero {L}HASH, {L}FOLDED
    {M}add_folded {L}B, {L}FOLDED
{L}part\@:
    cmp $(16), {L}LEN
    jb {L}partial\@
{L}whole\@:
    {M}move ({L}DATA), {L}A
    {M}hash_block
    add $(16), {L}DATA
    sub $(16), {L}LEN
    cmp $(16), {L}LEN
    jae {L}whole\@
{L}partial\@:
    mov {L}LEN, %rcx
    test %ecx, %ecx
    jz {L}next_part\@
    {M}load_partial {L}DATA, {L}A
    {M}hash_block
{L}next_part\@:
    mov {L}NEXT_DATA, {L}DATA
    mov {L}NEXT_LEN, {L}LEN
    xor {L}NEXT_LEN, {L}NEXT_LEN
    test {L}LEN, {L}LEN
    jnz {L}part\@

    {M}load_halves {L}BLOCK, {L}A
    {M}hash_block
    {M}move {L}HASH, ({L}BLOCK)
    xor %eax, %eax
    {M}wipe {L}SECRETS
    {M}return
.endm
