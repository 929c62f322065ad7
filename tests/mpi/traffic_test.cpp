// What crosses the network, and the memory that a rank takes. docs/mpi.md gives these counts.
#include "mpi/traffic.h"

#include <bit>
#include <iostream>

#include "mpi/ranks.h"
#include "safety/allocations.h"

using namespace tests;

namespace {

size_t levels() { return std::bit_width(static_cast<size_t>(rank_count() - 1)); }

void report(const std::string& call, const Traffic& traffic) {
    if (own_rank() != 0) return;
    std::cout << call << " on " << rank_count() << " ranks: " << traffic.collectives << " collectives of "
              << traffic.collective_bytes << " bytes, " << traffic.doublings << " doublings of "
              << traffic.doubling_bytes << " bytes, " << traffic.element_bytes << " bytes of elements\n";
}

}  // namespace

TEST_CASE("a sort sends exactly the elements that change rank, once", "[traffic]") {
    const size_t size = 200000;
    for (const Pattern pattern : {Pattern::kRandomBits, Pattern::kAscending, Pattern::kDescending,
                                  Pattern::kAllEqual, Pattern::kZipf}) {
        CAPTURE(conformance::name_of(pattern));
        const Column keys = generate(PAR_U64, size, pattern, 9);
        Parts parts(default_job(), even_split(size));
        const par_array own_keys = parts.part_of(keys);
        const par_array own_values = parts.part_of(Column(PAR_U32, size));
        const std::vector<uint64_t> origins(size);
        conformance::require_ok(par_argsort(one_process(), view(keys), view(origins), PAR_ASCENDING));
        const auto is_own = [&](size_t position) {
            return position - parts.split.first() < parts.split.size();
        };
        size_t leaving = 0;
        for (size_t j = 0; j < size; ++j) leaving += is_own(origins[j]) && !is_own(j) ? 1 : 0;

        const Traffic traffic = traffic_of(
            [&] { CHECK_MPI(par_mpi_sort_by_key(default_job(), own_keys, own_values, PAR_ASCENDING)); });
        report("sort of " + conformance::name_of(pattern), traffic);
        CHECK(traffic.element_bytes == leaving * (sizeof(uint64_t) + sizeof(uint32_t)));
        // Each round of the search for the splitters has five collectives and a scan over the ranks.
        const size_t rounds = traffic.doublings / (levels() + 1) - 1;
        CHECK(traffic.collectives == 9 + 5 * rounds);
        CHECK(rounds <= (pattern == Pattern::kAllEqual ? 1 : 4));
        CHECK(traffic.collective_bytes + traffic.doubling_bytes <= 1024 + rounds * 13 * 1024);
    }
}

TEST_CASE("a scan or reduce sends only totals, whatever its size", "[traffic]") {
    for (const size_t size : {100, 300000}) {
        for (const par_type type : {PAR_F64, PAR_I64}) {
            CAPTURE(size, type);
            Parts parts(default_job(), even_split(size));
            const par_array numbers = parts.part_of(generate(type, size, Pattern::kSmallIntegers, 1));
            const par_array total = parts.copy_of(Column(type, 1));
            const Traffic reduce = traffic_of(
                [&] { CHECK_MPI(par_mpi_reduce(default_job(), numbers, total, PAR_SUM, nullptr)); });
            const Traffic scan = traffic_of([&] {
                CHECK_MPI(par_mpi_inclusive_scan(default_job(), numbers, numbers, PAR_SUM, nullptr));
            });
            report("reduce of " + conformance::type_name(type), reduce);
            report("scan of " + conformance::type_name(type), scan);
            const size_t agreement = 24;
            const size_t totals = 64 + 8 * (type == PAR_F64 ? 128 : 1);
            CHECK(reduce.element_bytes + scan.element_bytes == 0);
            CHECK(reduce.collectives == 6);
            CHECK(reduce.collective_bytes == 5 * agreement + totals);
            CHECK(reduce.doublings == 2 * levels() + 1);
            CHECK(reduce.doubling_bytes == 8 * (levels() + 1) + totals * levels());
            CHECK(scan.collectives == 5);
            CHECK(scan.collective_bytes == 5 * agreement);
            CHECK(scan.doublings == 2 * levels() + 2);
            CHECK(scan.doubling_bytes == (8 + totals) * (levels() + 1));
        }
    }
}

