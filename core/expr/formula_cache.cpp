#include "expr/formula_cache.h"

#include <list>
#include <unordered_map>

#include "process/locks.h"
#include "process/log.h"
#include "process/once.h"

namespace libpar {
namespace {

// A formula's trees and compiled code take some tens of times the size of its text.
constexpr size_t kMostFormulas = 1024;
constexpr size_t kMostTextBytes = size_t{512} << 10;

struct Entry {
    std::shared_ptr<const Formula> formula;
    bool is_pinned = false;
};

// An LRU cache, whose limits do not count the pinned entries. Lock::kState guards it.
struct FormulaCache {
    std::shared_ptr<const Formula> find(std::string_view text, bool pin) {
        const auto found = by_text.find(text);
        if (found == by_text.end()) return nullptr;
        Entry& entry = *found->second;
        if (entry.is_pinned) return entry.formula;
        std::list<Entry>& list = pin ? pinned : newest_first;
        list.splice(list.begin(), newest_first, found->second);
        entry.is_pinned = pin;
        if (pin) text_bytes -= text.size();
        return entry.formula;
    }

    // Takes the one entry in `entries`, unless another thread was first, and leaves the evicted ones there.
    void add(std::list<Entry>& entries) {
        const std::string_view text = entries.front().formula->expression().text;
        if (!by_text.emplace(text, entries.begin()).second) return;
        newest_first.splice(newest_first.begin(), entries);
        text_bytes += text.size();
        while (newest_first.size() > kMostFormulas || text_bytes > kMostTextBytes) {
            const std::string_view oldest = newest_first.back().formula->expression().text;
            by_text.erase(oldest);
            text_bytes -= oldest.size();
            entries.splice(entries.end(), newest_first, std::prev(newest_first.end()));
        }
    }

    std::list<Entry> newest_first;
    std::list<Entry> pinned;
    std::unordered_map<std::string_view, std::list<Entry>::iterator> by_text;
    size_t text_bytes = 0;
};

template <class Make>
std::shared_ptr<const Formula> find_or_make(std::string_view text, bool pin, const Make& make) {
    auto& cache = singleton<FormulaCache>();
    {
        const auto lock = hold(Lock::kState);
        if (auto known = cache.find(text, pin)) return known;
    }
    const std::shared_ptr<const Formula> made = make();
    std::list<Entry> entries{{made}};  // destroyed outside the lock
    const auto lock = hold(Lock::kState);
    cache.add(entries);
    // A tree may be too large for the cache to keep.
    const auto kept = cache.find(text, pin);
    return kept ? kept : made;
}

// No text starts with a null character.
std::string key_of(const expr::TypedTree& tree) {
    std::string key(1, '\0');
    const auto put = [&](auto field) { key.append(reinterpret_cast<const char*>(&field), sizeof field); };
    for (const size_t count : {tree.nodes.size(), tree.results.size(), tree.input_count()}) put(count);
    for (const expr::Node& node : tree.nodes) {
        put(node.op);
        put(static_cast<uint8_t>(node.type));
        put(node.value);
        for (const expr::NodeId operand : node.used_operands()) put(operand);
    }
    for (const expr::NodeId result : tree.results) put(result);
    for (const uint8_t reads : tree.input_reads) put(reads);
    for (const par_type type : tree.parameters) put(type);
    return key;
}

}  // namespace

std::shared_ptr<const Formula> formula_for(std::string_view text) {
    return find_or_make(text, false, [&] {
        auto parsed = std::make_shared<const Formula>(text);
        log(PAR_LOG_DEBUG, "parsed ", in_quotes(text));
        return parsed;
    });
}

const Formula& pinned_formula(std::string_view text) {
    return *find_or_make(text, true, [&] { return std::make_shared<const Formula>(text); });
}

std::shared_ptr<const Specialization> code_for(expr::TypedTree tree) {
    const std::string key = key_of(tree);
    const auto formula =
        find_or_make(key, false, [&] { return std::make_shared<const Formula>(key, std::move(tree)); });
    return {formula, &formula->newest()};
}

}  // namespace libpar
