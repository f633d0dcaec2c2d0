// rdi: the area. sil: what was saved. Register 0 holds the zeros that wipe the area, so it is
// reloaded last, and its own slot is wiped from rax.

    xor eax, eax
    test sil, {EVEX}
    jz 2f
    vpxor xmm0, xmm0, xmm0
    .irp n, 0,1,2,3,4,5,6,7
    kmovq k\n, [rdi + 2048 + 8*\n]
    .endr
    .irp n, 16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    vmovaps zmm\n, [rdi + 64*\n]
    .endr
    .irp n, 16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32
    vmovaps [rdi + 64*\n], zmm0
    .endr

2:  test sil, {YMM}
    jz 5f
    test sil, {UPPERS_CLEAN}
    jz 3f
    vzeroupper
5:  xorps xmm0, xmm0
    .irp n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
    movaps xmm\n, [rdi + 16*\n]
    movaps [rdi + 16*\n], xmm0
    .endr
    movaps xmm0, [rdi]
    mov [rdi], rax
    mov [rdi + 8], rax
    ret

3:  vpxor xmm0, xmm0, xmm0
    test sil, {ZMM}
    jnz 4f
    .irp n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
    vmovaps ymm\n, [rdi + 32*\n]
    vmovaps [rdi + 32*\n], ymm0
    .endr
    vmovaps ymm0, [rdi]
    .irp n, 0,1,2,3
    mov [rdi + 8*\n], rax
    .endr
    ret

4:  .irp n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
    vmovaps zmm\n, [rdi + 64*\n]
    vmovaps [rdi + 64*\n], zmm0
    .endr
    vmovaps zmm0, [rdi]
    .irp n, 0,1,2,3,4,5,6,7
    mov [rdi + 8*\n], rax
    .endr
    ret