TEST_CASE("a callback's fold also sends at most two leaves, whatever its size", "[traffic]") {
    const par_combine_fn keep_first = [](void*, void*, const void*, void*, size_t) { return 0; };
    par_op* op = nullptr;
    const auto combine = conformance::own(par_op_combine_callback(keep_first, nullptr, PAR_F64, &op), op);
    for (const size_t size : {10, 300000}) {
        Parts parts(default_job(), even_split(size));
        const par_array numbers = parts.part_of(Column(PAR_F64, size));
        const par_array total = parts.copy_of(Column(PAR_F64, 1));
        const Traffic reduce = traffic_of(
            [&] { CHECK_MPI(par_mpi_reduce(default_job(), numbers, total, combine.get(), nullptr)); });
        const size_t state = 64 + std::min<size_t>(8 * size, 129 << 10);
        CHECK(reduce.element_bytes == 0);
        CHECK(reduce.collectives == 8);
        CHECK(reduce.doublings == 2 * levels() + 1);
        CHECK(reduce.doubling_bytes <= 8 * (levels() + 1) + state * levels());
    }
}

// All that it asks for is at least its peak. libpar rounds scratch up by an eighth.
TEST_CASE("a sort takes twice its part's memory, also if all keys are equal", "[traffic]") {
    const size_t part = size_t{1} << 20;
    const size_t fixed_bytes = size_t{6} << 20;
    const Job job("cpp");
    for (const Pattern pattern : {Pattern::kRandomBits, Pattern::kAllEqual, Pattern::kMostlyOneKey}) {
        CAPTURE(conformance::name_of(pattern));
        const Column keys = generate(PAR_U64, part, pattern, pattern == Pattern::kAllEqual ? 0 : own_rank());
        const Column values(PAR_RECORD(24), part);
        par_trim(job.context());
        const size_t before = bytes_requested();
        CHECK_MPI(par_mpi_sort_by_key(job, view(keys), view(values), PAR_ASCENDING));
        const size_t part_bytes = keys.bytes.size() + values.bytes.size();
        CHECK(bytes_requested() - before <= 2 * part_bytes + part_bytes / 8 + 2 * fixed_bytes);
    }
}

// The emulated device's memory can be read by any MPI, so this one only has to say so.
TEST_CASE("device memory goes straight to an MPI that takes it, and is staged otherwise", "[gpu aware]") {
    const size_t size = 2000;
    const Job job("hip");
    for (const par_switch setting : {PAR_DEFAULT, PAR_ON, PAR_OFF}) {
        for (const bool says_so : {false, true}) {
            CAPTURE(setting, says_so);
            mpi_takes_hip_memory = says_so;
            par_mpi_set_gpu_aware(job, setting);
            const Column keys = generate(PAR_U32, size, Pattern::kRandomBits, 1);
            Parts parts(job, even_split(size), Parts::Strides::kNone);
            const par_array own = parts.part_of(keys);
            CHECK(own.space != 0);
            const Traffic traffic = traffic_of([&] { CHECK_MPI(par_mpi_sort(job, own, PAR_ASCENDING)); });
            conformance::require_ok(par_sort(one_process(), view(keys), PAR_ASCENDING));
            CHECK_NO(parts.differences_in_part(own, keys));
            CHECK(traffic.element_buffers.size() == 1);
            for (const void* buffer : traffic.element_buffers) {
                const uintptr_t offset =
                    reinterpret_cast<uintptr_t>(buffer) - reinterpret_cast<uintptr_t>(own.data);
                CHECK((offset < own.size * sizeof(uint32_t)) ==
                      (setting == PAR_DEFAULT ? says_so : setting == PAR_ON));
            }
        }
    }
}
