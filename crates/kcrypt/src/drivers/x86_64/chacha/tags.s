// The tags of several ChaCha20-Poly1305 messages, from their keys. It builds on ifma.s.
//
// With IFMA each of eight lanes has a message, and runs Horner's rule in its own r. That needs no
// table of powers and no sum over the lanes. `ifma_unpack` gives the lanes their order.
// `tags_in_turn` hashes one message after another instead, on frame.s's register map.

// void tags_in_turn(const Hashes *hashes, KeyThenTag keys[8])
// There is at least one message.
.macro {M}tags_in_turn
    .set {L}HASHES, %rsi                // moves on by a lane at a time
    .set {L}KEY, %r9
    .set {L}MESSAGES, %r8               // that are left
    {M}chacha_enter
    mov     %rsi, {L}KEY
    mov     %rdi, {L}HASHES
    mov     {count}({L}HASHES), {L}MESSAGES
{L}message\@:
    .if {L}VL == 64
        vmovdqu ({L}KEY), {L}ROW_A0_Y
    .else
        {M}move ({L}KEY), {L}ROW_A0_X
        {M}move 16({L}KEY), {L}ROW_B0_X
    .endif
    {M}poly_start
    .irp string, 0, {strings}
        mov     \string+{starts}({L}HASHES), {L}UNHASHED
        mov     \string+{lens}({L}HASHES), {L}COUNT
        call    {absorb}
    .endr
    {M}poly_block {lens}({L}HASHES), {strings}+{lens}({L}HASHES)
    {M}poly_finish {L}KEY
    add     $(8), {L}HASHES
    add     $(32), {L}KEY
    dec     {L}MESSAGES
    jnz     {L}message\@
    {M}chacha_leave
.endm

// Names the registers of `tags_in_lanes`. FACTOR is each lane's r, and POWERS its r^2.
.macro {M}tags_name_registers
    .set {L}STRINGS, %rdi               // the AADs, and then the ciphertexts
    .set {L}KEYS, %rsi
    .set {L}WHOLE, %rdx                 // the bytes that every ciphertext has, in whole vectors
    .set {L}OFFSET, %rcx
    .set {L}START, %r8
    .set {L}BYTES, %r9
    .set {L}TEXTS, %r10
    {M}name_states 01234567             // 64 bytes of each lane's string
    {M}secret {L}FACTOR1_20, 8
    {M}secret {L}FACTOR2_20, 9
    {M}secret {L}POWERS1_20, 10
    {M}secret {L}POWERS2_20, 11
    {M}secret {L}BLOCK0, 12
    {M}secret {L}BLOCK1, 13
    {M}secret {L}BLOCK2, 14
    {M}public {L}LEFT, 15               // each lane's bytes from the block in hand on
.endm

// Loads half of each key: r at an `order` of 0x88, and s at 0xdd.
//   Gives:    the low words in `low`, and the high ones in `high`
//   Clobbers: V0, V1
.macro {M}tags_load_keys order, low, high
    vmovdqu64 ({L}KEYS), {L}V0
    vmovdqu64 128({L}KEYS), {L}V1
    vshufi64x2 $\order, 64({L}KEYS), {L}V0, {L}V0
    vshufi64x2 $\order, 192({L}KEYS), {L}V1, {L}V1
    vpunpcklqdq {L}V1, {L}V0, \low
    vpunpckhqdq {L}V1, {L}V0, \high
.endm

// Loads the lengths at `base` in the lanes' order.
.macro {M}tags_load_lengths base, out
    vmovdqa64 {constants}+{lane_blocks}(%rip), \out
    vpermq  \base, \out, \out
.endm

// Turns four blocks of each of four messages into one block of all four in each register.
//   Clobbers: the sums
.macro {M}tags_transpose a, b, c, d
    vshufi32x4 $0x44, \b, \a, {L}LOW0
    vshufi32x4 $0x44, \d, \c, {L}LOW1
    vshufi32x4 $0xee, \b, \a, {L}HIGH0
    vshufi32x4 $0xee, \d, \c, {L}HIGH1
    vshufi32x4 $0x88, {L}LOW1, {L}LOW0, \a
    vshufi32x4 $0xdd, {L}LOW1, {L}LOW0, \b
    vshufi32x4 $0x88, {L}HIGH1, {L}HIGH0, \c
    vshufi32x4 $0xdd, {L}HIGH1, {L}HIGH0, \d
.endm

// Splits a block of each message into limbs.
//   Takes:    those of four in `first`, and of the other four in `rest`
//   Gives:    `x`, with 2^128 added
//   Clobbers: HIGH0
.macro {M}tags_unpack first, rest, x
    vmovdqa64 \first, \x\()2
    {M}ifma_unpack \rest, \x\()0, \x\()1, \x\()2
.endm

