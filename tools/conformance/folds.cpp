#include "conformance/folds.h"

#include "conformance/checks.h"
#include "conformance/sizes.h"

namespace conformance {
namespace {

constexpr std::array kCalls{par_inclusive_scan, par_exclusive_scan, par_reduce};

class FoldChecks {
public:
    explicit FoldChecks(FoldCall call) : call_(call), random_(static_cast<uint64_t>(call)) {}

    std::vector<Check> make() && {
        for (const Combine& combine : all_combines()) add_thresholds(combine);
        for (const par_type from : kNumberTypes) {
            for (const par_type to : kNumberTypes)
                add(builtin_combine(PAR_OP_SUM, to), from, Pattern::kSmallIntegers, 3000, random_shape());
            for (const par_type to : kNumberTypes)
                add(builtin_combine(PAR_OP_MAX, to), from, Pattern::kEdgeValues, 9, random_shape());
        }
        add(builtin_combine(PAR_OP_SUM, PAR_I64), PAR_U8, Pattern::kRandomBits, 500'000, {});
        add(last_nonzero(PAR_F32), PAR_I16, Pattern::kMostlyZeros, 500'000,
            {Layout::kBackwards, Layout::kStrided});
        add_large();
        return std::move(checks_);
    }

private:
    void add_thresholds(const Combine& combine) {
        const size_t size = par_type_size(combine.type);
        const size_t chunk = tuning::kChunkBytes / size;
        std::vector<size_t> sizes =
            sizes_around({tuning::kScanGroupBytes / size, tuning::kReduceLaneBytes / size,
                          2 * tuning::kGroupElements, tuning::kBlockBytes / size, chunk});
        // With the first, a scan gets a second thread, and with the second, a reduce.
        for (const size_t threads : {1, 2})
            sizes.push_back(threads * tuning::kBytesPerThread / size + random_.below(3) - 1);
        sizes.push_back(9 * chunk + random_.below(chunk));
        for (const size_t count : sizes) add(combine, combine.type, combine.pattern, count, random_shape());
    }

    // Outputs that are streamed, and more chunks than one block of totals.
    void add_large() {
        const size_t streamed = tuning::kStreamingBytes / sizeof(uint64_t);
        const Combine sum = builtin_combine(PAR_OP_SUM, PAR_U64);
        add(sum, PAR_U64, sum.pattern, streamed - 1, {});
        add(sum, PAR_U64, sum.pattern, streamed, {Layout::kPacked, Layout::kOffset});
        add(sum, PAR_U64, sum.pattern, streamed + 1, {.in_place = true});
        add(last_nonzero(PAR_F64), PAR_U8, Pattern::kMostlyZeros, streamed + 77,
            {Layout::kOffset, Layout::kPacked});
        add(sum, PAR_U8, sum.pattern, (tuning::kBlockBytes / 8 + 1) * (tuning::kChunkBytes / 8) + 1, {});
        for (const Combine& combine : all_combines()) {
            if (is_record(combine.type))
                add(combine, combine.type, combine.pattern,
                    tuning::kStreamingBytes / par_type_size(combine.type) + 1, {.out = Layout::kOffset});
        }
    }

    FoldShape random_shape() {
        if (random_.one_in(3)) return {};
        return {random_.pick(kLayouts), random_.pick(kLayouts), random_.one_in(3)};
    }

    void add(const Combine& combine, par_type in_type, Pattern pattern, size_t size, FoldShape shape) {
        shape.in_place = shape.in_place && call_ != FoldCall::kReduce &&
                         par_type_size(in_type) == par_type_size(combine.type);
        const bool needs_init = combine.builtin == 0 && (call_ == FoldCall::kExclusiveScan || size == 0);
        const uint64_t seed = random_.next();
        // Not an identity, so that using it twice shows.
        Column init =
            generate(combine.type, needs_init || random_.one_in(2) ? 1 : 0, Pattern::kRandomBits, seed);
        // Floats are summed as floats, and exactly only if the total stays small.
        if ((is_float(combine.type) || (is_float(in_type) && combine.builtin == PAR_OP_SUM)) &&
            init.size != 0)
            init = converted(Column::of<int32_t>({is_float(combine.type) ? -5 : 5}), combine.type);

        const std::string description =
            name_of(call_) + " with " + combine.name + ", " + name_of(shape.in) + " " + type_name(in_type) +
            " (" + name_of(pattern) + ") to " + (shape.in_place ? "in-place" : name_of(shape.out)) + " " +
            type_name(combine.type) +
            (init.size != 0 ? ", init " + format_element(init.type, init.at(0)) : ", no init");
        checks_.push_back({description, size, [=, call = call_](size_t count) {
                               return fold_trial(call, generate(in_type, count, pattern, seed), combine, init,
                                                 shape);
                           }});
    }

    FoldCall call_;
    Random random_;
    std::vector<Check> checks_;
};

bool survives(const Column& column, par_type type) {
    const Column there = converted(column, type);
    return converted(there, column.type).bytes == column.bytes &&
           converted(there, PAR_F64).bytes == converted(column, PAR_F64).bytes;
}

// The rule of docs/algorithms.md.
par_type accumulator_type(par_type in, const Combine& combine, const Column& init) {
    const bool is_extreme = combine.builtin == PAR_OP_MIN || combine.builtin == PAR_OP_MAX;
    const bool is_arithmetic = combine.builtin == PAR_OP_SUM || combine.builtin == PAR_OP_PRODUCT;
    if (is_float(combine.type) || !(is_extreme || (is_arithmetic && is_float(in)))) return combine.type;
    if (is_float(in))
        return init.size == 0 || init.bytes == builtin_identity(combine.builtin, combine.type).bytes
                   ? in
                   : par_type{PAR_F64};
    if (survives(joined(builtin_identity(PAR_OP_MIN, in), builtin_identity(PAR_OP_MAX, in)), combine.type))
        return combine.type;
    if (survives(init, in)) return in;
    return in != PAR_U64 && survives(init, PAR_I64) ? par_type{PAR_I64} : combine.type;
}

}  // namespace

Column expected_fold(FoldCall call, const Column& in, const Combine& combine, const Column& init) {
    const bool needs_value = call == FoldCall::kExclusiveScan || (call == FoldCall::kReduce && in.size == 0);
    const Column first = init.size != 0 ? init
                         : needs_value  ? builtin_identity(combine.builtin, combine.type)
                                        : Column(combine.type, 0);
    const par_type type = in.size != 0 ? accumulator_type(in.type, combine, first) : combine.type;
    const Fold fold = type == combine.type ? combine.fold : builtin_fold(combine.builtin, type);
    const Column totals =
        converted(running_totals(converted(first, type), converted(in, type), fold), combine.type);
    if (call == FoldCall::kReduce) return slice(totals, totals.size - 1, 1);
    return slice(totals, call == FoldCall::kExclusiveScan ? 0 : first.size, in.size);
}

Trial fold_trial(FoldCall call, const Column& in, const Combine& combine, const Column& init,
                 FoldShape shape) {
    Column expected = expected_fold(call, in, combine, init);
    Trial trial{.uses_callback = combine.is_callback};
    if (shape.in_place) {
        trial.arguments = {{"data", shape.in, in, std::move(expected), same_number}};
    } else {
        trial.arguments = {{"in", shape.in, in}, output("out", shape.out, std::move(expected), same_number)};
    }
    trial.call = [=](par_context* context, const Arrays& arrays) {
        par_array out = arrays.back();
        out.type = combine.type;
        return kCalls.at(static_cast<size_t>(call))(context, arrays.front(), out, combine.op.get(),
                                                    init.first_or_null());
    };
    return trial;
}

std::vector<Check> inclusive_scan_checks() { return FoldChecks(FoldCall::kInclusiveScan).make(); }
std::vector<Check> exclusive_scan_checks() { return FoldChecks(FoldCall::kExclusiveScan).make(); }
std::vector<Check> reduce_checks() { return FoldChecks(FoldCall::kReduce).make(); }

}  // namespace conformance
