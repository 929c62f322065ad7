// The C++ form of par/mpi.h. Each call takes a communicator, and then the arguments of its namesake in par.
// If it fails on one rank, it throws on all: there, an exception from the caller's own code passes through,
// and the other ranks get a par::error.
#pragma once

#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "par/mpi.h"
#include "par/par.hpp"

namespace par {
namespace detail {

// The message names the call that the user made, in place of the C function that served it.
[[noreturn]] PAR_DETAIL_OUT_OF_LINE inline void fail_on_ranks(const char* call, par_status status,
                                                              size_t count = 0) {
    std::string message = par_mpi_last_error();
    message.replace(0, message.find(':'), call);
    if (status == PAR_ERROR_CAPACITY) throw capacity_error(message, count);
    throw error(status, message);
}

inline void share_current_exception(decltype(&par_mpi_agree) share, par_mpi_comm* comm) {
    try {
        throw;
    } catch (const error& failure) {
        share(comm, failure.status(), failure.what());
    } catch (const std::bad_alloc&) {
        share(comm, PAR_ERROR_MEMORY, "out of memory");
    } catch (const std::exception& failure) {
        share(comm, PAR_ERROR_CALLBACK, failure.what());
    } catch (...) {
        share(comm, PAR_ERROR_CALLBACK, "an exception");
    }
}

}  // namespace detail

namespace mpi {

// It may outlive MPI_Finalize.
class communicator {
public:
    // These are collective. The ranks' own work runs in the default context, or else in `own`.
    explicit communicator(MPI_Comm ranks = MPI_COMM_WORLD) { create(ranks); }
    communicator(MPI_Comm ranks, const context& own) : context_(own) { create(ranks); }

    par_mpi_comm* native() const noexcept { return native_.get(); }
    policy where() const noexcept { return context_ ? policy(*context_) : device; }
    int rank() const noexcept { return rank_; }
    int size() const noexcept { return size_; }

    // Says whether this rank's MPI takes device memory, in place of asking it.
    void set_gpu_aware(bool is_aware) const { par_mpi_set_gpu_aware(native(), is_aware ? PAR_ON : PAR_OFF); }

private:
    void create(MPI_Comm ranks) {
        par_mpi_comm* made = nullptr;
        const par_status status = par_mpi_create(ranks, where().native(), &made);
        if (status != PAR_OK) detail::fail_on_ranks("par::mpi::communicator", status);
        native_.reset(made);
        MPI_Comm_rank(ranks, &rank_);
        MPI_Comm_size(ranks, &size_);
    }

    std::optional<context> context_;
    std::unique_ptr<par_mpi_comm, void (*)(par_mpi_comm*)> native_{nullptr, par_mpi_destroy};
    int rank_ = 0;
    int size_ = 1;
};

}  // namespace mpi

namespace detail {

// One collective call. An exception before the C API is entered takes that call's place for the other ranks.
class Collective : public Call {
public:
    template <class Work>
    static auto run(const char* name, const mpi::communicator& comm, const Work& work) {
        Collective call(name, comm);
        try {
            return work(call);
        } catch (...) {
            if (!call.has_entered_) share_current_exception(par_mpi_agree, call.comm_);
            throw;
        }
    }

    // It returns only PAR_OK.
    template <class Native, class... Arguments>
    par_status enter(Native native, const Arguments&... arguments) {
        has_entered_ = true;
        const par_status status = native(comm_, arguments...);
        finish(PAR_OK);
        if (status != PAR_OK) fail_on_ranks(name, status, count_);
        return status;
    }

    template <class Native, class... Arguments>
    size_t enter_counting(Native native, const Arguments&... arguments) {
        enter(native, arguments..., &count_);
        return count_;
    }

private:
    Collective(const char* its_name, const mpi::communicator& comm)
        : Call(its_name, comm.where()), comm_(comm.native()) {}

