// Histograms, group-bys and scatters, which work by atomics.
#include <algorithm>
#include <bit>

#include "gpu/algorithms/algorithm.h"
#include "gpu_kernel_texts.h"

namespace gpu {
namespace {

// A work-group's table takes this much local memory, which still lets a compute unit run all its threads.
constexpr size_t kLocalTableBytes = 16 << 10;
// With a copy for each lane of a warp, none waits for another.
constexpr size_t kMostCopies = 32;
// A work-group pays once for each entry of its table. It takes many elements for each, but as few as the
// least while that leaves too few groups to fill a GPU.
constexpr size_t kElementsPerEntry = 64;
constexpr size_t kLeastElementsPerEntry = 4;
constexpr size_t kGroupsToFillDevice = 512;

size_t copies_of_table(size_t bytes) {
    return std::min(std::bit_floor(kLocalTableBytes / bytes), kMostCopies);
}

size_t groups_for_table(const Kernels& kernels, size_t size, size_t entries, size_t copies) {
    if (copies == 0) return kernels.tiles_in(size);
    const size_t filling = std::min(size / (entries * kLeastElementsPerEntry), kGroupsToFillDevice);
    return std::clamp<size_t>(std::max(size / (entries * kElementsPerEntry), filling), 1,
                              kernels.tiles_in(size));
}

class Histogram final : public Algorithm {
public:
    explicit Histogram(const par_request& request)
        : request_(request), histogram_(*request.operands.scatter) {
        if (histogram_.edges == nullptr) decline("it needs the edges of even bins");
        const par_array& in = histogram_.in->columns[0];
        Recipe& recipe = add_recipe(rows_for(2 * register_bytes(*histogram_.in)));
        recipe.keys(in, PAR_ASCENDING);
        recipe.source_of_bits("edges", histogram_.edges->columns[0]);
        recipe.define("PAR_HAS_FLOATS", is_float(in.type) ? 1 : 0);
        recipe.define_type("PAR_REAL", in.type == PAR_F64 ? PAR_F64 : PAR_F32);
        recipe.other_uses = in.type == PAR_F64 ? PAR_USES_F64 : 0;
        recipe.define("PAR_LOCAL_BINS", kLocalTableBytes / sizeof(uint32_t));
        recipe.include(texts::kHistogram);
    }

    void run(Device& device) override {
        const Kernels kernels(device, request_, recipes()[0]);
        Scratch is_bad(device.pool, kernels.queue, sizeof(uint32_t));
        const par_array& out = histogram_.out->columns[0];
        const Arguments bins{integer(out.size), address(out.data), integer(out.stride),
                             integer(size_of(out.type)), address(is_bad.data())};
        const size_t copies = copies_of_table(out.size * sizeof(uint32_t));
        kernels.launch_striding("par_clear_counts", out.size, kernels.traits.group_size, bins);
        kernels.launch_striding("par_count_in_bins",
                                groups_for_table(kernels, request_.size, out.size, copies), 1, bins,
                                {integer(request_.size), integer(copies)});
        kernels.report_bad_data(request_, is_bad);
    }

private:
    const par_request& request_;
    const par_scatter_operands& histogram_;
};

class GroupBy final : public Algorithm {
public:
    explicit GroupBy(const par_request& request) : request_(request), group_(*request.operands.group) {
        const std::vector<par_type> members = members_of(*group_.in);
        std::string columns = "#define PAR_COLUMNS(X)";
        for (size_t k = 0; k < group_.out->column_count; ++k) columns += add_column(k, members[k]);
        Recipe& recipe = add_recipe(1);
        recipe.source("in", *group_.in);
        recipe.arrays("out", columns_of(*group_.out));
        recipe.add_line(std::move(columns));
        recipe.add_line("#define PAR_SLOT_MEMBER c" + std::to_string(members.size() - 1));
        recipe.define("PAR_WORDS", words_);
        recipe.define("PAR_LOCAL_WORDS", kLocalTableBytes / sizeof(uint64_t));
        recipe.define("PAR_HAS_F64", std::ranges::count(members, PAR_F64) != 0 ? 1 : 0);
        recipe.include(texts::kGroup);
    }

