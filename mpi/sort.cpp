// Each rank sorts its part, the ranks find exact splitters, each element is sent once, and each rank merges
// the sorted runs that it has received.
#include <algorithm>
#include <numeric>

#include "all_to_all.h"
#include "splitters.h"

using namespace libpar::mpi;

namespace {

// A level of merges takes about a quarter of a sort's time, so more runs are sorted again instead.
constexpr size_t kMostMergedRuns = 8;

// All of a rank's columns, which are stored.
struct Rows {
    std::vector<par_array> columns() const {
        std::vector<par_array> all = keys.columns();
        all.insert(all.end(), values.columns().begin(), values.columns().end());
        return all;
    }

    Table keys;
    Table values;  // It may have no columns.
};

void require_unpermuted(const char* name, const Table& table) {
    if (table.permuted() != 0)
        fail(PAR_ERROR_UNSUPPORTED, name,
             " has a permuted column, whose elements a failure could lose; sort a copy of it");
}

Table moved_values(const Table& values, size_t size) {
    std::vector<par_array> columns = values.columns();
    std::erase_if(columns, is_zeroed);
    std::ranges::transform(columns, columns.begin(), as_bits);
    return {std::move(columns), size};
}

void copy_columns(par_context* context, const std::vector<par_array>& from,
                  const std::vector<par_array>& to) {
    for (size_t k = 0; k < from.size(); ++k) check(par_copy(context, as_bits(from[k]), as_bits(to[k])));
    check(par_wait(context));
}

// This follows a failure that may have left the caller's columns half written. On the host it cannot fail.
void restore(const Call& call, const std::vector<par_array>& whole, const std::vector<par_array>& own) try {
    // Work that is still queued may have failed as well.
    par_wait(call.context);
    copy_columns(whole[0].space != 0 ? call.context : call.serial, whole, own);
} catch (const par::error& error) {
    fail(PAR_ERROR_DEVICE, "this rank's elements are lost with its device: ", error.what());
}

class Sorter {
public:
    Sorter(const Call& call, Rows own, par_order order) : call_(call), own_(std::move(own)), order_(order) {
        // One column needs no view to turn it round, and a plain array sorts faster.
        if (own_.keys.columns().size() != 1 || own_.keys.descending() == 0) return;
        order_ = order == PAR_ASCENDING ? PAR_DESCENDING : PAR_ASCENDING;
        own_.keys = Table(own_.keys.columns(), size(), 0, std::make_shared<Table>(own_.keys));
    }

    void run() {
        sort_own();
        if (call_.network.ranks() == 1) return;
        Shares sent{own_.columns(), split_exactly(call_, own_.keys, order_)};
        Shares received{{}, call_.network.transpose(sent.counts)};
        const bool keeps_all = sent.counts[call_.network.rank()] == size();
        if (keeps_all) sent.columns.clear();
        Types types(sent.columns.size());
        std::ranges::transform(sent.columns, types.begin(), &par_array::type);
        Table arrived = call_.temporary(types, size(), std::max(own_.keys.space(), own_.values.space()));
        received.columns = arrived.columns();
        all_to_all(call_, sent, received);
        std::vector<uint64_t> ends = received.counts;
        std::erase(ends, 0);
        std::partial_sum(ends.begin(), ends.end(), ends.begin());
        // Until here each rank has its old elements. From here on, each must end with its new ones.
        call_.network.agree();
        if (keeps_all) return;
        take_over(received.columns, sent.columns, ends);
        if (ends.size() == 1) return;
        arrived = {};
        sort_own();
    }

private:
    size_t size() const { return own_.keys.size(); }

    void sort_own() const {
        check(own_.values.columns().empty() ? par_sort(call_.context, own_.keys, order_)
                                            : par_sort_by_key(call_.context, own_.keys, own_.values, order_));
    }

    // Moves the runs that end at `ends` into the rank's own columns, and merges them on the way if that pays.
    void take_over(const std::vector<par_array>& arrived, const std::vector<par_array>& own,
                   std::vector<uint64_t>& ends) const {
        const par_type key = own[0].type;
        const bool merges = ends.size() <= kMostMergedRuns && own_.keys.columns().size() == 1 &&
                            key != PAR_F16 && key != PAR_BF16;
        bool is_in_own = false;
        try {
            for (; merges && ends.size() > 1; is_in_own = !is_in_own)
                merge_pairs(is_in_own ? own : arrived, is_in_own ? arrived : own, ends);
            if (!is_in_own) copy_columns(call_.context, arrived, own);
        } catch (...) {
            if (!is_in_own) restore(call_, arrived, own);
            throw;
        }
    }

