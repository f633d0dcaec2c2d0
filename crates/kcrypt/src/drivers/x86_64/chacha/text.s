// The entry points that run over a text: ChaCha20 alone, and ChaCha20-Poly1305 (RFC 8439, 2.8).
//
// All begin (key, iv or nonce, src, dst, len). They work forwards, and load each vector before they
// store it, so the destination may lie below the source.
// Opening hashes a byte before it decrypts it.

// The frame's slot for the AAD's address holds that of the `Poly1305` when there is no AAD.
.set {L}poly, {L}aad
// The arguments of a whole message that come on the stack.
.set {L}aad_len, 16
.set {L}tag, 24

.macro kcrypt_text_enter
    kcrypt_chacha_enter
    mov     %rdi, {L}key(%rbp)
    mov     %r9, {L}aad(%rbp)
    kcrypt_plain movdqu, %xmm0, {L}iv(%rbp)
    mov     %rdx, {L}SRC
    mov     %rcx, {L}DST
    .if {L}fused
        movq    $(0), {L}hash_end(%rbp)
    .endif
.endm

// CHUNK = min(LEN + \skip, \most)
.macro kcrypt_text_choose_chunk skip, most
    lea     \skip({L}LEN), %rax
    mov     $\most, {L}CHUNK
    cmp     {L}CHUNK, %rax
    cmovb   %rax, {L}CHUNK
.endm

// XORs the vector at \offset of the keystream into the text, or leaves for \partial with it in
// SPARE0 if CHUNK ends before it does. It is \whole, or with AVX2 \lane of \low and of \high.
.macro kcrypt_text_apply_vector offset, whole, lane, low, high, skip, partial
    .if \offset >= \skip
        .if {L}VL != 32
            kcrypt_move \whole, {L}SPARE0
        .else
            .ifc \low, {L}ROW_C3
                vperm2i128 $0x02+0x11*\lane, (%rsp), \high, {L}SPARE0
            .else
                vperm2i128 $0x20+0x11*\lane, \high, \low, {L}SPARE0
            .endif
        .endif
        cmp     $\offset+{L}VL, {L}CHUNK
        jb      \partial
        kcrypt_xor_memory \offset-\skip({L}SRC), {L}SPARE0, {L}SPARE0, {L}SPARE1
        kcrypt_move {L}SPARE0, \offset-\skip({L}DST)
    .endif
.endm

// If CHUNK has the bit \bytes, XORs that many bytes of %rax into the text at offset %rdx.
// \scratch is the part of %rcx of that size.
.macro kcrypt_text_apply_piece bytes, scratch
    test    $\bytes, {L}CHUNK
    jz      {L}no_piece\@
    mov     %rax, %rcx
    xor     ({L}SRC,%rdx), \scratch
    mov     \scratch, ({L}DST,%rdx)
    add     $\bytes, %rdx
    .if \bytes == 8
        kcrypt_op psrldq, $8, {L}SPARE0_X, {L}SPARE0_X
        kcrypt_plain movq, {L}SPARE0_X, %rax
    .else
        shr     $8*\bytes, %rax
    .endif
{L}no_piece\@:
.endm

// XORs the first CHUNK % width bytes of SPARE0 into the text at offset %rdx.
.macro kcrypt_text_apply_partial
    .if {L}VL == 64
        mov     $-1, %rax
        shlx    {L}CHUNK, %rax, %rax
        not     %rax
        kmovq   %rax, %k1
        vmovdqu8 ({L}SRC,%rdx), {L}SPARE1{{%k1}}{{z}}
        vpxord  {L}SPARE1, {L}SPARE0, {L}SPARE0
        vmovdqu8 {L}SPARE0, ({L}DST,%rdx){{%k1}}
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
        kcrypt_plain movq, {L}SPARE0_X, %rax
        kcrypt_text_apply_piece 8, %rcx
        kcrypt_text_apply_piece 4, %ecx
        kcrypt_text_apply_piece 2, %cx
        kcrypt_text_apply_piece 1, %cl
    .endif
.endm

// XORs bytes \skip to CHUNK of the keystream, from at most \sets sets, into the text, and moves
// SRC, DST and LEN past them.
.macro kcrypt_text_apply skip, sets
    .irp set, 0, 1, 2, 3, 4, 5, 6
        .if \set < \sets
            kcrypt_text_apply_vector (4*\set+0)*{L}VL, {L}ROW_A\set, 0, {L}ROW_A\set, {L}ROW_B\set, \skip, {L}partial\@
            kcrypt_text_apply_vector (4*\set+1)*{L}VL, {L}ROW_B\set, 0, {L}ROW_C\set, {L}ROW_D\set, \skip, {L}partial\@
            kcrypt_text_apply_vector (4*\set+2)*{L}VL, {L}ROW_C\set, 1, {L}ROW_A\set, {L}ROW_B\set, \skip, {L}partial\@
            kcrypt_text_apply_vector (4*\set+3)*{L}VL, {L}ROW_D\set, 1, {L}ROW_C\set, {L}ROW_D\set, \skip, {L}partial\@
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
    kcrypt_text_apply_partial
{L}applied\@:
    add     {L}CHUNK, {L}SRC
    add     {L}CHUNK, {L}DST
    sub     {L}CHUNK, {L}LEN
.endm

