/* The rule files that come with torchada, built into the library so that it needs no data files. */
#include "torchada.h"

#include <string.h>

/* The assembler finds the file through the compiler's include path. */
__asm__(".pushsection .rodata\n"
        ".globl ada_flashinfer_rules\n"
        ".hidden ada_flashinfer_rules\n"
        "ada_flashinfer_rules:\n"
        ".incbin \"port/flashinfer.rules\"\n"
        ".byte 0\n"
        ".popsection\n");
extern const char ada_flashinfer_rules[];

const char *ada_bundled_rules(const char *name) {
    return strcmp(name, "flashinfer") == 0 ? ada_flashinfer_rules : NULL;
}
