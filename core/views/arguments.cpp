// Reads a call's views into tables. Nothing of the caller's but the arrays is looked at afterwards.
#include "par/cpp/detail/overlap.hpp"
#include "routing/context.h"
#include "routing/submit.h"
#include "support/sized_struct.h"
#include "views/encodings.h"
#include "views/plan.h"

namespace libpar::views {
namespace {

// Views may share their columns, so a shallow one could stand for exponentially many.
constexpr size_t kMostViews = 4096;

// No release had a shorter par_view. A pointer's size would pass for one that gives no indices.
constexpr size_t kFirstViewSize = offsetof(par_view, indices) + sizeof(par_array);

// Gives the table the size of its columns, or of those that the map reads by value.
void take_size(Table& table, const Table& from, const Operation& map = {}) {
    const char* whose = table.name.c_str();
    for (size_t k = 0; k < from.width(); ++k) {
        const Column& column = from.columns[k];
        if (column.size == PAR_ANY_SIZE || map.only_indexes(k)) continue;
        if (table.size == PAR_ANY_SIZE) whose = column.name.c_str();
        if (table.size != PAR_ANY_SIZE) require_size(column.name.c_str(), column.size, whose, table.size);
        table.size = column.size;
    }
    table.require_size(table.size, "");
}

// Gives a table of the computed columns' names and types.
Table shape_of(const std::string& name, const par_view& view) {
    if (view.type_count != 0) require_pointer(name + ".types", view.types);
    if (view.type_count > PAR_MOST_COLUMNS)
        reject(name, ".type_count is ", view.type_count, ", but the most is ", +PAR_MOST_COLUMNS);
    Table shape{name};
    for (size_t k = 0; k < view.type_count; ++k) {
        const std::string type_of = concat(name, ".types[", k, ']');
        check_type(type_of.c_str(), view.types[k]);
        if (is_record(view.types[k]) && view.map == nullptr)
            reject(type_of, " is a record, but indices and constants are numbers");
        shape.columns.push_back(
            {view.type_count == 1 ? name : concat("column ", k, " of ", name), view.types[k]});
    }
    return shape;
}

// It gives a callback the indices from `first` on.
struct ShiftedCallback : MapCallback {
    ShiftedCallback(const MapCallback& its_original, size_t its_first)
        : MapCallback{call, this, its_original.in_types, its_original.out_type},
          original(its_original),
          first(its_first) {}

    static int32_t call(void* user, const void* const* in, void* out, size_t first, size_t count) {
        const auto& self = *static_cast<const ShiftedCallback*>(user);
        return self.original.function(self.original.user, in, out, self.first + first, count);
    }

