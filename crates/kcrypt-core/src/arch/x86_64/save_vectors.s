// rdi: the area. sil: the layout. Returns what was saved in al. Changes no vector register.

    test sil, {EVEX}
    jz 2f
    .irp n, 16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    vmovaps [rdi + 64*\n], zmm\n
    .endr
    .irp n, 0,1,2,3,4,5,6,7
    kmovq [rdi + 2048 + 8*\n], k\n
    .endr

2:  test sil, {YMM}
    jz 5f
    // Upper parts that are in their initial state need only VZEROUPPER to come back. Reloading
    // them instead would also slow the interrupted code's SSE instructions down.
    test sil, {XINUSE}
    jz 3f
    mov ecx, 1
    xgetbv
    test al, {UPPERS_IN_USE}
    jnz 3f
    or sil, {UPPERS_CLEAN}
5:  .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
    movaps [rdi + 16*\n], xmm\n
    .endr
    mov eax, esi
    ret

3:  mov eax, esi
    test sil, {ZMM}
    jnz 4f
    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
    vmovaps [rdi + 32*\n], ymm\n
    .endr
    ret

4:  .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
    vmovaps [rdi + 64*\n], zmm\n
    .endr
    ret
