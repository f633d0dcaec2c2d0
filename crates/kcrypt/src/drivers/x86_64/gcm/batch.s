// Four short GCM messages at once. It builds on field.s.
//
// Each text is one vector, with a sum of its own. What a message needs only a block for (its tag
// mask, AAD, lengths and reduction) is done once for all, message p in lane p.

{M}require ({L}VL==64), "a batch needs a width of 64"
{M}require ({L}HAS_MASKS&&{L}HAS_TERNARY), "a batch needs masks and ternary logic"

.set {L}REVERSED, 1
.set {L}GROUP, 8*{L}VL

.set {L}JOBS, %rsi
.set {L}SRC, %r8                        // of the message in hand
.set {L}DST, %r9
.set {L}LEN, %rdx
.set {L}AAD, %r8                        // when its text is done
.set {L}AAD_LEN, %rdx
.set {L}TAG, %r9                        // when all the texts are done

{M}name_field_registers
{M}name_states 0123                     // each message's key stream
{M}secret {L}TAG_MASKS, 4
{M}secret {L}AADS, 5
{M}secret {L}AAD_POWERS, 6
{M}secret {L}LENGTHS, 7

// Names message p's own sum.
.macro {M}name_sum p, low, middle, high
    {M}secret {L}LOW\p, \low
    {M}secret {L}MIDDLE\p, \middle
    {M}secret {L}HIGH\p, \high
.endm
{M}name_sum 0, 16, 20, 24
{M}name_sum 1, 17, 21, 25
{M}name_sum 2, 18, 22, 26
{M}name_sum 3, 19, 23, 27

// Puts `block`, an xmm register or memory, in lane p of a named register. Lane 0 goes first.
.macro {M}set_lane p, block, name
    .if \p == 0
        vmovdqa64 \block, \name\()_X
    .else
        vinserti32x4 $\p, \block, \name, \name
    .endif
.endm

// One round on the key streams and the tag masks.
//   Clobbers: U
.macro {M}round_of_four insn, slot
    {M}broadcast {aes}+16*\slot({L}KEY), {L}U
    .irp blocks, {L}V0, {L}V1, {L}V2, {L}V3, {L}TAG_MASKS
        \insn {L}U, \blocks, \blocks
    .endr
.endm

// Encrypts every counter block.
//   Gives:    V0 to V3, TAG_MASKS
//   Clobbers: A, B, T, U, %rax
.macro {M}key_streams
    {M}broadcast {aes}({L}KEY), {L}U
    {M}move {counts}+{nonce_bytes}(%rip), {L}B
    .irp p, 0,1,2,3
        // Narrow loads, against a store-forwarding stall: see counter.s.
        mov \p*{job}+{nonce}({L}JOBS), %rax
        vpbroadcastd (%rax), {L}A
        vpunpckldq 4(%rax){{1to16}}, {L}A, {L}A
        vpbroadcastd 8(%rax), {L}T
        vpunpcklqdq {L}T, {L}A, {L}A
        vpternlogd $(0x6a), {L}U, {L}B, {L}A // (A & B) ^ U
        vpxord {counts}+{from_two}(%rip), {L}A, {L}V\p
        {M}set_lane \p, {L}A_X, {L}TAG_MASKS
    .endr
    vpxord {counts}+{one}(%rip), {L}TAG_MASKS, {L}TAG_MASKS
    cmpl $(12), {aes}+{rounds}({L}KEY)
    jb {L}aes128\@
    je {L}aes192\@
    {M}round_of_four vaesenc, 1
    {M}round_of_four vaesenc, 2
{L}aes192\@:
    {M}round_of_four vaesenc, 3
    {M}round_of_four vaesenc, 4
{L}aes128\@:
    .irp slot, 5,6,7,8,9,10,11,12,13
        {M}round_of_four vaesenc, \slot
    .endr
    {M}round_of_four vaesenclast, 14
.endm

