#include <cmath>

#include "host/fold/fold.h"
#include "host/move/batches.h"
#include "host/runtime/scratch_array.h"
#include "host/simd/builtins.h"
#include "request/builtins.h"

namespace libpar::host {
namespace {

// Finds the minimum or maximum of each item of work, or both, in one pass over memory. To find a position,
// only the first item that has the extreme is read again.
class ItemExtremes {
public:
    ItemExtremes(const Host& host, const par_array& in, std::span<const int32_t> builtins)
        : host_(host),
          builtins_(builtins),
          items_(divide_up(in.size, kItemElements)),
          totals_(host, builtins.size() * items_, in.type) {
        const size_t size = size_of(in.type);
        team_for_traffic(host, in.size, size).for_each(items_, [&](size_t item, uint32_t /*worker*/) {
            const Span elements = piece(in.size, kItemElements, item);
            for_each_batch(elements, [&](Span batch) {
                WordBatch buffer;
                const std::byte* packed = packed_elements(subarray(in, batch), buffer.data());
                for (size_t which = 0; which < builtins.size(); ++which) {
                    std::byte* total = element(of_items(which), item);
                    AnyNumber own{};
                    kernels(which).reduce(packed, batch.count,
                                          batch.first == elements.first ? total : own.data());
                    if (batch.first != elements.first) kernels(which).combine(total, own.data(), total);
                }
            });
        });
    }

    par_array of_items(size_t which) const { return subarray(totals_.array(), which * items_, items_); }
    void write_overall(size_t which, std::byte* out) const {
        kernels(which).reduce(element(of_items(which), 0), items_, out);
    }

private:
    const BuiltinKernels& kernels(size_t which) const {
        return builtin_kernels(host_.instruction_set, builtins_[which], totals_.array().type);
    }

    const Host& host_;
    std::span<const int32_t> builtins_;
    size_t items_;
    ScratchArray totals_;
};

// An extreme is a NaN if there is any, and otherwise has an element's bits.
template <class T>
size_t position_of(const par_array& array, const std::byte* extreme) {
    const auto wanted = load<BitsOf<T>>(extreme);
    size_t position = 0;
    for (; position + 1 < array.size; ++position) {
        const std::byte* candidate = element(array, position);
        if (load<BitsOf<T>>(candidate) == wanted || std::isnan(load<T>(candidate))) break;
    }
    return position;
}

}  // namespace

void find_extreme(const Host& host, const Fold& fold) {
    const par_array& in = fold.in.array();
    const ItemExtremes extremes(host, in, {&fold.combine.builtin, 1});
    AnyNumber extreme{};
    extremes.write_overall(0, extreme.data());

    static constexpr auto kFind = per_type([]<class T>(T /*zero*/) { return &position_of<T>; });
    const Span item = piece(in.size, kItemElements, kFind[in.type](extremes.of_items(0), extreme.data()));
    const uint64_t position = item.first + kFind[in.type](subarray(in, item), extreme.data());
    store_indices(&position, fold.out.array());
}

void min_and_max(const Host& host, const Fold& fold) {
    static constexpr std::array<int32_t, 2> kBuiltins{PAR_OP_MIN, PAR_OP_MAX};
    const par_array& out = fold.out.array();
    const ItemExtremes extremes(host, fold.in.array(), kBuiltins);
    for (size_t which = 0; which < kBuiltins.size(); ++which) {
        if (fold.size() != 0) extremes.write_overall(which, element(out, which));
        if (fold.size() == 0)
            std::memcpy(element(out, which), builtin_identity(kBuiltins[which], out.type), size_of(out.type));
    }
}

}  // namespace libpar::host
