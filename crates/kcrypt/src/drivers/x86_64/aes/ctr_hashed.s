// A little-endian counter mode fused with POLYVAL of its output. It builds on ctr.s and field.s.
//
// Each pass hashes the one before it between its rounds.

{M}require ({L}REGISTERS==32&&{L}HAS_MASKS), "fusing the hash needs 32 registers and masks"

.set {L}POWERS, %r10
.set {L}STATE, %r11                     // the hash's address
// The sum takes the registers of ROUND_KEY and FINAL, which only `passes` uses.
{M}name_field_registers low=8, middle=9, t=10, high=11, a=16, b=17, u=18

.set {L}BIG_ENDIAN, 0
.set {L}REVERSED, 0

// Adds a pass's vector `i` to the sum, and after the last reduces that into HASH.
//   Takes:    the vector in `text`, and its powers in B
//   Clobbers: `text`, T, U
.macro {M}hash_term i, text
    .if \i == 0
        {M}xor {L}HASH, \text, \text
    .endif
    {M}product \text, {L}B, (\i==0)
    .if \i == 7
        {M}reduce
    .endif
.endm

// The same for vector `i` of the pass before DST.
//   Clobbers: A, B, T, U
.macro {M}hash_vector i
    {M}move \i*{L}VL-{L}PASS({L}DST), {L}A
    {M}move \i*{L}VL({L}POWERS), {L}B
    {M}hash_term \i, {L}A
.endm

// Runs the last pass, and hashes its output from the registers. Only its eighth vector may be
// partial. That suits HCTR2, which takes one block off a sector.
//   Takes:    LEN bytes at SRC
//   Gives:    HASH, of the whole text
//   Clobbers: SRC, DST, LEN, POWERS, %rax, %k1, %k3, V0 to V7, A, B, T, U
.macro {M}final_pass
    sub $(7*{L}VL), {L}LEN
    {M}byte_mask {L}LEN, %k1, %rax
    .irp i, 0,1,2,3,4,5,6,7
        {M}mode_input \i, , {L}V\i
    .endr
    {M}each_round 0, {M}full_round
    .irp i, 0,1,2,3,4,5,6
        {M}mode_output \i, \i*{L}VL({L}SRC), {L}V\i
        {M}move {L}V\i, \i*{L}VL({L}DST)
    .endr
    add $(7*{L}VL), {L}SRC
    add $(7*{L}VL), {L}DST
    {M}load_masked {L}SRC, {L}LEN, {L}A, {L}T, {L}U
    {M}mode_output 7, {L}A, {L}V7
    {M}move {L}V7, {L}A
    {M}store_masked {L}A, {L}DST, {L}LEN, {L}T, {L}U
    vmovdqu8 {L}V7, {L}V7{{%k1}}{{z}}

    // Fewer blocks line up with the end of the table.
    add $(15), {L}LEN
    and $-16, {L}LEN
    {M}byte_mask {L}LEN, %k1, %rax
    sub {L}LEN, {L}POWERS
    .irp i, 0,1,2,3,4,5,6
        {M}move (\i+1)*{L}VL({L}POWERS), {L}B
        {M}hash_term \i, {L}V\i
    .endr
    vmovdqu8 8*{L}VL({L}POWERS), {L}B{{%k1}}{{z}}
    {M}hash_term 7, {L}V7
.endm

// void ctr_hashed(const RoundKeys *keys, const u8 *src, u8 *dst, usize len, const Block *counter,
//                 const Block *mask, const Block powers[32], Block *hash)
// `len` is two or more full passes, less up to 63 bytes.
.macro {M}ctr_hashed
    mov 8(%rsp), {L}POWERS
    mov 16(%rsp), {L}STATE
    {M}start_counter
    {M}hold_keys
    {M}load_halves {L}STATE, {L}HASH_X
    {M}full_pass
    sub ${L}PASS, {L}LEN
    .set {L}HASHED, 1
    cmp ${L}PASS, {L}LEN
    jbe {L}final_pass\@
    .p2align 4
{L}pass\@:
    {M}full_pass
    sub ${L}PASS, {L}LEN
    cmp ${L}PASS, {L}LEN
    ja {L}pass\@
{L}final_pass\@:
    {M}final_pass
    vmovdqu {L}HASH_X, ({L}STATE)
    {M}wipe ({L}SECRETS|{L}HELD_KEYS)
    {M}return
.endm
