// Blocks, then chunks, then the chunks' totals are reduced, so a float sum is a tree.
#include "host/eval/source_reader.h"
#include "host/fold/combiner.h"
#include "host/runtime/regions.h"

namespace libpar::host {
namespace {

// Both null unless the request is a dot product of packed floats, which needs no buffer for its products.
std::array<const par_array*, 2> factors_of(const Request& request) {
    if (request.combine.builtin != PAR_OP_SUM || request.map.code == nullptr || request.map.is_callback())
        return {};
    const auto& positions = program_of(*request.map.code).float_factors;
    if (!positions) return {};
    const std::array factors{&request.inputs[(*positions)[0]], &request.inputs[(*positions)[1]]};
    if (!is_packed(*factors[0]) || !is_packed(*factors[1])) return {};
    return factors;
}

struct Worker {
    Worker(Arena& arena, const Host& host, const Request& request, const Tiling& tiling)
        : source(arena, request, host.instruction_set),
          combiner(arena, host, request),
          buffer(arena.take(Source::is_direct(request) ? 0 : tiling.block * tiling.element_size)),
          factors(factors_of(request)) {}

    void reduce(Span chunk, std::byte* total) {
        if (factors[0] != nullptr) return combiner.reduce_products(chunk, *factors[0], *factors[1], total);
        combiner.reduce_chunk(
            chunk, [&](Span block) { return source.read(block, buffer); }, total);
    }

    Source source;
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
    Reduce(Arena& arena, const Host& host, const Request& request, const Tiling& tiling, const Team& team,
           size_t worker_bytes)
        : host_(host),
          request_(request),
          tiling_(tiling),
          chunks_(divide_up(request.size, tiling.chunk)),
          regions_(arena, team, chunks_),
          totals_(arena.take(chunks_ * tiling.element_size)),
          memory_(arena, regions_.workers(), worker_bytes) {}

    void run() const {
        regions_.share([&](const auto& for_each_chunk, uint32_t index) {
            Arena own = memory_.of(index);
            Worker worker(own, host_, request_, tiling_);
            for_each_chunk([&](size_t chunk) {
                worker.reduce(piece(request_.size, tiling_.chunk, chunk),
                              totals_ + chunk * tiling_.element_size);
            });
        });
        if (chunks_ > 1 || request_.init != nullptr) {
            Arena reused = memory_.of(0);
            Combiner combiner(reused, host_, request_);
            reduce_in_place(combiner, tiling_, totals_, chunks_);
            if (request_.init != nullptr)
                combiner.combine(static_cast<const std::byte*>(request_.init), totals_, totals_);
        }
        std::memcpy(request_.outputs[0].data, totals_, tiling_.element_size);
    }

private:
    const Host& host_;
    const Request& request_;
    const Tiling& tiling_;
    size_t chunks_;
    Regions regions_;
    std::byte* totals_;
    WorkerMemory memory_;
};

void reduce_one_block(const Host& host, const Request& request) {
    const par_array& out = request.outputs[0];
    const BuiltinKernels& kernels = builtin_kernels(host.instruction_set, request.combine.builtin, out.type);
    // Not in the output, where the init may be.
    AnyNumber total{};
    (uses_tree_kernels(host, request) ? kernels.in_tree : kernels.in_rows)
        .of_elements(element(request.inputs[0], 0), request.size, total.data(), 0);
    if (request.init != nullptr)
        kernels.combine(static_cast<const std::byte*>(request.init), total.data(), total.data());
    std::memcpy(out.data, total.data(), size_of(out.type));
}

}  // namespace

void reduce(const Host& host, const Request& request) {
    const Tiling tiling(host, request);
    if (request.size == 0) {
        std::memmove(request.outputs[0].data, request.init, tiling.element_size);
    } else if (is_one_plain_block(request, tiling)) {
        reduce_one_block(host, request);
    } else {
        run_in_scratch<Reduce>(host.scratch, host, request, tiling, team_for_pass(host, request, 0),
                               measure<Worker>(host, request, tiling));
    }
}

}  // namespace libpar::host
