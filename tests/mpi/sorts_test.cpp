#include "mpi/ranks.h"

using namespace tests;
using conformance::require_ok;

namespace {

constexpr std::array<size_t, 6> kSizes{0, 1, 5, 100, 3001, 20000};

Column positions(size_t size) {
    Column column(PAR_U32, size);
    for (size_t j = 0; j < size; ++j) column.set(j, static_cast<uint32_t>(j));
    return column;
}

}  // namespace

TEST_CASE("keys of every type and pattern are sorted as by one process", "[results][sorts]") {
    conformance::Random random(2);
    for (size_t pattern = 0; pattern < conformance::kPatternNames.size(); ++pattern) {
        for (const size_t size : kSizes) {
            const par_type type = random.pick(conformance::kNumberTypes);
            const par_order order = random.one_in(2) ? PAR_ASCENDING : PAR_DESCENDING;
            const Column keys = generate(type, size, static_cast<Pattern>(pattern), random.next());
            const Column values = positions(size);
            Parts parts(default_job(), next_split(size));
            CAPTURE(conformance::kPatternNames[pattern], type, order, parts.split);
            const par_array alone = parts.part_of(keys);
            const par_array with_values = parts.part_of(keys);
            const par_array moved = parts.part_of(values);
            require_ok(par_sort_by_key(one_process(), view(keys), view(values), order));
            CHECK_MPI(par_mpi_sort(default_job(), alone, order));
            CHECK_NO(parts.differences_in_part(alone, keys));
            CHECK_MPI(par_mpi_sort_by_key(default_job(), with_values, moved, order));
            CHECK_NO(parts.differences_in_part(with_values, keys));
            CHECK_NO(parts.differences_in_part(moved, values));
        }
    }
}

TEST_CASE("tuples, half floats, records and computed keys are sorted as by one process", "[results][sorts]") {
    const conformance::Operator low_bits = conformance::parse("(x) => x & 5");
    using Make = std::function<std::array<par_array, 2>(Views&, const par_array*)>;
    const std::vector<Make> cases{
        [](Views& v, const par_array* c) {
            return std::array{v.of({.descending = 2}, {c[0], c[1]}), v.zip({c[2], c[3], c[4]})};
        },
        [](Views& v, const par_array* c) {
            return std::array{v.of({.descending = 1}, {c[1]}), v.zip({c[2], {}, c[3]})};
        },
        [](Views& v, const par_array* c) {
            return std::array{c[4], v.zip({c[2]})};
        },
        [](Views& v, const par_array* c) {
            return std::array{c[0], v.zip({c[4], c[3], c[1]})};
        },
        [&](Views& v, const par_array* c) {
            return std::array{v.map({c[2]}, low_bits.get()), v.zip({c[2], c[3]})};
        },
        [&](Views& v, const par_array* c) {
            return std::array{v.zip({c[0], v.map({c[2]}, low_bits.get())}), c[2]};
        }};
    for (size_t which = 0; which < cases.size(); ++which) {
        for (const size_t size : {0, 3, 2500}) {
            Column halves = generate(PAR_U16, size, Pattern::kRandomBits, 4);
            halves.type = PAR_F16;
            const std::vector<Column> columns{
                generate(PAR_I8, size, Pattern::kFewDistinct, 1),
                generate(PAR_F64, size, Pattern::kEdgeValues, 2), positions(size),
                generate(PAR_RECORD(13), size, Pattern::kRandomBits, 3), halves};
            Parts parts(default_job(), next_split(size));
            CAPTURE(which, parts.split);
            std::vector<par_array> whole;
            std::vector<par_array> own;
            for (const Column& column : columns) {
                whole.push_back(view(column));
                own.push_back(parts.part_of(column));
            }
            const par_order order = size == 3 || which % 2 == 0 ? PAR_ASCENDING : PAR_DESCENDING;
            const auto [all_keys, all_values] = cases[which](parts.views, whole.data());
            require_ok(par_sort_by_key(one_process(), all_keys, all_values, order));
            const auto [keys, values] = cases[which](parts.views, own.data());
            CHECK_MPI(par_mpi_sort_by_key(default_job(), keys, values, order));
            for (size_t k = 0; k < columns.size(); ++k)
                CHECK_NO(parts.differences_in_part(own[k], columns[k]));
        }
    }
}
