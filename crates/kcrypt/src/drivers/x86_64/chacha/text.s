// The entry points that run over a text: ChaCha20 alone, and ChaCha20-Poly1305 (RFC 8439, 2.8).
//
// All begin (key, iv or nonce, src, dst, len). They work forwards, and load each vector before they
// store it, so the destination may lie below the source. Opening hashes a byte before it decrypts
// it. frame.s has the register map.

// The frame's slot for the AAD's address holds that of the `Poly1305` when there is no AAD.
.set {L}poly, {L}aad
// The arguments of a whole message that come on the stack.
.set {L}aad_len, 16
.set {L}tag, 24

// Makes the frame, and moves the arguments to their places.
//   Takes:    the first block's counter and the nonce in xmm0
//   Gives:    SRC, DST; key, aad and iv in the frame
.macro {M}text_enter
    {M}chacha_enter
    mov     %rdi, {L}key(%rbp)
    mov     %r9, {L}aad(%rbp)
    {M}insn movdqu, %xmm0, {L}iv(%rbp)
    mov     %rdx, {L}SRC
    mov     %rcx, {L}DST
    .if {L}FUSED
        movq    $(0), {L}hash_end(%rbp)
    .endif
.endm

// The same, for block 0 under the nonce at %rsi.
.macro {M}text_enter_with_nonce
    {M}insn movq, (%rsi), %xmm0
    {M}insn movd, 8(%rsi), %xmm1
    {M}op punpcklqdq, %xmm1, %xmm0, %xmm0
    {M}op pslldq, $(4), %xmm0, %xmm0
    {M}text_enter
.endm

// CHUNK = min(LEN + `skip`, `most`)
//   Clobbers: %rax
.macro {M}text_choose_chunk skip, most
    lea     \skip({L}LEN), %rax
    mov     $\most, {L}CHUNK
    cmp     {L}CHUNK, %rax
    cmovb   %rax, {L}CHUNK
.endm

// At a width of 32, joins `lane` of `low` and of `high` in SPARE0.
.macro {M}text_join_lanes lane, low, high
    .ifnc \low, {L}ROW_C3
        vperm2i128 $0x20+0x11*\lane, \high, \low, {L}SPARE0
    .else
        .if {L}SPILLS
            vperm2i128 $0x02+0x11*\lane, (%rsp), \high, {L}SPARE0
        .else
            vshufi32x4 $3*\lane, \high, \low, {L}SPARE0
        .endif
    .endif
.endm

// XORs the vector at `offset` of the keystream into the text, or jumps to `partial` with it in
// SPARE0 if CHUNK ends before it does.
//   Takes:    the vector in `whole`, or at a width of 32 in `lane` of `low` and of `high`
//   Clobbers: SPARE0, SPARE1
.macro {M}text_apply_vector offset, whole, lane, low, high, skip, partial
    .if \offset >= \skip
        .ifc \whole, {L}ROW_C3
            .set {L}FROM_SLOT, {L}SPILLS
        .else
            .set {L}FROM_SLOT, 0
        .endif
        .if {L}VL == 32
            {M}text_join_lanes \lane, \low, \high
        .elseif {L}FROM_SLOT
            {M}move (%rsp), {L}SPARE0
        .else
            {M}move \whole, {L}SPARE0
        .endif
        cmp     $\offset+{L}VL, {L}CHUNK
        jb      \partial
        {M}xor_memory \offset-\skip({L}SRC), {L}SPARE0, {L}SPARE0, {L}SPARE1
        {M}move {L}SPARE0, \offset-\skip({L}DST)
    .endif
.endm

