// rdi: the area. sil: the layout. Returns in al what was saved. A register may be used as scratch
// once it has been stored.
//
// Upper parts that are zero come back by VZEROUPPER. Reloading them instead would also slow the
// interrupted code's SSE instructions down.

    mov eax, esi
    test al, {EVEX}
    jz 3f

    .irp n, 0,1,2,3,4,5,6,7
    kmovq [rdi + 2048 + 8*\n], k\n
    .endr
    vmovaps [rdi + 64*16], zmm16
    vpord zmm16, zmm16, zmm17
    vpternlogd zmm16, zmm18, zmm19, 0xfe        // a | b | c
    vpternlogd zmm16, zmm20, zmm21, 0xfe
    vpternlogd zmm16, zmm22, zmm23, 0xfe
    vpternlogd zmm16, zmm24, zmm25, 0xfe
    vpternlogd zmm16, zmm26, zmm27, 0xfe
    vpternlogd zmm16, zmm28, zmm29, 0xfe
    vpternlogd zmm16, zmm30, zmm31, 0xfe
    vptestmd k1, zmm16, zmm16
    or al, {HIGH_CLEAN}
    kortestw k1, k1
    jz 2f
    xor al, {HIGH_CLEAN}
    .irp n, 17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    vmovaps [rdi + 64*\n], zmm\n
    .endr

2:  vpord zmm16, zmm0, zmm1
    vpternlogd zmm16, zmm2, zmm3, 0xfe
    vpternlogd zmm16, zmm4, zmm5, 0xfe
    vpternlogd zmm16, zmm6, zmm7, 0xfe
    vpternlogd zmm16, zmm8, zmm9, 0xfe
    vpternlogd zmm16, zmm10, zmm11, 0xfe
    vpternlogd zmm16, zmm12, zmm13, 0xfe
    vpternlogd zmm16, zmm14, zmm15, 0xfe
    vptestmd k1, zmm16, zmm16
    kmovw ecx, k1
    test ecx, 0xfff0                            // The dwords above the xmm part.
    jnz 6f
    or al, {UPPERS_CLEAN}
4:  .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
    movaps [rdi + 16*\n], xmm\n
    .endr
    {this}ret

3:  test al, {YMM}
    jz 4b
    test al, {ZMM}
    jnz 6f
    vmovaps [rdi], ymm0
    .irp n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
    vorps ymm0, ymm0, ymm\n
    .endr
    vextractf128 xmm0, ymm0, 1
    vptest xmm0, xmm0
    jnz 5f
    or al, {UPPERS_CLEAN}
    vzeroupper
    .irp n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
    vmovaps [rdi + 16*\n], xmm\n
    .endr
    {this}ret

5:  .irp n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
    vmovaps [rdi + 32*\n], ymm\n
    .endr
    {this}ret

6:  .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
    vmovaps [rdi + 64*\n], zmm\n
    .endr
    {this}ret
