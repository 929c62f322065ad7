#include <algorithm>

#include "mpi/ranks.h"

using namespace tests;

TEST_CASE("positions and counts go past 2^32", "[huge]") {
    // Nothing is stored, and each rank has more than 2^31 elements.
    const size_t size = (size_t{1} << 32) + 12345;
    const Split split = even_split(size);
    const conformance::Operator position = conformance::parse("() => i");
    uint64_t sum = 0;
    CHECK_MPI(par_mpi_transform_reduce(default_job(), split.size(), nullptr, 0, view_one(sum), position.get(),
                                       PAR_SUM, nullptr));
    CHECK(sum == (size - 1) / 2 * size);

    float expected = 0;
    float found = 0;
    conformance::require_ok(par_transform_reduce(one_process(), size, nullptr, 0, view_one(expected),
                                                 position.get(), PAR_SUM, nullptr));
    CHECK_MPI(par_mpi_transform_reduce(default_job(), split.size(), nullptr, 0, view_one(found),
                                       position.get(), PAR_SUM, nullptr));
    CHECK(found == expected);

    Views views;
    const uint32_t too_narrow = 0;
    CHECK_MPI_FAILS(
        par_mpi_histogram_even(default_job(), views.indices(split.size()), 0, 1, view_one(too_narrow)),
        PAR_ERROR_ARGUMENT, "cannot hold the count " + std::to_string(size));
    CHECK_MPI_FAILS(
        par_mpi_top_k(default_job(), views.indices(split.size()), {}, view_one(too_narrow), PAR_ASCENDING),
        PAR_ERROR_ARGUMENT, "cannot hold the index " + std::to_string(size - 1));
}

// It takes 9 GB.
TEST_CASE("two ranks trade more than 2^31 keys", "[huge messages]") {
    const size_t part = (size_t{1} << 31) + 1001;
    const size_t kinds = 101;
    std::vector<uint8_t> keys(part);
    for (size_t j = 0; j < part; ++j)
        keys[j] = static_cast<uint8_t>(j % kinds + (own_rank() == 0 ? kinds : 0));
    CHECK_MPI(par_mpi_sort(default_job(), view(keys), PAR_ASCENDING));
    CHECK(std::ranges::is_sorted(keys));
    for (size_t kind = 0; kind < kinds; ++kind) {
        const auto equal =
            std::ranges::equal_range(keys, static_cast<uint8_t>(kind + (own_rank() == 0 ? 0 : kinds)));
        CHECK(equal.size() == part / kinds + (kind < part % kinds ? 1 : 0));
    }

    const std::vector<uint64_t> counts(1);
    CHECK_MPI(par_mpi_histogram_even(default_job(), view(keys), 0, 255, view(counts)));
    CHECK(counts[0] == 2 * part);
    const std::vector<uint8_t> greatest(1);
    const std::vector<uint64_t> position(1);
    CHECK_MPI(par_mpi_top_k(default_job(), view(keys), view(greatest), view(position), PAR_DESCENDING));
    CHECK(position[0] == 2 * part - part / kinds);
}
