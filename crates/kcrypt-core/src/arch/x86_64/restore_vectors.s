// rdi: the area. sil: what was saved. One register holds the zeros that wipe the area, so it is
// reloaded last, and its own slot is wiped from rax.

    xor eax, eax
    test sil, {UPPERS_CLEAN}
    jz 2f
    vzeroupper
    test sil, {EVEX}
    jz 3f
    // The usual case with AVX-512, where zmm16 can do the wiping in whole lines.
    vpxord xmm16, xmm16, xmm16
    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
    vmovaps xmm\n, [rdi + 16*\n]
    .endr
    .irp n, 0,1,2,3
    vmovaps [rdi + 64*\n], zmm16
    .endr
    jmp 6f

2:  test sil, {YMM}
    jnz 4f
3:  xorps xmm0, xmm0
    .irp n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
    movaps xmm\n, [rdi + 16*\n]
    movaps [rdi + 16*\n], xmm0
    .endr
    movaps xmm0, [rdi]
    mov [rdi], rax
    mov [rdi + 8], rax
    {this}ret

4:  vpxor xmm0, xmm0, xmm0
    test sil, {ZMM}
    jnz 5f
    .irp n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
    vmovaps ymm\n, [rdi + 32*\n]
    vmovaps [rdi + 32*\n], ymm0
    .endr
    vmovaps ymm0, [rdi]
    .irp n, 0,1,2,3
    mov [rdi + 8*\n], rax
    .endr
    {this}ret

5:  .irp n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
    vmovaps zmm\n, [rdi + 64*\n]
    vmovaps [rdi + 64*\n], zmm0
    .endr
    vmovaps zmm0, [rdi]
    .irp n, 0,1,2,3,4,5,6,7
    mov [rdi + 8*\n], rax
    .endr
    test sil, {EVEX}
    jz 8f
    vpxord xmm16, xmm16, xmm16

6:  .irp n, 0,1,2,3,4,5,6,7
    kmovq k\n, [rdi + 2048 + 8*\n]
    .endr
    vmovaps [rdi + 2048], zmm16
    test sil, {HIGH_CLEAN}
    jz 7f
    .irp n, 17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    vpxord xmm\n, xmm\n, xmm\n
    .endr
8:  {this}ret

7:  .irp n, 17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    vmovaps zmm\n, [rdi + 64*\n]
    vmovaps [rdi + 64*\n], zmm16
    .endr
    vmovaps zmm16, [rdi + 64*16]
    .irp n, 0,1,2,3,4,5,6,7
    mov [rdi + 64*16 + 8*\n], rax
    .endr
    {this}ret
