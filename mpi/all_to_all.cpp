#include "all_to_all.h"

#include <algorithm>
#include <numeric>

namespace libpar::mpi {
namespace {

// One direction's messages, for all ranks but this one.
class Mail {
public:
    Mail(const Call& call, const Shares& shares)
        : call_(call), shares_(shares), starts_(shares.counts.size() + 1) {
        std::partial_sum(shares.counts.begin(), shares.counts.end(), starts_.begin() + 1);
        // Each rank starts with its next neighbour, so that they do not all send to rank 0 at once.
        for (const par_array& column : shares.columns) {
            add(column, call.network.rank() + 1, call.network.ranks());
            add(column, 0, call.network.rank());
        }
    }

    par_array own_share(size_t column) const {
        return shares_of(shares_.columns[column], call_.network.rank(), call_.network.rank() + 1);
    }

    void pack() const {
        for (const Staged& staged : staged_) check(par_copy(call_.context, staged.elements, staged.buffer));
    }

    void unpack() const {
        for (const Staged& staged : staged_) check(par_copy(call_.context, staged.buffer, staged.elements));
    }

    std::vector<Message> messages;

private:
    struct Staged {
        par_array elements;
        Table buffer;
    };

    par_array shares_of(const par_array& column, int first_rank, int end_rank) const {
        return par_slice(as_bits(column), starts_[first_rank], starts_[end_rank] - starts_[first_rank]);
    }

    void add(const par_array& column, int first_rank, int end_rank) {
        par_array elements = shares_of(column, first_rank, end_rank);
        if (elements.size == 0) return;
        const size_t width = par_type_size(elements.type);
        const bool is_reachable = call_.can_send_from(elements.space);
        if (!is_reachable || (elements.stride != 0 && elements.stride != static_cast<ptrdiff_t>(width))) {
            staged_.push_back({elements, call_.temporary({elements.type}, elements.size,
                                                         is_reachable ? elements.space : 0)});
            elements = staged_.back().buffer;
        }
        for (int peer = first_rank; peer < end_rank; ++peer) {
            if (shares_.counts[peer] == 0) continue;
            std::byte* const data =
                static_cast<std::byte*>(elements.data) + (starts_[peer] - starts_[first_rank]) * width;
            messages.push_back({peer, data, shares_.counts[peer] * width});
        }
    }

    const Call& call_;
    const Shares& shares_;
    std::vector<uint64_t> starts_;
    std::vector<Staged> staged_;
};

}  // namespace

void all_to_all(const Call& call, const Shares& sent, const Shares& received) {
    const Mail outgoing(call, sent);
    const Mail incoming(call, received);
    outgoing.pack();
    // MPI knows nothing of the context's stream.
    check(par_wait(call.context));
    call.network.transfer(outgoing.messages, incoming.messages);
    incoming.unpack();
    for (size_t k = 0; k < sent.columns.size(); ++k)
        check(par_copy(call.context, outgoing.own_share(k), incoming.own_share(k)));
    check(par_wait(call.context));
}

}  // namespace libpar::mpi
