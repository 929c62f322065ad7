// Blocks, then chunks, then the chunks' totals are reduced, so a float sum is a tree and its error stays
// small.
#include "host/eval/source_reader.h"
#include "host/fold/combiner.h"
#include "host/fold/fold.h"
#include "host/runtime/regions.h"

namespace libpar::host {
namespace {

// Both are null unless the fold is a dot product of packed floats, which needs no buffer for its products.
std::array<const par_array*, 2> factors_of(const Fold& fold) {
    if (fold.combine.builtin != PAR_OP_SUM || fold.in.map.code == nullptr || fold.in.map.is_callback())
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
          combiner(arena, host, fold),
          buffer(arena.take(SourceReader::is_direct(fold.in) ? 0 : tiling.block * tiling.element_size)),
          factors(factors_of(fold)) {}

    void reduce(Span chunk, std::byte* total) {
        if (factors[0] != nullptr) return combiner.reduce_products(chunk, *factors[0], *factors[1], total);
        combiner.reduce_chunk(
            chunk, [&](Span block) { return source.read(block, buffer); }, total);
    }

    SourceReader source;
    Combiner combiner;
    std::byte* buffer;
    std::array<const par_array*, 2> factors;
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

class Reduce {
public:
    Reduce(Arena& arena, const Host& host, const Fold& fold, const Tiling& tiling, const Team& team,
           size_t worker_bytes)
        : host_(host),
          fold_(fold),
          tiling_(tiling),
          chunks_(divide_up(fold.size(), tiling.chunk)),
          regions_(arena, team, chunks_),
          totals_(arena.take(chunks_ * tiling.element_size)),
          memory_(arena, regions_.workers(), worker_bytes) {}

    void run() const {
        regions_.share([&](const auto& for_each_chunk, uint32_t index) {
            Arena own = memory_.of(index);
            ReduceWorker worker(own, host_, fold_, tiling_);
            for_each_chunk([&](size_t chunk) {
                worker.reduce(piece(fold_.size(), tiling_.chunk, chunk),
                              totals_ + chunk * tiling_.element_size);
            });
        });
        if (chunks_ > 1 || fold_.init != nullptr) {
            Arena reused = memory_.of(0);
            Combiner combiner(reused, host_, fold_);
            reduce_in_place(combiner, tiling_, totals_, chunks_);
            if (fold_.init != nullptr)
                combiner.combine(static_cast<const std::byte*>(fold_.init), totals_, totals_);
        }
        std::memcpy(fold_.out.array().data, totals_, tiling_.element_size);
    }

private:
    const Host& host_;
    const Fold& fold_;
    const Tiling& tiling_;
    size_t chunks_;
    Regions regions_;
    std::byte* totals_;
    WorkerMemory memory_;
};

void reduce_one_block(const Host& host, const Fold& fold) {
    const par_array& out = fold.out.array();
    const BuiltinKernels& kernels = builtin_kernels(host.instruction_set, fold.combine.builtin, out.type);
    // The total is not made in the output, where the init may lie.
    AnyNumber total{};
    (uses_tree_kernels(host, fold) ? kernels.in_tree : kernels.in_rows)
        .of_elements(element(fold.in.array(), 0), fold.size(), total.data(), 0);
    if (fold.init != nullptr)
        kernels.combine(static_cast<const std::byte*>(fold.init), total.data(), total.data());
    std::memcpy(out.data, total.data(), size_of(out.type));
}

}  // namespace

void reduce(const Host& host, const Fold& fold) {
    const Tiling tiling(host, fold);
    if (fold.size() == 0) {
        std::memmove(fold.out.array().data, fold.init, tiling.element_size);
    } else if (is_one_plain_block(fold, tiling)) {
        reduce_one_block(host, fold);
    } else {
        run_in_scratch<Reduce>(host.scratch, host, fold, tiling, team_for_fold(host, fold, 0),
                               measure<ReduceWorker>(host, fold, tiling));
    }
}

}  // namespace libpar::host