    // The first column has the keys.
    void merge_pairs(const std::vector<par_array>& from, const std::vector<par_array>& to,
                     std::vector<uint64_t>& ends) const {
        size_t merged = 0;
        for (size_t run = 0, first = 0; run < ends.size(); run += 2, first = ends[merged++]) {
            const size_t middle = ends[run];
            const size_t end = ends[merged] = ends[std::min(run + 1, ends.size() - 1)];
            const auto left = [&](size_t k) { return par_slice(as_bits(from[k]), first, middle - first); };
            const auto right = [&](size_t k) { return par_slice(as_bits(from[k]), middle, end - middle); };
            const auto both = [&](size_t k) { return par_slice(as_bits(to[k]), first, end - first); };
            if (from.size() == 1) check(par_merge(call_.context, left(0), right(0), both(0), order_));
            // Merging the keys again for each column takes no scratch, unlike a merge of tuples.
            for (size_t k = 1; k < from.size(); ++k)
                check(par_merge_by_key(call_.context, left(0), left(k), right(0), right(k), both(0), both(k),
                                       order_));
        }
        ends.resize(merged);
        check(par_wait(call_.context));
    }

    const Call& call_;
    Rows own_;
    par_order order_;
};

// A computed key is stored and travels with its element. It may come from an array that the sort does not
// move, and would then no longer fit its value after a failure. So copies are sorted, and nothing changes
// until all succeed.
void sort_by_computed_keys(const Call& call, const Rows& own, size_t size, par_order order) {
    const uint32_t space = std::max(own.keys.space(), own.values.space());
    const Table keys = call.temporary(own.keys.types(), size, space);
    const Rows copies{Table(keys.columns(), size, own.keys.descending()),
                      call.temporary(own.values.types(), size, space)};
    check(par_copy(call.context, own.keys, keys), "in", "keys");
    copy_columns(call.context, own.values.columns(), copies.values.columns());
    Sorter(call, copies, order).run();

    std::vector<par_array> from = copies.values.columns();
    std::vector<par_array> to = own.values.columns();
    for (size_t k = 0; k < keys.columns().size(); ++k) {
        if ((own.keys.computed() >> k & 1) != 0) continue;
        from.push_back(keys.columns()[k]);
        to.push_back(own.keys.columns()[k]);
    }
    check(par_wait(call.context));
    call.network.agree();
    try {
        copy_columns(call.context, from, to);
    } catch (...) {
        // The sort is then complete. An error would invite the caller to repeat it with keys that no longer
        // fit.
        restore(call, from, to);
    }
}

void sort(Call& call, const par_array& keys, const par_array* values, par_order order) {
    check(values != nullptr ? par_sort_by_key(call.checker, keys, *values, order)
                            : par_sort(call.checker, keys, order));
    const Table key_table = call.operand("keys", keys);
    const Table value_table = values != nullptr ? call.operand("values", *values) : Table();
    require_unpermuted("keys", key_table);
    require_unpermuted("values", value_table);
    call.terms.add_keys(key_table, order).add_types("values", value_table.types());
    // The two kinds of keys take different steps.
    call.terms.add("keys", key_table.is_stored() ? "stored" : "computed");
    call.begin();
    const size_t size = key_table.size() != PAR_ANY_SIZE ? key_table.size() : value_table.size();
    const Rows own{key_table, moved_values(value_table, size)};
    if (!key_table.is_stored()) return sort_by_computed_keys(call, own, size, order);
    Sorter(call, own, order).run();
}

}  // namespace

par_status par_mpi_sort(par_mpi_comm* comm, par_array keys, par_order order) {
    return collectively(__func__, comm, [&](Call& call) { sort(call, keys, nullptr, order); });
}

par_status par_mpi_sort_by_key(par_mpi_comm* comm, par_array keys, par_array values, par_order order) {
    return collectively(__func__, comm, [&](Call& call) { sort(call, keys, &values, order); });
}
