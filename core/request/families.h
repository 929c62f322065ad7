// Every algorithm is a case of one of these families. par/plugin.h describes the same ones to plugins.
#pragma once

#include <optional>

#include "request/builtins.h"
#include "request/data_check.h"
#include "request/operands.h"

namespace libpar {

// What a family has unless it says otherwise. Each also has size(), the number of elements that it works
// through, and accesses(), its operands in their roles.
struct Family {
    static bool has_callback() { return false; }
    static std::optional<DataCheck> data_check() { return std::nullopt; }
    // Whether par/plugin.h describes this combination of operands, and if so, which one may have a map.
    static bool is_described() { return true; }
    static const Source* fused_source() { return nullptr; }
    // Whether it has tuples, a map elsewhere or a short output, and so needs PAR_CAN_VIEWS.
    static bool has_views() { return false; }
    // Whether the outputs that are written up to a count are sure to be long enough.
    static bool has_room() { return true; }
    static bool rounds() { return false; }
};

// out[j] = in[j]: transform, sequence, copy, gather and fill.
struct Map : Family {
    static constexpr uint64_t kCapability = PAR_CAN_MAP;

    Source in{};
    Sink out{};
    Source indices{};                // With these, out[j] = in[indices[j]].
    const void* constant = nullptr;  // One element on the host, which stands in for `in`.
    bool is_sequence = false;        // The map is start + i * step, with those two bound.

    bool is_copy() const { return in && in.map.is_absent() && !indices; }

    size_t size() const { return out.size; }
    Accesses accesses() const {
        return Accesses(Access(in, indices ? Role::kRead : Role::kReadInStep), indices, out);
    }
    bool has_callback() const { return in.map.is_callback(); }
    std::optional<DataCheck> data_check() const { return DataCheck::of_indices(indices, in); }
    const Source* fused_source() const { return indices ? nullptr : &in; }
    bool has_views() const { return out.columns.size() > 1; }
};

// Reductions and prefix scans: of the whole input, of each run of equal keys, or of each segment.
struct Fold : Family {
    static constexpr uint64_t kCapability = PAR_CAN_FOLD;

    par_fold_results results = PAR_FOLD_TOTALS;
    Source in{};  // It has the accumulator's type.
    Sink out{};
    Operation combine{};
    const void* init = nullptr;  // It is never null where a result would otherwise have no operand.
    uint64_t copy_of_init = 0;
    Source offsets{};
    Source keys{};  // With a map, these are flags that are 1 where a run starts.
    Sink keys_out{};
    size_t* count = nullptr;        // With a result for each run, this gets the number of runs.
    bool converts_results = false;  // The accumulator's type is not that of `out` and `init`.
    // A tuple is accumulated as a record. In a plain reduce, a built-in for each column may stand for
    // `combine`.
    std::span<const int32_t> column_builtins{};

    // This many runs fit in the outputs.
    size_t room() const { return keys_out ? std::min(out.size, keys_out.size) : out.size; }
    bool is_scan() const { return results == PAR_FOLD_INCLUSIVE || results == PAR_FOLD_EXCLUSIVE; }
    bool is_exclusive() const { return results == PAR_FOLD_EXCLUSIVE; }
    bool is_reduce_or_scan() const { return results == PAR_FOLD_TOTALS || is_scan(); }
    bool is_plain() const { return !keys && !offsets && is_reduce_or_scan(); }
    // Whether it is a built-in sum or product of floats, each of whose results is a pairwise total.
    bool rounds() const { return builtin_rounds(combine.builtin, converts_results ? in.type() : out.type()); }
    // Whether any grouping of the operands gives the same results.
    bool is_exact() const { return combine.builtin != 0 && !rounds(); }

