// A request as launches of libpar's own kernels, which are compiled at run time with its views fused in.
#pragma once

#include "gpu/algorithms/kernels.h"

namespace gpu {

// Making one touches no device, and declines a request that it does not serve. It points into the request.
class Algorithm {
public:
    Algorithm() { recipes_.reserve(kMostRecipes); }
    Algorithm(const Algorithm&) = delete;
    Algorithm& operator=(const Algorithm&) = delete;
    virtual ~Algorithm() = default;

    std::span<const Recipe> recipes() const { return recipes_; }

    // It compiles and allocates before it writes anything but a write-only output.
    virtual void run(Device& device) = 0;

protected:
    Recipe& add_recipe(size_t rows) { return recipes_.emplace_back(rows); }

private:
    static constexpr size_t kMostRecipes = 2;

    std::vector<Recipe> recipes_;
};

// The request is no whole sort, gather or scatter of unique indices.
std::unique_ptr<Algorithm> algorithm_for(const par_request& request);

std::unique_ptr<Algorithm> make_transform(const par_request& request);
std::unique_ptr<Algorithm> make_forall(const par_request& request);
std::unique_ptr<Algorithm> make_whole_fold(const par_request& request);
std::unique_ptr<Algorithm> make_extremes(const par_request& request);
std::unique_ptr<Algorithm> make_fold_by_key(const par_request& request);
std::unique_ptr<Algorithm> make_fold_by_segment(const par_request& request);
std::unique_ptr<Algorithm> make_select(const par_request& request);
std::unique_ptr<Algorithm> make_search(const par_request& request);
std::unique_ptr<Algorithm> make_merge(const par_request& request);
std::unique_ptr<Algorithm> make_histogram(const par_request& request);
std::unique_ptr<Algorithm> make_segmented_sort(const par_request& request);
std::unique_ptr<Algorithm> make_top_k(const par_request& request);
std::unique_ptr<Algorithm> make_last_value_scatter(const par_request& request);
std::unique_ptr<Algorithm> make_group_by(const par_request& request);

[[noreturn]] inline void decline(const char* why) { throw Failure(PAR_ERROR_UNSUPPORTED, why); }

// Gives the rows of a tile whose elements take these bytes of registers. As in CUB's and rocPRIM's tunings, a
// thread then has about 64 bytes in flight.
constexpr size_t rows_for(size_t bytes) { return bytes <= 4 ? 4 : bytes <= 12 ? 2 : 1; }

// The type holds any count up to `size`.
inline par_type count_type(size_t size) { return size <= UINT32_MAX ? PAR_U32 : PAR_U64; }

}  // namespace gpu
