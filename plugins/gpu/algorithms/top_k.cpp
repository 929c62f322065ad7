// A radix select finds a few more than k candidates, and only those are sorted.
#include <algorithm>
#include <array>

#include "gpu/algorithms/algorithm.h"
#include "gpu/sorts.h"
#include "gpu_kernel_texts.h"

namespace gpu {
namespace {

// Three digits make a 32-bit key, and their counters fit in local memory.
constexpr size_t kDigitBits = 11;
constexpr size_t kDigits = size_t{1} << kDigitBits;
// Room for this many more candidates spares most keys their last rounds, and for a small k one work-group
// still sorts them all.
constexpr size_t kMostSpareCandidates = 768;
// For a larger share of the keys, sorting them all is as quick.
constexpr size_t kLeastKeysPerResult = 4;

class TopK final : public Algorithm {
public:
    explicit TopK(const par_request& request)
        : request_(request),
          sort_(*request.operands.sort),
          keys_(sort_.in->columns[0]),
          k_(request.outputs[0].size),
          room_(k_ + std::min(kMostSpareCandidates, request.size / 64)) {
        if (k_ > request.size / kLeastKeysPerResult)
            decline("it wants so many of the keys that a sort is as quick");
        if (request.size > UINT32_MAX) decline("its positions do not fit in 32 bits");
        Recipe& recipe = add_recipe(rows_for(register_bytes(*sort_.in)));
        recipe.keys(keys_, request.order);
        recipe.define_type("par_candidate", candidate_type());
        recipe.define_type("PAR_COUNT", PAR_U64);
        recipe.define("PAR_DIGITS", kDigits);
        for (const char* text : {texts::kCounts, texts::kTree, texts::kLookBack, texts::kTopK})
            recipe.include(text);
    }

    void run(Device& device) override {
        constexpr size_t kRangeBytes = 4 * sizeof(uint64_t);
        constexpr size_t kCounterBytes = kDigits * sizeof(uint32_t);
        const Kernels kernels(device, request_, recipes()[0]);
        const LookBack look_back(kernels, kernels.tiles_in(request_.size), sizeof(uint64_t));
        const size_t key_bits = 8 * size_of(keys_.type);
        const size_t zeroed_bytes =
            kRangeBytes + look_back.board_bytes() + divide_up(key_bits, kDigitBits) * kCounterBytes;
        const Scratch zeroed(device.pool, kernels.queue, zeroed_bytes);
        const Scratch ranks(device.pool, kernels.queue, room_ * size_of(candidate_type()));
        const Scratch positions(device.pool, kernels.queue, room_ * sizeof(uint32_t));
        char* const range = zeroed.data();
        char* const board = range + kRangeBytes;

        kernels.clear(range, zeroed_bytes);
        char* counts = board + look_back.board_bytes();
        for (size_t shift = key_bits; shift != 0; counts += kCounterBytes) {
            const size_t bits = std::min(shift, kDigitBits);
            shift -= bits;
            // A work-group takes several keys for each counter that it must add to the others'.
            kernels.launch_striding("par_count_digit", request_.size, 8 * kDigits,
                                    {integer(request_.size), address(range), integer(shift),
                                     integer(size_t{1} << bits), address(counts)});
            kernels.launch("par_pick_digit", 1,
                           {address(range), integer(shift), address(counts), integer(k_), integer(room_)});
        }
        look_back.run("par_gather_candidates", board,
                      {integer(request_.size), address(range), integer(room_), address(ranks.data()),
                       address(positions.data())});
        sort_candidates(device, {packed_array(ranks.data(), room_, candidate_type()),
                                 packed_array(positions.data(), room_, PAR_U32)});

        const par_array keys_out = sort_.keys != nullptr ? sort_.keys->columns[0] : par_array{};
        const par_array indices = sort_.indices != nullptr ? sort_.indices->columns[0] : par_array{};
        kernels.launch_striding(
            "par_deliver_top", k_, kernels.traits.group_size,
            {integer(k_), address(positions.data()), address(keys_out.data), integer(keys_out.stride),
             address(indices.data), integer(indices.stride), integer(size_of(indices.type))});
    }

private:
    par_type candidate_type() const { return size_of(keys_.type) > sizeof(uint32_t) ? PAR_U64 : PAR_U32; }

    void sort_candidates(Device& device, const std::array<par_array, 2>& columns) const {
        run_sort(device, {.struct_size = sizeof(par_request),
                          .algorithm = PAR_ALGORITHM_SORT,
                          .size = room_,
                          .outputs = columns.data(),
                          .output_count = columns.size(),
                          .queue = request_.queue,
                          .order = PAR_ASCENDING});
    }

    const par_request& request_;
    const par_sort_operands& sort_;
    const par_array& keys_;
    size_t k_;
    size_t room_;
};

}  // namespace

std::unique_ptr<Algorithm> make_top_k(const par_request& request) { return std::make_unique<TopK>(request); }

}  // namespace gpu
