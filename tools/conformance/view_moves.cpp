// Copies, gathers, scatters and fills of views.
#include "conformance/maps.h"
#include "conformance/view_cases.h"

namespace conformance {
namespace {

const Types kNumbers{PAR_I32, PAR_F32};
const Types kWithRecords{PAR_I32, PAR_F32, PAR_RECORD(3)};

Positions random_places(ViewTrial& t, size_t limit) {
    Positions places(t.size);
    for (size_t& place : places) place = t.random.below(limit);
    return places;
}

Trial copy_call(ViewTrial& t) {
    Trial trial =
        t.calling([](par_context* context, const Operands& a) { return par_copy(context, a[0], a[1]); });
    trial.is_copy = true;
    return trial;
}

Trial copy(ViewTrial& t) {
    const Table in = t.rows(kWithRecords);
    t.input("in", in);
    t.output("out", in);
    return copy_call(t);
}

// This has every computed kind of view, for the backends that leave out the family of them.
Trial copy_of_computed(ViewTrial& t) {
    const Column constant = Column::of<float>({2.5});
    const Column in = t.rows({PAR_I32})[0];
    const ViewRecipe counted{.first = 7, .size = PAR_ANY_SIZE};
    const ViewRecipe doubled{.columns = {t.argument("in", in)}, .map = parse("(x) => 2 * x")};
    t.operand({.columns = {counted,
                           {.types = {PAR_F32}, .size = PAR_ANY_SIZE, .constant = constant},
                           {.columns = {doubled, counted},
                            .map = parse("(x, j) => x[i - 1] + j"),
                            .first = 2,
                            .size = t.size}}});
    t.output("out", {tabulate(t.size, [](size_t j) { return static_cast<int32_t>(j + 7); }),
                     permuted(constant, Positions(t.size)), tabulate(t.size, [&](size_t j) {
                         return (j + 1 < t.size ? 2 * in.get<int32_t>(j + 1) : 0) +
                                static_cast<int32_t>(j + 7);
                     })});
    return copy_call(t);
}

Trial copy_to_repeated_places(ViewTrial& t, bool has_bad_index) {
    const Table in = t.rows({PAR_I32});
    const Table old = generate(Types{PAR_I32}, t.size / 2 + 1, Pattern::kNormal, t.random.next());
    Positions places = random_places(t, old[0].size);
    const ViewRecipe whole = t.argument("out", old[0], scattered(old, in, places)[0]);
    if (has_bad_index && t.size != 0) {
        places[t.random.below(t.size)] = old[0].size;
        t.status = PAR_ERROR_INDEX;
    }
    t.input("in", in);
    t.operand({.columns = {whole},
               .indices_argument = t.argument("places", index_column(places, PAR_U32)).argument});
    return copy_call(t);
}

Trial reverse_in_place(ViewTrial& t) {
    const Column in = t.rows({PAR_I32})[0];
    const Column places = tabulate(t.size, [&](size_t j) { return static_cast<uint32_t>(t.size - 1 - j); });
    const ViewRecipe whole =
        t.argument("in", in, tabulate(t.size, [&](size_t j) { return in.get<int32_t>(t.size - 1 - j); }));
    t.operand({.columns = {whole}, .indices_argument = t.argument("places", places).argument});
    t.operand(whole);
    return copy_call(t);
}

Trial gather(ViewTrial& t) {
    const Table in = t.rows(kWithRecords);
    const Positions places = random_places(t, t.size);
    t.input("in", in);
    t.input("indices", places, PAR_U32);
    t.output("out", permuted(in, places));
    return t.calling(
        [](par_context* context, const Operands& a) { return par_gather(context, a[0], a[1], a[2]); });
}

Trial scatter(ViewTrial& t, const Types& types, bool has_mask, bool has_bad_index) {
    const Table in = t.rows(types);
    const size_t total = t.size / 2 + 1;
    Positions places = random_places(t, total);
    const Column mask =
        tabulate(t.size, [&](size_t /*j*/) { return has_mask && t.random.one_in(3) ? 0 : 256; });
    Positions kept;
    Positions kept_places;
    for (size_t j = 0; j < t.size; ++j) {
        if (mask.get<int32_t>(j) == 0) {
            places[j] = total + j % 2;
            continue;
        }
        kept.push_back(j);
        kept_places.push_back(places[j]);
    }
    if (has_bad_index && !kept.empty()) {
        places[t.random.pick(kept)] = total;
        t.status = PAR_ERROR_INDEX;
    }
    t.input("in", in);
    t.input("indices", places, PAR_U32);
    t.partial_output("out", permuted(in, kept), kept_places, total);
    if (has_mask) t.input("mask", {mask});
    return t.calling([=](par_context* context, const Operands& a) {
        return has_mask ? par_scatter_if(context, a[0], a[1], a[3], a[2])
                        : par_scatter(context, a[0], a[1], a[2]);
    });
}

Trial fill(ViewTrial& t) {
    const Types types{PAR_BOOL, PAR_F64, PAR_F16};
    const Table value = generate(types, 1, Pattern::kNormal, t.random.next());
    t.updated("out", t.rows(types), permuted(value, Positions(t.size)));
    return t.calling([bytes = StructLayout(types).packed(value)](par_context* context, const Operands& a) {
        return par_fill(context, a[0], bytes.at(0));
    });
}

Trial sequence(ViewTrial& t) {
    const Column ends = converted(Column::of<float>({-3, 0.75}), PAR_F16);
    t.output("out", {converted(tabulate(t.size, [](size_t j) { return static_cast<float>(j) * 0.75F - 3; }),
                               PAR_F16)});
    return t.calling([=](par_context* context, const Operands& a) {
        return par_sequence(context, a[0], ends.at(0), ends.at(1));
    });
}

}  // namespace

ViewCases view_move_cases() {
    return {
        {"par_copy of numbers and records", copy},
        {"par_copy of indices, a constant and a map", copy_of_computed, false},
        {"par_copy to places that repeat", [](ViewTrial& t) { return copy_to_repeated_places(t, false); }},
        {"par_copy to a place that is out of range",
         [](ViewTrial& t) { return copy_to_repeated_places(t, true); }},
        {"par_copy of an array's own permutation", reverse_in_place, false},
        {"par_gather of numbers and records", gather},
        {"par_scatter of two columns", [](ViewTrial& t) { return scatter(t, kNumbers, false, false); }},
        {"par_scatter_if of two columns", [](ViewTrial& t) { return scatter(t, kNumbers, true, false); }},
        {"par_scatter_if of numbers and records",
         [](ViewTrial& t) { return scatter(t, kWithRecords, true, false); }},
        {"par_scatter_if with a bad index", [](ViewTrial& t) { return scatter(t, kNumbers, true, true); }},
        {"par_fill of (bool, f64, f16)", fill},
        {"par_sequence of f16", sequence},
    };
}

}  // namespace conformance
