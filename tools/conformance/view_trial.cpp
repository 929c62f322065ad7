#include "conformance/view_trial.h"

#include <algorithm>

#include "conformance/halves.h"
#include "conformance/pieces.h"

namespace conformance {
namespace {

constexpr size_t kStep = 2;
constexpr size_t kFirstIndex = 3;

Column counting_up(par_type type, size_t size) {
    return slice(index_column(positions_below(kFirstIndex + size), type), kFirstIndex, size);
}

Column repeated_first(const Column& column) { return permuted(column, Positions(column.size)); }

// Gives "c0<suffix>, c1<suffix>, ..." for these columns.
std::string names(const Positions& columns, const std::string& suffix = "") {
    std::string text;
    for (const size_t k : columns) text += (text.empty() ? "c" : ", c") + std::to_string(k) + suffix;
    return text;
}

Positions backwards(size_t size) {
    Positions positions = positions_below(size);
    std::ranges::reverse(positions);
    return positions;
}

int32_t pack_structs(void* user, const void* const* in, void* out, size_t /*first*/, size_t count) {
    const auto& layout = *static_cast<const StructLayout*>(user);
    const size_t pitch = par_type_size(layout.type);
    for (size_t k = 0; k < layout.types.size(); ++k) {
        const size_t width = par_type_size(layout.types[k]);
        for (size_t j = 0; j < count; ++j)
            std::memcpy(static_cast<std::byte*>(out) + j * pitch + layout.offsets[k],
                        static_cast<const std::byte*>(in[k]) + j * width, width);
    }
    return 0;
}

// Gives each byte's opposite, so that an element that is not written cannot pass.
Table opposite(Table table) {
    for (Column& column : table) {
        const std::byte flipped{static_cast<uint8_t>(column.type == PAR_BOOL ? 1 : 0xff)};
        for (std::byte& byte : column.bytes) byte ^= flipped;
    }
    return table;
}

ViewRecipe with_directions(ViewRecipe view, uint64_t descending) {
    if (descending == 0) return view;
    return {.columns = {std::move(view)}, .descending = descending};
}

}  // namespace

std::string name_of(ViewKind kind) {
    return std::array{"zipped", "nested",      "strided",   "permuted",
                      "mapped", "called-back", "generated", "partly discarded"}
        .at(static_cast<size_t>(kind));
}

Table ViewTrial::rows(const Types& types, Pattern pattern) {
    Table table = generate(types, size, pattern, random.next());
    if (input_kind != ViewKind::kGenerated) return table;
    if (!is_record(types[0])) table[0] = repeated_first(table[0]);
    if (types.size() > 1 && !is_record(types[1])) table[1] = counting_up(types[1], size);
    return table;
}

Positions ViewTrial::offsets() {
    const size_t margin = size > 4 ? random.below(3) : 0;
    const Cut cut = random.pick(std::array{Cut::kTiny, Cut::kShort, Cut::kMixed, Cut::kHugeAmongTiny});
    Positions cuts = cut_offsets(size - 2 * margin, cut, random.next());
    for (size_t& offset : cuts) offset += margin;
    return cuts;
}

ViewRecipe ViewTrial::argument(const std::string& name, const Column& before, std::optional<Column> after) {
    arguments_.push_back({name, Layout::kPacked, before, std::move(after)});
    return {.argument = arguments_.size() - 1};
}

// Puts the rows among others that must not change, and gives their places.
Positions ViewTrial::spread(Contents& contents, ViewKind kind) {
    const size_t count = contents.before[0].size;
    const size_t total = kind == ViewKind::kStrided ? kStep * count : count + 2;
    Positions places = shuffled(positions_below(total), random);
    places.resize(count);
    for (size_t j = 0; kind == ViewKind::kStrided && j < count; ++j) places[j] = kStep * j;
    const Table others = generate(types_of(contents.before), total, Pattern::kNormal, random.next());
    contents.before = scattered(others, contents.before, places);
    if (contents.after) contents.after = scattered(others, *contents.after, places);
    return places;
}

ViewRecipe ViewTrial::stored(const std::string& name, Contents contents, ViewKind kind) {
    const size_t width = contents.before.size();
    ViewRecipe zip;
    if (kind == ViewKind::kStrided) spread(contents, kind);
    if (kind == ViewKind::kPermuted)
        zip.indices_argument =
            argument(name + ".indices", index_column(spread(contents, kind), PAR_U32)).argument;
    for (size_t k = 0; k < width; ++k) {
        if (kind == ViewKind::kDiscard && contents.is_only_written && k != 0 && k + 1 == width) {
            zip.columns.push_back({.is_zeroed = true});
            break;
        }
        zip.columns.push_back(
            argument(width == 1 ? name : name + "." + std::to_string(k), contents.before[k]));
        zip.columns.back().step = kind == ViewKind::kStrided ? kStep : 1;
        if (contents.after) arguments_.back().after = (*contents.after)[k];
        arguments_.back().match = contents.match;
        arguments_.back().is_only_written = contents.is_only_written;
    }
    if (kind != ViewKind::kNested) return width == 1 && !zip.indices_argument ? zip.columns[0] : zip;
    ViewRecipe outer{.columns = {{.columns = {zip.columns[0]}}}};
    zip.columns.erase(zip.columns.begin());
    if (width > 1) outer.columns.push_back({.columns = {zip}});
    return outer;
}

// Both the rows and the columns are stored backwards, and two maps undo that.
ViewRecipe ViewTrial::mapped(const std::string& name, const Table& numbers) {
    constexpr size_t kFirst = 5;
    const size_t count = numbers[0].size;
    const Positions columns = positions_below(numbers.size());
    const Table reversed = permuted(Table(numbers.rbegin(), numbers.rend()), backwards(count));
    const ViewRecipe inner{
        .columns = {stored(name, {reversed}, ViewKind::kZip)},
        .map = parse("(" + names(backwards(numbers.size())) + ") => (" + names(columns) + ")")};
    const Column last = index_column({count + 2 * kFirst - kFirstIndex - 1}, PAR_I64);
    return {.columns = {inner, {.first = kFirstIndex, .size = PAR_ANY_SIZE}},
            .map = parse("(" + names(columns) + ", j, last) => at = last + j - 2 * i; (" +
                             names(columns, "[at]") + ")",
                         {last}),
            .types = types_of(numbers),
            .first = kFirst,
            .size = count};
}

ViewRecipe ViewTrial::called_back(const std::string& name, const Table& numbers) {
    uses_callback = true;
    Types types = types_of(numbers);
    std::ranges::transform(types, types.begin(), arithmetic_type);
    const auto layout = std::make_shared<StructLayout>(types);
    par_op* op = nullptr;
    const Operator map = own(
        par_op_map_callback(pack_structs, layout.get(), types.data(), types.size(), layout->type, &op), op);
    return {.columns = {stored(name, {numbers}, ViewKind::kZip)},
            // The operator keeps its layout alive.
            .map = Operator(op, [map, layout](const par_op* /*op*/) {}),
            .types = types_of(numbers)};
}

ViewRecipe ViewTrial::generated(const std::string& name, const Table& numbers) {
    ViewRecipe zip;
    for (const Column& column : numbers) {
        ViewRecipe view{.types = {column.type}, .size = zip.columns.empty() ? column.size : PAR_ANY_SIZE};
        if (column.bytes == counting_up(column.type, column.size).bytes) {
            view.first = kFirstIndex;
        } else if (column.bytes == repeated_first(column).bytes) {
            view.constant = slice(column, 0, 1);
        } else {
            view = argument(name + "." + std::to_string(zip.columns.size()), column);
        }
        zip.columns.push_back(view);
    }
    return zip;
}

ViewRecipe ViewTrial::computed(const std::string& name, const Table& numbers) {
    if (input_kind == ViewKind::kMap) return mapped(name, numbers);
    return input_kind == ViewKind::kCallback ? called_back(name, numbers) : generated(name, numbers);
}

void ViewTrial::input(const std::string& name, const Table& table, uint64_t descending) {
    const auto records = std::ranges::find_if(table, is_record, &Column::type);
    if (input_kind < ViewKind::kMap || records == table.begin())
        return operand(with_directions(stored(name, {table}, input_kind), descending));
    ViewRecipe view = computed(name, {table.begin(), records});
    if (records != table.end())
        view = {.columns = {view, stored(name + ".records", {{records, table.end()}}, ViewKind::kZip)}};
    operand(with_directions(view, descending));
}

void ViewTrial::input(const std::string& name, const Positions& positions, par_type type) {
    input(name, {index_column(positions, type)});
}

void ViewTrial::output(const std::string& name, const Table& expected, const Match& match) {
    operand(stored(name, {opposite(expected), expected, match, true}, output_kind));
}

void ViewTrial::output(const std::string& name, const Positions& expected, par_type type) {
    output(name, {index_column(expected, type)});
}

void ViewTrial::partial_output(const std::string& name, const Table& expected, const Positions& places,
                               size_t total, const Match& match) {
    const Table others = generate(types_of(expected), total, Pattern::kNormal, random.next());
    operand(stored(
        name,
        {scattered(others, opposite(expected), places), scattered(others, expected, places), match, true},
        output_kind));
}

void ViewTrial::compacted_output(const std::string& name, const Table& expected, Room room,
                                 const Match& match) {
    const size_t count = expected[0].size;
    if (room == Room::kOneShort && count != 0) {
        status = PAR_ERROR_CAPACITY;
        return output(name, permuted(expected, positions_below(count - 1)));
    }
    partial_output(name, expected, positions_below(count), room == Room::kSpare ? count + 2 : count, match);
}

void ViewTrial::updated(const std::string& name, const Table& before, const Table& after, const Match& match,
                        uint64_t descending) {
    operand(with_directions(stored(name, {before, after, match}, output_kind), descending));
}

Trial ViewTrial::calling(const std::function<par_status(par_context*, const Operands&)>& call) {
    Trial trial{std::move(arguments_),
                [call, recipes = std::move(operands_)](par_context* context, const Arrays& arrays) {
                    ViewStorage storage(arrays);
                    Operands operands{};
                    for (size_t k = 0; k < recipes.size(); ++k) operands.at(k) = storage.build(recipes[k]);
                    return call(context, operands);
                }};
    trial.uses_callback = uses_callback;
    trial.is_deterministic = is_deterministic;
    trial.status = status;
    if (status == PAR_ERROR_CAPACITY || (status != PAR_OK && may_write_and_fail))
        return with_unspecified_outputs(std::move(trial), status);
    for (Argument& argument : trial.arguments) {
        if (status != PAR_OK) argument.after.reset();
    }
    return trial;
}

Trial ViewTrial::counting(size_t expected,
                          const std::function<par_status(par_context*, const Operands&, size_t*)>& call) {
    return calling([=](par_context* context, const Operands& operands) {
        const auto counted = [&](size_t* count) { return call(context, operands, count); };
        // A std::function holds a reference without allocating.
        return call_counting(expected, std::cref(counted));
    });
}

void require_answer(par_status status, size_t answer, size_t expected) {
    if (status == PAR_OK && answer != expected)
        throw std::runtime_error("it gave " + std::to_string(answer) + ", but should give " +
                                 std::to_string(expected));
}

}  // namespace conformance
