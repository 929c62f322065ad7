// An exchange is a stable sort by destination, and an all-to-all.
#include <algorithm>
#include <numeric>

#include "all_to_all.h"

using namespace libpar::mpi;

namespace {

void require_destinations(const Table& destinations, const Table& in) {
    const par_type type = destinations.columns()[0].type;
    if (destinations.columns().size() != 1 || type < PAR_I8 || type > PAR_U64)
        reject("destinations is not one column of integers");
    if (destinations.size() == PAR_ANY_SIZE && in.size() == PAR_ANY_SIZE)
        reject("in has PAR_ANY_SIZE, and so has destinations");
    if (destinations.size() != in.size() && destinations.size() != PAR_ANY_SIZE && in.size() != PAR_ANY_SIZE)
        reject("destinations has ", destinations.size(), " elements, but in has ", in.size());
}

std::vector<uint64_t> count_by_rank(const Call& call, const Table& destinations) {
    std::vector<uint64_t> counts(call.network.ranks());
    const uint64_t one = 1;
    const par_type type = PAR_U64;
    const par_view ones{
        .struct_size = sizeof ones, .types = &type, .type_count = 1, .size = PAR_ANY_SIZE, .constant = &one};
    const par_status status =
        par_scatter_reduce(call.context, par_view_array(&ones), destinations, {},
                           par_host_array(counts.data(), counts.size(), type), PAR_SUM, 0);
    if (status == PAR_ERROR_INDEX) {
        const uint64_t ranks = counts.size();
        const Operator is_bad =
            bound("(rank, ranks) => u64(rank) >= ranks", {par_host_array(&ranks, 1, type)});
        size_t position = 0;
        check(par_find_if(call.context, destinations, is_bad.get(), &position), "in", "destinations");
        fail(status, "destinations[", position, "] is not a rank from 0 to ", ranks - 1);
    }
    check(status);
    return counts;
}

Table sorted_by_destination(const Call& call, const Table& in, const Table& destinations,
                            const Types& types) {
    const size_t size = destinations.size();
    const uint32_t space = std::max(in.space(), destinations.space());
    const Table order = call.temporary({size <= UINT32_MAX ? PAR_U32 : PAR_U64}, size, space);
    check(par_argsort(call.context, destinations, order, PAR_ASCENDING));
    Table sorted = call.temporary(types, size, space);
    check(par_gather(call.context, in, order, sorted));
    return sorted;
}

}  // namespace

par_status par_mpi_exchange(par_mpi_comm* comm, par_array in, par_array destinations, par_array out,
                            size_t* count) {
    return collectively(__func__, comm, count, [&](Call& call, size_t& found) {
        const Table from = call.operand("in", in);
        Table ranks = call.operand("destinations", destinations);
        const Table to = call.output("out", out);
        require_destinations(ranks, from);
        if (ranks.size() == PAR_ANY_SIZE) ranks = ranks.slice(0, from.size());
        // A gather has the same rules for types and overlaps.
        const par_view places{.struct_size = sizeof places,
                              .size = to.size() != PAR_ANY_SIZE ? to.size() : 0};
        check(par_gather(call.checker, in, par_view_array(&places), out));
        const Types types = from.types_for(to.types());
        call.terms.add_types("out", types);
        call.begin();

        const std::vector<uint64_t> sent = count_by_rank(call, ranks);
        const std::vector<uint64_t> received = call.network.transpose(sent);
        found = std::reduce(received.begin(), received.end());
        if (found > to.size())
            fail(PAR_ERROR_CAPACITY, "out has ", to.size(), " elements, but ", found, " are sent to it");
        // A caller may ask for the counts by giving no room, so that is refused before the sort.
        call.network.agree();

        const Table sorted = sorted_by_destination(call, from, ranks, types);
        const bool is_direct = to.is_stored() && to.types() == types;
        const Table arrived = is_direct ? to.slice(0, found) : call.temporary(types, found, to.space());
        all_to_all(call, {sorted.columns(), sent}, {arrived.columns(), received});
        if (!is_direct) call.deliver(arrived, to);
    });
}