    size_t size() const { return keys ? keys.size : in.size; }
    Accesses accesses() const {
        const Role read = is_scan() ? Role::kReadInStep : Role::kRead;
        const Role written = count != nullptr       ? Role::kWrittenUpToCount
                             : offsets && is_scan() ? Role::kUpdated
                                                    : Role::kWritten;
        return Accesses(Access(in, read), Access(keys, read), offsets, Access(out, written),
                        Access(keys_out, written));
    }
    bool has_callback() const { return in.map.is_callback() || combine.is_callback(); }
    std::optional<DataCheck> data_check() const {
        return DataCheck::of_offsets(offsets, size(), is_scan() || init != nullptr || combine.builtin != 0);
    }
    bool is_described() const {
        if (is_reduce_or_scan()) return !(keys && offsets);
        return !offsets && (results == PAR_FOLD_LENGTHS || !keys);
    }
    const Source* fused_source() const {
        return is_plain() || (is_reduce_or_scan() && in.map.is_conversion) ? &in : nullptr;
    }
    bool has_views() const {
        const bool is_fused_reduce = is_plain() && !is_scan() && is_number(out.type());
        return (in.is_list && !is_fused_reduce) || keys.is_list || !has_room();
    }
    bool has_room() const { return count == nullptr || room() >= size(); }
};

// Stable sorts of keys: whole or by segment, in place or out of place, and perhaps only the first results.
struct Sort : Family {
    static constexpr uint64_t kCapability = PAR_CAN_SORT;

    Source in{};  // Without this, `keys` is sorted in place.
    Sink keys{};
    Sink values{};
    Sink indices{};  // Each sorted key's position in `in` goes here.
    Source offsets{};
    par_order order = PAR_ASCENDING;
    bool is_top_k = false;  // The sinks may be shorter than `in`.
    // In a whole sort of packed tuples with no values, these get unpack(keys), and `keys` is only scratch.
    Sink unpacked{};
    Operation unpack{};

    Map unpacking() const {
        Source sorted(keys.columns, keys.size);
        sorted.map = unpack;
        return {.in = sorted, .out = unpacked};
    }

    const par_array& unsorted() const { return in ? in.array() : keys.array(); }
    size_t limit() const { return std::max(keys.size, indices.size); }
    // Whether it is an argsort, or a sort in place, of the whole input.
    bool is_plain() const { return !offsets && !is_top_k && !(in && keys); }

    size_t size() const { return limit() != 0 ? unsorted().size : 0; }
    Accesses accesses() const {
        return Accesses(in, offsets, Access(keys, in ? Role::kWritten : Role::kPermuted),
                        Access(values, Role::kPermuted), indices, unpacked);
    }
    std::optional<DataCheck> data_check() const { return DataCheck::of_offsets(offsets, size(), true); }
    bool is_described() const { return in ? !offsets && !values : !indices && !unpacked; }
    bool has_views() const { return static_cast<bool>(unpacked); }
};

// Stream compaction: copy_if, partition and unique.
struct Select : Family {
    static constexpr uint64_t kCapability = PAR_CAN_SELECT;

    Source in{};
    Sink out{};
    Source test{};  // An element is selected where this is 1.
    Source keys{};  // In place of a test: an element is selected where a run of equal keys starts.
    bool keeps_rejects = false;  // The elements that are not selected follow the others.
    size_t* count = nullptr;

    size_t size() const { return in.size; }
    Accesses accesses() const {
        return Accesses(in, test, keys,
                        Access(out, keeps_rejects ? Role::kWritten : Role::kWrittenUpToCount));
    }
    bool has_callback() const { return test.map.is_callback(); }
    const Source* fused_source() const { return &test; }
    bool has_views() const { return in.is_list || !has_room(); }
    bool has_room() const { return out.size >= in.size; }
};

// out[indices[j]] = in[j], for each j in order. Without indices it is a histogram: out[b] counts the elements
// in bin b.
struct Scatter : Family {
    static constexpr uint64_t kCapability = PAR_CAN_SCATTER;

    Source in{};
    Sink out{};
    Source indices{};
    bool is_unique = false;  // The caller vouches that no index repeats.
    Source edges{};          // Without these, the bins divide the range from `low` to `high` evenly.
    double low = 0;
    double high = 0;

    size_t size() const { return in.size; }
    Accesses accesses() const {
        return Accesses(in, indices, edges, Access(out, indices ? Role::kUpdated : Role::kWritten));
    }
    std::optional<DataCheck> data_check() const {
        return edges ? DataCheck{DataCheck::Kind::kEdges, edges.array()}
                     : DataCheck::of_indices(indices, out);
    }
};

// A scatter that is fused with its source: out[slot] = out[slot] OP value, for each column. The source gives
// the values and then the slot. A slot equal to out's size is skipped.
struct Group : Family {
    static constexpr uint64_t kCapability = PAR_CAN_GROUP;

