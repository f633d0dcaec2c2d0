// The hash's part of a GCM key. It builds on rounds.s and on powers.s, which has the register map.
//
// GHASH under the key AES(0) is POLYVAL under that block reversed, times x (RFC 8452, appendix A).

// void init(Key *key)
// Derives the hash's tables from the round keys, which are set.
.macro {M}gcm_init
    {M}broadcast {aes}({L}KEY), {L}V7
    {M}encrypt_v7
    // H is that block reversed, times x: shifted up a bit, plus the modulus if a bit fell out.
    {M}reverse {L}V7, {L}V7
    {M}insn pshufd, $(0xd3), {L}V7, {L}T // the top word of each half, where its carry lands
    {M}op psrad, $(31), {L}T, {L}T
    {M}op paddq, {L}V7, {L}V7, {L}V7
    {M}and {gcm}+{carries}(%rip), {L}T, {L}T
    {M}xor {L}T, {L}V7, {L}V7
    {M}write_powers

    // A tail of eight vectors has the AAD before it and the lengths after: two powers more.
    {M}multiply {L}V3, {L}B, {L}A
    {M}move {L}A, {powers}-{L}VL({L}KEY)
    .if {L}VL == 16
        {M}multiply {L}V2, {L}B, {L}A
        {M}move {L}A, {powers}-2*{L}VL({L}KEY)
    .endif
    .if {L}REGISTERS == 16              // see groups.s
        {M}xor_halves {L}V0, {L}V1, {L}V0
        {M}xor_halves {L}V2, {L}V3, {L}V2
        {M}xor_halves {L}V4, {L}V5, {L}V4
        {M}xor_halves {L}V6, {L}V7, {L}V6
        .irp i, 0,2,4,6
            {M}move {L}V\i, {xored_halves}+\i/2*{L}VL({L}KEY)
        .endr
    .endif
    {M}wipe {L}SECRETS
    {M}return
.endm