// Encrypts or decrypts message p's text.
//   Takes:    its key stream in Vp
//   Gives:    its own sum, and its lane of AADS, AAD_POWERS and LENGTHS
//   Clobbers: SRC, DST, LEN, %rax, %k1, Vp, A, B, T, U
.macro {M}one_message p
    .set {L}JOB, \p * {job}
    mov {L}JOB+{src}({L}JOBS), {L}SRC
    mov {L}JOB+{dst}({L}JOBS), {L}DST
    mov {L}JOB+{len}({L}JOBS), {L}LEN
    {M}byte_mask {L}LEN, %k1, %rax
    vmovdqu8 ({L}SRC), {L}A{{%k1}}{{z}}
    vpxord {L}A, {L}V\p, {L}V\p
    vmovdqu8 {L}V\p, ({L}DST){{%k1}}
    .if {L}ENCRYPT
        vmovdqu8 {L}V\p, {L}A{{%k1}}{{z}}
    .endif
    {M}reverse {L}A, {L}A
    // The last block takes H^2, since the lengths follow it.
    neg {L}LEN
    and $-16, {L}LEN
    {M}move {powers}+{L}GROUP-16({L}KEY,{L}LEN), {L}B
    {M}product {L}A, {L}B, 1, \p
    {M}set_lane \p, "{powers}+{L}GROUP-32({L}KEY,{L}LEN)", {L}AAD_POWERS

    // An empty AAD may point nowhere, and a masked load from there is slow.
    mov {L}JOB+{aad}({L}JOBS), {L}AAD
    mov {L}JOB+{aad_len}({L}JOBS), {L}AAD_LEN
    test {L}AAD_LEN, {L}AAD_LEN
    cmovz {L}KEY, {L}AAD
    {M}byte_mask {L}AAD_LEN, %k1, %rax
    vmovdqu8 ({L}AAD), {L}A_X{{%k1}}{{z}}
    {M}set_lane \p, {L}A_X, {L}AADS
    vmovq {L}JOB+{len}({L}JOBS), {L}A_X
    vmovhps {L}JOB+{aad_len}({L}JOBS), {L}A_X, {L}A_X
    {M}set_lane \p, {L}A_X, {L}LENGTHS
.endm

// Adds the lanes of each of four registers together, those of the pth into lane p of `sum`.
//   Clobbers: `r0`, `r2`, T, U
.macro {M}add_lanes r0, r1, r2, r3, sum
    vshufi64x2 $0x44, \r1, \r0, {L}T
    vshufi64x2 $0xee, \r1, \r0, \r0
    vshufi64x2 $0x44, \r3, \r2, {L}U
    vshufi64x2 $0xee, \r3, \r2, \r2
    vpxord {L}T, \r0, \r0
    vpxord {L}U, \r2, \r2
    vshufi64x2 $0x88, \r2, \r0, {L}T
    vshufi64x2 $0xdd, \r2, \r0, {L}U
    {M}xor3 {L}T, {L}U, \sum
.endm

// void batch(const Key *key, Job jobs[4])
// Encrypts or decrypts each job and writes its tag. Each has at most 16 bytes of AAD, and 1 to 64
// of text.
.macro {M}batch encrypt
    .set {L}ENCRYPT, \encrypt
    {M}key_streams
    .irp p, 0,1,2,3
        {M}one_message \p
    .endr

    {M}reverse {L}AADS, {L}AADS
    {M}product {L}AADS, {L}AAD_POWERS, 1
    vpsllq $3, {L}LENGTHS, {L}LENGTHS
    {M}broadcast {powers}+{L}GROUP-16({L}KEY), {L}B
    {M}product {L}LENGTHS, {L}B
    {M}add_lanes {L}LOW0, {L}LOW1, {L}LOW2, {L}LOW3, {L}LOW
    {M}add_lanes {L}MIDDLE0, {L}MIDDLE1, {L}MIDDLE2, {L}MIDDLE3, {L}MIDDLE
    {M}add_lanes {L}HIGH0, {L}HIGH1, {L}HIGH2, {L}HIGH3, {L}HIGH
    {M}reduce_lanes
    {M}reverse {L}HASH, {L}HASH
    vpxord {L}TAG_MASKS, {L}HASH, {L}HASH
    mov {tag}({L}JOBS), {L}TAG
    vmovdqu {L}HASH_X, ({L}TAG)
    .irp p, 1,2,3
        mov \p*{job}+{tag}({L}JOBS), {L}TAG
        vextracti32x4 $\p, {L}HASH, {L}A_X
        vmovdqu {L}A_X, ({L}TAG)
    .endr
    {M}wipe {L}SECRETS
    {M}return
.endm
