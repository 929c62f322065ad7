// Blocks, then chunks, then the chunks' totals are reduced, so a float sum is a tree.
#include "host/combiner.h"
#include "host/source.h"

namespace libpar::host {
namespace {

struct Worker {
    Worker(Arena& arena, const Host& host, const Request& request, const Tiling& tiling)
        : source(arena, request, host.instruction_set),
          combiner(arena, host, request),
          buffer(arena.take(Source::is_direct(request) ? 0 : tiling.block * tiling.element_size)) {}

    void reduce(Span chunk, std::byte* total) {
        combiner.reduce_chunk(
            chunk, [&](Span block) { return source.read(block, buffer); }, total);
    }

    Source source;
    Combiner combiner;
    std::byte* buffer;
};

struct Workspace {
    Workspace(Arena& arena, size_t total_bytes, size_t workers, size_t worker_bytes)
        : totals(arena.take(total_bytes)), memory(arena, workers, worker_bytes) {}

    std::byte* totals;
    WorkerMemory memory;
};

// Leaves the result in the first element.
void reduce_in_place(Combiner& combiner, const Tiling& tiling, std::byte* totals, size_t count) {
    for (; count > 1; count = divide_up(count, tiling.block)) {
        for (size_t index = 0; index * tiling.block < count; ++index) {
            const Span block = piece(count, tiling.block, index);
            combiner.reduce_block(totals + block.first * tiling.element_size, block.count,
                                  totals + index * tiling.element_size);
        }
    }
}

}  // namespace

void reduce(const Host& host, const Request& request) {
    const par_array& out = request.outputs[0];
    const Tiling tiling(host, request);
    if (request.size == 0) {
        std::memmove(out.data, request.init, tiling.element_size);
        return;
    }
    const size_t chunks = divide_up(request.size, tiling.chunk);
    const Team team = team_for_pass(host, request, 0).limited_to(chunks);
    const size_t total_bytes = chunks * tiling.element_size;
    const size_t worker_bytes = measure<Worker>(host, request, tiling);
    Scratch scratch(host.scratch, measure<Workspace>(total_bytes, team.size(), worker_bytes));
    Arena arena(scratch.data());
    const Workspace workspace(arena, total_bytes, team.size(), worker_bytes);

    team.share(chunks, [&](WorkQueue& queue, uint32_t index) {
        Arena own = workspace.memory.of(index);
        Worker worker(own, host, request, tiling);
        while (const auto item = queue.take()) {
            worker.reduce(piece(request.size, tiling.chunk, *item),
                          workspace.totals + *item * tiling.element_size);
        }
    });

    Arena reused = workspace.memory.of(0);
    Combiner combiner(reused, host, request);
    reduce_in_place(combiner, tiling, workspace.totals, chunks);
    if (request.init != nullptr)
        combiner.combine(static_cast<const std::byte*>(request.init), workspace.totals, workspace.totals);
    std::memcpy(out.data, workspace.totals, tiling.element_size);
}

}  // namespace libpar::host
