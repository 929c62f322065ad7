#include "expr/formula_cache.h"

#include <list>
#include <unordered_map>

#include "process/locks.h"
#include "process/log.h"
#include "process/once.h"

namespace libpar {
namespace {

// Trees and programs take some tens of times their text's size.
constexpr size_t kMostFormulas = 1024;
constexpr size_t kMostTextBytes = size_t{512} << 10;

using Formulas = std::list<std::shared_ptr<const Formula>>;

// Guarded by Lock::kState.
class RecentFormulas {
public:
    std::shared_ptr<const Formula> find(std::string_view text) {
        const auto found = by_text_.find(text);
        if (found == by_text_.end()) return nullptr;
        newest_first_.splice(newest_first_.begin(), newest_first_, found->second);
        return *found->second;
    }

    // Takes the one formula in `formulas`, unless another thread was first, and leaves there what it drops.
    void add(Formulas& formulas) {
        const std::string_view text = formulas.front()->expression().text;
        if (!by_text_.emplace(text, formulas.begin()).second) return;
        newest_first_.splice(newest_first_.begin(), formulas);
        text_bytes_ += text.size();
        while (newest_first_.size() > kMostFormulas || text_bytes_ > kMostTextBytes) {
            const std::string_view oldest = newest_first_.back()->expression().text;
            by_text_.erase(oldest);
            text_bytes_ -= oldest.size();
            formulas.splice(formulas.end(), newest_first_, std::prev(newest_first_.end()));
        }
    }

private:
    Formulas newest_first_;
    std::unordered_map<std::string_view, Formulas::iterator> by_text_;
    size_t text_bytes_ = 0;
};

}  // namespace

std::shared_ptr<const Formula> formula_for(std::string_view text) {
    static constinit std::atomic<RecentFormulas*> slot;
    RecentFormulas& recent = once(slot, [] { return std::make_unique<RecentFormulas>(); });
    {
        const auto lock = hold(Lock::kState);
        if (auto known = recent.find(text)) return known;
    }
    auto parsed = std::make_shared<const Formula>(text);
    log(PAR_LOG_DEBUG, "parsed ", in_quotes(text));
    Formulas unkept{parsed};  // destroyed outside the lock
    const auto lock = hold(Lock::kState);
    recent.add(unkept);
    return parsed;
}

}  // namespace libpar
