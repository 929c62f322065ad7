#pragma once

#include <functional>

#include "arguments/checks.h"
#include "devices/transport.h"
#include "views/table.h"

namespace libpar::views {

enum class Use : uint8_t {
    kRead,
    kWritten,    // A column may be discarded.
    kSorted,     // The arrays are reordered in place, and a computed column is only read.
    kDescribed,  // A column may be of any kind.
};

// With the checking context, `begin` throws this to end a call whose arguments are good.
struct ChecksPassed {};

// Whether an output may be exactly an array that the call reads.
enum class InPlace : uint8_t {
    kRefused,
    kAllowed,
    kAnyOverlap,  // It may overlap one in any way, since the call reads everything first.
};

// Whether later steps need a step's count. If it is only the call's result, it may be kCountIsOnDevice.
enum class Count : uint8_t { kNeeded, kOnlyReturned };

// Lowers one call with views to requests that any backend runs. The call reads and checks its arguments,
// calls `begin`, and then takes its steps. Temporaries lie on the device of the call's arrays, if they have
// one.
class Plan {
public:
    // `device_count` is as in Request.
    Plan(std::string_view call, par_context* context, const par_array* device_count = nullptr)
        : call_(call), context_(context), device_count_(device_count) {}
    Plan(const Plan&) = delete;
    Plan& operator=(const Plan&) = delete;
    ~Plan();

    // arguments.cpp reads the arguments.

    Table operand(const char* name, const par_array& array, Use use = Use::kRead);
    Table numbers(const char* name, const par_array& array, Use use = Use::kRead);
    // An output that is zeroed discards all of `width` columns.
    Table optional_output(const char* name, const par_array& array, size_t width);
    // These are a map's arguments, whose sizes may differ.
    Table arguments(const char* name, const par_array* list, size_t count);
    // The table has one column of integers.
    Table integers(const char* name, const par_array& array);
    Table offsets(const par_array& array);

    // Gives op(in), with `like`'s name and size, and its columns' types unless it has none.
    Table mapped(const par_op* op, const char* op_name, const Table& in, Table like,
                 const GridExtents& grid = {}, size_t first = 0);
    // Gives 1 where op(in) is not 0, and else 0. `of` has the size, or else gets it.
    NodeId test(const par_op* op, const char* op_name, const Table& in, Table& of);

    // Checks overlaps and the permuted views' indices. Nothing has run before this, and no output changes in
    // it.
    void begin(InPlace in_place = InPlace::kRefused);

    // Has `begin` take a step.
    void defer(std::function<void()> step);

    // plan.cpp has the steps.

    void run(Request step, Count count = Count::kNeeded);
    // Whether the backend that is first offered the steps either has this PAR_CAN_* bit, or only lends
    // threads.
    bool backend_can(uint64_t capability) const;
    // Waits for the steps of a blocking call. It throws if an executor failed in strict mode, which promises
    // that all the call's work is done.
    void finish();
    // This stands for a step that has no elements, so that par_last_backend still names where the call went.
    void run_empty_step();
    par_array temporary(size_t size, par_type type);

    Column column_of(const par_array& array);
    Column column_of(NodeId value, size_t size) { return {"", graph.type(value), size, {}, value}; }
    static Table table_of(const Column& column) { return {column.name, {column}, column.size}; }
    NodeId number(const Column& column);
    Column converted(const Column& column, par_type type);
    // The places are in range.
    Column permuted(Column column, NodeId places, size_t size);
    Table permuted(Table table, NodeId places, size_t size);
    // The table is stored.
    Table slice(Table table, size_t first, size_t size);

    Table temporaries(const std::vector<par_type>& types, size_t size);
    Table copied(const Table& table);
    // This copies only a column that is not stored already.
    par_array stored(const Column& column);

    // Converts all of `from`, and writes it to the start of `to`, which may be arrays that `from` reads.
    void write(const Table& from, const Table& to);
    // Gives stored columns for a step to write: those of `to` where it can, and else temporaries.
    Table targets(const Table& to);
    // Whether each of those is the output itself, so that `deliver` has nothing to do.
    static bool are_outputs(const Table& targets, const Table& to);
    // Writes those temporaries' first `count` elements to `to`.
    void deliver(const Table& targets, const Table& to, size_t count);

    // Calls `write`, which overwrites the columns of a sort. A device may fail between two of them, which
    // would part each row. The rows are still whole in a temporary, so `mend` then writes them again.
    template <class Write, class Mend>
    void write_rows(const Write& write, const Mend& mend) try {
        write();
    } catch (const Error& error) {
        if (!uses_device() && error.status() != PAR_ERROR_DEVICE) throw;
        avoids_plugins_ = space_ == 0;
        mend();
        throw;
    }
    // If the device's queue can go on after a failure, no later step is only queued. It might otherwise
    // overwrite the caller's elements with the results of a step that never ran.
    void await_passing_failures();

    // Gives the first position below `size` whose flag is set, or else `size`.
    size_t first_where(NodeId flag, size_t size);
    // Throws PAR_ERROR_INDEX at the first index that is not skipped, and not below `limit`.
    void check_indices(const Column& indices, size_t limit, std::string_view indexed,
                       std::optional<NodeId> mask = {});

    // Whether a count on a device lies in one of the arrays, so that only the last step may write it.
    bool reads_count() const;

    uint32_t space() const { return space_; }
    bool works_in_place() const { return works_in_place_; }

    Graph graph;

private:
    struct Leaf {
        std::string name;
        par_array array;
        bool is_written;
        bool steers_writes;  // It gives a permuted output's indices.
    };

    struct Reading {
        Use use;
        bool steers_writes = false;
    };

    Table read(const std::string& name, const par_array& array, Reading how);
    Table read_view(const std::string& name, const par_view& view, Reading how);
    Table read_columns(const std::string& name, const par_array* list, size_t count, Reading how);
    Table read_computed(const std::string& name, const par_view& view, Reading how);
    Table read_permuted(const Table& whole, const par_array& indices, Reading how);
    Table called_back(const Operation& map, const Table& in, Table like, size_t first);
    void check_overlap(const Leaf& written, const Leaf& other, InPlace in_place);

    bool uses_device() const;
    void decide_when_to_wait();
    void write_directly(const Table& from, const Table& to);
    void write_permuted(const Table& from, const Table& to);

    std::string_view call_;
    par_context* context_;
    const par_array* device_count_;
    std::vector<Leaf> leaves_;
    std::vector<const void*> open_views_;
    size_t views_read_ = 0;
    uint32_t space_ = 0;
    bool works_in_place_ = false;
    bool has_begun_ = false;
    bool avoids_plugins_ = false;
    bool is_never_queued_ = false;
    std::vector<std::function<void()>> deferred_;
    std::optional<host::Host> host_;
    std::optional<Transport> on_host_;
    std::optional<Transport> on_device_;
    std::list<Buffer> buffers_;
    std::optional<Queue> awaited_;  // The steps on it are only queued, until `finish`.
    std::exception_ptr executor_failure_;
};

}  // namespace libpar::views