// XORs the first CHUNK % VL bytes of SPARE0 into the text.
//   Takes:    the text's offset in %rdx
//   Clobbers: %rax, %rcx, %rdx, %k1, %k3, the spare registers
.macro {M}text_apply_partial
    .if {L}HAS_MASKS && {L}VL == 64
        mov     {L}CHUNK, %rcx
        sub     %rdx, %rcx
        {M}byte_mask %rcx, %k1, %rax
        add     {L}SRC, %rdx
        {M}load_masked %rdx, %rcx, {L}SPARE1, {L}SPARE2, {L}SPARE3
        vpxord  {L}SPARE1, {L}SPARE0, {L}SPARE0
        sub     {L}SRC, %rdx
        add     {L}DST, %rdx
        {M}store_masked {L}SPARE0, %rdx, %rcx, {L}SPARE2, {L}SPARE3
    .else
        .if {L}VL == 32
            test    $(16), {L}CHUNK
            jz      {L}within_lane\@
            vpxor   ({L}SRC,%rdx), {L}SPARE0_X, {L}SPARE1_X
            vmovdqu {L}SPARE1_X, ({L}DST,%rdx)
            vextracti128 $(1), {L}SPARE0, {L}SPARE0_X
            add     $(16), %rdx
{L}within_lane\@:
        .endif
        {M}chacha_apply_bytes {L}SPARE0_X, {L}CHUNK, {L}SRC, {L}DST
    .endif
.endm

// XORs bytes `skip` to CHUNK of the keystream, from at most `sets` sets, into the text.
//   Gives:    SRC, DST and LEN past them, and the zero flag if that is the end
//   Clobbers: CHUNK, and what `text_apply_partial` does
.macro {M}text_apply skip, sets
    .irp set, 0, 1, 2, 3, 4, 5, 6
        .if \set < \sets
            {M}text_apply_vector (4*\set+0)*{L}VL, {L}ROW_A\set, 0, {L}ROW_A\set, {L}ROW_B\set, \skip, {L}partial\@
            {M}text_apply_vector (4*\set+1)*{L}VL, {L}ROW_B\set, 0, {L}ROW_C\set, {L}ROW_D\set, \skip, {L}partial\@
            {M}text_apply_vector (4*\set+2)*{L}VL, {L}ROW_C\set, 1, {L}ROW_A\set, {L}ROW_B\set, \skip, {L}partial\@
            {M}text_apply_vector (4*\set+3)*{L}VL, {L}ROW_D\set, 1, {L}ROW_C\set, {L}ROW_D\set, \skip, {L}partial\@
        .endif
    .endr
{L}partial\@:
    .if \skip
        sub     $\skip, {L}CHUNK
    .endif
    test    ${L}VL-1, {L}CHUNK
    jz      {L}applied\@
    mov     {L}CHUNK, %rdx
    and     $-{L}VL, %rdx
    {M}text_apply_partial
{L}applied\@:
    add     {L}CHUNK, {L}SRC
    add     {L}CHUNK, {L}DST
    sub     {L}CHUNK, {L}LEN
.endm

// Runs the rest of the text. With FUSED each pass hashes the one before when sealing, and its own
// input when opening.
//   Takes:    for sealing, UNHASHED: the ciphertext that is still to be hashed
//   Clobbers: CHUNK, COUNT, UNHASHED, the scratch, every vector register
.macro {M}text_passes seal=0, open=0
    test    {L}LEN, {L}LEN
    jz      {L}finished\@
{L}pass\@:
    {M}text_choose_chunk 0, {L}pass_bytes
    .if {L}FUSED & \seal
        mov     {L}DST, {L}hash_end(%rbp)
    .elseif {L}FUSED & \open
        mov     {L}CHUNK, %rax
        and     $-16, %rax
        add     {L}SRC, %rax
        mov     %rax, {L}hash_end(%rbp)
        mov     {L}SRC, {L}UNHASHED
    .endif
    call    {keystream}
    .if {L}FUSED & \open
        mov     {L}CHUNK, {L}COUNT
        and     $15, {L}COUNT
        jz      {L}hashed\@
        call    {absorb}
{L}hashed\@:
    .endif
    {M}text_apply 0, {L}sets
    jnz     {L}pass\@
{L}finished\@:
    .if \seal
        mov     {L}DST, {L}COUNT
        sub     {L}UNHASHED, {L}COUNT
        call    {absorb}
    .endif
.endm

