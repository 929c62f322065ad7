#include "views/plan.h"

#include "host/run.h"
#include "plugin/registry.h"
#include "process/start_lock.h"
#include "routing/context.h"
#include "routing/submit.h"
#include "views/encodings.h"
#include "views/lowered.h"

namespace libpar::views {

namespace {

bool needs_no_delivery(const Column& target, const Column& out) {
    return out.is_discarded() || (out.is_stored() && same_elements(*out.array, *target.array));
}

}  // namespace

Plan::~Plan() {
    if (awaited_) awaited_->drain();
}

bool Plan::uses_device() const {
    return space_ != 0 || par_context::or_default(context_).route().first().device != nullptr;
}

void Plan::decide_when_to_wait() {
    par_context& context = par_context::or_default(context_);
    if (space_ == 0 || context.settings().asynchronous) return;
    Device& device = Registry::instance().device(space_);
    if ((device.memory.flags & PAR_MEMORY_FAILS_FOR_GOOD) == 0) return;
    awaited_.emplace(context.stream().queue_on(device)).refuse_in_capture();
}

void Plan::await_passing_failures() {
    is_never_queued_ =
        space_ != 0 && (Registry::instance().device(space_).memory.flags & PAR_MEMORY_FAILS_FOR_GOOD) == 0;
}

void Plan::run(Request step, Count count) {
    if (avoids_plugins_) return host::run(*host_, step);
    step.call = call_;
    step.is_never_queued = is_never_queued_;
    step.is_awaited_later = awaited_.has_value();
    if (count == Count::kOnlyReturned) step.device_count = device_count_;
    try {
        submit(context_, step, step.accesses());
    } catch (const ExecutorFailure&) {
        executor_failure_ = std::current_exception();
    }
}

bool Plan::backend_can(uint64_t capability) const try {
    const Backend& backend = space_ != 0 ? Registry::instance().device(space_).backend
                                         : *par_context::or_default(context_).route().first().backend;
    return backend.algorithms() == nullptr || (backend.algorithms()->capabilities & capability) != 0;
} catch (const StartIsBlocked&) {
    // The steps then run without plugins.
    return true;
}

void Plan::finish() {
    if (awaited_) std::exchange(awaited_, std::nullopt)->wait();
    if (executor_failure_) std::rethrow_exception(executor_failure_);
}

void Plan::run_empty_step() {
    const uint8_t zero = 0;
    run({Map{.out = par_array{nullptr, 0, 0, PAR_U8, space_}, .constant = &zero}});
}

par_array Plan::temporary(size_t size, par_type type) {
    if (size > PTRDIFF_MAX / size_of(type))
        fail(PAR_ERROR_MEMORY, size, " elements of ", type_name(type), " overflow an address");
    // A temporary that is made while the arguments are read holds a callback's results.
    const uint32_t space = has_begun_ ? space_ : 0;
    par_context& context = par_context::or_default(context_);
    if (!host_)
        host_.emplace(host::Host{nullptr, 1, context.settings().instruction_set, context.scratch(), false});
    std::optional<Transport>& transport = space != 0 ? on_device_ : on_host_;
    if (!transport) transport.emplace(*host_, space != 0 ? context.stream() : Stream{});
    par_array array = buffers_.emplace_back(*transport, space, size, storage_type(type)).array();
    array.type = type;
    return array;
}

Column Plan::column_of(const par_array& array) {
    Column column{"", array.type, array.size, array};
    column.array->type = storage_type(array.type);
    if (!is_record(array.type)) column.value = graph.input(*column.array);
    return column;
}

NodeId Plan::number(const Column& column) { return decode(graph, *column.value, column.type); }

Column Plan::converted(const Column& column, par_type type) {
    if (type == column.type) return column;
    if (is_record(type) || is_record(column.type))
        reject(column.name, " is ", type_name(column.type), ", which cannot be converted to ",
               type_name(type));
    return {column.name,         type, column.size, {}, encode(graph, number(column), type), {},
            column.is_descending};
}

Column Plan::permuted(Column column, NodeId places, size_t size) {
    column.size = size;
    if (column.value) column.value = graph.at(*column.value, places);
    if (column.array)
        column.places = column.places ? graph.at(*column.places, places) : graph.convert(places, PAR_I64);
    return column;
}

Table Plan::permuted(Table table, NodeId places, size_t size) {
    for (Column& column : table.columns) column = permuted(column, places, size);
    table.size = size;
    return table;
}

Table Plan::slice(Table table, size_t first, size_t size) {
    for (Column& column : table.columns) {
        column.size = size;
        if (column.is_discarded()) continue;
        column.array = subarray(*column.array, first, size);
        if (column.value) column.value = graph.input(*column.array);
    }
    table.size = size;
    return table;
}

Table Plan::temporaries(const std::vector<par_type>& types, size_t size) {
    Table table{"", {}, size};
    for (const par_type type : types)
        table.columns.push_back(type != 0 ? column_of(temporary(size, type)) : Column{});
    return table;
}

Table Plan::copied(const Table& table) {
    Table copy = temporaries(table.types(), table.size);
    write_directly(table, copy);
    for (size_t k = 0; k < table.width(); ++k) copy.columns[k].is_descending = table.columns[k].is_descending;
    return copy;
}

par_array Plan::stored(const Column& column) {
    return column.is_stored() ? *column.array : *copied(table_of(column)).columns[0].array;
}

// The tables have one size and the same types, and `to` is stored. All its numbers are written in one pass.
void Plan::write_directly(const Table& from, const Table& to) {
    if (from.size == 0) return run_empty_step();
    std::vector<NodeId> values;
    std::vector<par_array> outputs;
    std::vector<size_t> records;
    for (size_t k = 0; k < to.width(); ++k) {
        if (to.columns[k].is_discarded()) continue;
        if (!from.columns[k].value) {
            records.push_back(k);
            continue;
        }
        values.push_back(*from.columns[k].value);
        outputs.push_back(*to.columns[k].array);
    }
    // A backend is likelier to decline this step than a move of records, so nothing is written before it.
    if (!values.empty()) run({Map{.in = graph.source(values, from.size), .out = {outputs, from.size}}});
    for (const size_t k : records) {
        const Column& column = from.columns[k];
        const par_array& out = *to.columns[k].array;
        if (column.places) {
            const par_array indices = stored(column_of(*column.places, column.size));
            run({Map{.in = *column.array, .out = out, .indices = indices}});
        } else {
            run({Map{.in = *column.array, .out = out}});
        }
    }
}

void Plan::write(const Table& from, const Table& to) {
    Table results{"", {}, from.size};
    Table outputs;
    std::vector<NodeId> values;
    for (size_t k = 0; k < to.width(); ++k) {
        if (to.columns[k].is_discarded()) continue;
        outputs.columns.push_back(to.columns[k]);
        results.columns.push_back(converted(from.columns[k], to.columns[k].type));
        results.columns.back().size = from.size;
        if (const auto value = results.columns.back().value) values.push_back(*value);
    }
    const bool is_direct = std::ranges::all_of(outputs.columns, &Column::is_stored);
    const bool is_one_pass_in_step =
        is_direct && values.size() == outputs.width() && !graph.reads_by_index(values);
    if (works_in_place_ && !is_one_pass_in_step) results = copied(results);
    if (is_direct) return write_directly(results, slice(outputs, 0, from.size));
    write_permuted(results, outputs);
}

// Each column takes a step that may run out of memory. So several are made in copies, which then replace
// them.
void Plan::write_permuted(const Table& from, const Table& to) {
    std::vector<par_array> made(to.width());
    for (size_t k = 0; k < to.width(); ++k) {
        const Column& out = to.columns[k];
        const Table column = table_of(from.columns[k]);
        made[k] = to.width() == 1
                      ? *out.array
                      : *copied(out.is_stored() ? column : table_of(column_of(*out.array))).columns[0].array;
        // Reading the places by index lets there be more of them than there are results.
        if (out.places) assign(*this, column, graph.at(*out.places, graph.index()), {}, {made[k]});
    }
    for (size_t k = 0; to.width() > 1 && k < to.width(); ++k) {
        const par_array out = subarray(*to.columns[k].array, 0, made[k].size);
        run({Map{.in = made[k], .out = out}});
    }
}

Table Plan::targets(const Table& to) {
    Table table = to;
    for (Column& column : table.columns) {
        if (!column.is_discarded() && (works_in_place_ || !column.is_stored()))
            column = column_of(temporary(to.size, column.type));
    }
    return table;
}

bool Plan::are_outputs(const Table& targets, const Table& to) {
    return std::ranges::equal(targets.columns, to.columns, needs_no_delivery);
}

void Plan::deliver(const Table& targets, const Table& to, size_t count) {
    // Once all outputs are written, no allocation may fail the call.
    if (are_outputs(targets, to)) return;
    Table rest = to;
    for (size_t k = 0; k < to.width(); ++k) {
        if (needs_no_delivery(targets.columns[k], to.columns[k])) rest.columns[k] = {};
    }
    // The results are in temporaries, so no input is needed any longer.
    works_in_place_ = false;
    write(slice(targets, 0, count), rest);
}

size_t Plan::first_where(NodeId flag, size_t size) {
    if (size == 0) {
        run_empty_step();
        return 0;
    }
    // Narrower lanes are twice as fast.
    const par_type type = position_type(size);
    const NodeId position =
        graph.select(flag, graph.convert(graph.index(), type), graph.convert(graph.bound(size), type));
    uint64_t first = 0;
    const par_array out = packed_array(&first, 1, type);
    run({Fold{.in = graph.source(position, size), .out = out, .combine = {.builtin = PAR_OP_MIN}}});
    return first;
}

void Plan::check_indices(const Column& indices, size_t limit, std::string_view indexed,
                         std::optional<NodeId> mask) {
    NodeId is_bad =
        graph.apply("(index, limit) => u64(i64(index)) >= u64(limit)", {*indices.value, graph.bound(limit)});
    if (mask) is_bad = graph.apply("(is_bad, mask) => is_bad && mask", {is_bad, *mask});
    if (const size_t position = first_where(is_bad, indices.size); position != indices.size)
        fail(PAR_ERROR_INDEX, indices.name, '[', position, "] is out of range: ", indexed, " has ",
             counted(limit, "element"));
}

}  // namespace libpar::views
