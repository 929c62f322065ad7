#include "host/jit/code_cache.h"

#include <sys/mman.h>

#include <cerrno>
#include <chrono>
#include <system_error>

#include "host/jit/x86_elements.h"
#include "host/jit/x86_vectors.h"
#include "host/runtime/pages.h"
#include "host/runtime/tuning.h"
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

enum class Policy : uint8_t { kNever = 1, kWhenHot, kEager };

Policy policy_from_environment() {
    const std::string_view text = environment_value("PAR_JIT");
    if (lower_case(text) == "eager") return Policy::kEager;
    const std::optional<bool> choice = parse_switch(text);
    if (!text.empty() && !choice)
        warn_once(concat("PAR_JIT=", in_quotes(text), " makes no sense; it takes eager, ", kSwitchWords,
                         "; using the default"));
    return choice.value_or(true) ? Policy::kWhenHot : Policy::kNever;
}

Policy policy() {
    return static_cast<Policy>(remembered([] { return static_cast<int>(policy_from_environment()); }));
}

// A loop may be long however few the elements are.
size_t elements_before_compiling(const expr::TypedTree& tree) {
    if (policy() == Policy::kEager || tree.has(expr::Op::kLoop)) return 0;
    const std::vector<std::optional<expr::NodeId>> is_rare = expr::rare_conditions(tree.nodes, tree.results);
    size_t operations = 1;
    for (size_t id = 0; id < tree.nodes.size(); ++id)
        operations += tree.nodes[id].variation != expr::Variation::kUniform && !is_rare[id] ? 1 : 0;
    return kElementsBeforeCompiling + kOperationsBeforeCompiling / operations;
}

}  // namespace

// The pages are writable, and only afterwards executable.
class CodeCache::Executable {
public:
    template <class Compile>
    Executable(std::string_view kind, const Compile& compile) {
        const auto start = std::chrono::steady_clock::now();
        std::vector<uint8_t> bytes;
        if constexpr (kIsBuilt) bytes = compile();
        if (bytes.empty()) return;
        pages_.span = map_pages(kEntryOffset + bytes.size());
        if (pages_.span.empty()) throw std::bad_alloc();
        std::memcpy(&pages_.span[kEntryOffset], bytes.data(), bytes.size());
        if (mprotect(pages_.span.data(), pages_.span.size(), PROT_READ | PROT_EXEC) != 0) {
            log(PAR_LOG_INFO, "an expression is interpreted, since machine code is forbidden: ",
                std::generic_category().message(errno));
            return;
        }
        entry_ = &pages_.span[kEntryOffset];
        log(PAR_LOG_DEBUG, "made ", bytes.size(), " bytes of machine code for ", kind, " in ",
            (std::chrono::steady_clock::now() - start) / std::chrono::microseconds(1), " us");
    }

    template <class Function>
    Function entry() const {
        return reinterpret_cast<Function>(entry_);
    }

private:
    // Checked indirect calls read the bytes before a function.
    static constexpr size_t kEntryOffset = 64;

    struct Pages {
        Pages() = default;
        Pages(const Pages&) = delete;
        Pages& operator=(const Pages&) = delete;
        ~Pages() { unmap_pages(span); }

        std::span<std::byte> span;
    };

    Pages pages_;
    std::byte* entry_ = nullptr;
};

struct CodeCache::Variant {
    template <class Compile>
    Variant(VectorMode its_mode, const Compile& compile)
        : mode(its_mode), code(mode.delivery == Delivery::kFolded ? "vectors that fold" : "vectors", [&] {
              VectorCode made = compile();
              strips = made.strips;
              return std::move(made.bytes);
          }) {}
    Variant(const Variant&) = delete;
    Variant& operator=(const Variant&) = delete;
    ~Variant() { delete next.load(); }

    VectorMode mode;
    size_t strips = 1;
    Executable code;
    mutable std::atomic<const Variant*> next = nullptr;
};

bool is_allowed(InstructionSet instruction_set) {
    return kIsBuilt && instruction_set >= InstructionSet::kAvx2 && policy() != Policy::kNever;
}

const CodeCache& CodeCache::of(const Specialization& code) {
    auto& slot = code.compiled[static_cast<size_t>(Engine::kMachineCode)];
    return static_cast<const CodeCache&>(
        once(slot, [&] { return std::make_unique<const CodeCache>(code.primitives()); }));
}

CodeCache::CodeCache(const expr::TypedTree& tree)
    : tree_(tree), elements_before_compiling_(elements_before_compiling(tree)) {}

CodeCache::~CodeCache() {
    for (const auto& slot : vectorised_) delete slot.load();
    for (const auto& slot : elements_) delete slot.load();
    for (const auto& slot : variants_) delete slot.load();
}

bool CodeCache::is_hot(size_t elements) const {
    if (elements_before_compiling_ == 0) return true;
    if (interpreted_.load(std::memory_order_relaxed) >= elements_before_compiling_)
        return compiler_.load(std::memory_order_relaxed) != fork_history().generation + 1;
    interpreted_.fetch_add(elements, std::memory_order_relaxed);
    return false;
}

template <class T, class Make>
const T* CodeCache::made_once(std::atomic<const T*>& slot, const Make& make) const {
    const T* made = slot.load(std::memory_order_acquire);
    if (made != nullptr) return made;
    compiler_.store(fork_history().generation + 1, std::memory_order_relaxed);
    try {
        made = &once(slot, make);
    } catch (const std::bad_alloc&) {
        made = nullptr;
    }
    compiler_.store(0, std::memory_order_relaxed);
    return made;
}

const Vectorised* CodeCache::vectorised(InstructionSet instruction_set) const {
    const bool has_avx512 = instruction_set == InstructionSet::kAvx512;
    return made_once(vectorised_[has_avx512 ? 1 : 0],
                     [&] { return std::make_unique<const Vectorised>(vectorise(tree_, has_avx512)); });
}

CodeCache::ElementFunction CodeCache::elements(bool are_arrays_packed) const {
    const Executable* const code = made_once(elements_[are_arrays_packed ? 1 : 0], [&] {
        return std::make_unique<const Executable>("elements",
                                                  [&] { return compile_elements(tree_, are_arrays_packed); });
    });
    return code != nullptr ? code->entry<ElementFunction>() : nullptr;
}

CodeCache::Vectors CodeCache::vectors(const VectorTree& tree, VectorMode mode) const {
    const auto make = [&] {
        return std::make_unique<const Variant>(mode, [&] { return compile_vectors(tree, mode); });
    };
    const Variant* variant = made_once(variants_[tree.has_avx512 ? 1 : 0], make);
    while (variant != nullptr && variant->mode != mode) variant = made_once(variant->next, make);
    if (variant == nullptr) return {};
    return {variant->code.entry<decltype(Vectors::function)>(), variant->strips};
}

}  // namespace libpar::host::jit
