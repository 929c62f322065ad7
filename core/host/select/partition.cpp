#include <numeric>

#include "host/runtime/catalogue.h"
#include "host/runtime/scratch_array.h"
#include "host/runtime/workers.h"
#include "host/select/compaction.h"

namespace libpar::host {
namespace {

// The rejected elements go after all that are kept, so every chunk is marked before any is moved.
struct Partitioner {
    enum class Pass : uint8_t { kMark, kMove };

    Partitioner(Arena& arena, const Host& host, const Request& its_request, Pass its_pass,
                uint64_t* all_marks, uint64_t* all_places)
        : request(its_request),
          pass(its_pass),
          marks(all_marks),
          places(all_places),
          marker(arena, host, request, criterion, request.outputs[0].type) {}

    void run(WorkQueue& queue) {
        while (const auto item = queue.take()) {
            const Span chunk = piece(request.size, kItemElements, *item);
            if (pass == Pass::kMark) places[*item] = marker.mark(chunk, marks + *item * kWordsPerItem);
            if (pass == Pass::kMove)
                move(chunk, {places[*item], places[*item + 1] - places[*item]},
                     marks + *item * kWordsPerItem);
        }
    }

    void move(Span chunk, Span kept, uint64_t* own) const {
        const par_array in = subarray(request.inputs.back(), chunk);
        const par_array& out = request.outputs[0];
        marker.move(in, own, subarray(out, kept));
        for (size_t first = 0; first < chunk.count; first += kMarksPerWord)
            own[first / kMarksPerWord] ^=
                UINT64_MAX >> (kMarksPerWord - std::min(kMarksPerWord, chunk.count - first));
        marker.move(in, own,
                    subarray(out, *request.count + chunk.first - kept.first, chunk.count - kept.count));
    }

    const Request& request;
    Pass pass;
    uint64_t* marks;
    uint64_t* places;  // of each chunk: first how many it keeps, and then where they go
    Criterion criterion{Criterion::Kind::kPredicate};
    Marker marker;
};

}  // namespace

void select(const Host& host, const Request& request) {
    const par_array& in = request.inputs.back();
    const Criterion criterion = request.algorithm == Algorithm::kUnique
                                    ? Criterion{Criterion::Kind::kFirstOfRun, in}
                                    : Criterion{Criterion::Kind::kPredicate};
    *request.count = compact(host, request, {criterion, in, request.outputs[0]});
}

void partition(const Host& host, const Request& request) {
    const size_t items = divide_up(request.size, kItemElements);
    const ScratchArray words(host, items + 1 + divide_up(request.size, kMarksPerWord), PAR_U64);
    auto* const places = words.data<uint64_t>();
    uint64_t* const marks = places + items + 1;
    const Team team = team_for_pass(host, request, size_of(request.outputs[0].type));
    run_workers<Partitioner>(host, team, items, host, request, Partitioner::Pass::kMark, marks, places);
    places[items] = 0;
    std::exclusive_scan(places, marks, places, uint64_t{0});
    *request.count = places[items];
    run_workers<Partitioner>(host, team, items, host, request, Partitioner::Pass::kMove, marks, places);
}

}  // namespace libpar::host
