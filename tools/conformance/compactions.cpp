// Selections into outputs that are just long enough or too short, and in place, with and without views.
#include "conformance/maps.h"
#include "conformance/pieces.h"
#include "conformance/view_cases.h"

namespace conformance {
namespace {

enum class Selection : uint8_t { kCopyIf, kRemoveIf, kPartition };

struct Compaction {
    Types types;
    Room room;
    bool in_place = false;

    std::string describe(const std::string& call) const {
        return call + " of " + type_names(types) + (in_place ? ", in place" : "") +
               (room == Room::kOneShort ? ", one short of room" : "");
    }

    // This adds two operands. In place, the second is left out.
    void add(ViewTrial& t, const std::string& name, const Table& in, const Positions& kept) const {
        const Table results = permuted(in, kept);
        if (!in_place) {
            t.input(name, in);
            return t.compacted_output(name + "_out", results, room);
        }
        if (room == Room::kOneShort && !kept.empty()) t.status = PAR_ERROR_CAPACITY;
        t.updated(name, in, scattered(in, results, positions_below(kept.size())));
        t.left_out();
    }

    par_array out(const Operands& a, size_t first, size_t count) const {
        if (!in_place) return a.at(first + 1);
        if (room == Room::kSpare) return a.at(first);
        return par_slice(a.at(first), 0, room == Room::kOneShort && count != 0 ? count - 1 : count);
    }

    Trial select(ViewTrial& t, Selection which) const {
        const Table in = t.rows(types);
        const int32_t limit = t.random.pick(std::array{-1200, 0, 0, 1200});
        Positions order;
        Positions others;
        for (size_t j = 0; j < t.size; ++j)
            ((in[0].get<int32_t>(j) < limit) != (which == Selection::kRemoveIf) ? order : others)
                .push_back(j);
        const size_t kept = order.size();
        if (which == Selection::kPartition) order.insert(order.end(), others.begin(), others.end());
        add(t, "in", in, order);
        if (!in_place) t.input("tested", {in[0]});
        const Operator op =
            parse(in_place && types.size() == 2 ? "(x, y, limit) => x < limit" : "(x, limit) => x < limit",
                  {Column::of<int32_t>({limit})});
        const auto call =
            std::array{par_copy_if, par_remove_if, par_partition}.at(static_cast<size_t>(which));
        return t.counting(
            kept, [=, *this, written = order.size()](par_context* context, const Operands& a, size_t* count) {
                return call(context, a[0], &a[in_place ? 0 : 2], 1, out(a, 0, written), op.get(), count);
            });
    }

    Table keys_with_runs(ViewTrial& t) const {
        Table keys;
        for (const par_type type : types)
            keys.push_back(keys_in_runs(type, t.size, t.random.pick(std::array{Cut::kTiny, Cut::kMixed}),
                                        t.random.next()));
        return keys;
    }

    Trial unique(ViewTrial& t, bool has_values) const {
        const Table keys = keys_with_runs(t);
        Positions starts = KeyOrder(keys, PAR_ASCENDING, 0).run_offsets();
        starts.pop_back();
        add(t, "keys", keys, starts);
        if (has_values) add(t, "values", t.rows({PAR_RECORD(3)}), starts);
        const size_t runs = starts.size();
        return t.counting(runs, [=, *this](par_context* context, const Operands& a, size_t* count) {
            return has_values
                       ? par_unique_by_key(context, a[0], a[2], out(a, 0, runs), out(a, 2, runs), count)
                       : par_unique(context, a[0], out(a, 0, runs), count);
        });
    }

    // Only one of the two outputs is short. The totals are sums of ones if they are not lengths.
    Trial count_runs(ViewTrial& t, bool sums_ones) const {
        const Table keys = keys_with_runs(t);
        Positions starts = KeyOrder(keys, PAR_ASCENDING, 0).run_offsets();
        const Column lengths = tabulate(
            starts.size() - 1, [&](size_t k) { return static_cast<int32_t>(starts[k + 1] - starts[k]); });
        starts.pop_back();
        const bool varies_keys = t.random.one_in(2);
        t.input("keys", keys);
        t.compacted_output("keys_out", permuted(keys, starts), varies_keys ? room : Room::kExact);
        t.compacted_output("lengths_out", {lengths}, varies_keys ? Room::kExact : room);
        if (sums_ones) t.input("values", Positions(t.size, 1), PAR_I32);
        return t.counting(starts.size(), [=](par_context* context, const Operands& a, size_t* count) {
            return sums_ones ? par_reduce_by_key(context, a[0], a[3], a[1], a[2], PAR_SUM, count)
                             : par_run_length_encode(context, a[0], a[1], a[2], count);
        });
    }
};

void add_calls(ViewCases& cases, const Compaction& c) {
    const auto add = [&](const std::string& call, const Compaction& own, auto make, auto option) {
        cases.push_back(
            {own.describe(call), [=](ViewTrial& t) { return (own.*make)(t, option); }, own.types.size() > 1});
    };
    Compaction with_records = c;
    if (c.types.size() > 1 && !c.in_place) with_records.types.push_back(PAR_RECORD(3));
    add("par_copy_if", with_records, &Compaction::select, Selection::kCopyIf);
    add("par_remove_if", c, &Compaction::select, Selection::kRemoveIf);
    if (c.room != Room::kOneShort) add("par_partition", c, &Compaction::select, Selection::kPartition);
    add("par_unique", c, &Compaction::unique, false);
    add("par_unique_by_key", c, &Compaction::unique, true);
    if (c.in_place) return;
    add("par_run_length_encode", c, &Compaction::count_runs, false);
    add("par_reduce_by_key", c, &Compaction::count_runs, true);
}

}  // namespace

ViewCases compaction_cases() {
    const Types pair{PAR_I32, PAR_F32};
    ViewCases cases;
    for (const Room room : {Room::kExact, Room::kOneShort}) {
        add_calls(cases, {{PAR_I32}, room});
        add_calls(cases, {{PAR_I32}, room, true});
        add_calls(cases, {pair, room});
    }
    add_calls(cases, {{PAR_I32}, Room::kSpare, true});
    add_calls(cases, {pair, Room::kSpare, true});
    return cases;
}

}  // namespace conformance
