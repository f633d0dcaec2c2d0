# From the PVH entry point to long mode. The loader gives flat 32-bit segments, paging off,
# and the address of its start information in ebx.

.pushsection .note.pvh, "a", @note
    .balign 4
    .long 4, 8, 18                      # name size, value size, XEN_ELFNOTE_PHYS32_ENTRY
    .asciz "Xen"
    .quad boot
.popsection

.pushsection .boot, "ax"
.code32
.global boot
boot:
    cld
    mov edi, offset bss_start
    mov ecx, offset bss_end
    sub ecx, edi
    shr ecx, 2
    xor eax, eax
    rep stosd

    # Fills a table with entries for `count` consecutive pages.
    .macro _map table, first, count
        mov edi, offset \table
        lea eax, [\first + 0x07]            # present, writable, user
        mov ecx, \count
    2:  mov [edi], eax
        add edi, 8
        add eax, 4096
        loop 2b
    .endm

    # Low memory maps to itself in small pages, so that any one of them can be taken away.
    _map {pages}, 0, {page_count}
    _map .Ldirectory, {pages}, {page_count}/512
    _map .Ldirectories, .Ldirectory, 1
    _map .Lroot, .Ldirectories, 1
    # Two large uncached pages hold the interrupt controllers.
    _map .Ldirectories+3*8, .Ldevices, 1
    mov dword ptr [.Ldevices + 502*8], 0xfec00000 + 0x93
    mov dword ptr [.Ldevices + 503*8], 0xfee00000 + 0x93

    mov eax, offset .Lroot
    mov cr3, eax
    mov eax, 1 << 5                     # PAE
    mov cr4, eax
    mov ecx, 0xc0000080                 # EFER
    rdmsr
    or eax, 1 << 8                      # long mode
    wrmsr
    mov eax, 0x80000001                 # paging, protection
    mov cr0, eax

    lgdt [.Lgdt_pointer]
    jmp fword ptr [.Lfar_pointer]

.code64
.Llong_mode:
    lea rsp, [rip + .Lstack_top]
    mov edi, ebx
    call {main}

    .balign 8
.Lgdt:
    .quad 0, 0x00af9b000000ffff         # null, 64-bit code
.Lgdt_pointer:
    .word 15
    .long .Lgdt
.Lfar_pointer:
    .long .Llong_mode
    .word 8
.popsection

.pushsection .bss.boot, "aw", @nobits
    .balign 4096
.Lroot:         .skip 4096
.Ldirectories:  .skip 4096
.Ldirectory:    .skip 4096
.Ldevices:      .skip 4096
                .skip 512 * 1024
.Lstack_top:
.popsection
