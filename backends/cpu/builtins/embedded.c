/* embedded.c: puts the pack into the executable, where only the pages that a compile touches are ever read. */
__asm__(".section .rodata\n"
        ".balign 16\n"
        ".globl builtins_pack\n"
        ".hidden builtins_pack\n"
        "builtins_pack:\n"
        ".incbin \"" BUILTINS_PACK_PATH "\"\n"
        ".previous\n");
