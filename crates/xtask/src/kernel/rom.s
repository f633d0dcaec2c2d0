# All the firmware that the example kernel needs under Bochs: copy it from the disk, and start it as
# a PVH loader would. START_INFO, KERNEL and SECTORS are defined on the command line.
.intel_syntax noprefix
.set BASE, 0xf0000

.macro _ata register, value
    mov dx, \register
    mov al, \value
    out dx, al
.endm

.code16
start:
    lgdt cs:[gdt_pointer - start]
    mov eax, cr0
    or al, 1
    mov cr0, eax
    .byte 0x66, 0xea                    # far jump, with a 32-bit offset
    .long BASE + protected_mode - start
    .word 8

.code32
protected_mode:
    mov eax, 16
    mov ds, eax
    mov es, eax
    mov ss, eax

    cld
    mov edi, offset KERNEL
    xor ebx, ebx
    _ata 0x3f6, 2                       # no interrupts
next_sector:
    _ata 0x1f6, 0xe0                    # first drive, linear addresses
    _ata 0x1f2, 1                       # one sector
    _ata 0x1f3, bl
    _ata 0x1f4, bh
    _ata 0x1f5, 0
    _ata 0x1f7, 0x20                    # read
not_ready:
    in al, dx
    and al, 0x88                        # busy, and data ready
    cmp al, 0x08
    jne not_ready
    mov dx, 0x1f0
    mov ecx, 256
    rep insw
    inc ebx
    cmp ebx, offset SECTORS
    jb next_sector

    mov ebx, offset START_INFO
    mov eax, offset KERNEL
    jmp eax

.balign 8
gdt:
    .quad 0, 0x00cf9b000000ffff, 0x00cf93000000ffff     # null, flat code, flat data
gdt_pointer:
    .word 23
    .long BASE + gdt - start

.org 0xfff0                             # the reset vector
.code16
    .byte 0xea                          # far jump
    .word 0, BASE >> 4
.org 0x10000
