// Each rank finds its own first k keys, and a fold over the ranks merges two such lists at a time.
#include <algorithm>

#include "call.h"

using namespace libpar::mpi;

namespace {

// A list is its length, the room for its positions, and the room for its keys.
class Lists {
public:
    Lists(const Table& keys, size_t room)
        : layout_(keys.types()), descending_(keys.descending()), room_(room) {}

    Bytes make() const {
        if (room_ > PTRDIFF_MAX / (2 * sizeof(uint64_t) + layout_.row_bytes())) throw std::bad_alloc();
        return Bytes((1 + room_) * sizeof(uint64_t) + room_ * layout_.row_bytes());
    }

    static uint64_t& length(const Bytes& list) { return *reinterpret_cast<uint64_t*>(list.data()); }
    static std::span<uint64_t> positions(const Bytes& list) { return {&length(list) + 1, length(list)}; }
    static Table position_table(const Bytes& list) {
        return {{par_host_array(positions(list).data(), length(list), PAR_U64)}, length(list)};
    }
    Table keys(const Bytes& list) const {
        return layout_.table(list.data() + (1 + room_) * sizeof(uint64_t), length(list), descending_);
    }

private:
    RowLayout layout_;
    uint64_t descending_;
    size_t room_;
};

Bytes first_of_all(const Call& call, const Table& keys, size_t k, par_order order) {
    const Lists lists(keys, k);
    const Lists long_lists(keys, 2 * k);
    Bytes best = lists.make();
    const Bytes merged = long_lists.make();
    const size_t first = call.first_position(keys.size());
    Lists::length(best) = std::min(k, keys.size());
    check(par_top_k(call.context, keys, lists.keys(best), Lists::position_table(best), order));
    for (uint64_t& position : Lists::positions(best)) position += first;

    call.network.fold(best, [&](const Bytes& left) {
        Lists::length(merged) = Lists::length(left) + Lists::length(best);
        check(par_merge_by_key(call.serial, lists.keys(left), Lists::position_table(left), lists.keys(best),
                               Lists::position_table(best), long_lists.keys(merged),
                               Lists::position_table(merged), order));
        // The new list is made in `left`, so that a failure leaves the old one sorted.
        Lists::length(left) = Lists::length(merged) = std::min(k, Lists::length(merged));
        check(par_copy(call.serial, long_lists.keys(merged), lists.keys(left)));
        std::ranges::copy(Lists::positions(merged), Lists::positions(left).begin());
        std::copy_n(left.data(), left.size(), best.data());
    });
    return best;
}

}  // namespace

par_status par_mpi_top_k(par_mpi_comm* comm, par_array keys, par_array keys_out, par_array indices_out,
                         par_order order) {
    return collectively(__func__, comm, [&](Call& call) {
        const Table key_table = call.operand("keys", keys);
        const Table keys_to = call.optional_output("keys_out", keys_out);
        const Table indices_to = call.optional_output("indices_out", indices_out);
        if (key_table.size() == PAR_ANY_SIZE)
            reject("keys has PAR_ANY_SIZE, and nothing beside it gives a size");
        const size_t k =
            is_zeroed(keys_out) || keys_to.size() == PAR_ANY_SIZE ? indices_to.size() : keys_to.size();
        call.terms.add_keys(key_table, order).add_number("k", k);
        call.begin();
        // The arguments are checked as if this rank had all the keys.
        check(par_top_k(call.checker, key_table.window(0, call.total_size(key_table.size())), keys_out,
                        indices_out, order));

        const Bytes best = first_of_all(call, key_table, k, order);
        call.deliver(Lists(key_table, k).keys(best), keys_to);
        call.deliver(Lists::position_table(best), indices_to);
    });
}
