// Up to eight short GCM messages at once. It builds on field.s and key_sizes.s.
//
// Each text is one vector, with a sum of its own. What a message needs only a block for (its tag
// mask, AAD, lengths and reduction) is done for four at a time, message p in lane p % 4.

{M}require ({L}VL==64), "these lanes need a width of 64"
{M}require ({L}HAS_MASKS&&{L}HAS_TERNARY), "these lanes need masks and ternary logic"

.set {L}REVERSED, 1
.set {L}GROUP, 8*{L}VL

.set {L}KEYS, %rdi                      // KEY, as key_sizes.s names it
.set {L}JOBS, %rsi
.set {L}COUNT, %rdx
.set {L}TAGS, %rcx
.set {L}SRC, %r8                        // of the message in hand
.set {L}DST, %r9
.set {L}LEN, %r10
.set {L}AAD, %r8                        // when its text is done
.set {L}AAD_LEN, %r10

{M}name_field_registers
{M}name_states 01234567                 // each message's key stream
{M}secret {L}MASKS0, 15                 // the tag masks of each four
{M}secret {L}MASKS1, 28
{M}secret {L}AADS, 29
{M}secret {L}AAD_POWERS, 30
{M}secret {L}LENGTHS, 31
{M}secret {L}FIRST_POWERS, 0            // once the first message is done

// Names the sum of the message in `lane`.
.macro {M}name_sum lane, low, middle, high
    {M}secret {L}LOW\lane, \low
    {M}secret {L}MIDDLE\lane, \middle
    {M}secret {L}HIGH\lane, \high
.endm
{M}name_sum 0, 16, 20, 24
{M}name_sum 1, 17, 21, 25
{M}name_sum 2, 18, 22, 26
{M}name_sum 3, 19, 23, 27

// Before the sums, with a key for each message: its tag mask, until that is encrypted.
.macro {M}name_mask p, n
    {M}secret {L}MASK\p, \n
    .set {L}MASK_BLOCK\p, %xmm\n
.endm
{M}name_mask 0, 16
{M}name_mask 1, 17
{M}name_mask 2, 18
{M}name_mask 3, 19
{M}name_mask 4, 20
{M}name_mask 5, 21
{M}name_mask 6, 22
{M}name_mask 7, 23

// Puts `block`, an xmm register or memory, in a lane of a named register. Lane 0 goes first.
.macro {M}set_lane lane, block, name
    .if \lane == 0
        vmovdqa64 \block, \name\()_X
    .else
        vinserti32x4 $\lane, \block, \name, \name
    .endif
.endm

// Puts message p's tag mask, which is in `block`, with its four.
.macro {M}set_mask p, block
    .if \p < 4
        {M}set_lane \p, \block, {L}MASKS0
    .else
        {M}set_lane (\p-4), \block, {L}MASKS1
    .endif
.endm

// Points KEY at message p's, unless they all have one.
.macro {M}use_key p
    .if !{L}ONE_KEY
        mov \p*{job}+{key}({L}JOBS), {L}KEY
    .endif
.endm

// One round on the key streams of `messages`, a digit for each, and on their tag masks.
//   Clobbers: U
.macro {M}round_of_all slot, insn, messages
    .if {L}ONE_KEY
        {M}broadcast {aes}+16*\slot({L}KEY), {L}U
        {M}op_each \insn, {L}U, \messages
        {M}op \insn, {L}U, {L}MASKS0, {L}MASKS0
        .ifnc \messages, 0123
            {M}op \insn, {L}U, {L}MASKS1, {L}MASKS1
        .endif
    .else
        .irpc p, \messages
            {M}use_key \p
            {M}broadcast {aes}+16*\slot({L}KEY), {L}U
            {M}op \insn, {L}U, {L}V\p, {L}V\p
            {M}op \insn, {L}U_X, {L}MASK_BLOCK\p, {L}MASK_BLOCK\p
        .endr
    .endif
.endm

// Makes the counter blocks of `messages`, with the whitening key added.
//   Takes:    the odd words in %k1, and `counts` in B; under one key, its first in U
//   Gives:    Vp, and MASKp or its lane of the masks
//   Clobbers: A, U
.macro {M}counter_blocks messages
    .irpc p, \messages
        .if !{L}ONE_KEY
            {M}use_key \p
            {M}broadcast {aes}({L}KEY), {L}U
        .endif
        // In halves, against a store-forwarding stall.
        vpbroadcastq \p*{job}+{first_counter}({L}JOBS), {L}A
        vpbroadcastq \p*{job}+{first_counter}+8({L}JOBS), {L}A{{%k1}}
        .if {L}ONE_KEY
            vpxord {L}U, {L}A, {L}A
            vpxord {L}B, {L}A, {L}V\p
            {M}set_mask \p, {L}A_X
        .else
            vpxord {L}U, {L}A, {L}MASK\p
            vpxord {L}B, {L}MASK\p, {L}V\p
        .endif
    .endr
.endm

