#include "worker_note.h"

#include <link.h>

#define PAR_HIP_NOTE_TEXT \
    LIBPAR_VERSION "\n" PAR_HIP_RUNTIME "\n" PAR_HIP_ARCHITECTURES "\n" PAR_HIP_PLACEHOLDERS "\n"

namespace {

// NOLINTBEGIN(modernize-avoid-c-arrays): they take their sizes from literals
struct Note {
    ElfW(Nhdr) header{sizeof name, sizeof text, 1};
    char name[sizeof PAR_HIP_NOTE_NAME] = PAR_HIP_NOTE_NAME;
    char text[sizeof PAR_HIP_NOTE_TEXT] = PAR_HIP_NOTE_TEXT;
};
// NOLINTEND(modernize-avoid-c-arrays)

[[gnu::section(".note.libpar"), gnu::used, gnu::aligned(4)]] constexpr Note kNote;

}  // namespace
