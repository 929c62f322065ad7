#include "host/jit/machine_code.h"

#include <sys/mman.h>

#include <cerrno>
#include <system_error>

#include "host/jit/x86_elements.h"
#include "host/runtime/pages.h"
#include "process/environment.h"
#include "process/log.h"
#include "process/once.h"

namespace libpar::host::jit {
namespace {

#ifdef LIBPAR_HAS_JIT
constexpr bool kIsBuilt = true;
#else
constexpr bool kIsBuilt = false;
#endif

using Entry = void (*)(uint64_t* frame);

// The pages are writable, and only afterwards executable. They last as long as their expression is cached or
// held.
class Executable final : public CompiledCode {
public:
    explicit Executable(std::span<const uint8_t> bytes) : pages_(map_pages(kEntryOffset + bytes.size())) {
        if (pages_.empty()) throw std::bad_alloc();
        std::memcpy(&pages_[kEntryOffset], bytes.data(), bytes.size());
        refusal_ = mprotect(pages_.data(), pages_.size(), PROT_READ | PROT_EXEC) == 0 ? 0 : errno;
    }
    Executable(const Executable&) = delete;
    Executable& operator=(const Executable&) = delete;
    ~Executable() override { unmap_pages(pages_); }

    // This is the error number with which the system forbade it to run, or 0.
    int refusal() const { return refusal_; }
    Entry entry() const { return refusal_ == 0 ? reinterpret_cast<Entry>(&pages_[kEntryOffset]) : nullptr; }

private:
    // Checked indirect calls read the bytes before a function.
    static constexpr size_t kEntryOffset = 64;

    std::span<std::byte> pages_;
    int refusal_ = 0;
};

std::unique_ptr<const Executable> compile(const expr::TypedTree& tree, bool are_arrays_packed) {
    std::vector<uint8_t> bytes;
    if constexpr (kIsBuilt) bytes = compile_elements(tree, are_arrays_packed);
    auto made = std::make_unique<const Executable>(bytes);
    if (made->refusal() != 0)
        log(PAR_LOG_INFO, "an expression is interpreted, since machine code is forbidden: ",
            std::generic_category().message(made->refusal()));
    if (made->refusal() == 0) log(PAR_LOG_DEBUG, "made ", bytes.size(), " bytes of machine code");
    return made;
}

// Other threads may have begun the call, so a lack of memory must not fail it.
Entry entry_of(const Specialization& code, bool are_arrays_packed) try {
    const Engine engine = are_arrays_packed ? Engine::kPackedMachineCode : Engine::kStridedMachineCode;
    const auto make = [&] { return compile(code.tree, are_arrays_packed); };
    return static_cast<const Executable&>(once(code.compiled[static_cast<size_t>(engine)], make)).entry();
} catch (const std::bad_alloc&) {
    return nullptr;
}

bool is_switched_on() {
    const std::string_view text = environment_value("PAR_JIT");
    const std::optional<bool> choice = parse_switch(text);
    if (!text.empty() && !choice)
        warn_once(concat("PAR_JIT=", in_quotes(text), " makes no sense; it takes ", kSwitchWords,
                         "; using the default"));
    return choice.value_or(true);
}

}  // namespace

bool is_allowed(InstructionSet instruction_set) {
    return kIsBuilt && instruction_set >= InstructionSet::kAvx2 &&
           remembered([] { return is_switched_on() ? 1 : -1; }) > 0;
}

MachineCode::MachineCode(Arena& arena, const Operation& operation)
    : code_(*operation.code), frame_(code_.tree), slots_(arena.take<uint64_t>(frame_.size())) {
    if (arena.measuring()) return;
    slots_[Frame::kFault] = 0;
    for (size_t k = 0; k < operation.values.size(); ++k)
        slots_[frame_.bound_value(k)] = operation.values[k].bits;
}

void MachineCode::set_output(size_t k, size_t first, std::byte* out) {
    slots_[frame_.result(k)] = reinterpret_cast<uintptr_t>(out) - first * size_of(code_.tree.result(k));
}

bool MachineCode::run(std::span<const par_array> arrays, Span elements) {
    const Entry entry = entry_of(code_, std::ranges::all_of(arrays, is_packed));
    if (entry == nullptr) return false;
    for (size_t k = 0; k < arrays.size(); ++k) {
        slots_[Frame::array(k, Frame::kData)] = reinterpret_cast<uintptr_t>(arrays[k].data);
        slots_[Frame::array(k, Frame::kSize)] = arrays[k].size;
        slots_[Frame::array(k, Frame::kStride)] = stride_of(arrays[k]);
    }
    slots_[Frame::kFirst] = elements.first;
    slots_[Frame::kEnd] = elements.end();
    entry(slots_);
    return true;
}

}  // namespace libpar::host::jit
