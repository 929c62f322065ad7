// These hooks take the place of ThreadSanitizer's runtime in modules that count their traffic.
#include "traffic.h"

#include "machine.h"

namespace emulation {
namespace {

TouchedLines* recording = nullptr;

void record(std::unordered_set<const char*> TouchedLines::*lines, const void* address, size_t bytes) {
    if (recording == nullptr || bytes == 0) return;
    const char* start = start_of_device_allocation(address);
    if (start == nullptr) return;
    // A GPU's allocations start on a line, though the emulation's do not.
    const size_t offset = static_cast<const char*>(address) - start;
    for (size_t line = offset / kLineBytes; line * kLineBytes < offset + bytes; ++line)
        (recording->*lines).insert(start + line * kLineBytes);
}

void record_read(const void* address, size_t bytes) { record(&TouchedLines::read, address, bytes); }
void record_write(const void* address, size_t bytes) { record(&TouchedLines::written, address, bytes); }

}  // namespace

void record_accesses_in(TouchedLines* lines) { recording = lines; }

}  // namespace emulation

using namespace emulation;

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the compiler's names
extern "C" {
void __tsan_init() {}
void __tsan_read1(void* address) { record_read(address, 1); }
void __tsan_read2(void* address) { record_read(address, 2); }
void __tsan_read4(void* address) { record_read(address, 4); }
void __tsan_read8(void* address) { record_read(address, 8); }
void __tsan_read16(void* address) { record_read(address, 16); }
void __tsan_read_range(void* address, size_t bytes) { record_read(address, bytes); }
void __tsan_write1(void* address) { record_write(address, 1); }
void __tsan_write2(void* address) { record_write(address, 2); }
void __tsan_write4(void* address) { record_write(address, 4); }
void __tsan_write8(void* address) { record_write(address, 8); }
void __tsan_write16(void* address) { record_write(address, 16); }
void __tsan_write_range(void* address, size_t bytes) { record_write(address, bytes); }
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