// hash = hash r^2 + BLOCK r + LOW: one chain of carries for two blocks.
//   Clobbers: the sums
.macro {M}tags_double_step
    {M}ifma_clear {L}HIGH0, {L}HIGH1, {L}HIGH2
    {M}ifma_multiply {L}BLOCK, {L}FACTOR0, {L}FACTOR1, {L}FACTOR2, {L}FACTOR1_20, {L}FACTOR2_20
    {M}ifma_multiply {L}HORNER, {L}POWERS0, {L}POWERS1, {L}POWERS2, {L}POWERS1_20, {L}POWERS2_20
    {M}ifma_carry {L}HORNER
.endm

// Hashes two blocks of each message.
//   Clobbers: BLOCK, the sums
.macro {M}tags_two_steps first, first_rest, second, second_rest
    {M}tags_unpack \first, \first_rest, {L}BLOCK
    {M}tags_unpack \second, \second_rest, {L}LOW
    {M}tags_double_step
.endm

// Hashes the first WHOLE bytes of each string.
//   Gives:    OFFSET past them
//   Clobbers: V0 to V7, BLOCK, the sums, START
.macro {M}tags_whole_vectors
    .p2align 4
{L}vectors\@:
    .irpc i, 01234567
        mov     {starts}+8*\i({L}STRINGS), {L}START
        vmovdqu64 ({L}START,{L}OFFSET), {L}V\i
    .endr
    {M}tags_transpose {L}V0, {L}V1, {L}V2, {L}V3
    {M}tags_transpose {L}V4, {L}V5, {L}V6, {L}V7
    {M}tags_two_steps {L}V0, {L}V4, {L}V1, {L}V5
    {M}tags_two_steps {L}V2, {L}V6, {L}V3, {L}V7
    add     $(64), {L}OFFSET
    cmp     {L}WHOLE, {L}OFFSET
    jb      {L}vectors\@
.endm

// Loads up to 64 bytes of string `i`, from OFFSET on. If none is left it loads something harmless.
//   Gives:    Vi, padded with zeros
//   Clobbers: START, BYTES, %rax, %k1, %k3, the sums
.macro {M}tags_load_rest i
    mov     {starts}+8*\i({L}STRINGS), {L}START
    mov     {lens}+8*\i({L}STRINGS), {L}BYTES
    add     {L}OFFSET, {L}START
    sub     {L}OFFSET, {L}BYTES
    cmovbe  {L}KEYS, {L}START
    mov     $64, %eax
    cmovbe  %rax, {L}BYTES
    cmp     %rax, {L}BYTES
    cmova   %rax, {L}BYTES
    {M}byte_mask {L}BYTES, %k1, %rax
    {M}load_masked {L}START, {L}BYTES, {L}V\i, {L}LOW0, {L}LOW1
.endm

// Jumps to `done` if no lane has a block left.
//   Gives:    those that have in %k2
//   Clobbers: HIGH0
.macro {M}tags_find_busy done
    {M}zero {L}HIGH0
    vpcmpgtq {L}HIGH0, {L}LEFT, %k2
    kortestw %k2, %k2
    jz      \done
.endm

// Hashes a block in the lanes of %k2, and goes on as `tags_find_busy`.
.macro {M}tags_busy_step first, rest, done
    {M}tags_unpack \first, \rest, {L}LOW
    {M}ifma_clear {L}HIGH0, {L}HIGH1, {L}HIGH2
    {M}ifma_multiply {L}HORNER, {L}FACTOR0, {L}FACTOR1, {L}FACTOR2, {L}FACTOR1_20, {L}FACTOR2_20
    {M}ifma_carry {L}HORNER, {{%k2}}
    vpsubq  {constants}+{block_len}(%rip){{1to8}}, {L}LEFT, {L}LEFT
    {M}tags_find_busy \done
.endm

// Hashes each string from OFFSET to its end.
//   Clobbers: OFFSET, START, BYTES, %rax, %k1 to %k3, V0 to V7, LEFT, the sums
.macro {M}tags_rest
    {M}tags_load_lengths {lens}({L}STRINGS), {L}LEFT
    vpbroadcastq {L}OFFSET, {L}HIGH0
    vpsubq  {L}HIGH0, {L}LEFT, {L}LEFT
    {M}tags_find_busy {L}hashed\@
{L}vectors\@:
    .irpc i, 01234567
        {M}tags_load_rest \i
    .endr
    add     $(64), {L}OFFSET
    {M}tags_transpose {L}V0, {L}V1, {L}V2, {L}V3
    {M}tags_transpose {L}V4, {L}V5, {L}V6, {L}V7
    {M}tags_busy_step {L}V0, {L}V4, {L}hashed\@
    {M}tags_busy_step {L}V1, {L}V5, {L}hashed\@
    {M}tags_busy_step {L}V2, {L}V6, {L}hashed\@
    {M}tags_busy_step {L}V3, {L}V7, {L}hashed\@
    jmp     {L}vectors\@
{L}hashed\@:
.endm