    void run(Device& device) override {
        const Kernels kernels(device, request_, recipes()[0]);
        const size_t slots = group_.out->size;
        const size_t table_bytes = words_ * slots * sizeof(uint64_t);
        Scratch scratch(device.pool, kernels.queue, sizeof(uint64_t) + table_bytes);
        char* const is_bad = scratch.data();
        char* const table = is_bad + sizeof(uint64_t);
        const size_t copies = slots != 0 ? copies_of_table(table_bytes) : 0;
        kernels.clear(is_bad, sizeof(uint64_t) + table_bytes);
        for (const bool finds_units : {true, false}) {
            if (finds_units && !sums_floats_) continue;
            kernels.launch_striding("par_add_to_groups",
                                    groups_for_table(kernels, request_.size, words_ * slots, copies), 1,
                                    {integer(request_.size), address(table), integer(slots), integer(copies),
                                     integer(finds_units), address(is_bad)});
        }
        kernels.launch_striding("par_finish_groups", slots + 1, kernels.traits.group_size,
                                {address(table), integer(slots), address(is_bad)});
        kernels.report_bad_data(request_, scratch);
    }

private:
    // These are a unit, the kinds of non-finite terms, and four slices.
    static constexpr size_t kWordsOfFloatSum = 6;

    // Gives the column's entry in PAR_COLUMNS.
    std::string add_column(size_t k, par_type value) {
        const par_type type = group_.out->columns[k].type;
        const bool is_binned = is_float(type) && group_.builtins[k] == PAR_OP_SUM;
        const char* const form = is_float(type)            ? "PAR_FLOAT"
                                 : is_signed_integer(type) ? "PAR_SIGNED"
                                                           : "PAR_UNSIGNED";
        const char* const bits = value == PAR_F64   ? "par_bits_of_f64"
                                 : value == PAR_F32 ? "par_bits_of_f32"
                                                    : "(par_u64)";
        const std::string entry = " X(" + std::to_string(k) + ", " + std::to_string(words_) + ", " +
                                  std::to_string(group_.builtins[k]) + ", " + form + ", " +
                                  std::to_string(size_of(type)) + ", " + bits + "(item.c" +
                                  std::to_string(k) + "))";
        words_ += is_binned ? kWordsOfFloatSum : 1;
        sums_floats_ |= is_binned;
        return entry;
    }

    const par_request& request_;
    const par_group_operands& group_;
    size_t words_ = 0;
    bool sums_floats_ = false;
};

class LastValueScatter final : public Algorithm {
public:
    explicit LastValueScatter(const par_request& request)
        : request_(request), slots_(request.outputs[0].size) {
        // Sorting the indices takes about this many bytes for each, and the winners take 4 for each slot.
        constexpr size_t kBytesToSort = 32;
        constexpr size_t kNegligibleSlots = size_t{1} << 20;
        if (request.size > UINT32_MAX) decline("its positions do not fit in 32 bits");
        if (slots_ > request.size * kBytesToSort / sizeof(uint32_t) + kNegligibleSlots)
            decline("its output is so much larger than its input that a sort takes less memory");
        Recipe& recipe = add_recipe(1);
        if (request.family == PAR_CAN_GROUP) {
            const par_group_operands& group = *request.operands.group;
            recipe.move("in", *group.in, *group.out);
            recipe.add_line("#define PAR_SLOT_OF(i) par_read_in(i PAR_OPERAND_NAMES).c" +
                            std::to_string(group.out->column_count));
        } else {
            const par_scatter_operands& scatter = *request.operands.scatter;
            recipe.move("in", *scatter.in, *scatter.out);
            recipe.source("indices", *scatter.indices);
            recipe.add_line("#define PAR_SLOT_OF(i) par_read_indices(i PAR_OPERAND_NAMES)");
        }
        recipe.include(texts::kLastValue);
    }

    void run(Device& device) override {
        constexpr int kPasses = 3;
        const Kernels kernels(device, request_, recipes()[0]);
        Scratch scratch(device.pool, kernels.queue, (1 + slots_) * sizeof(uint32_t));
        char* const is_bad = scratch.data();
        const uint64_t highest = request_.has_bad_data != nullptr ? slots_ - 1 : UINT64_MAX;
        for (int pass = 0; pass < kPasses; ++pass) {
            kernels.launch_striding("par_keep_last", request_.size, kernels.traits.group_size,
                                    {integer(pass), integer(request_.size), integer(slots_), integer(highest),
                                     address(is_bad + sizeof(uint32_t)), address(is_bad)});
        }
        kernels.report_bad_data(request_, scratch);
    }

private:
    const par_request& request_;
    size_t slots_;
};

}  // namespace

std::unique_ptr<Algorithm> make_histogram(const par_request& request) {
    return std::make_unique<Histogram>(request);
}
std::unique_ptr<Algorithm> make_group_by(const par_request& request) {
    return std::make_unique<GroupBy>(request);
}
std::unique_ptr<Algorithm> make_last_value_scatter(const par_request& request) {
    return std::make_unique<LastValueScatter>(request);
}

}  // namespace gpu