// Hashes what opening is about to decrypt: `fused_len` bytes, or all of it if passes do not hash.
//   Clobbers: as `absorb`
.macro {M}text_hash_ahead fused_len
    mov     {L}SRC, {L}UNHASHED
    .if {L}FUSED
        mov     \fused_len, {L}COUNT
    .else
        mov     {L}LEN, {L}COUNT
    .endif
    call    {absorb}
.endm

// void xor(const Key *key, const Block *iv, const u8 *src, u8 *dst, usize len)
.macro {M}text_xor
    {M}load_halves %rsi, %xmm0
    {M}text_enter
    {M}text_passes
    {M}chacha_leave
.endm

// void after_key(const Key *key, const u8 nonce[12], const u8 *src, u8 *dst, usize len, u8 poly[32])
// Writes the Poly1305 key, which shares the text's first pass.
.macro {M}text_after_key
    {M}require ({L}VL==64), "the key is taken from one vector"
    {M}text_enter_with_nonce
    {M}text_choose_chunk 64, {L}pass_bytes
    call    {keystream}
    mov     {L}poly(%rbp), %rax
    vmovdqu {L}ROW_A0_Y, (%rax)
    {M}text_apply 64, {L}sets
    {M}text_passes
    {M}chacha_leave
.endm

// void piece(const Key *key, const Block *iv, const u8 *src, u8 *dst, usize len, Poly1305 *poly)
// A piece of a message, whose hash goes on in `poly`.
.macro {M}text_piece seal, open
    {M}load_halves %rsi, %xmm0
    {M}text_enter
    mov     {L}poly(%rbp), {L}POLY
    {M}poly_resume {L}POLY
    .if \seal
        mov     {L}DST, {L}UNHASHED
    .elseif {L}FUSED == 0
        {M}text_hash_ahead
    .endif
    {M}text_passes \seal, \open
    mov     {L}poly(%rbp), {L}POLY
    {M}poly_suspend {L}POLY
    {M}chacha_leave
.endm

// void hash(Poly1305 *poly, const u8 *data, usize len)
.macro {M}text_hash
    {M}chacha_enter
    mov     %rdi, {L}POLY
    {M}poly_resume {L}POLY
    mov     %rsi, {L}UNHASHED
    mov     %rdx, {L}COUNT
    call    {absorb}
    {M}poly_suspend {L}POLY
    {M}chacha_leave
.endm

// void message(const Key *key, const u8 nonce[12], const u8 *src, u8 *dst, usize len,
//              const u8 *aad, usize aad_len, Block *tag)
// The first pass makes block 0, the Poly1305 key, along with the start of the text's keystream.
// Opening holds that in registers while it hashes, so with IFMA it keeps to the lower sixteen.
.macro {M}text_message seal, open
    .if \open & {L}HAS_IFMA
        .set {L}first_sets, 4
    .else
        .set {L}first_sets, {L}sets
    .endif
    {M}text_enter_with_nonce
    mov     {L}LEN, {L}text_len(%rbp)
    {M}text_choose_chunk 64, {L}first_sets*{L}set_bytes
    .if \open && {L}FUSED
        // Nothing can be hashed during this pass, so it takes the odd sets and leaves full passes.
        lea     64-1({L}LEN), %rax
        and     ${L}pass_bytes-1, %rax
        or      ${L}set_bytes-1, %rax
        inc     %rax
        cmp     {L}CHUNK, %rax
        cmovb   %rax, {L}CHUNK
    .endif
    call    {keystream}
    {M}poly_start
    .if \seal
        mov     {L}DST, {L}text(%rbp)
        {M}text_apply 64, {L}first_sets
    .endif
    mov     {L}aad(%rbp), {L}UNHASHED
    mov     {L}aad_len(%rbp), {L}COUNT
    call    {absorb}
    .if \seal
        mov     {L}text(%rbp), {L}UNHASHED
    .else
        lea     -64({L}CHUNK), %rax
        {M}text_hash_ahead %rax
        {M}text_apply 64, {L}first_sets
    .endif
    {M}text_passes \seal, \open
    {M}poly_block {L}aad_len(%rbp), {L}text_len(%rbp)
    mov     {L}tag(%rbp), {L}TAG
    {M}poly_finish {L}TAG
    {M}chacha_leave
.endm