    par_mpi_comm* comm_;
    size_t count_ = 0;
    bool has_entered_ = false;
};

// This is for a call whose arguments cannot throw.
template <class Native, class... Arguments>
void call_on_ranks(const char* name, const mpi::communicator& comm, Native native,
                   const Arguments&... arguments) {
    Collective::run(name, comm, [&](Collective& call) { call.enter(native, arguments...); });
}

template <class Total, class Range, class Init, class Op>
SeenAs<Total> reduce_on_ranks(const mpi::communicator& comm, const Range& range, const Init& init, Op& op) {
    static_assert(kAccumulates<ValueOf<const Range>, Total>,
                  "libpar: the elements and the result must have one type, or be numbers; use "
                  "par::mpi::transform_reduce");
    return Collective::run("par::mpi::reduce", comm, [&](Collective& call) {
        return reduce_with<Total>(
            call, op, init, [&](par_array out, const par_op* combine, const void* first) {
                return call.enter(par_mpi_reduce, detail::column_of(range), out, combine, first);
            });
    });
}

template <class In, class Out, class Op, class Init, class Native>
void scan_on_ranks(Collective& call, Native native, const In& in, Out& out, Op& op, const Init& init) {
    require_writable<Out>();
    const Fold<TotalOf<Out, In>, Op> fold(call, op, init);
    call.enter(native, folded_input<Out>(in), detail::column_of(out), fold.op(), fold.init());
}

// A concrete lambda finds other elements by their position, which across ranks is not the rank's own.
template <class Input>
inline constexpr bool kIsReadInBlocks = true;
template <class T>
inline constexpr bool kIsReadInBlocks<view<const T>> = kIsPlain<T>;

}  // namespace detail

namespace mpi {

// Runs the work. If that throws on any rank, this throws on all. Of collective calls, the work may make only
// those on `comm`, since a rank that has thrown answers no others.
template <class Work>
void agree(const communicator& comm, Work&& work) {
    par_mpi_enter(comm.native());
    try {
        work();
    } catch (...) {
        detail::share_current_exception(par_mpi_leave, comm.native());
        throw;
    }
    const par_status status = par_mpi_leave(comm.native(), PAR_OK, nullptr);
    if (status != PAR_OK) detail::fail_on_ranks("par::mpi::agree", status);
}

struct location {
    size_t first;  // the position of this rank's part in the whole array
    size_t total;  // the whole array's size
};

inline location locate(const communicator& comm, size_t size) {
    location found = {};
    detail::call_on_ranks("par::mpi::locate", comm, par_mpi_locate, size, &found.first, &found.total);
    return found;
}

// The order is std::less or std::greater. For any other, sort by a par::map of the elements.
template <class Keys, class Less = std::less<>>
void sort(const communicator& comm, Keys&& keys, Less /*order*/ = {}) {
    detail::call_on_ranks("par::mpi::sort", comm, par_mpi_sort, detail::sorted_keys(keys),
                          detail::required_order<Less, detail::ValueOf<Keys>>());
}

template <class Keys, class Values, class Less = std::less<>>
void sort_by_key(const communicator& comm, Keys&& keys, Values&& values, Less /*order*/ = {}) {
    detail::call_on_ranks("par::mpi::sort_by_key", comm, par_mpi_sort_by_key, detail::sorted_keys(keys),
                          detail::output(values), detail::required_order<Less, detail::ValueOf<Keys>>());
}

template <class In, class Out, class Op = std::plus<>, class Init = detail::NoInit>
void inclusive_scan(const communicator& comm, const In& in, Out&& out, Op op = {}, const Init& init = {}) {
    detail::Collective::run("par::mpi::inclusive_scan", comm, [&](detail::Collective& call) {
        detail::scan_on_ranks(call, par_mpi_inclusive_scan, in, out, op, init);
    });
}

template <class In, class Out, class Init = detail::NoInit, class Op = std::plus<>>
void exclusive_scan(const communicator& comm, const In& in, Out&& out, const Init& init = {}, Op op = {}) {
    detail::Collective::run("par::mpi::exclusive_scan", comm, [&](detail::Collective& call) {
        detail::scan_on_ranks(call, par_mpi_exclusive_scan, in, out, op, detail::init_or_zero<Out, In>(init));
    });
}

template <class Range, class Init, class Op>
Init reduce(const communicator& comm, const Range& range, const Init& init, Op op) {
    return detail::reduce_as_init<Range, Init>([&](auto* total) {
        return detail::reduce_on_ranks<std::remove_pointer_t<decltype(total)>>(comm, range, init, op);
    });
}

// The last argument is the initial value of a sum, or an operator.
template <class Range, class Last>
auto reduce(const communicator& comm, const Range& range,
            Last init_or_op) {  // NOLINT(performance-unnecessary-value-param)
    using Value = detail::ValueOf<const Range>;
    if constexpr (detail::is_operator<Last, Value>()) {
        return detail::reduce_on_ranks<detail::DefaultTotal<Value, Last>>(comm, range, detail::NoInit(),
                                                                          init_or_op);
    } else {
        return mpi::reduce(comm, range, init_or_op, std::plus<>());
    }
}

template <class Range>
auto reduce(const communicator& comm, const Range& range) {
    return mpi::reduce(comm, range,
                       detail::SeenAs<detail::DefaultTotal<detail::ValueOf<const Range>, std::plus<>>>());
}

// transform_reduce(comm, inputs..., init, op, function). Among the inputs, par::indices(n) has this rank's
// size, and gives positions in the whole array.
template <class... Arguments>
auto transform_reduce(const communicator& comm, Arguments&&... arguments) {
    return detail::Collective::run("par::mpi::transform_reduce", comm, [&](detail::Collective& call) {
        const auto work = [&](const auto& init, auto& op, auto& function, const auto&... inputs) {
            using Init = detail::Bare<decltype(init)>;
            // As in one process, a tuple is a record unless each of its columns has an operator.
            using Total = std::conditional_t<detail::kIsTupleLike<detail::Bare<decltype(op)>>,
                                             typename detail::ElementFor<Init>::Type, Init>;
            static_assert(
                (detail::kIsReadInBlocks<detail::Bare<decltype(inputs)>> && ...) && detail::kIsPlain<Total>,
                "libpar: across ranks, the inputs and the result must be trivially copyable");
            auto&& own_op = detail::callable(op);
            auto&& own_function = detail::callable(function);
            const auto total = detail::reduce_plain_map<Total>(
                call, init, own_op, own_function,
                [&](const auto&... native) { return call.enter(par_mpi_transform_reduce, native...); },
                inputs...);
            if constexpr (detail::kIsRow<Total>) {
                using Mapped = detail::ValueOf<const decltype(par::map(inputs..., function))>;
                detail::require_room_in_columns(static_cast<Total*>(nullptr), static_cast<Mapped*>(nullptr));
                return std::apply([](const auto&... member) { return Init{member...}; }, total);
            } else {
                return total;
            }
        };
        return detail::with_last_first<3>(work, arguments...);
    });
}

// Returns the number of runs that end on this rank. `keys_out` may be par::discard.
template <class Keys, class Values, class KeysOut, class Out, class Op = std::plus<>>
size_t reduce_by_key(const communicator& comm, const Keys& keys, const Values& values, KeysOut&& keys_out,
                     Out&& out, Op op = {}) {
    return detail::Collective::run("par::mpi::reduce_by_key", comm, [&](detail::Collective& call) {
        const detail::Fold<detail::TotalOf<Out, Values>, Op> fold(call, op, detail::NoInit());
        detail::require_writable<Out>();
        return call.enter_counting(
            par_mpi_reduce_by_key, detail::numbers(keys), detail::folded_input<Out>(values),
            detail::optional_output_like<Keys>(keys_out), detail::column_of(out), fold.op());
    });
}

// Gives every rank the k greatest keys (with std::less, the least) and their positions in the whole array.
template <class Keys, class KeysOut, class Indices, class Less = std::greater<>>
void top_k(const communicator& comm, const Keys& keys, KeysOut&& keys_out, Indices&& positions,
           Less /*order*/ = {}) {
    detail::call_on_ranks("par::mpi::top_k", comm, par_mpi_top_k, detail::numbers(keys),
                          detail::optional_output_like<Keys>(keys_out),
                          detail::optional_positions_output(positions),
                          detail::required_order<Less, detail::ValueOf<Keys>>());
}

template <class In, class Counts>
void histogram_even(const communicator& comm, const In& in, double low, double high, Counts&& counts) {
    detail::call_on_ranks("par::mpi::histogram_even", comm, par_mpi_histogram_even, detail::numbers(in), low,
                          high, detail::positions_output(counts));
}

template <class In, class Edges, class Counts>
void histogram_edges(const communicator& comm, const In& in, const Edges& edges, Counts&& counts) {
    detail::call_on_ranks("par::mpi::histogram_edges", comm, par_mpi_histogram_edges, detail::numbers(in),
                          detail::input_like<In>(edges), detail::positions_output(counts));
}

// Sends in[j] to the rank destinations[j], and returns how many have come. If they do not fit on some rank,
// every rank throws a par::capacity_error with its own count.
template <class In, class Destinations, class Out>
size_t exchange(const communicator& comm, const In& in, const Destinations& destinations, Out&& out) {
    return detail::Collective::run("par::mpi::exchange", comm, [&](detail::Collective& call) {
        return call.enter_counting(par_mpi_exchange, detail::input(in), detail::any_positions(destinations),
                                   detail::output_like<In>(out));
    });
}

// Returns the elements that have come.
template <class In, class Destinations>
std::vector<detail::ValueOf<const In>> exchange(const communicator& comm, const In& in,
                                                const Destinations& destinations) {
    std::vector<detail::ValueOf<const In>> out;
    try {
        mpi::exchange(comm, in, destinations, out);
    } catch (const capacity_error& lack) {
        mpi::agree(comm, [&] { out.resize(lack.count()); });
        mpi::exchange(comm, in, destinations, out);
    }
    return out;
}

}  // namespace mpi
}  // namespace par
