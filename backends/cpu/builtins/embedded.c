/* embedded.c: puts the pack into the executable, where only the pages that a compile touches are ever read. */
#include "pack.h"

alignas(16) static const unsigned char bytes[] = {
#embed BUILTINS_PACK_PATH
};

const pack_header *const builtins_pack = (const pack_header *)bytes;