    const MapCallback& original;
    size_t first;
};

void require_integers(const Table& table) {
    const Column& column = table.only_column();
    if (!is_integer(storage_type(column.type)) || is_half(column.type))
        reject(column.name, " is ", type_name(column.type), ", but indices are integers");
}

}  // namespace

Table Plan::operand(const char* name, const par_array& array, Use use) { return read(name, array, {use}); }

Table Plan::numbers(const char* name, const par_array& array, Use use) {
    Table table = operand(name, array, use);
    table.require_numbers();
    return table;
}

Table Plan::optional_output(const char* name, const par_array& array, size_t width) {
    return is_zeroed(array) ? Table{name, std::vector(width, Column{name})}
                            : operand(name, array, Use::kWritten);
}

Table Plan::arguments(const char* name, const par_array* list, size_t count) {
    if (count > kMostInputs) reject(name, "_count is ", count, ", but the most is ", kMostInputs);
    return read_columns(name, list, count, {Use::kRead});
}

Table Plan::integers(const char* name, const par_array& array) {
    Table table = operand(name, array);
    require_integers(table);
    return table;
}

Table Plan::offsets(const par_array& array) {
    Table table = operand("offsets", array);
    table.require_to_hold("offset", 0);
    require_an_offset(table.known_size());
    return table;
}

Table Plan::read(const std::string& name, const par_array& array, Reading how) {
    if (array.type == PAR_VIEW) {
        const auto* view = static_cast<const par_view*>(array.data);
        require_sized(name, view, kFirstViewSize);
        if (std::ranges::find(open_views_, view) != open_views_.end())
            reject(name, " is a view that contains itself");
        if (open_views_.size() == PAR_DEEPEST_VIEW)
            reject(name, " is nested more than ", +PAR_DEEPEST_VIEW, " views deep");
        if (++views_read_ > kMostViews)
            reject(name, " is beyond the ", kMostViews, " views that a call may have");
        open_views_.push_back(view);
        Table table = read_view(name, read_sized(view), how);
        open_views_.pop_back();
        return table;
    }
    const bool is_described = how.use == Use::kDescribed;
    if ((how.use == Use::kWritten || is_described) && is_zeroed(array) && !open_views_.empty())
        return {name, {{name}}};
    (how.use == Use::kRead || is_described ? check_input : check_output)(name.c_str(), array);
    space_ = shared_space(space_, array.space);
    leaves_.push_back({name, array, how.use != Use::kRead, how.steers_writes});
    Column column = column_of(array);
    column.name = name;
    return table_of(column);
}

Table Plan::read_view(const std::string& name, const par_view& view, Reading how) {
    if (view.columns != nullptr && view.count == 0 && view.map == nullptr)
        reject(name, " has columns, but its count is 0");
    if (view.size > PTRDIFF_MAX && view.size != PAR_ANY_SIZE)
        reject(name, ".size is ", view.size, ", which is too large for an index");
    const bool is_zip = view.count != 0 && view.map == nullptr && view.constant == nullptr;
    if (is_zip && (view.type_count != 0 || view.first != 0))
        reject(name, " has types or a first index, but no map to use them");
    Table table = is_zip ? read_columns(name + ".columns", view.columns, view.count, how)
                         : read_computed(name, view, how);
    table.name = name;
    if (is_zip) take_size(table, table);
    if (is_zip && table.size == PAR_ANY_SIZE && view.size != 0 && !table.is_discarded())
        table.require_size(view.size, "");
    if (table.width() > PAR_MOST_COLUMNS)
        reject(name, " has ", table.width(), " columns, but the most is ", +PAR_MOST_COLUMNS);
    if (std::bit_width(view.descending) > table.width())
        reject(name, ".descending has bit ", std::bit_width(view.descending) - 1, " set, but the view has ",
               counted(table.width(), "column"));
    for (size_t k = 0; k < table.width(); ++k)
        table.columns[k].is_descending ^= (view.descending >> k & 1) != 0;
    return is_zeroed(view.indices) ? table : read_permuted(table, view.indices, how);
}

Table Plan::read_columns(const std::string& name, const par_array* list, size_t count, Reading how) {
    if (count != 0) require_pointer(name, list);
    if (!open_views_.empty() && count > PAR_MOST_COLUMNS)
        reject(name, " has ", count, " arrays, but the most is ", +PAR_MOST_COLUMNS);
    Table table{name};
    for (size_t k = 0; k < count; ++k)
        table = side_by_side(std::move(table), read(concat(name, '[', k, ']'), list[k], how));
    return table;
}

Table Plan::read_computed(const std::string& name, const par_view& view, Reading how) {
    if (how.use == Use::kWritten) reject(name, " is computed, so it cannot be written");
    Table table = shape_of(name, view);
    if (view.constant != nullptr) {
        if (view.count != 0 || view.map != nullptr)
            reject(name, " has a constant, so it can have neither columns nor a map");
        if (table.width() == 0) reject(name, " has a constant, but no types");
        const TupleLayout layout(table.types());
        for (size_t k = 0; Column & column : table.columns)
            column.value = graph.bound(layout.member(view.constant, k++), storage_type(column.type));
    } else if (view.map == nullptr) {
        if (table.width() == 0) table.columns = {{name, PAR_I64}};
        const NodeId index = graph.apply("(first) => i + first", {graph.bound(view.first)});
        table.columns[0].value = encode(graph, index, table.only_column().type);
    } else {
        const Table in =
            read_columns(name + ".columns", view.columns, view.count, {Use::kRead, how.steers_writes});
        // A size of 0 may have been left out.
        const auto is_sized = [](const Column& column) { return column.size != PAR_ANY_SIZE; };
        if (view.size != 0 || std::ranges::none_of(in.columns, is_sized)) table.size = view.size;
        table = mapped(view.map, (name + ".map").c_str(), in, table, {}, view.first);
    }
    if (table.size == PAR_ANY_SIZE) table.require_size(view.size, "");
    return table;
}

Table Plan::read_permuted(const Table& whole, const par_array& indices, Reading how) {
    if (whole.is_discarded()) reject(whole.name, " has indices, but only discarded columns");
    const Table places =
        read(whole.name + ".indices", indices, {Use::kRead, how.steers_writes || how.use != Use::kRead});
    require_integers(places);
    const size_t size = places.known_size();
    defer([this, places, whole] {
        check_indices(places.columns[0], std::min<size_t>(whole.size, PTRDIFF_MAX), whole.name);
    });
    return permuted(whole, *places.columns[0].value, size);
}

Table Plan::mapped(const par_op* op, const char* op_name, const Table& in, Table like,
                   const GridExtents& grid, size_t first) {
    const auto* expression = op != nullptr ? std::get_if<ExpressionOp>(&op->kind) : nullptr;
    const bool is_callback = op != nullptr && std::holds_alternative<MapCallback>(op->kind);
    const size_t results = expression != nullptr ? expression->formula->expression().results.size() : 1;
    if (results > PAR_MOST_COLUMNS)
        reject(op_name, " gives ", results, " results, but the most is ", +PAR_MOST_COLUMNS);
    for (size_t k = 0, has_types = like.width(); has_types == 0 && k < results; ++k)
        like.columns.push_back({results == 1 ? like.name : concat("column ", k, " of ", like.name)});
    if (!is_callback) {
        in.require_numbers();
        like.require_numbers();
        if (op != nullptr && results != like.width())
            reject(op_name, " gives ", counted(results, "result"), ", but ", like.name, " has ",
                   counted(like.width(), "column"));
    }
    std::vector<par_array> inputs(in.width());
    for (size_t k = 0; k < in.width(); ++k) inputs[k].type = arithmetic_type(in.columns[k].type);
    std::vector<par_type> wanted = like.types();
    for (par_type& type : wanted) type = type == PAR_BOOL ? 0 : arithmetic_type(type);
    const Operation map = fit_tuple_map(op, op_name, in.name.c_str(), inputs, wanted, grid);
    take_size(like, in, map);
    if (is_callback) return called_back(map, in, like, first);

    std::vector<Graph::Argument> arguments(in.width());
    for (size_t k = 0; k < in.width(); ++k) arguments[k] = {number(in.columns[k]), in.columns[k].size};
    for (size_t k = 0; const NodeId result : graph.apply(map, arguments, first)) {
        Column& column = like.columns[k++];
        const par_type type = column.is_discarded() ? graph.type(result) : column.type;
        column = {column.name, type, like.size, {}, encode(graph, result, type)};
    }
    return like;
}

// A callback is no part of the graph, so its inputs and results are stored.
Table Plan::called_back(const Operation& map, const Table& in, Table like, size_t first) {
    const par_type given = map.map_callback->out_type;
    std::vector<par_type> members = like.width() > 1 ? like.types() : std::vector{given};
    std::ranges::transform(members, members.begin(), arithmetic_type);
    const TupleLayout layout(members);
    if (layout.type() != given ||
        (like.width() > 1 && std::ranges::any_of(like.columns, &Column::is_discarded)))
        reject("the callback gives ", type_name(given), ", which is not a struct of the columns of ",
               like.name);
    const par_array results = temporary(like.known_size(), given);
    defer([this, map, in, results, first] {
        std::vector<par_array> inputs;
        for (Column column : in.columns) {
            column.size = results.size;
            inputs.push_back(stored(converted(column, arithmetic_type(column.type))));
        }
        Source source(inputs, results.size);
        source.map = map;
        ShiftedCallback shifted(*map.map_callback, first);
        if (first != 0) source.map.map_callback = &shifted;
        run({Map{.in = source, .out = results}});
    });
    for (size_t k = 0; Column & column : like.columns) {
        Column result = column_of(layout.column(results, k++));
        result.name = column.name;
        column = column.is_discarded() ? result : converted(result, column.type);
        if (column.value) column.array.reset();
        column.is_temporary = !column.value;
    }
    return like;
}

NodeId Plan::test(const par_op* op, const char* op_name, const Table& in, Table& of) {
    Table results = mapped(op, op_name, in, {of.name, {}, of.size});
    of.require_size(results.size, in.name);
    if (results.width() != 1) reject(op_name, " gives ", results.width(), " results, but a test gives 1");
    if (is_record(results.columns[0].type))
        reject(op_name, " gives ", type_name(results.columns[0].type), ", but a number is needed");
    return graph.apply("(x) => x != 0", {*results.columns[0].value});
}

void Plan::defer(std::function<void()> step) { has_begun_ ? step() : deferred_.push_back(std::move(step)); }

void Plan::check_overlap(const Leaf& written, const Leaf& other, InPlace in_place) {
    if (!par::detail::overlap<size_of>(written.array, other.array)) return;
    const bool may_be_same = in_place != InPlace::kRefused && !other.is_written && !other.steers_writes;
    // One element has no stride to compare.
    const bool is_same = same_elements(written.array.size > 1 ? other.array : written.array,
                                       written.array.size > 1 ? written.array : other.array);
    if (!may_be_same || (!is_same && in_place != InPlace::kAnyOverlap)) {
        reject(other.name, " and ", written.name, " overlap",
               may_be_same ? "; to work in place they need the same address, stride and element size" : "");
    }
    works_in_place_ = true;
}

bool Plan::reads_count() const {
    return device_count_ != nullptr && std::ranges::any_of(leaves_, [&](const Leaf& leaf) {
               return par::detail::overlap<size_of>(leaf.array, *device_count_);
           });
}

void Plan::begin(InPlace in_place) {
    for (const Leaf& written : leaves_) {
        if (!written.is_written) continue;
        for (const Leaf& other : leaves_) {
            if (!other.is_written || &other < &written) check_overlap(written, other, in_place);
        }
    }
    if (context_ != nullptr && context_->settings().only_checks) throw ChecksPassed{};
    has_begun_ = true;
    decide_when_to_wait();
    for (const auto& step : deferred_) step();
}

}  // namespace libpar::views
