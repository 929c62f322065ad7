// Blocks, then chunks, then the chunks' totals are reduced, so a float sum is a tree and its error stays
// small.
#include "host/eval/source_reader.h"
#include "host/fold/combiner.h"
#include "host/fold/fold.h"
#include "host/fold/fused_reducer.h"

namespace libpar::host {
namespace {

// Both are null unless the fold is a dot product of packed floats. Where there is no machine code to fuse it,
// that has a kernel of its own.
std::array<const par_array*, 2> factors_of(const Host& host, const Fold& fold) {
    if (jit::is_allowed(host.instruction_set)) return {};
    if (fold.combine.builtin != PAR_OP_SUM || fold.in.map.code == nullptr || fold.in.map.is_callback() ||
        fold.in.first != 0)
        return {};
    const auto& positions = program_of(*fold.in.map.code).float_factors;
    if (!positions) return {};
    const std::array factors{&fold.in.columns[(*positions)[0]], &fold.in.columns[(*positions)[1]]};
    if (!is_packed(*factors[0]) || !is_packed(*factors[1])) return {};
    return factors;
}

struct ReduceWorker {
    ReduceWorker(Arena& arena, const Host& host, const Fold& fold, const Tiling& tiling)
        : source(arena, fold.in, host.instruction_set),
          combiner(arena, host, fold, tiling),
          buffer(SourceReader::is_direct(fold.in) ? nullptr : arena.take(tiling.block * tiling.element_size)),
          factors(factors_of(host, fold)),
          total_bytes(tiling.element_size) {
        if (source.evaluator() != nullptr && fold.combine.builtin != 0 && factors[0] == nullptr)
            fused.emplace(arena, host.instruction_set, fold.in, std::span(&fold.combine.builtin, 1));
    }

    void reduce(Span chunk, std::byte* total) {
        if (factors[0] != nullptr) return combiner.reduce_products(chunk, *factors[0], *factors[1], total);
        if (buffer == nullptr) return combiner.reduce_chunk(source.read(chunk, buffer), chunk.count, total);
        if (fused && fused->reduce(*source.evaluator(), chunk)) {
            std::memcpy(total, fused->total(0), total_bytes);
            return;
        }
        combiner.reduce_blocks(
            chunk, [&](Span block) { return source.read(block, buffer); }, total);
    }

    SourceReader source;
    Combiner combiner;
    std::byte* buffer;
    std::array<const par_array*, 2> factors;
    size_t total_bytes;
    std::optional<FusedReducer> fused;
};

// Leaves the result in the first element.
void reduce_in_place(Combiner& combiner, const Fold& fold, const Tiling& tiling, std::byte* totals,
                     size_t count) {
    // A callback folds from the left, so it keeps to the pairwise tree only if it gets pairs.
    const size_t arity = fold.combine.is_callback() ? 2 : tiling.block;
    for (; count > 1; count = divide_up(count, arity)) {
        for (size_t index = 0; index * arity < count; ++index) {
            const Span block = piece(count, arity, index);
            combiner.reduce_block(totals + block.first * tiling.element_size, block.count,
                                  totals + index * tiling.element_size);
        }
    }
}

void reduce_chunks(const Host& host, const Fold& fold, const Tiling& tiling) {
    const size_t chunks = divide_up(fold.size(), tiling.chunk);
    const Team team = team_for_fold(host, fold, 0).limited_to(chunks);
    const size_t worker_bytes = measure<ReduceWorker>(host, fold, tiling);
    run_in_scratch(host.scratch, [&](Arena& arena) {
        std::byte* const totals = arena.take(chunks * tiling.element_size);
        const WorkerMemory memory(arena, team.size(), worker_bytes);
        if (arena.measuring()) return;
        team.share(chunks, [&](WorkQueue& queue, uint32_t index) {
            Arena own = memory.of(index);
            ReduceWorker worker(own, host, fold, tiling);
            while (const auto chunk = queue.take())
                worker.reduce(piece(fold.size(), tiling.chunk, *chunk),
                              totals + *chunk * tiling.element_size);
        });
        if (chunks > 1 || fold.init != nullptr) {
            Arena reused = memory.of(0);
            Combiner combiner(reused, host, fold, tiling);
            reduce_in_place(combiner, fold, tiling, totals, chunks);
            if (fold.init != nullptr)
                combiner.combine(static_cast<const std::byte*>(fold.init), totals, totals);
        }
        std::memcpy(fold.out.array().data, totals, tiling.element_size);
    });
}

void reduce_one_chunk(const Host& host, const Fold& fold) {
    const par_array& out = fold.out.array();
    const BuiltinKernels& kernels = builtin_kernels(host.instruction_set, fold.combine.builtin, out.type);
    // The total is not made in the output, where the init may lie.
    AnyNumber total{};
    kernels.reduce_ahead(element(fold.in.array(), 0), fold.size(), total.data(), prefetch_distance_for(fold));
    if (fold.init != nullptr)
        kernels.combine(static_cast<const std::byte*>(fold.init), total.data(), total.data());
    std::memcpy(out.data, total.data(), size_of(out.type));
}

}  // namespace

void reduce(const Host& host, const Fold& fold) {
    const Tiling tiling(fold);
    if (fold.size() == 0) {
        std::memmove(fold.out.array().data, fold.init, tiling.element_size);
    } else if (is_one_plain_chunk(fold, tiling)) {
        reduce_one_chunk(host, fold);
    } else {
        reduce_chunks(host, fold, tiling);
    }
}

}  // namespace libpar::host
