// A sort of tuples finds the order of the keys' packed ranks, and then gathers each column. No column is
// overwritten until all have been gathered.
#include "views/keys.h"
#include "views/lowered.h"

namespace libpar::views {
namespace {

// The offsets of a call that may have none.
class Cuts {
public:
    Cuts(Plan& plan, const par_array* offsets) : plan_(plan) {
        if (offsets != nullptr) table_ = plan.offsets(*offsets);
    }

    size_t segments() const { return table_ ? table_->size - 1 : 1; }

    // The plan has begun.
    Source source() {
        if (table_ && !array_) array_ = plan_.stored(table_->columns[0]);
        return array_ ? *array_ : Source{};
    }

private:
    Plan& plan_;
    std::optional<Table> table_;
    std::optional<par_array> array_;
};

// A computed column only decides the order, so it is neither gathered nor written.
Table without_computed(Table table) {
    std::erase_if(table.columns, [](const Column& column) { return !column.array; });
    return table;
}

void replace(Plan& plan, const Table& results, const Table& columns) {
    const Table sorted = plan.copied(results);
    const auto write = [&] { plan.deliver(sorted, columns, columns.size); };
    plan.write_rows(write, write);
}

// The keys are integers, which their ranks give back, so nothing is gathered.
void sort_in_one_word(Plan& plan, const Table& keys, NodeId word, par_order order, const Source& offsets) {
    const par_array packed = *plan.copied(Plan::table_of(plan.column_of(word, keys.size))).columns[0].array;
    const Table sorted = keys_of_word(plan, plan.graph.input(packed), keys, order);
    const auto write = [&] { plan.write(sorted, keys); };
    if (offsets || keys.size == 0 || keys.width() == 1 ||
        !std::ranges::all_of(keys.columns, &Column::is_stored)) {
        plan.run({Sort{.keys = packed, .offsets = offsets}});
        return plan.write_rows(write, write);
    }
    std::vector<NodeId> values;
    std::vector<par_array> outputs;
    for (size_t k = 0; k < keys.width(); ++k) {
        values.push_back(*sorted.columns[k].value);
        outputs.push_back(*keys.columns[k].array);
    }
    const Sort sort{
        .keys = packed, .unpacked = {outputs, keys.size}, .unpack = plan.graph.source(values, keys.size).map};
    plan.write_rows([&] { plan.run({sort}); }, write);
}

void require_to_hold_positions(const Table& indices, size_t size) {
    indices.require_to_hold("index", std::max<size_t>(size, 1) - 1);
}

}  // namespace

void sort(Plan& plan, const par_array& keys, const par_array* values, const par_array* offsets,
          par_order order) {
    Table key_table = plan.numbers("keys", keys, Use::kSorted);
    Cuts cuts(plan, offsets);
    checked_order(order);
    Table value_table = values != nullptr ? plan.operand("values", *values, Use::kWritten) : Table{};
    const size_t size = match_sizes(value_table, key_table);
    const Table moved = without_computed(side_by_side(key_table, value_table));
    if (moved.width() == 0)
        reject("keys is computed, so there is nothing to reorder; par_argsort gives its order");
    plan.begin(InPlace::kAnyOverlap);
    if (moved.width() > 1) plan.await_passing_failures();

    const std::vector<NodeId> words = words_of(plan, key_table, order);
    const bool is_all_in_ranks = values == nullptr && words.size() == 1 &&
                                 std::ranges::all_of(key_table.columns, [](const Column& key) {
                                     return key.array && !is_float(key.type) && !is_half(key.type);
                                 });
    if (is_all_in_ranks) return sort_in_one_word(plan, key_table, words[0], order, cuts.source());
    const par_array positions = sorted_order(plan, key_table, order, cuts.source());
    replace(plan, plan.permuted(moved, plan.graph.input(positions), size), moved);
}

void argsort(Plan& plan, const par_array& keys, const par_array* offsets, const par_array& indices,
             par_order order) {
    Table key_table = plan.numbers("keys", keys);
    Cuts cuts(plan, offsets);
    Table to = plan.operand("indices", indices, Use::kWritten);
    checked_order(order);
    require_to_hold_positions(to, match_sizes(to, key_table));
    plan.begin();
    plan.write(Plan::table_of(plan.column_of(sorted_order(plan, key_table, order, cuts.source()))), to);
}

void top_k(Plan& plan, const par_array& keys, const par_array* offsets, const par_array& keys_out,
           const par_array& indices_out, par_order order) {
    const Table key_table = plan.numbers("keys", keys);
    Cuts cuts(plan, offsets);
    Table keys_to = plan.optional_output("keys_out", keys_out, key_table.width());
    Table indices_to = plan.optional_output("indices_out", indices_out, 1);
    if (keys_to.size == PAR_ANY_SIZE && indices_to.size == PAR_ANY_SIZE)
        reject("keys_out and indices_out are both zeroed, so nothing gives k");
    const std::string& name = keys_to.size != PAR_ANY_SIZE ? keys_to.name : indices_to.name;
    const size_t results = match_sizes(indices_to, keys_to);
    const size_t size = key_table.known_size();
    if (offsets == nullptr && results > size)
        reject(name, " has ", counted(results, "element"), ", but keys has only ", size);
    const size_t k = results / std::max<size_t>(cuts.segments(), 1);
    if (k * cuts.segments() != results)
        reject(name, " has ", counted(results, "element"), ", which is not a multiple of the ",
               counted(cuts.segments(), "segment"));
    require_same_types(keys_to, key_table);
    require_to_hold_positions(indices_to, size);
    checked_order(order);
    plan.begin();

    Graph& graph = plan.graph;
    const NodeId sorted =
        graph.input(sorted_order(plan, key_table, order, cuts.source(), offsets != nullptr ? SIZE_MAX : k));
    const NodeId places = offsets == nullptr ? graph.index()
                                             : graph.apply(
                                                   "(offsets, k) => place = i64(offsets[i / k]) + i % k; "
                                                   "place < i64(offsets[i / k + 1]) ? place : -1",
                                                   {graph.input(cuts.source().array()), graph.bound(k)});
    const NodeId positions = graph.at(sorted, places);
    const Table to = side_by_side(keys_to, indices_to);
    Table from = side_by_side(plan.permuted(key_table, positions, results),
                              Plan::table_of(plan.column_of(positions, results)));
    if (offsets == nullptr) return plan.write(from, to);
    for (size_t column = 0; column < to.width(); ++column) {
        const Column& old = to.columns[column];
        if (old.is_discarded()) continue;
        const NodeId found = *plan.converted(from.columns[column], old.type).value;
        from.columns[column] = {
            "",
            old.type,
            results,
            {},
            graph.select(graph.apply("(place) => place >= 0", {places}), found, *old.value)};
    }
    replace(plan, from, to);
}

void sort_by_comparison(Plan& plan, const par_array& records, par_less_fn less, void* user) {
    const Table table = plan.operand("records", records, Use::kSorted);
    require_pointer("less", less);
    const TupleLayout layout(table.types());
    if (without_computed(table).width() == 0) reject("records is computed, so there is nothing to reorder");
    if (!is_type(layout.type()))
        reject("a tuple of records' columns has more than ", kLargestRecord, " bytes");
    plan.begin(InPlace::kAllowed);
    const par_array tuples = plan.temporary(table.known_size(), storage_type(layout.type()));
    Table columns{"", {}, table.size};
    Table moved = table;
    for (size_t k = 0; k < table.width(); ++k) {
        columns.columns.push_back(plan.column_of(layout.column(tuples, k)));
        if (!table.columns[k].array) moved.columns[k] = {};
    }
    plan.write(table, columns);
    plan.run({ComparisonSort{{{}, user}, tuples, less}});
    plan.deliver(columns, moved, table.size);
}

bool is_sorted(Plan& plan, const par_array& keys, par_order order) {
    const Table table = plan.numbers("keys", keys);
    const size_t size = table.known_size();
    checked_order(order);
    plan.begin();
    return first_descent(plan, table, order) == size;
}

}  // namespace libpar::views
