// A device compiles the same kernels for every kind of view that only arranges arrays, and new ones for each
// other kind. So those others are a family of their own, which a backend that compiles slowly can leave out.
#include "conformance/check_list.h"
#include "conformance/view_cases.h"

namespace conformance {
namespace {

constexpr size_t kSeveralThreads = 100'003;

void add(CheckList& list, const ViewCase& c, size_t check_size, ViewKind inputs, ViewKind outputs) {
    list.add(c.description + ", " + name_of(inputs) + " inputs and " + name_of(outputs) + " outputs",
             check_size, [=, make = c.make](size_t size, uint64_t seed) {
                 ViewTrial trial(size, seed, inputs, outputs);
                 return make(trial);
             });
}

std::vector<Check> stored_checks(std::initializer_list<ViewCases> lists) {
    CheckList list;
    Deck<ViewKind> kinds(list.random, {ViewKind::kZip, ViewKind::kNested, ViewKind::kStrided});
    for (const ViewCases& cases : lists) {
        for (const ViewCase& c : cases) {
            const auto kind = [&] { return c.takes_any_kind ? kinds.draw() : ViewKind::kZip; };
            for (const size_t size : std::array<size_t, 5>{0, 1, 70, 2500, kSeveralThreads}) {
                const ViewKind inputs = kind();
                add(list, c, size, inputs, kind());
            }
        }
    }
    return std::move(list.checks);
}

void add_other_kinds(CheckList& list, const ViewCase& c) {
    Deck<ViewKind> outputs(list.random,
                           {ViewKind::kZip, ViewKind::kPermuted, ViewKind::kPermuted, ViewKind::kDiscard});
    Deck<size_t> sizes(list.random, {70, 300, 2500, list.random.one_in(3) ? kSeveralThreads : 999});
    for (const ViewKind inputs :
         {ViewKind::kPermuted, ViewKind::kMap, ViewKind::kCallback, ViewKind::kGenerated}) {
        const ViewKind kind = outputs.draw();
        add(list, c, list.random.below(2), inputs, kind);
        add(list, c, sizes.draw(), inputs, kind);
    }
}

}  // namespace

std::vector<Check> view_checks() { return stored_checks({view_map_cases(), view_move_cases()}); }
std::vector<Check> tuple_fold_checks() { return stored_checks({tuple_fold_cases()}); }
std::vector<Check> tuple_order_checks() { return stored_checks({tuple_order_cases()}); }
std::vector<Check> tuple_key_checks() { return stored_checks({tuple_sort_cases(), tuple_search_cases()}); }
std::vector<Check> compaction_checks() { return stored_checks({compaction_cases()}); }
std::vector<Check> group_checks() { return stored_checks({group_cases()}); }

std::vector<Check> view_kind_checks() {
    CheckList list;
    for (const auto cases : {view_map_cases, view_move_cases, tuple_fold_cases, tuple_sort_cases,
                             tuple_search_cases, compaction_cases, group_cases}) {
        for (const ViewCase& c : cases()) {
            if (c.takes_any_kind) add_other_kinds(list, c);
        }
    }
    return std::move(list.checks);
}

}  // namespace conformance
