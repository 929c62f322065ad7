// Sums into a few groups are kept in registers, by kernels for each number of groups and of columns.
#include <random>

#include "support/catch.h"
#include "support/contexts.h"

namespace {

// The numbers are whole, so that any order gives the same sums. Only skipped elements are `poison`.
template <class T>
void check_sums(size_t groups, size_t width, T poison, const std::vector<tests::TestContext>& contexts) {
    constexpr size_t kSize = 33'003;
    std::mt19937 random(groups * 100 + width);
    std::vector<uint32_t> slots(kSize);
    std::vector<uint8_t> mask(kSize);
    std::vector columns(width, std::vector<T>(kSize));
    std::vector expected(width, std::vector<T>(groups, 7));
    for (size_t j = 0; j < kSize; ++j) {
        slots[j] = random() % groups;
        mask[j] = random() % 5 != 0 ? 1 : 0;
        for (size_t k = 0; k < width; ++k) {
            columns[k][j] = mask[j] != 0 ? static_cast<T>(random()) - 1000 : poison;
            if (mask[j] != 0) expected[k][slots[j]] += columns[k][j];
        }
    }
    for (const tests::TestContext& context : contexts) {
        CAPTURE(groups, width, context.backend);
        std::vector sums(width, std::vector<T>(groups, 7));
        std::vector<par_array> arrays;
        for (const auto* table : {&columns, &sums}) {
            for (const std::vector<T>& column : *table) arrays.push_back(tests::view(column));
        }
        const par_view in{.struct_size = sizeof in, .columns = arrays.data(), .count = width};
        const par_view out{.struct_size = sizeof out, .columns = &arrays[width], .count = width};
        REQUIRE_OK(par_scatter_reduce(context.get(), par_view_array(&in), tests::view(slots),
                                      tests::view(mask), par_view_array(&out), PAR_SUM, PAR_ANY_ORDER));
        CHECK(sums == expected);
    }
}

}  // namespace

TEST_CASE("several columns are summed into 1 to 9 groups, without the elements that are skipped") {
    const std::vector<tests::TestContext> contexts = tests::contexts_with(2);
    for (size_t groups = 1; groups <= 9; ++groups) {
        for (const size_t width : {1, 2, 3, 5, 7}) {
            check_sums<int64_t>(groups, width, INT64_MAX, contexts);
            check_sums<double>(groups, width, NAN, contexts);
        }
    }
}
