// Short GCM messages side by side, in 16 registers and without masks. It builds on field.s,
// absorb.s and key_sizes.s.
//
// A pass encrypts the counter blocks of as many messages as fill eight vectors, and their tag
// masks. Each message is then finished in turn, from the first of those vectors.

{M}require ({L}VL<64), "a width of 64 has lanes of its own"

.set {L}REVERSED, 1
.set {L}GROUP, 8*{L}VL
.set {L}VECTORS, 64 / {L}VL             // of a message
.set {L}WAYS, 8 / {L}VECTORS            // the messages in a pass

.set {L}KEYS, %rdi                      // KEY, as key_sizes.s names it
.set {L}POWERS, %rdi                    // once the AAD is hashed: that of the text's first block
.set {L}JOB, %rsi
.set {L}COUNT, %rdx                     // the messages that are left
.set {L}SRC, %r8
.set {L}DST, %r9
.set {L}LEN, %r10
.set {L}TAG, %r11

{M}name_states 01234567
{M}secret {L}FINAL, 15                  // the key stream of a partial vector

// During a pass, each message's tag mask.
.set {L}MASK0, {L}LOW_X
.set {L}MASK1, {L}MIDDLE_X
.set {L}MASK2, {L}HIGH_X
.set {L}MASK3, {L}A_X
// Under one key, a width of 32 packs them in pairs.
.set {L}PAIR1, {L}LOW
.set {L}PAIR3, {L}HIGH

// Invokes `step p, states, arguments` for each message of a pass, with the digits of its vectors.
.macro {M}each_message step, arguments:vararg
    .if {L}WAYS == 2
        \step 0, 0123, \arguments
        \step 1, 4567, \arguments
    .else
        \step 0, 01, \arguments
        \step 1, 23, \arguments
        \step 2, 45, \arguments
        \step 3, 67, \arguments
    .endif
.endm

// Loads a round key for message p, unless it is the one that the message before had.
//   Gives:    U
//   Clobbers: %rax
.macro {M}round_key p, slot
    .if !{L}ONE_KEY
        mov \p*{job}+{key}({L}JOB), %rax
        {M}broadcast {aes}+16*\slot(%rax), {L}U
    .elseif \p == 0
        {M}broadcast {aes}+16*\slot({L}KEY), {L}U
    .endif
.endm

// Makes a message's counter blocks, with the whitening key added.
//   Clobbers: B, T, U, %rax
.macro {M}counter_blocks p, states, unused
    {M}round_key \p, 0
    lea \p*{job}+{first_counter}({L}JOB), %rax
    {M}load_halves %rax, {L}B_X
    {M}op pxor, {L}U_X, {L}B_X, {L}B_X
    .if {L}PAIRS && \p % 2
        vinserti128 $1, {L}B_X, {L}PAIR\p, {L}PAIR\p
    .else
        {M}insn movdqa, {L}B_X, {L}MASK\p
    .endif
    {M}spread {L}B
    .irpc i, \states
        {M}xor {counts}+(\i-\p*{L}VECTORS)*{L}VL(%rip), {L}B, {L}V\i
    .endr
.endm

// One round on them.
.macro {M}message_round p, states, slot, insn
    {M}round_key \p, \slot
    {M}op_each \insn, {L}U, \states
    .if !{L}PAIRS
        {M}op \insn, {L}U_X, {L}MASK\p, {L}MASK\p
    .elseif \p % 2
        {M}op \insn, {L}U, {L}PAIR\p, {L}PAIR\p
    .endif
.endm

.macro {M}round_of_all slot, insn
    {M}each_message {M}message_round, \slot, \insn
.endm

// Leaves a message's tag mask where its tag will be.
.macro {M}store_mask p, states, unused
    .if !{L}PAIRS
        {M}insn movdqu, {L}MASK\p, 16*\p({L}TAG)
    .elseif \p % 2
        {M}move {L}PAIR\p, 16*(\p-1)({L}TAG)
    .endif
.endm

// Starts the sum with the AAD and the lengths.
//   Takes:    KEY
//   Gives:    the sum, POWERS, LEN
//   Clobbers: SRC, A, B, T, U, %rax, %rcx
.macro {M}start_short_sum
    mov {aad}({L}JOB), {L}SRC
    mov {aad_len}({L}JOB), %rcx
    {M}zero {L}A
    test $(15), %cl
    jz {L}none_or_whole\@
    {M}load_partial {L}SRC, {L}A_X
    jmp {L}loaded\@
{L}none_or_whole\@:
    jrcxz {L}loaded\@
    {M}load_halves {L}SRC, {L}A_X
{L}loaded\@:
    {M}op pshufb, {field}+{reverse}(%rip), {L}A_X, {L}A_X
    {M}insn movq, {len}({L}JOB), {L}FINAL_X
    {M}op movhps, {aad_len}({L}JOB), {L}FINAL_X, {L}FINAL_X
    {M}op psllq, $(3), {L}FINAL_X, {L}FINAL_X
    mov {len}({L}JOB), {L}LEN
    mov {L}LEN, %rax
    neg %rax
    and $-16, %rax
    {M}insn movdqa, {powers}+{L}GROUP-32({L}KEY,%rax), {L}B_X
    .if {L}VL == 32
        vinserti128 $(1), {L}FINAL_X, {L}A, {L}A
        vinserti128 $(1), {powers}+{L}GROUP-16({L}KEY), {L}B, {L}B
    .endif
    {M}product {L}A, {L}B, 1
    .if {L}VL == 16
        {M}insn movdqa, {powers}+{L}GROUP-16({L}KEY), {L}B
        {M}product {L}FINAL, {L}B
    .endif
    lea {powers}+{L}GROUP-16({L}KEY,%rax), {L}POWERS
