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

std::shared_ptr<const Formula> find_or_parse(std::string_view text, bool is_own) {
    auto& cache = singleton<FormulaCache>();
    {
        const auto lock = hold(Lock::kState);
        auto known = cache.find(text, is_own);
        // A user's text may equal a tuple of the core's. It is then parsed again, and so refused.
        if (known && (is_own || known->expression().results.size() == 1)) return known;
    }
    const auto tuples = is_own ? expr::Tuples::kAccepted : expr::Tuples::kRefused;
    std::list<Entry> entries{{std::make_shared<const Formula>(text, tuples)}};  // destroyed outside the lock
    if (!is_own) log(PAR_LOG_DEBUG, "parsed ", in_quotes(text));
    const auto lock = hold(Lock::kState);
    cache.add(entries);
    return cache.find(text, is_own);
}

}  // namespace

std::shared_ptr<const Formula> formula_for(std::string_view text) { return find_or_parse(text, false); }
const Formula& pinned_formula(std::string_view text) { return *find_or_parse(text, true); }

}  // namespace libpar
