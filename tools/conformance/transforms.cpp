#include "conformance/checks.h"
#include "conformance/folds.h"
#include "conformance/maps.h"
#include "conformance/sizes.h"

namespace conformance {
namespace {

struct MapCase {
    Map map;
    Layout in_layout;
    Layout out_layout;
    uint64_t seed;

    std::vector<Column> inputs(size_t size) const {
        std::vector<Column> columns;
        for (const MapInput& input : map.inputs) {
            const size_t count = input.use == MapInput::Use::kOnlyIndexed ? size * (seed % 4) / 2 : size;
            columns.push_back(generate(input.type, count, input.pattern, seed + columns.size()));
        }
        return columns;
    }

    Trial trial_reading(const std::vector<Column>& columns) const {
        Trial trial{.uses_callback = map.is_callback};
        for (const Column& column : columns)
            trial.arguments.push_back(
                {"in[" + std::to_string(trial.arguments.size()) + "]", in_layout, column});
        return trial;
    }

    std::string describe(const std::string& call) const {
        std::string text = call + " with " + map.name + ", " + name_of(in_layout);
        for (const MapInput& input : map.inputs)
            text += " " + type_name(input.type) + " (" + name_of(input.pattern) + ")";
        return text + " to " + name_of(out_layout) + " " + type_name(map.out_type);
    }
};

MapCase random_case(const Map& map, Random& random) {
    const auto layout = [&] { return random.one_in(2) ? Layout::kPacked : random.pick(kLayouts); };
    return {map, layout(), layout(), random.next()};
}

bool can_work_in_place(const Map& map) {
    return !map.inputs.empty() && map.inputs[0].use == MapInput::Use::kByValue &&
           par_type_size(map.inputs[0].type) == par_type_size(map.out_type);
}

Check transform_check(const MapCase& c, size_t check_size, bool in_place) {
    return {c.describe(in_place ? "par_transform in place" : "par_transform"), check_size, [=](size_t size) {
                const std::vector<Column> inputs = c.inputs(size);
                const Argument out =
                    output("out", c.out_layout, converted(c.map.reference(inputs, size), c.map.out_type),
                           c.map.match);
                Trial trial = c.trial_reading(inputs);
                if (in_place) {
                    trial.arguments[0].after = out.after;
                    trial.arguments[0].match = out.match;
                } else {
                    trial.arguments.push_back(out);
                }
                trial.call = [map = c.map, in_place](par_context* context, const Arrays& arrays) {
                    par_array result = in_place ? arrays.front() : arrays.back();
                    result.type = map.out_type;
                    return par_transform(context, arrays.data(), map.inputs.size(), result, map.op.get());
                };
                return trial;
            }};
}

Check transform_reduce_check(const MapCase& c, const Combine& combine, size_t check_size) {
    return {
        c.describe("par_transform_reduce") + ", combined by " + combine.name + " into " +
            type_name(combine.type),
        check_size, [=](size_t size) {
            const std::vector<Column> inputs = c.inputs(size);
            const Column init = generate(combine.type, combine.builtin != 0 && c.seed % 2 == 0 ? 0 : 1,
                                         Pattern::kNormal, c.seed);
            const Column elements = converted(c.map.reference(inputs, size), combine.type);
            Trial trial = c.trial_reading(inputs);
            trial.uses_callback |= combine.is_callback;
            trial.arguments.push_back(output(
                "out", c.out_layout, expected_fold(FoldCall::kReduce, elements, combine, init), same_number));
            trial.call = [=, map = c.map.op](par_context* context, const Arrays& arrays) {
                return par_transform_reduce(context, size, arrays.data(), arrays.size() - 1, arrays.back(),
                                            map.get(), combine.op.get(), init.first_or_null());
            };
            return trial;
        }};
}

std::vector<size_t> pass_sizes(size_t element_size) {
    return sizes_around({tuning::kGroupElements, tuning::kLongestExpressionBlock,
                         2 * tuning::kCallbackElementsPerThread, tuning::kChunkBytes / element_size,
                         2 * tuning::kBytesPerThread / element_size});
}

}  // namespace

std::vector<Check> transform_checks() {
    std::vector<Check> checks;
    Random random(1);
    const auto add = [&](const Map& map, size_t size) {
        checks.push_back(
            transform_check(random_case(map, random), size, can_work_in_place(map) && random.one_in(3)));
    };
    for (const Map& map : arithmetic_maps()) add(map, 1500);
    for (const Map& map : structural_maps()) {
        const size_t element_size = par_type_size(map.out_type);
        for (const size_t size : pass_sizes(element_size)) add(map, size);
        const size_t streamed = (tuning::kStreamingBytes - 1) / element_size + 1;
        if (element_size > 1)
            checks.push_back(transform_check({map, Layout::kPacked, Layout::kOffset, 2},
                                             streamed + random.below(2), false));
        if (map.is_callback)
            checks.push_back(
                transform_check({map, Layout::kPacked, Layout::kPacked, 2}, streamed - 1, false));
    }
    return checks;
}

std::vector<Check> transform_reduce_checks() {
    std::vector<Check> checks;
    Random random(2);
    // These give exact results for any elements.
    std::vector<Combine> combines = all_combines();
    std::erase_if(combines, [](const Combine& combine) {
        return combine.pattern != Pattern::kRandomBits || is_record(combine.type);
    });
    combines.insert(combines.end(), {builtin_combine(PAR_OP_MAX, PAR_F32), last_nonzero(PAR_F64)});
    for (const Map& map : structural_maps()) {
        for (const size_t size : pass_sizes(sizeof(uint64_t))) {
            const Combine combine = is_record(map.out_type) ? record_callback(par_type_size(map.out_type))
                                                            : random.pick(combines);
            checks.push_back(transform_reduce_check(random_case(map, random), combine, size));
        }
    }
    return checks;
}

}  // namespace conformance