.endm

// Adds the ciphertext in `block` to the sum, under the power at `offset`.
//   Clobbers: `block`, B, T, U
.macro {M}hash_vector block, offset
    {M}move \offset({L}POWERS), {L}B
    {M}reverse \block, \block
    {M}product \block, {L}B
.endm

// Runs a text's last LEN % VL bytes, which are not none.
//   Takes:    their key stream in FINAL
//   Clobbers: SRC, DST, LEN, POWERS, FINAL, A, B, T, U, %rax, %rcx
.macro {M}partial_vector
    mov {L}LEN, %rax
    and $-{L}VL, %rax
    add %rax, {L}SRC
    add %rax, {L}DST
    add %rax, {L}POWERS
    sub %rax, {L}LEN
    {M}load_last {L}SRC, {L}LEN
    {M}xor {L}A, {L}FINAL, {L}FINAL
    .if {L}ENCRYPT
        lea {gcm}+{ones_then_zeros}+32(%rip), %rax
        sub {L}LEN, %rax
        {M}move (%rax), {L}A
        {M}and {L}FINAL, {L}A, {L}A
    .endif
    {M}store_last {L}FINAL, {L}DST, {L}LEN
    {M}hash_vector {L}A, 0
.endm

// void lanes(const Key *key, const ShortMessage jobs[8], usize count, Block tags[8])
// As in lanes.s.
.macro {M}lanes one_key, encrypt
    .set {L}ONE_KEY, \one_key
    .set {L}ENCRYPT, \encrypt
    .set {L}PAIRS, {L}ONE_KEY && {L}VL == 32
    mov %rcx, {L}TAG
    dec {L}COUNT
    shl $3, {L}COUNT                    // its low bits count a pass's messages
{L}pass\@:
    mov {key}({L}JOB), {L}KEY
    {M}each_message {M}counter_blocks
    {M}each_round {aes}, {M}round_of_all, aesenc
    {M}round_of_all 14, aesenclast
    {M}each_message {M}store_mask
    or ${L}WAYS, {L}COUNT
{L}message\@:
    mov {key}({L}JOB), {L}KEY
    {M}start_short_sum
    mov {src}({L}JOB), {L}SRC
    mov {dst}({L}JOB), {L}DST
    .irpc i, 0123
        .if \i < {L}VECTORS
            {M}move {L}V\i, {L}FINAL
            cmp $(\i+1)*{L}VL, {L}LEN
            jb {L}partial\@
            {M}move \i*{L}VL({L}SRC), {L}A
            {M}xor {L}A, {L}V\i, {L}V\i
            {M}move {L}V\i, \i*{L}VL({L}DST)
            .if {L}ENCRYPT
                {M}hash_vector {L}V\i, \i*{L}VL
            .else
                {M}hash_vector {L}A, \i*{L}VL
            .endif
        .endif
    .endr
{L}summed\@:
    {M}reduce
    {M}op pshufb, {field}+{reverse}(%rip), {L}HASH_X, {L}HASH_X
    {M}insn movdqu, ({L}TAG), {L}A_X
    {M}op pxor, {L}A_X, {L}HASH_X, {L}HASH_X
    {M}insn movdqu, {L}HASH_X, ({L}TAG)
    add $16, {L}TAG
    add ${job}, {L}JOB
    sub $9, {L}COUNT
    jb {L}done\@
    test $7, {L}COUNT
    jz {L}pass\@
    .if {L}WAYS == 2
        {M}move {L}V4, {L}V0
        {M}move {L}V5, {L}V1
        {M}move {L}V6, {L}V2
        {M}move {L}V7, {L}V3
    .else
        {M}move {L}V2, {L}V0
        {M}move {L}V3, {L}V1
        {M}move {L}V4, {L}V2
        {M}move {L}V5, {L}V3
        {M}move {L}V6, {L}V4
        {M}move {L}V7, {L}V5
    .endif
    jmp {L}message\@
{L}partial\@:
    test ${L}VL-1, {L}LEN
    jz {L}summed\@
    {M}partial_vector
    jmp {L}summed\@
{L}done\@:
    xor %eax, %eax
    {M}wipe {L}SECRETS
    {M}return
.endm
