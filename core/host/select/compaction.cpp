// A thread marks a chunk, which brings it into L2, gets its place in the output by decoupled look-back,
// and compresses the marked elements from the cache.
#include "host/select/compaction.h"

#include "host/fold/carry_chain.h"
#include "host/runtime/workers.h"
#include "host/simd/builtins.h"

namespace libpar::host {
namespace {

class CompactionWorker {
public:
    CompactionWorker(Arena& arena, const Host& host, const Compaction& compaction, const CarryChain& chain,
                     size_t* total)
        : size_(compaction.criterion.source.size),
          compaction_(compaction),
          chain_(chain),
          total_(*total),
          selector_(arena, host, compaction.criterion, widest_compressed(compaction.out.columns)),
          reader_(arena, compaction.in, host.instruction_set),
          adder_(builtin_kernels(host.instruction_set, PAR_OP_SUM, PAR_U64)),
          marks_(arena.take<uint64_t>(std::min(kWordsPerItem, divide_up(size_, kMarksPerWord)))) {}

    void run(WorkQueue& queue) {
        while (const auto item = queue.take()) {
            const Span chunk = piece(size_, kItemElements, *item);
            const uint64_t count = selector_.mark(chunk, marks_);
            store(chain_.total(*item), count);
            uint64_t place = 0;
            if (!chain_.pass_on(*item, adder_, queue, reinterpret_cast<std::byte*>(&place))) return;
            if (chunk.end() == size_) total_ = place + count;
            if (compaction_.out && count != 0 && place + count <= compaction_.out.size) {
                reader_.for_each_column(chunk, [&](size_t k, const par_array& in) {
                    selector_.move(in, marks_, subarray(compaction_.out.columns[k], place, count));
                });
            }
            if (compaction_.positions == nullptr) continue;
            uint64_t* position = compaction_.positions + place;
            for_each_marked(marks_, chunk.count, [&](size_t j) { *position++ = chunk.first + j; });
        }
    }

private:
    size_t size_;
    const Compaction& compaction_;
    const CarryChain& chain_;
    size_t& total_;
    Selector selector_;
    ColumnReader reader_;
    const BuiltinKernels& adder_;
    uint64_t* marks_;
};

}  // namespace

Compaction compaction_of(const Select& select) {
    return {select.keys ? Criterion{Criterion::Kind::kFirstOfRun, select.keys}
                        : Criterion{Criterion::Kind::kPredicate, select.test},
            select.in, select.out};
}

Team team_for_compaction(const Host& host, const Compaction& compaction) {
    const Criterion& criterion = compaction.criterion;
    const size_t beside_keys =
        criterion.kind == Criterion::Kind::kPredicate ? element_cost(compaction.in) : 0;
    return team_for_traffic(host, criterion.source.size,
                            element_cost(criterion.source) + beside_keys + size_of(compaction.out.type()));
}

size_t compact(const Host& host, const Compaction& compaction) {
    const size_t items = divide_up(compaction.criterion.source.size, kItemElements);
    Scratch scratch(host.scratch, measure<CarryChain>(items, sizeof(uint64_t)));
    Arena arena(scratch.data());
    const CarryChain chain(arena, items, sizeof(uint64_t));
    size_t total = 0;
    run_workers<CompactionWorker>(host, team_for_compaction(host, compaction).in_order(), items, host,
                                  compaction, chain, &total);
    return total;
}

}  // namespace libpar::host
