// A forall is a reduce of its body's results, of which there may be none.
#include <bit>

#include "host/fold/column_reducer.h"
#include "host/fold/fold.h"
#include "host/move/copy.h"
#include "host/runtime/scratch_array.h"

namespace libpar::host {
namespace {

// The first extreme of the elements that have been seen.
struct FirstExtreme {
    AnyNumber value{};
    int64_t position = -1;
};

template <class T>
bool is_same_extreme(T a, T b) {
    return std::bit_cast<BitsOf<T>>(a) == std::bit_cast<BitsOf<T>>(b) || (std::isnan(a) && std::isnan(b));
}

// `total` is the extreme of `values`, which belong to those elements.
template <class T>
void note_extreme(FirstExtreme& known, bool is_least, Span elements, const std::byte* values,
                  const std::byte* total) {
    const T old = load<T>(known.value.data());
    const T offered = load<T>(total);
    const T best = is_least ? expr::minimum(old, offered) : expr::maximum(old, offered);
    const bool is_earlier = static_cast<int64_t>(elements.first) < known.position;
    if (known.position >= 0 &&
        !(is_same_extreme(best, offered) && (is_earlier || !is_same_extreme(best, old))))
        return;
    size_t place = 0;
    while (!is_same_extreme(load<T>(values + place * sizeof(T)), offered)) ++place;
    store(known.value.data(), offered);
    known.position = static_cast<int64_t>(elements.first + place);
}

constexpr auto kExtremeNoters = per_type([]<class T>(T /*zero*/) { return &note_extreme<T>; });

// A body with a loop may be long for only a few elements, so its chunks are short enough to be shared out.
size_t chunk_of(const Program& program, const Team& team, size_t size) {
    constexpr size_t kChunksPerThread = 16;
    const size_t share =
        std::bit_floor(size / (team.size() * (program.loops.empty() ? 1 : kChunksPerThread)));
    return team.size() == 1 ? kItemElements : std::clamp(share, kGroupElements, kItemElements);
}

class ForallJob {
public:
    ForallJob(const Host& host, const Forall& forall)
        : host_(host),
          forall_(forall),
          program_(program_of(*forall.in.map.code)),
          arrays_(forall.in.columns.begin(), forall.in.columns.end()),
          body_(forall.in),
          team_(program_.loops.empty() ? team_for_traffic(host, forall.size(), program_.cost)
                                       : Team(host, host.threads)),
          chunk_(chunk_of(program_, team_, forall.size())),
          chunks_(divide_up(forall.size(), chunk_)),
          totals_(host, chunks_, forall.in.type()),
          extremes_(team_.size() * forall.reductions.size()) {
        arrays_.insert(arrays_.end(), forall.out.columns.begin(), forall.out.columns.end());
        body_.columns = arrays_;
        for (const Forall::Reduction& reduction : forall.reductions) builtins_.push_back(reduction.builtin);
    }

    void run() {
        const size_t worker_bytes =
            measure<ColumnReducer>(host_.instruction_set, body_, builtins_, chunk_, totals_.array());
        run_in_scratch(host_.scratch, [&](Arena& arena) {
            const WorkerMemory memory(arena, team_.limited_to(chunks_).size(), worker_bytes);
            std::byte* const packed = arena.take(builtins_.empty() ? 0 : chunks_ * sizeof(AnyNumber));
            if (arena.measuring()) return;
            team_.share(chunks_, [&](WorkQueue& queue, uint32_t worker) {
                Arena own = memory.of(worker);
                ColumnReducer reducer(own, host_.instruction_set, body_, builtins_, chunk_, totals_.array());
                const auto note_block = [&](size_t k, Span block, const std::byte* values,
                                            const std::byte* total) {
                    if (forall_.reductions[k].has_position)
                        note(extreme_of(worker, k), k, block, values, total);
                };
                const bool has_positions =
                    std::ranges::any_of(forall_.reductions, &Forall::Reduction::has_position);
                while (const auto chunk = queue.take())
                    has_positions ? reducer.reduce(*chunk, note_block) : reducer.reduce(*chunk);
                improve(fault_, reducer.fault(), std::less());
            });
            for (size_t k = 0; k < builtins_.size(); ++k) write_total(k, packed);
        });
        write_positions();
        if (forall_.fault != nullptr) *forall_.fault = fault_;
    }

private:
    FirstExtreme& extreme_of(size_t worker, size_t k) { return extremes_[worker * builtins_.size() + k]; }

    void note(FirstExtreme& known, size_t k, Span elements, const std::byte* values,
              const std::byte* total) const {
        kExtremeNoters[body_.column_type(k)](known, builtins_[k] == PAR_OP_MIN, elements, values, total);
    }

    // The stores are done, so this takes no more memory, whose lack would mean that the call could be
    // repeated.
    void write_total(size_t k, std::byte* packed) const {
        const par_array column = body_.map.code->layout.column(totals_.array(), k);
        const size_t size = size_of(column.type);
        const BuiltinKernels& kernels = builtin_kernels(host_.instruction_set, builtins_[k], column.type);
        copy_elements(column, packed_array(packed, chunks_, column.type));
        for (size_t count = chunks_; count > 1; count = divide_up(count, kItemElements)) {
            for (size_t item = 0; item * kItemElements < count; ++item) {
                const Span part = piece(count, kItemElements, item);
                AnyNumber total{};
                kernels.reduce(packed + part.first * size, part.count, total.data());
                std::memcpy(packed + item * size, total.data(), size);
            }
        }
        std::memcpy(forall_.totals.columns[k].data, packed, size);
    }

    void write_positions() {
        for (size_t k = 0, column = builtins_.size(); k < builtins_.size(); ++k) {
            if (!forall_.reductions[k].has_position) continue;
            FirstExtreme first;
            for (size_t worker = 0; worker < team_.size(); ++worker) {
                const auto& [value, position] = extreme_of(worker, k);
                if (position >= 0)
                    note(first, k, {static_cast<size_t>(position), 1}, value.data(), value.data());
            }
            store(forall_.totals.columns[column++].data, first.position);
        }
    }

    const Host& host_;
    const Forall& forall_;
    const Program& program_;
    std::vector<par_array> arrays_;
    Source body_;
    Team team_;
    size_t chunk_;
    size_t chunks_;
    ScratchArray totals_;
    std::vector<int32_t> builtins_;
    std::vector<FirstExtreme> extremes_;
    std::atomic<int64_t> fault_ = 0;
};

}  // namespace

void forall(const Host& host, const Forall& request) { ForallJob(host, request).run(); }

}  // namespace libpar::host
