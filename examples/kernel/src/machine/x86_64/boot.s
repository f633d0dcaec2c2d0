# From the PVH entry point to long mode. The loader gives flat 32-bit segments, paging off,
# and the address of its start information in ebx. The second CPU comes from real mode.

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

    mov esi, offset {first_cpu}
    mov esp, offset .Lfirst_stack_top

# Calls esi with ebx as its argument, on the stack in esp.
.Lenter_long_mode:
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
    mov esp, esp                        # the upper halves are undefined
    mov esi, esi
    mov edi, ebx
    call rsi

.code32
.Lsecond_cpu:
    mov eax, 24
    mov ds, eax
    mov ss, eax
    mov esi, offset {second_cpu}
    mov esp, offset .Lsecond_stack_top
    jmp .Lenter_long_mode

# These 64 bytes are copied to the start of a low page.
.code16
    .balign 64
.global real_mode_entry
real_mode_entry:
    lgdt cs:[32]
    mov eax, 1                          # protection
    mov cr0, eax
    .byte 0x66, 0xea                    # far jump, with a 32-bit offset
    .long .Lsecond_cpu
    .word 16
    .balign 32
.Lgdt_pointer:
    .word 31
    .long .Lgdt
    .balign 64
.code64

.Lgdt:
    .quad 0, 0x00af9b000000ffff         # null, 64-bit code
    .quad 0x00cf9b000000ffff            # 32-bit code
    .quad 0x00cf93000000ffff            # data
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
.Lfirst_stack_top:
                .skip 256 * 1024
.Lsecond_stack_top:
.popsection
