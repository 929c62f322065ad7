#include <numeric>

#include "host/runtime/scratch_array.h"
#include "host/runtime/workers.h"
#include "host/select/compaction.h"

namespace libpar::host {
namespace {

// The rejected elements go after all the selected ones, so every chunk is marked before any is moved.
struct Partitioner {
    enum class Pass : uint8_t { kMark, kMove };

    Partitioner(Arena& arena, const Host& host, const Select& its_select, Pass its_pass, uint64_t* all_marks,
                uint64_t* all_places)
        : select(its_select),
          compaction(compaction_of(select)),
          pass(its_pass),
          marks(all_marks),
          places(all_places),
          selector(arena, host, compaction.criterion, widest_compressed(select.out.columns)),
          reader(arena, select.in, host.instruction_set) {}

    void run(WorkQueue& queue) {
        while (const auto item = queue.take()) {
            const Span chunk = piece(select.size(), kItemElements, *item);
            if (pass == Pass::kMark) places[*item] = selector.mark(chunk, marks + *item * kWordsPerItem);
            if (pass == Pass::kMove)
                move(chunk, {places[*item], places[*item + 1] - places[*item]},
                     marks + *item * kWordsPerItem);
        }
    }

    void move(Span chunk, Span kept, const uint64_t* own) {
        std::array<uint64_t, kWordsPerItem> others;
        for (size_t first = 0; first < chunk.count; first += kMarksPerWord)
            others[first / kMarksPerWord] =
                own[first / kMarksPerWord] ^
                UINT64_MAX >> (kMarksPerWord - std::min(kMarksPerWord, chunk.count - first));
        reader.for_each_column(chunk, [&](size_t k, const par_array& in) {
            const par_array& out = select.out.columns[k];
            selector.move(in, own, subarray(out, kept));
            selector.move(in, others.data(),
                          subarray(out, *select.count + chunk.first - kept.first, chunk.count - kept.count));
        });
    }

    const Select& select;
    Compaction compaction;
    Pass pass;
    uint64_t* marks;
    uint64_t* places;  // These are each chunk's count, and then the exclusive scan of those.
    Selector selector;
    ColumnReader reader;
};

}  // namespace

void partition(const Host& host, const Select& select) {
    const size_t items = divide_up(select.size(), kItemElements);
    const ScratchArray words(host, items + 1 + divide_up(select.size(), kMarksPerWord), PAR_U64);
    auto* const places = words.data<uint64_t>();
    uint64_t* const marks = places + items + 1;
    const Team team = team_for_compaction(host, compaction_of(select));
    run_workers<Partitioner>(host, team, items, host, select, Partitioner::Pass::kMark, marks, places);
    places[items] = 0;
    std::exclusive_scan(places, marks, places, uint64_t{0});
    *select.count = places[items];
    run_workers<Partitioner>(host, team, items, host, select, Partitioner::Pass::kMove, marks, places);
}

}  // namespace libpar::host
