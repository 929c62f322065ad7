#include "host/segments/runs.h"

#include <numeric>

#include "host/fold/combiner.h"

namespace libpar::host {

struct Runs::Marker {
    Marker(Arena& arena, const Runs& its_runs)
        : runs(its_runs), selector(arena, runs.host_, runs.criterion_, 0) {}

    void run(WorkQueue& queue) {
        while (const auto item = queue.take())
            runs.runs_before_[*item + 1] =
                selector.mark(runs.chunk(*item), runs.marks_ + *item * kWordsPerItem);
    }

    const Runs& runs;
    Selector selector;
};

struct Runs::KeyWriter {
    KeyWriter(Arena& arena, const Runs& its_runs)
        : runs(its_runs), selector(arena, runs.host_, runs.criterion_, runs.fold_.keys_out.type()) {}

    void run(WorkQueue& queue) const {
        while (const auto item = queue.take()) {
            const Span chunk = runs.chunk(*item);
            selector.move(subarray(runs.fold_.keys.array(), chunk), runs.marks_from(chunk.first),
                          subarray(runs.fold_.keys_out.array(), runs.runs_of(*item)));
        }
    }

    const Runs& runs;
    Selector selector;
};

Runs::Runs(const Host& host, const Fold& fold)
    : SegmentLoad(host, fold.size(), element_cost(fold, size_of(fold.out.type()))),
      host_(host),
      fold_(fold),
      criterion_(Criterion::first_of_run(fold.keys)),
      room_(host, items() + 1 + divide_up(fold.size(), kMarksPerWord), PAR_U64),
      runs_before_(room_.data<uint64_t>()),
      marks_(runs_before_ + items() + 1) {
    runs_before_[0] = 0;
    run_workers<Marker>(host, team(), items(), *this);
    std::inclusive_scan(runs_before_, marks_, runs_before_);
}

void Runs::write_keys() const { run_workers<KeyWriter>(host_, team(), items(), *this); }

size_t Runs::first_start_after(size_t item) const {
    const std::span later(runs_before_ + item + 1, marks_);
    const auto past = std::ranges::upper_bound(later, later.front());
    if (past == later.end()) return fold_.size();
    size_t first = (item + (past - later.begin())) * kItemElements;
    while (*marks_from(first) == 0) first += kMarksPerWord;
    return first + std::countr_zero(*marks_from(first));
}

}  // namespace libpar::host