// Encrypts them.
//   Gives:    Vp, and its lane of MASKS0 or MASKS1
//   Clobbers: U, MASKp
.macro {M}key_streams messages
    {M}each_round {aes}, {M}round_of_all, aesenc, \messages
    {M}round_of_all 14, aesenclast, \messages
    .if !{L}ONE_KEY
        .irpc p, \messages
            {M}set_mask \p, {L}MASK_BLOCK\p
        .endr
    .endif
.endm

// Encrypts or decrypts message p's text.
//   Takes:    its key stream in Vp
//   Gives:    its own sum, and its `lane` of AADS, AAD_POWERS, LENGTHS and perhaps FIRST_POWERS
//   Clobbers: SRC, DST, LEN, %rax, %k1, Vp, A, B, T, U
.macro {M}one_message p, lane
    .set {L}JOB, \p * {job}
    {M}use_key \p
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
    {M}product {L}A, {L}B, 1, \lane
    {M}set_lane \lane, "{powers}+{L}GROUP-32({L}KEY,{L}LEN)", {L}AAD_POWERS
    .if !{L}ONE_KEY
        {M}set_lane \lane, "{powers}+{L}GROUP-16({L}KEY)", {L}FIRST_POWERS
    .endif

    // An empty AAD may point nowhere, and a masked load from there is slow.
    mov {L}JOB+{aad}({L}JOBS), {L}AAD
    mov {L}JOB+{aad_len}({L}JOBS), {L}AAD_LEN
    test {L}AAD_LEN, {L}AAD_LEN
    cmovz {L}KEY, {L}AAD
    {M}byte_mask {L}AAD_LEN, %k1, %rax
    .if \lane == 0
        vmovdqu8 ({L}AAD), {L}AADS_X{{%k1}}{{z}}
    .else
        vmovdqu8 ({L}AAD), {L}A_X{{%k1}}{{z}}
        {M}set_lane \lane, {L}A_X, {L}AADS
    .endif
    vmovq {L}JOB+{len}({L}JOBS), {L}A_X
    vmovhps {L}JOB+{aad_len}({L}JOBS), {L}A_X, {L}A_X
    {M}set_lane \lane, {L}A_X, {L}LENGTHS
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

// Runs the four messages `p0` to `p3`, as far as there are any, and writes four tags.
//   Takes:    at least the first; their tag `masks`
.macro {M}four_messages p0, p1, p2, p3, masks
    {M}one_message \p0, 0
    cmp $\p1, {L}COUNT
    je {L}summed\@
    {M}one_message \p1, 1
    cmp $\p2, {L}COUNT
    je {L}summed\@
    {M}one_message \p2, 2
    cmp $\p3, {L}COUNT
    je {L}summed\@
    {M}one_message \p3, 3
{L}summed\@:
    {M}reverse {L}AADS, {L}AADS
    {M}product {L}AADS, {L}AAD_POWERS, 1
    vpsllq $3, {L}LENGTHS, {L}LENGTHS
    .if {L}ONE_KEY
        {M}broadcast {powers}+{L}GROUP-16({L}KEY), {L}FIRST_POWERS
    .endif
    {M}product {L}LENGTHS, {L}FIRST_POWERS
    {M}add_lanes {L}LOW0, {L}LOW1, {L}LOW2, {L}LOW3, {L}LOW
    {M}add_lanes {L}MIDDLE0, {L}MIDDLE1, {L}MIDDLE2, {L}MIDDLE3, {L}MIDDLE
    {M}add_lanes {L}HIGH0, {L}HIGH1, {L}HIGH2, {L}HIGH3, {L}HIGH
    {M}reduce_lanes
    {M}reverse {L}HASH, {L}HASH
    vpxord \masks, {L}HASH, {L}HASH
    {M}move {L}HASH, 16*\p0({L}TAGS)
.endm

// void lanes(const Key *key, const ShortMessage jobs[8], usize count, Block tags[8])
// Encrypts or decrypts the first `count` jobs, at least one, and writes their tags. Each has at most
// 16 bytes of AAD, and 1 to 64 of text. All eight have keys with as many rounds as `key`, which
// with `one_key` is the only one that is used.
.macro {M}lanes one_key, encrypt
    .set {L}ONE_KEY, \one_key
    .set {L}ENCRYPT, \encrypt
    mov $0xaa, %eax
    kmovw %eax, %k1
    {M}move {counts}(%rip), {L}B
    {M}broadcast {aes}({L}KEY), {L}U
    {M}counter_blocks 0123
    cmp $4, {L}COUNT
    jbe {L}few\@
    {M}counter_blocks 4567
    {M}key_streams 01234567
{L}streams_made\@:
    {M}four_messages 0, 1, 2, 3, {L}MASKS0
    cmp $4, {L}COUNT
    jbe {L}done\@
    {M}four_messages 4, 5, 6, 7, {L}MASKS1
{L}done\@:
    {M}wipe {L}SECRETS
    {M}return
{L}few\@:
    {M}key_streams 0123
    jmp {L}streams_made\@
.endm