// Moves the bits above 44 from the first limb of HORNER to the second, and from that to the third.
//   Clobbers: HIGH0
.macro {M}tags_settle
    vpsrlq  $(44), {L}HORNER0, {L}HIGH0
    vpandq  {L}MASK44, {L}HORNER0, {L}HORNER0
    vpaddq  {L}HIGH0, {L}HORNER1, {L}HORNER1
    vpsrlq  $(44), {L}HORNER1, {L}HIGH0
    vpandq  {L}MASK44, {L}HORNER1, {L}HORNER1
    vpaddq  {L}HIGH0, {L}HORNER2, {L}HORNER2
.endm

// Writes (h mod 2^130 - 5) + s over each r. The hash is below twice the modulus, so it is either
// the remainder already or h + 5 reaches 2^130.
//   Clobbers: HORNER, BLOCK, V0, V1, the sums
.macro {M}tags_finish
    vpaddq  {constants}+{five}(%rip){{1to8}}, {L}HORNER0, {L}LOW0
    .irp limb, 1, 2
        vpsrlq  $(44), {L}LOW0, {L}LOW0
        vpaddq  {L}HORNER\limb, {L}LOW0, {L}LOW0
    .endr
    vpsrlq  $(42), {L}LOW0, {L}LOW0
    {M}tags_load_keys 0xdd, {L}BLOCK0, {L}BLOCK1
    {M}ifma_split {L}BLOCK0, {L}BLOCK1, {L}BLOCK2
    .irp limb, 0, 1, 2
        vpaddq  {L}BLOCK\limb, {L}HORNER\limb, {L}HORNER\limb
    .endr
    vpmadd52luq {constants}+{five}(%rip){{1to8}}, {L}LOW0, {L}HORNER0
    {M}tags_settle
    vpsllq  $(44), {L}HORNER1, {L}LOW0
    vpsrlq  $(20), {L}HORNER1, {L}LOW1
    vpsllq  $(24), {L}HORNER2, {L}HORNER2
    vporq   {L}HORNER0, {L}LOW0, {L}LOW0
    vporq   {L}HORNER2, {L}LOW1, {L}LOW1
    vpunpcklqdq {L}LOW1, {L}LOW0, {L}V0
    vpunpckhqdq {L}LOW1, {L}LOW0, {L}V1
    .irpc lane, 0123
        vextracti32x4 $(\lane), {L}V0, 32*\lane({L}KEYS)
        vextracti32x4 $(\lane), {L}V1, 128+32*\lane({L}KEYS)
    .endr
.endm

// void tags_in_lanes(const Strings strings[2], KeyThenTag keys[8], usize whole)
// Every lane's ciphertext has at least `whole` bytes, which is a multiple of 64.
.macro {M}tags_in_lanes
    {M}tags_name_registers
    vpbroadcastq {constants}+{mask_44}(%rip), {L}MASK44
    {M}tags_load_keys 0x88, {L}FACTOR0, {L}FACTOR1
    vpandq  {constants}+{clamp}(%rip){{1to8}}, {L}FACTOR0, {L}FACTOR0
    vpandq  {constants}+{clamp}+8(%rip){{1to8}}, {L}FACTOR1, {L}FACTOR1
    {M}ifma_split {L}FACTOR0, {L}FACTOR1, {L}FACTOR2
    {M}ifma_scale {L}FACTOR1_20, {L}FACTOR2_20
    {M}ifma_product {L}FACTOR, {L}FACTOR1_20, {L}FACTOR2_20
    {M}ifma_carry {L}POWERS
    {M}ifma_scale {L}POWERS1_20, {L}POWERS2_20, {L}POWERS
    {M}ifma_clear {L}HORNER0, {L}HORNER1, {L}HORNER2
    lea     {strings}({L}STRINGS), {L}TEXTS
    xor     %ecx, %ecx
{L}rest\@:
    {M}tags_rest
    cmp     {L}TEXTS, {L}STRINGS
    je      {L}lengths\@
    mov     {L}TEXTS, {L}STRINGS
    xor     %ecx, %ecx
    test    {L}WHOLE, {L}WHOLE
    jz      {L}rest\@
    {M}tags_whole_vectors
    jmp     {L}rest\@

{L}lengths\@:
    {M}tags_load_lengths {lens}-{strings}({L}TEXTS), {L}BLOCK0
    {M}tags_load_lengths {lens}({L}TEXTS), {L}BLOCK1
    {M}ifma_split {L}BLOCK0, {L}BLOCK1, {L}BLOCK2
    vporq   {constants}+{block_bit}(%rip){{1to8}}, {L}BLOCK2, {L}BLOCK2
    {M}ifma_clear {L}LOW0, {L}LOW1, {L}LOW2
    {M}tags_double_step
    {M}tags_finish
    {M}wipe {L}SECRETS
    {M}return
.endm