    Source in{};
    Sink out{};
    // There is a built-in for each column, and a float sum's values are f64. The slots are u32, and a higher
    // one gives PAR_ERROR_INDEX. With no built-ins the last value is kept, and the slots are checked u64.
    std::span<const int32_t> builtins{};
    bool is_any_order = false;

    bool sums_floats(size_t k) const { return builtin_rounds(builtins[k], out.columns[k].type); }

    size_t size() const { return in.size; }
    Accesses accesses() const { return Accesses(in, Access(out, Role::kUpdated)); }
    static bool has_views() { return true; }
};

// A vectorised binary search: lower_bound and upper_bound.
struct Search : Family {
    static constexpr uint64_t kCapability = PAR_CAN_SEARCH;

    Source sorted{};
    Source needles{};
    Sink out{};
    par_bound bound = PAR_LOWER_BOUND;
    par_order order = PAR_ASCENDING;

    size_t size() const { return needles.size; }
    Accesses accesses() const { return Accesses(sorted, needles, out); }
};

// A stable merge of two sorted inputs, in which index 0 is a and index 1 is b. With a count it is a set
// operation.
struct Merge : Family {
    static constexpr uint64_t kCapability = PAR_CAN_MERGE;

    std::array<Source, 2> keys{};
    std::array<Source, 2> values{};
    Sink keys_out{};
    Sink values_out{};
    par_order order = PAR_ASCENDING;
    size_t* count = nullptr;
    uint64_t keeps = 0;  // These are PAR_KEEP_* flags.

    size_t size() const { return keys[0].size + keys[1].size; }
    Accesses accesses() const {
        return Accesses(keys[0], keys[1], values[0], values[1],
                        Access(keys_out, count != nullptr ? Role::kWrittenUpToCount : Role::kWritten),
                        values_out);
    }
    bool has_room() const {
        if (keeps == PAR_KEEP_PAIRED) return keys_out.size >= std::min(keys[0].size, keys[1].size);
        return keys_out.size >= (keeps == PAR_KEEP_REST_OF_A ? keys[0].size : size());
    }
    std::optional<DataCheck> data_check() const { return DataCheck::of_order(keys[0], keys[1], order); }
};

// A kernel: the body runs for each index, reads and stores where it likes, and gives values to be reduced.
struct Forall : Family {
    static constexpr uint64_t kCapability = PAR_CAN_FORALL;

    struct Reduction {
        int32_t builtin;
        bool has_position;
    };

    Source in{};  // Its map is the body, whose arrays are these and then those of `out`.
    Sink out{};
    Sink totals{};  // There is a column for each reduction, and then one for each position.
    std::span<const Reduction> reductions{};
    Operation combine{};  // Plugins fold tuples of those columns with this.
    // Unless the body cannot fail, this gets 0 or the code of an expr::Fault. It is where the arrays are.
    int64_t* fault = nullptr;

    bool rounds() const {
        for (size_t k = 0; k < reductions.size(); ++k) {
            if (builtin_rounds(reductions[k].builtin, totals.columns[k].type)) return true;
        }
        return false;
    }

    size_t size() const { return in.size; }
    Accesses accesses() const { return Accesses(in, Access(out, Role::kUpdated), totals); }
    const Source* fused_source() const { return &in; }
};

// The last two run the program's own code, so they stay on the host and no plugin is offered them.
struct HostCallback : Family {
    static constexpr uint64_t kCapability = 0;
    static bool has_callback() { return true; }

    void* user = nullptr;
};

struct ComparisonSort : HostCallback {
    Sink records{};
    par_less_fn less = nullptr;

    size_t size() const { return records.size; }
    Accesses accesses() const { return Accesses(Access(records, Role::kPermuted)); }
};

struct ParallelFor : HostCallback {
    size_t indices = 0;
    size_t grain = 0;
    par_range_fn body = nullptr;

    size_t size() const { return indices; }
    static Accesses accesses() { return Accesses(); }
};

}  // namespace libpar