// Runs the rest of the text. A fused width hashes the last pass's output during each pass when it
// seals, and the pass's own input when it opens.
.macro kcrypt_text_passes seal=0, open=0
    test    {L}LEN, {L}LEN
    jz      {L}finished\@
{L}pass\@:
    kcrypt_text_choose_chunk 0, {L}pass_bytes
    .if {L}fused & \seal
        mov     {L}DST, {L}hash_end(%rbp)
    .elseif {L}fused & \open
        mov     {L}CHUNK, %rax
        and     $-16, %rax
        add     {L}SRC, %rax
        mov     %rax, {L}hash_end(%rbp)
        mov     {L}SRC, {L}UNHASHED
    .endif
    call    {keystream}
    .if {L}fused & \open
        mov     {L}CHUNK, {L}COUNT
        and     $15, {L}COUNT
        jz      {L}hashed\@
        call    {absorb}
{L}hashed\@:
    .endif
    kcrypt_text_apply 0, {L}sets
    jnz     {L}pass\@
{L}finished\@:
    .if \seal
        mov     {L}DST, {L}COUNT
        sub     {L}UNHASHED, {L}COUNT
        call    {absorb}
    .endif
.endm

// Hashes what opening is about to decrypt: \fused_len bytes, or all of it if passes do not hash.
.macro kcrypt_text_hash_ahead fused_len
    mov     {L}SRC, {L}UNHASHED
    .if {L}fused
        mov     \fused_len, {L}COUNT
    .else
        mov     {L}LEN, {L}COUNT
    .endif
    call    {absorb}
.endm

// fn(key, iv, src, dst, len)
.macro kcrypt_text_xor
    kcrypt_load_halves %rsi, %xmm0
    kcrypt_text_enter
    kcrypt_text_passes
    kcrypt_chacha_leave
.endm

// fn(key, iv, src, dst, len, poly): a piece of a message, whose hash goes on in `poly`.
.macro kcrypt_text_piece seal, open
    kcrypt_load_halves %rsi, %xmm0
    kcrypt_text_enter
    mov     {L}poly(%rbp), {L}CHUNK
    kcrypt_poly_resume {L}CHUNK
    .if \seal
        mov     {L}DST, {L}UNHASHED
    .elseif {L}fused == 0
        kcrypt_text_hash_ahead
    .endif
    kcrypt_text_passes \seal, \open
    mov     {L}poly(%rbp), {L}CHUNK
    kcrypt_poly_suspend {L}CHUNK
    kcrypt_chacha_leave
.endm

// fn(poly, data, len)
.macro kcrypt_text_hash
    kcrypt_chacha_enter
    mov     %rdi, {L}CHUNK
    kcrypt_poly_resume {L}CHUNK
    mov     %rsi, {L}UNHASHED
    mov     %rdx, {L}COUNT
    call    {absorb}
    kcrypt_poly_suspend {L}CHUNK
    kcrypt_chacha_leave
.endm

// fn(key, nonce, src, dst, len, aad, aad_len, tag): a whole message.
//
// The first pass makes block 0, the Poly1305 key, along with the start of the text's keystream.
// Opening holds that in registers while it hashes, so with IFMA it keeps to the lower sixteen.
.macro kcrypt_text_message seal, open
    .if \open & (1 - {L}fused)
        .set {L}first_sets, 4
    .else
        .set {L}first_sets, {L}sets
    .endif
    kcrypt_plain movq, (%rsi), %xmm0
    kcrypt_plain movd, 8(%rsi), %xmm1
    kcrypt_op punpcklqdq, %xmm1, %xmm0, %xmm0
    kcrypt_op pslldq, $4, %xmm0, %xmm0
    kcrypt_text_enter
    mov     {L}LEN, {L}text_len(%rbp)
    kcrypt_text_choose_chunk 64, {L}first_sets*{L}set_bytes
    .if \open & ({L}VL / 32)
        // Nothing can be hashed during this pass, so it takes the odd sets and leaves full passes.
        lea     64-1({L}LEN), %rax
        and     ${L}pass_bytes-1, %rax
        or      ${L}set_bytes-1, %rax
        inc     %rax
        cmp     {L}CHUNK, %rax
        cmovb   %rax, {L}CHUNK
    .endif
    call    {keystream}
    kcrypt_poly_start
    .if \seal
        mov     {L}DST, {L}text(%rbp)
        kcrypt_text_apply 64, {L}first_sets
    .endif
    mov     {L}aad(%rbp), {L}UNHASHED
    mov     {L}aad_len(%rbp), {L}COUNT
    call    {absorb}
    .if \seal
        mov     {L}text(%rbp), {L}UNHASHED
    .else
        lea     -64({L}CHUNK), %rax
        kcrypt_text_hash_ahead %rax
        kcrypt_text_apply 64, {L}first_sets
    .endif
    kcrypt_text_passes \seal, \open
    kcrypt_poly_block {L}aad_len(%rbp), {L}text_len(%rbp)
    mov     {L}tag(%rbp), {L}DST
    kcrypt_poly_finish {L}DST
    kcrypt_chacha_leave
.endm

.macro kcrypt_forget_text
    .irp name, enter, choose_chunk, apply_vector, apply_piece, apply_partial, apply, passes
        .purgem kcrypt_text_\name
    .endr
    .irp name, hash_ahead, xor, piece, hash, message
        .purgem kcrypt_text_\name
    .endr
.endm
