// Each thread accumulates the blocks that it evaluates in private tables, which are merged into the output at
// the end. So a bad slot changes nothing.
#include <numeric>

#include "host/eval/source_reader.h"
#include "host/move/batches.h"
#include "host/move/copy.h"
#include "host/scatter/scatter.h"
#include "host/simd/builtins.h"
#include "host/simd/group_tables.h"
#include "par/view.h"
#include "request/binned_sum.h"

namespace libpar::host {
namespace {

using Accumulate = decltype(GroupKernels::add_binned);

template <expr::Op kOp, class T>
void accumulate(const std::byte* values, const uint32_t* slots, size_t count, std::byte* table) {
#pragma GCC unroll 8
    for (size_t j = 0; j < count; ++j) {
        T& entry = reinterpret_cast<T*>(table)[slots[j]];
        entry = expr::apply<kOp>(entry, reinterpret_cast<const T*>(values)[j]);
    }
}

template <expr::Op kOp>
struct Accumulators {
    template <class T>
    static constexpr Accumulate entry() {
        if constexpr (kIsExactBuiltin<kOp, T> || kOp == expr::Op::kAdd) {
            return &accumulate<kOp, expr::KernelType<kOp, T>>;
        } else {
            return nullptr;
        }
    }
};

// A total of 0 leaves even the sign of a zero as it is.
template <class T>
void add_totals(const double* totals, const par_array& out) {
    for (size_t j = 0; j < out.size; ++j) {
        if (totals[j] != 0) store(element(out, j), static_cast<T>(load<T>(element(out, j)) + totals[j]));
    }
}

// One column's tables, which lie one after another.
struct ColumnTables {
    Accumulate accumulate;
    const void* neutral;
    bool is_binned;
    par_array entries;
    bool is_masked = false;
};

class GroupReduction {
public:
    GroupReduction(Arena& arena, const Host& host, const Group& group)
        : host_(host),
          group_(group),
          kernels_(group_kernels(host.instruction_set)),
          // The entry after the last takes the elements that are skipped.
          row_(round_up(group.out.size + 1, kRowMultiple)),
          copies_(row_ <= kMostCopiedEntries && group.size() >= kItemElements ? kTableCopies : 1),
          // A table costs about as much to clear and merge as its size in elements does to accumulate.
          team_(team_for_traffic(host, group.size(), element_cost(group.in) + kCacheLineBytes)
                    .limited_to(group.size() / std::max(row_, kItemElements))),
          share_(round_up(copies_ * row_, 2 * kCacheLineBytes)),
          memory_(arena, team_.size(), measure<Evaluator>(group.in.map, host.instruction_set)) {
        static constexpr auto kAccumulators = per_builtin<Accumulators>();
        static constexpr BinnedSum kEmpty;
        for (size_t k = 0; k < group.builtins.size(); ++k) {
            const par_type type = group.in.column_type(k);
            const bool is_binned = group.sums_floats(k) && !group.is_any_order;
            const par_type entry = is_binned ? PAR_RECORD(sizeof kEmpty) : type;
            const size_t entries = team_.size() * share_;
            columns_[k] = {
                is_binned ? kernels_.add_binned : kAccumulators[group.builtins[k] - PAR_OP_SUM][type],
                is_binned ? &kEmpty : builtin_kernels(host.instruction_set, group.builtins[k], type).neutral,
                is_binned, packed_array(arena.take(entries * size_of(entry)), entries, entry)};
        }
        for (const bool are_floats : {false, true}) mask_sums(are_floats);
    }

    void run() const {
        team_.for_each(team_.size(), [&](size_t owner, uint32_t /*worker*/) { clear(owner); });
        team_.share(divide_up(group_.size(), kItemElements), [&](WorkQueue& queue, uint32_t worker) {
            Arena own = memory_.of(worker);
            Evaluator evaluator(own, group_.in.map, host_.instruction_set);
            while (const auto item = queue.take()) {
                evaluator.for_each_block(group_.in.columns, piece(group_.size(), kItemElements, *item),
                                         [&](Span block) { add(evaluator, block.count, worker); });
            }
        });
        team_for_traffic(host_, group_.out.size, team_.size() * size_of(group_.in.type()))
            .for_each_piece(group_.out.size, kBatchElements, [&](Span slots, uint32_t /*worker*/) {
                for (size_t k = 0; k < group_.builtins.size(); ++k) merge(k, slots);
            });
    }

private:
    static constexpr size_t kRowMultiple = 8;
    // In a larger table neighbours seldom share a slot, and the copies would not stay in L1.
    static constexpr size_t kMostCopiedEntries = 64;

    std::span<const ColumnTables> columns() const {
        return std::span(columns_).first(group_.builtins.size());
    }

