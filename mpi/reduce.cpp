#include <algorithm>

#include "forest.h"

using namespace libpar::mpi;

namespace {

// One process refuses an empty reduce with no init, but here the other ranks may have elements.
Bytes stand_in_for_init(const par_array& out) {
    return Bytes(std::max(par_type_size(out.type), PAR_MOST_COLUMNS * sizeof(uint64_t)));
}

// `map` is the view that `in` is, if its `i` must count through the whole array.
void reduce(Call& call, const par_array& in, const Table& out, const par_op* op, const void* init,
            par_view* map = nullptr) {
    const Table elements = call.operand("in", in);
    Monoid monoid(call, elements, out, op, init);
    monoid.begin(elements.size());
    const size_t first = call.first_position(elements.size());
    if (map != nullptr) map->first = first;
    Forest totals(monoid, elements, first);
    totals.fold_all_ranks();
    if (totals.end() == 0) return check(par_reduce(call.context, in, out, op, init));
    call.deliver(monoid.layout().table(totals.reduced().data(), 1), out);
}

// A map gives the output's types, but f32 for half floats, and its own for a discarded column.
Types result_types(const par_view& untyped, const Table& out) {
    Types types = out.types();
    for (size_t k = 0; k < types.size(); ++k) {
        if (types[k] == 0) types[k] = Table("in", par_view_array(&untyped)).types()[k];
        if (types[k] == PAR_F16 || types[k] == PAR_BF16) types[k] = PAR_F32;
    }
    return types;
}

}  // namespace

par_status par_mpi_reduce(par_mpi_comm* comm, par_array in, par_array out, const par_op* op,
                          const void* init) {
    return collectively(__func__, comm, [&](Call& call) {
        check(par_reduce(call.checker, in, out, op, init != nullptr ? init : stand_in_for_init(out).data()));
        reduce(call, in, call.output("out", out), op, init);
    });
}

par_status par_mpi_transform_reduce(par_mpi_comm* comm, size_t size, const par_array* in, size_t in_count,
                                    par_array out, const par_op* map, const par_op* combine,
                                    const void* init) {
    return collectively(__func__, comm, [&](Call& call) {
        check(par_transform_reduce(call.checker, size, in, in_count, out, map, combine,
                                   init != nullptr ? init : stand_in_for_init(out).data()));
        const Table results = call.output("out", out);
        par_view mapped{
            .struct_size = sizeof mapped, .columns = in, .count = in_count, .map = map, .size = size};
        const Types types = result_types(mapped, results);
        mapped.types = types.data();
        mapped.type_count = types.size();
        // Each rank may bind values of its own, as it has inputs of its own.
        par_op_info info{.struct_size = sizeof info};
        check(par_op_describe(map, &info));
        call.terms.add("the map", *info.text != '\0' ? info.text : "a callback");
        reduce(call, par_view_array(&mapped), results, combine, init, &mapped);
    });
}
