// A thread marks a chunk, which brings it into L2, gets its place from the chunks before as a scan gets its
// carry, and moves the marked elements from the cache.
#include "host/select/compaction.h"

#include "host/fold/carry_chain.h"
#include "host/runtime/workers.h"

namespace libpar::host {
namespace {

constexpr par_array kCountType{.type = PAR_U64};
constexpr Request kSumOfCounts{.algorithm = Algorithm::kReduce,
                               .size = 1,
                               .outputs = {&kCountType, 1},
                               .combine = {.builtin = PAR_OP_SUM}};

class Worker {
public:
    Worker(Arena& arena, const Host& host, const Request& request, const Compaction& compaction,
           const CarryChain& chain, size_t* total)
        : size_(request.size),
          compaction_(compaction),
          chain_(chain),
          total_(*total),
          marker_(arena, host, request, compaction.criterion, compaction.out.type),
          adder_(arena, host, kSumOfCounts),
          marks_(arena.take<uint64_t>(std::min(kWordsPerItem, divide_up(size_, kMarksPerWord)))) {}

    void run(WorkQueue& queue) {
        while (const auto item = queue.take()) {
            const Span chunk = piece(size_, kItemElements, *item);
            const uint64_t count = marker_.mark(chunk, marks_);
            store(chain_.total(*item), count);
            uint64_t place = 0;
            if (!chain_.pass_on(*item, adder_, queue, reinterpret_cast<std::byte*>(&place))) return;
            if (chunk.end() == size_) total_ = place + count;
            if (compaction_.out.type != 0)
                marker_.move(subarray(compaction_.in, chunk), marks_,
                             subarray(compaction_.out, place, count));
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
    Marker marker_;
    Combiner adder_;
    uint64_t* marks_;
};

}  // namespace

size_t compact(const Host& host, const Request& request, const Compaction& compaction) {
    const size_t items = divide_up(request.size, kItemElements);
    Scratch scratch(host.scratch, measure<CarryChain>(items, sizeof(uint64_t)));
    Arena arena(scratch.data());
    const CarryChain chain(arena, items, sizeof(uint64_t));
    size_t total = 0;
    run_workers<Worker>(host, team_for_pass(host, request, size_of(compaction.out.type)), items, host,
                        request, compaction, chain, &total);
    return total;
}

}  // namespace libpar::host
