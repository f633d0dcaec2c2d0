// GCM's counter blocks. It builds on rounds.s.
//
// Without masks, COUNTER has the next blocks, byte-reversed, so that each lane's first word is its
// count. With masks it has sixteen counts instead, which are blended into NONCE_BLOCK. That takes
// 14 operations for eight vectors rather than 24. Either way a 32-bit addition wraps as GCM's
// counter does, with no branch.

{M}secret {L}COUNTER, 15
// TAG_MASK is the encryption of the block that counts 1. It takes over from a counter in the tail.
.if {L}HAS_MASKS
    {M}secret {L}NONCE_BLOCK, 16        // with the whitening key added
    {M}secret {L}TAG_MASK, 16
.else
    {M}secret {L}TAG_MASK, 15
.endif

// Readies the blend.
//   Takes:    `blocks`: a counter block in every lane
//   Gives:    NONCE_BLOCK, and %k2 to select the counts
//   Clobbers: %rax
.macro {M}set_nonce_block blocks
    {M}broadcast {aes}({L}KEY), {L}NONCE_BLOCK
    {M}xor \blocks, {L}NONCE_BLOCK, {L}NONCE_BLOCK
    mov $0x8888, %eax
    kmovw %eax, %k2
.endm

// Starts the counter at 2. The nonce has usually just been written in pieces, so a wide load would
// be a store-forwarding stall.
//   Takes:    12 bytes at `nonce`
//   Gives:    COUNTER; with masks, NONCE_BLOCK and %k2
//   Clobbers: A, B, T, %rax
.macro {M}counter_from_nonce nonce
    .if {L}VL == 16
        {M}insn movd, (\nonce), {L}A
        {M}insn movd, 4(\nonce), {L}B
        {M}insn movd, 8(\nonce), {L}T
    .else
        vpbroadcastd (\nonce), {L}A
        vpbroadcastd 4(\nonce), {L}B
        vpbroadcastd 8(\nonce), {L}T
    .endif
    {M}op punpckldq, {L}B, {L}A, {L}A
    .if {L}HAS_MASKS
        vpunpckldq {gcm}+{big_endian_one}(%rip), {L}T, {L}T
        vpunpcklqdq {L}T, {L}A, {L}A
        {M}set_nonce_block {L}A
        {M}move {gcm}+{sixteen_from_two}(%rip), {L}COUNTER
    .else
        {M}op punpckldq, {gcm}+{big_endian_from_two}(%rip), {L}T, {L}T
        {M}op punpcklqdq, {L}T, {L}A, {L}A
        {M}reverse {L}A, {L}COUNTER
    .endif
.endm

// Starts the counter at the block at `base`, and moves that block on.
//   Takes:    %eax: by how many
//   Gives:    COUNTER; with masks, NONCE_BLOCK and %k2
//   Clobbers: A, B, %rax
.macro {M}counter_from_block base
    {M}load_halves \base, {L}B_X
    {M}reverse {L}B, {L}COUNTER
    {M}insn movd, %eax, {L}A_X
    {M}op paddd, {L}COUNTER_X, {L}A_X, {L}A_X
    {M}reverse {L}A, {L}A
    {M}insn movdqu, {L}A_X, (\base)
    .if {L}VL == 32
        {M}spread {L}COUNTER
        vpaddd {gcm}+{lane_numbers}(%rip), {L}COUNTER, {L}COUNTER
    .elseif {L}HAS_MASKS
        {M}spread {L}B
        {M}set_nonce_block {L}B
        vpbroadcastd {L}COUNTER_X, {L}COUNTER
        vpaddd {gcm}+{sixteen_from_zero}(%rip), {L}COUNTER, {L}COUNTER
    .endif
.endm

// Makes the next counter blocks, with the whitening key added.
//   Takes:    `with_mask`: these are the last, and TAG_MASK starts too
//   Gives:    the `states`, if any; COUNTER past them
//   Clobbers: T or ROUND_KEY
.if {L}HAS_MASKS
    .macro {M}counter_blocks states, with_mask
        .set {L}NTH, 0
        .ifnb \states
            .irpc i, \states
                .if {L}NTH % 4 == 0
                    {M}reverse {L}COUNTER, {L}T
                    vpaddd {gcm}+{sixteen}(%rip){{1to16}}, {L}COUNTER, {L}COUNTER
                    vpxord {aes}+12({L}KEY){{1to16}}, {L}T, {L}T
                .endif
                {M}move {L}NONCE_BLOCK, {L}V\i
                vpshufd $0x55*(3-{L}NTH%4), {L}T, {L}V\i{{%k2}}
                .set {L}NTH, {L}NTH + 1
            .endr
        .endif
    .endm
.else
    .macro {M}counter_blocks states, with_mask
        {M}broadcast {aes}({L}KEY), {L}ROUND_KEY
        .ifnb \states
            .irpc i, \states
                {M}reverse {L}COUNTER, {L}V\i
                {M}op paddd, {gcm}+{steps}+32*({L}LANES-1)(%rip), {L}COUNTER, {L}COUNTER
                {M}xor {L}ROUND_KEY, {L}V\i, {L}V\i
            .endr
        .endif
        .if \with_mask
            {M}op_imm pblendw, 0x03, {gcm}+{steps}(%rip), {L}TAG_MASK_X, {L}TAG_MASK_X
            {M}reverse {L}TAG_MASK, {L}TAG_MASK
            {M}xor {L}ROUND_KEY, {L}TAG_MASK, {L}TAG_MASK
        .endif
    .endm
.endif
