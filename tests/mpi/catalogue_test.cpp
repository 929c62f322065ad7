#include "mpi/ranks.h"

using namespace tests;
using conformance::require_ok;

TEST_CASE("top-k gives every rank one process's keys and positions", "[results]") {
    conformance::Random random(5);
    for (const Pattern pattern :
         {Pattern::kRandomBits, Pattern::kAllEqual, Pattern::kEdgeValues, Pattern::kAscending}) {
        for (const auto [size, k] :
             std::vector<std::array<size_t, 2>>{{0, 0}, {1, 1}, {9, 0}, {9, 9}, {3000, 1}, {3000, 700}}) {
            const par_type type = random.pick(conformance::kNumberTypes);
            const par_order order = random.one_in(2) ? PAR_ASCENDING : PAR_DESCENDING;
            const Column keys = generate(type, size, pattern, random.next());
            const Column major = generate(PAR_U8, size, Pattern::kZerosAndOnes, 1);
            Parts parts(default_job(), next_split(size));
            CAPTURE(pattern, k, type, order, parts.split);
            const Column best(type, k);
            const Column positions(PAR_I32, k);
            const par_array own_keys = parts.part_of(keys);
            const par_array own_best = parts.copy_of(best);
            const par_array own_positions = parts.copy_of(positions);
            require_ok(par_top_k(one_process(), view(keys), view(best), view(positions), order));
            CHECK_MPI(par_mpi_top_k(default_job(), own_keys, own_best, own_positions, order));
            CHECK_NO(parts.differences(own_best, best));
            CHECK_NO(parts.differences(own_positions, positions));

            const auto tuples = [&](par_array first, par_array second) {
                return parts.views.of({.descending = 1}, {first, second});
            };
            require_ok(par_top_k(one_process(), tuples(view(major), view(keys)), {}, view(positions), order));
            CHECK_MPI(par_mpi_top_k(default_job(), tuples(parts.part_of(major), own_keys), {}, own_positions,
                                    order));
            CHECK_NO(parts.differences(own_positions, positions));
        }
    }
}

TEST_CASE("histograms give every rank one process's counts", "[results]") {
    const Column edges = Column::of<float>({-2, -0.5, 0, 0, 1.25});
    for (const size_t size : {0, 1, 4000}) {
        const Column numbers = generate(PAR_F32, size, Pattern::kNormal, 6);
        Parts parts(default_job(), next_split(size));
        CAPTURE(parts.split);
        const par_array own = parts.part_of(numbers);
        const Column even(PAR_U32, 37);
        const par_array own_even = parts.copy_of(even);
        require_ok(par_histogram_even(one_process(), view(numbers), -1, 2, view(even)));
        CHECK_MPI(par_mpi_histogram_even(default_job(), own, -1, 2, own_even));
        CHECK_NO(parts.differences(own_even, even));

        const Column by_edges(PAR_I64, edges.size - 1);
        const par_array own_by_edges = parts.copy_of(by_edges);
        require_ok(par_histogram_edges(one_process(), view(numbers), view(edges), view(by_edges)));
        CHECK_MPI(par_mpi_histogram_edges(default_job(), own, parts.copy_of(edges), own_by_edges));
        CHECK_NO(parts.differences(own_by_edges, by_edges));
    }
}

TEST_CASE("an exchange delivers the elements in the whole array's order", "[results]") {
    conformance::Random random(6);
    for (const size_t size : {0, 1, 10, 5000}) {
        for (const size_t targets : {1, rank_count()}) {
            const Column records = generate(PAR_RECORD(5), size, Pattern::kRandomBits, 7);
            Column destinations(PAR_I8, size);
            std::vector<int64_t> expected_positions;
            Column expected_records(records.type, 0);
            for (size_t j = 0; j < size; ++j) {
                destinations.set(j, static_cast<int8_t>(rank_count() - 1 - random.below(targets)));
                if (destinations.get<int8_t>(j) != own_rank()) continue;
                expected_positions.push_back(static_cast<int64_t>(j));
                expected_records.bytes.insert(expected_records.bytes.end(), records.at(j), records.at(j + 1));
                ++expected_records.size;
            }
            Parts parts(default_job(), next_split(size));
            CAPTURE(targets, parts.split);
            const par_array in =
                parts.views.zip({parts.part_of(records),
                                 parts.views.of({.first = parts.split.first(), .size = parts.split.size()})});
            const par_array records_out = parts.copy_of(Column(records.type, size + 1));
            const par_array positions_out = parts.copy_of(Column(PAR_I64, size + 1));
            // A rank may discard what another keeps.
            const bool keeps_positions = own_rank() != 1;
            size_t count = SIZE_MAX;
            CHECK_MPI(par_mpi_exchange(
                default_job(), in, parts.part_of(destinations),
                parts.views.zip({records_out, keeps_positions ? positions_out : par_array{}}), &count));
            CHECK(count == expected_positions.size());
            CHECK_NO(parts.differences(par_slice(records_out, 0, expected_records.size), expected_records));
            if (!keeps_positions) expected_positions.clear();
            expected_positions.resize(size + 1);
            CHECK_NO(parts.differences(positions_out, Column::of(expected_positions)));
        }
    }
}