    // One column alone would spend as long on its masks as it takes to add it to a table.
    void mask_sums(bool are_floats) {
        if (kernels_.add_masked == nullptr || group_.out.size == 0 || group_.out.size > kMostMaskedGroups)
            return;
        const auto suits = [&](size_t k) {
            const par_type type = columns_[k].entries.type;
            return group_.builtins[k] == PAR_OP_SUM &&
                   (are_floats ? type == PAR_F64 : type == PAR_I64 || type == PAR_U64);
        };
        size_t count = 0;
        for (size_t k = 0; k < columns().size(); ++k) count += suits(k) ? 1 : 0;
        for (size_t k = 0; count > 1 && k < columns().size(); ++k) columns_[k].is_masked |= suits(k);
    }

    void clear(size_t owner) const {
        for (const ColumnTables& column : columns()) {
            with_element_size(size_of(column.entries.type), [&](auto size) {
                std::byte* const first = element(column.entries, owner * share_);
                for (size_t j = 0; j < copies_ * row_; ++j)
                    std::memcpy(first + j * size, column.neutral, size);
            });
        }
    }

    void add(Evaluator& evaluator, size_t count, uint32_t worker) const {
        std::array<uint32_t, kLongestExpressionBlock> slots;
        const auto* const given = reinterpret_cast<const uint32_t*>(evaluator.result(columns().size()));
        if (kernels_.spread(given, count, copies_ > 1 ? static_cast<uint32_t>(row_) : 0, slots.data()) >
            group_.out.size)
            fail(PAR_ERROR_INDEX, "an index is out of range");
        // These are the integers, and then the floats.
        std::array<std::array<MaskedColumn, PAR_MOST_COLUMNS>, 2> masked;
        std::array<size_t, 2> masked_counts{};
        for (size_t k = 0; const ColumnTables& column : columns()) {
            const std::byte* const values = evaluator.result(k++);
            std::byte* const table = element(column.entries, worker * share_);
            const size_t kind = column.entries.type == PAR_F64 ? 1 : 0;
            if (column.is_masked) masked[kind][masked_counts[kind]++] = {values, table};
            if (!column.is_masked) column.accumulate(values, slots.data(), count, table);
        }
        for (size_t kind = 0; kind < masked.size(); ++kind) {
            if (masked_counts[kind] != 0)
                kernels_.add_masked({masked[kind].data(), masked_counts[kind]}, kind == 1, given, count,
                                    group_.out.size);
        }
    }

    // Merges the other tables into the first, and that into the output.
    void merge(size_t k, Span slots) const {
        const ColumnTables& column = columns_[k];
        std::byte* const merged = element(column.entries, slots.first);
        auto* const sums = reinterpret_cast<BinnedSum*>(merged);
        std::array<uint32_t, kBatchElements> in_order;
        std::iota(in_order.begin(), in_order.begin() + slots.count, 0);
        for (size_t table = 1; table < team_.size() * copies_; ++table) {
            const std::byte* const other =
                element(column.entries, table / copies_ * share_ + table % copies_ * row_ + slots.first);
            if (!column.is_binned) column.accumulate(other, in_order.data(), slots.count, merged);
            for (size_t j = 0; column.is_binned && j < slots.count; ++j)
                sums[j].merge(reinterpret_cast<const BinnedSum*>(other)[j]);
        }
        const par_array out = subarray(group_.out.columns[k], slots);
        std::array<double, kBatchElements> buffer;
        if (!group_.sums_floats(k)) {
            column.accumulate(packed_elements(out, buffer.data()), in_order.data(), slots.count, merged);
            return copy_elements(packed_array(merged, slots.count, out.type), out);
        }
        for (size_t j = 0; j < slots.count; ++j)
            buffer[j] = column.is_binned ? sums[j].total() : load<double>(merged + j * sizeof(double));
        (out.type == PAR_F32 ? add_totals<float> : add_totals<double>)(buffer.data(), out);
    }

    const Host& host_;
    const Group& group_;
    const GroupKernels& kernels_;
    size_t row_;  // It is the entries in one table.
    size_t copies_;
    Team team_;
    size_t share_;  // It is the entries of one thread, which shares no cache line with another.
    WorkerMemory memory_;
    std::array<ColumnTables, PAR_MOST_COLUMNS> columns_{};
};

// One thread makes all the stores, so that the last value wins.
struct GroupAssignment {
    GroupAssignment(Arena& arena, const Host& host, const Group& its_group)
        : group(its_group), evaluator(arena, group.in.map, host.instruction_set) {}

    void run() {
        evaluator.for_each_block(group.in.columns, {0, group.size()}, [&](Span block) {
            const auto* const slots =
                reinterpret_cast<const uint64_t*>(evaluator.result(group.out.columns.size()));
            for (size_t k = 0; const par_array& column : group.out.columns) {
                with_element_size(size_of(column.type),
                                  [&, out = column, values = evaluator.result(k++)](auto size) {
                                      for (size_t j = 0; j < block.count; ++j) {
                                          if (slots[j] < out.size)
                                              std::memcpy(element(out, slots[j]), values + j * size, size);
                                      }
                                  });
            }
        });
    }

    const Group& group;
    Evaluator evaluator;
};

}  // namespace

void group(const Host& host, const Group& group) {
    if (group.builtins.empty()) return run_job<GroupAssignment>(host.scratch, host, group);
    run_job<GroupReduction>(host.scratch, host, group);
}

}  // namespace libpar::host
