// Only a rank's first and last runs can go on in other ranks. The ranks compare those keys, and each part of
// such a run becomes a forest, which is passed on to the rank where the run ends.
#include <algorithm>
#include <cstring>

#include "forest.h"

using namespace libpar::mpi;

namespace {

// Most runs are short, so only this many keys are read at first, and then this many times as many.
constexpr size_t kFirstWindow = 1024;
constexpr size_t kWindowGrowth = 32;

// A part's size, and the lengths of its first and last runs.
struct Ends {
    uint64_t size;
    uint64_t head;
    uint64_t tail;
};

enum class End : uint8_t { kHead, kTail };

uint64_t run_length(const Call& call, const Table& keys, End end) {
    for (size_t size = std::min(kFirstWindow, keys.size());;
         size = std::min(size * kWindowGrowth, keys.size())) {
        const Table window = keys.slice(end == End::kHead ? 0 : keys.size() - size, size);
        size_t runs = 0;
        // With no room for the lengths this only counts, so a long run takes no memory.
        const par_status status =
            par_run_length_encode(call.context, window, {}, par_host_array(nullptr, 0, PAR_U64), &runs);
        if (status != PAR_ERROR_CAPACITY) check(status);
        if (runs == 1 && size != keys.size()) continue;
        if (runs <= 1) return size;
        std::vector<uint64_t> lengths(runs);
        check(par_run_length_encode(call.context, window, {}, par_host_array(lengths.data(), runs, PAR_U64),
                                    &runs));
        return end == End::kHead ? lengths.front() : lengths.back();
    }
}

// How this rank's first and last runs lie in the whole array.
class Neighbours {
public:
    Neighbours(const Call& call, const Table& keys) : layout_(keys.types()) {
        own.size = keys.size();
        own.head = run_length(call, keys, End::kHead);
        own.tail = own.head == own.size ? own.size : run_length(call, keys, End::kTail);
        const Bytes own_keys(2 * layout_.row_bytes());
        const std::array<uint64_t, 2> starts{0, own.size - own.tail};
        if (own.size != 0)
            check(par_gather(keys.space() != 0 ? call.context : call.serial, keys,
                             par_host_array(starts.data(), 2, PAR_U64), layout_.table(own_keys.data(), 2)));
        const Bytes ends = call.network.all_gather(std::as_bytes(std::span(&own, 1)));
        keys_ = call.network.all_gather(own_keys);
        follow_runs(call,
                    {reinterpret_cast<const Ends*>(ends.data()), static_cast<size_t>(call.network.ranks())});
    }

    // This is the first key of the run that this rank starts with, which may have another sign or NaN
    // payload.
    Table head_key() const { return layout_.table(keys_.data() + head_key_ * layout_.row_bytes(), 1); }

    Ends own{};
    uint64_t before_head = 0;  // The first run has this many elements on lower ranks.
    bool tail_goes_on = false;

private:
    void follow_runs(const Call& call, std::span<const Ends> ends) {
        const size_t pair_bytes = 2 * layout_.row_bytes();
        std::vector<int> ranks;
        for (int rank = 0; rank < call.network.ranks(); ++rank) {
            if (ends[rank].size == 0) continue;
            std::memmove(keys_.data() + ranks.size() * pair_bytes, keys_.data() + rank * pair_bytes,
                         pair_bytes);
            ranks.push_back(rank);
        }
        // A key's place in its run is 0 unless it equals the key before it.
        std::vector<uint32_t> places(2 * ranks.size(), 1);
        const par_array counted = par_host_array(places.data(), places.size(), PAR_U32);
        check(par_exclusive_scan_by_key(call.serial, layout_.table(keys_.data(), places.size()), counted,
                                        counted, PAR_SUM, nullptr));

        uint64_t run_so_far = 0;
        size_t run_key = 0;
        for (size_t k = 0; k < ranks.size(); ++k) {
            const Ends& part = ends[ranks[k]];
            if (places[2 * k] == 0) run_so_far = 0;
            if (ranks[k] == call.network.rank()) {
                before_head = run_so_far;
                head_key_ = run_key;
                tail_goes_on = k + 1 < ranks.size() && places[2 * k + 2] != 0;
            }
            if (part.head != part.size) run_so_far = 0;
            if (run_so_far == 0) run_key = 2 * k + 1;
            run_so_far += part.tail;
        }
    }

    RowLayout layout_;
    Bytes keys_;  // It has the first key of the first and of the last run of each rank that has any.
    size_t head_key_ = 0;
};

}  // namespace

par_status par_mpi_reduce_by_key(par_mpi_comm* comm, par_array keys, par_array values, par_array keys_out,
                                 par_array values_out, const par_op* op, size_t* count) {
    return collectively(__func__, comm, count, [&](Call& call, size_t& found) {
        size_t ignored = 0;
        check(par_reduce_by_key(call.checker, keys, values, keys_out, values_out, op, &ignored));
        Table key_table = call.operand("keys", keys);
        const Table elements = call.operand("values", values);
        if (key_table.size() == PAR_ANY_SIZE) key_table = key_table.slice(0, elements.size());
        const Table keys_to = call.optional_output("keys_out", keys_out);
        const Table values_to = call.output("values_out", values_out);
        call.terms.add_types("keys", key_table.types());
        Monoid monoid(call, elements, values_to, op, nullptr);
        monoid.begin(key_table.size());

        const Neighbours runs(call, key_table);
        const auto [size, head, tail] = runs.own;
        const size_t kept = runs.tail_goes_on ? size - tail : size;
        Forest first_run = kept == size
                               ? Forest(monoid)
                               : Forest(monoid, elements.slice(kept, tail), kept == 0 ? runs.before_head : 0);
        first_run.scan_lower_ranks();
        // The first result comes from this rank's elements alone, and is replaced if its run began earlier.
        check(par_reduce_by_key(call.context, key_table.slice(0, kept), elements.slice(0, kept), keys_out,
                                values_out, op, &found));
        if (kept == 0 || runs.before_head == 0) return;
        first_run.append(Forest(monoid, elements.slice(0, head), runs.before_head));
        call.deliver(monoid.layout().table(first_run.reduced().data(), 1), values_to);
        call.deliver(runs.head_key(), keys_to);
    });
}
