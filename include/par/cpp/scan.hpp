// Scans. The accumulator is as in par/scan.h, and the operator need only be associative.
// `out` may be exactly `in`.
#pragma once

#include "par/cpp/detail/object_fold.hpp"
#include "par/scan.h"

namespace par {
namespace detail {

template <bool kIsExclusive, class In, class Out, class Op, class Init>
void scan(Call& call, const In& in, Out& out, Op& op, const Init& init) {
    using Total = ValueOf<Out>;
    const par_array in_array = folded_input<Out>(in);
    if constexpr (kIsPlain<Total>) {
        detail::fold_into<In>(call, out, op, init, kIsExclusive ? par_exclusive_scan : par_inclusive_scan,
                              in_array);
    } else {
        require_writable<Out>();
        const view<Total> results(detail::array_of(out));
        const DirectSource<Total> source(call, view<const Total>(in_array),
                                         {results.size(), results.native()});
        const auto element = [&](size_t position) -> Total { return source.on_host.elements()[position]; };
        ObjectFold<Total, Op, decltype(element)>(call, results.size(), op, element)
            .scan(first_value<Total>(init), OnHost<Total>(call, results).elements(), kIsExclusive);
    }
}

}  // namespace detail

// out[i] = init OP in[0] OP ... OP in[i]
template <class In, class Out, class Op = std::plus<>, class Init = detail::NoInit>
void inclusive_scan(const policy& where, const In& in, Out&& out, Op op = {}, const Init& init = {}) {
    detail::Call call("par::inclusive_scan", where);
    detail::scan<false>(call, in, out, op, init);
}
PAR_DETAIL_OPTIONAL_POLICY(inclusive_scan)

// out[0] = init, which is zero if it is left out, and out[i] = init OP in[0] OP ... OP in[i - 1].
template <class In, class Out, class Init = detail::NoInit, class Op = std::plus<>>
void exclusive_scan(const policy& where, const In& in, Out&& out, const Init& init = {}, Op op = {}) {
    detail::Call call("par::exclusive_scan", where);
    detail::scan<true>(call, in, out, op, detail::init_or_zero<Out, In>(init));
}
PAR_DETAIL_OPTIONAL_POLICY(exclusive_scan)

}  // namespace par
