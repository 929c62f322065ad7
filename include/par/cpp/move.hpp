// Copy, gather, scatter, group-by, fill and sequence. par/move.h and par/memory.h have the rules.
#pragma once

#include "par/cpp/detail/fold.hpp"
#include "par/move.h"

namespace par {

// Each range may be on the host or on any device.
template <class In, class Out>
void copy(const policy& where, const In& in, Out&& out) {
    detail::check(par_copy(where.native(), detail::input(in), detail::output_like<In>(out)));
}
PAR_DETAIL_OPTIONAL_POLICY(copy)

// out[j] = in[indices[j]]
template <class In, class Indices, class Out>
void gather(const policy& where, const In& in, const Indices& indices, Out&& out) {
    detail::check(par_gather(where.native(), detail::input(in), detail::positions(indices),
                             detail::output_like<In>(out)));
}
PAR_DETAIL_OPTIONAL_POLICY(gather)

// out[indices[j]] = in[j], so an index that repeats keeps its last value.
template <class In, class Indices, class Out>
void scatter(const policy& where, const In& in, const Indices& indices, Out&& out) {
    detail::check(par_scatter(where.native(), detail::input(in), detail::positions(indices),
                              detail::output_like<In>(out)));
}
PAR_DETAIL_OPTIONAL_POLICY(scatter)

// This is faster, but no index may repeat.
template <class In, class Indices, class Out>
void scatter_unique(const policy& where, const In& in, const Indices& indices, Out&& out) {
    detail::check(par_scatter_unique(where.native(), detail::input(in), detail::positions(indices),
                                     detail::output_like<In>(out)));
}
PAR_DETAIL_OPTIONAL_POLICY(scatter_unique)

// Skips each j whose mask[j] is 0.
template <class In, class Indices, class Mask, class Out>
void scatter_if(const policy& where, const In& in, const Indices& indices, const Mask& mask, Out&& out) {
    detail::check(par_scatter_if(where.native(), detail::input(in), detail::any_positions(indices),
                                 detail::numbers(mask), detail::output_like<In>(out)));
}
PAR_DETAIL_OPTIONAL_POLICY(scatter_if)

// With `any`, a float sum is faster, but its last bits depend on the backend and its threads.
enum class sum_order : uint32_t { reproducible = 0, any = PAR_ANY_ORDER };

namespace detail {

template <class In, class Indices, class Out, class Op>
void scatter_reduce(Call& call, const In& in, const Indices& indices, const par_array& mask, Out& out, Op& op,
                    sum_order order) {
    require_writable<Out>();
    Fold<TotalOf<Out, In>, Op> fold(call, op, NoInit());
    call.finish(par_scatter_reduce(call.context, folded_input<Out>(in), detail::any_positions(indices), mask,
                                   detail::column_of(out), fold.op(), static_cast<uint32_t>(order)));
}

}  // namespace detail

// out[indices[j]] = op(out[indices[j]], in[j]), with a built-in or a tuple of them.
template <class In, class Indices, class Out, class Op = std::plus<>>
void scatter_reduce(const policy& where, const In& in, const Indices& indices, Out&& out, Op op = {},
                    sum_order order = {}) {
    detail::Call call("par::scatter_reduce", where);
    detail::scatter_reduce(call, in, indices, {}, out, op, order);
}
PAR_DETAIL_OPTIONAL_POLICY(scatter_reduce)

template <class In, class Indices, class Mask, class Out, class Op = std::plus<>>
void scatter_reduce_if(const policy& where, const In& in, const Indices& indices, const Mask& mask, Out&& out,
                       Op op = {}, sum_order order = {}) {
    detail::Call call("par::scatter_reduce_if", where);
    detail::scatter_reduce(call, in, indices, detail::numbers(mask), out, op, order);
}
PAR_DETAIL_OPTIONAL_POLICY(scatter_reduce_if)

template <class Out>
void fill(const policy& where, Out&& out, const detail::ValueOf<Out>& value) {
    const detail::ValueOf<Out> own = value;  // `value` may alias an element of `out`.
    detail::check(par_fill(where.native(), detail::output(out), std::addressof(own)));
}

template <class Out>
void fill(Out&& out, const detail::ValueOf<Out>& value) {
    par::fill(device, out, value);
}

// out[i] = start + i * step
template <class Out>
void sequence(const policy& where, Out&& out, detail::ValueOf<Out> start = 0, detail::ValueOf<Out> step = 1) {
    static_assert(!std::is_same_v<detail::ValueOf<Out>, bool>, "libpar: a sequence cannot be of bools");
    detail::check(par_sequence(where.native(), detail::numbers_output(out), &start, &step));
}
PAR_DETAIL_OPTIONAL_POLICY(sequence)

}  // namespace par
