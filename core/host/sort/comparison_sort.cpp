#include <cstring>
#include <exception>

#include "host/move/copy.h"
#include "host/runtime/arena.h"
#include "host/runtime/callbacks.h"
#include "host/runtime/team.h"
#include "host/sort/sort.h"
#include "par/cpp/detail/merge_sort.hpp"

namespace libpar::host {
namespace {

// Fewer records than this are sorted before another thread has woken.
constexpr size_t kRecordsPerThread = 2048;

// After the program's comparison has failed, this says "no" without asking it.
class Comparison {
public:
    explicit Comparison(const ComparisonSort& sort) : less_(sort.less), user_(sort.user) {}

    bool operator()(const std::byte* a, const std::byte* b) {
        if (failed_.load(std::memory_order_relaxed)) return false;
        try {
            const int32_t answer = catching_exceptions("the comparison", [&] { return less_(user_, a, b); });
            if (answer < 0)
                fail(PAR_ERROR_CALLBACK, "the comparison returned ", answer,
                     "; it returns 1 for less, else 0");
            return answer != 0;
        } catch (const std::exception&) {
            if (!failed_.exchange(true)) failure_ = std::current_exception();
            return false;
        }
    }

    void throw_if_failed() const {
        if (failure_) std::rethrow_exception(failure_);
    }

private:
    par_less_fn less_;
    void* user_;
    std::atomic<bool> failed_ = false;
    std::exception_ptr failure_;
};

// Runs the C++ layer's parallel merge sort on records. `Size` is the element size, perhaps as a constant.
template <class Size>
class RecordSort {
public:
    RecordSort(Arena& arena, const Host& host, const par_array& data, Size size, Comparison* comparison)
        : team_(host, data.size / kRecordsPerThread),
          tiling_(data.size, team_.size()),
          size_(size),
          comparison_(*comparison),
          data_(static_cast<std::byte*>(data.data)),
          spare_(arena.take(data.size * size)),
          splits_(arena.take<size_t>(tiling_.count)) {}

    void run() { par::detail::MergeSort(*this, tiling_, data_, spare_, splits_).run(); }

    static void prefetch(const std::byte* /*element*/) {}
    size_t width() const { return size_; }
    bool less(const std::byte* a, const std::byte* b) const { return comparison_(a, b); }
    void relocate(std::byte* to, const std::byte* from, size_t count) const {
        std::memcpy(to, from, count * size_);
    }

    template <class Task>
    void for_each_tile(const Task& task) const {
        team_.for_each(tiling_.count, [&](size_t tile, uint32_t /*worker*/) { task(tile); });
    }

private:
    Team team_;
    par::detail::Tiling tiling_;
    Size size_;
    Comparison& comparison_;
    std::byte* data_;
    std::byte* spare_;
    size_t* splits_;
};

}  // namespace

void comparison_sort(const Host& host, const ComparisonSort& sort) {
    const par_array& records = sort.records.array();
    PackedArray packed(host, records);
    packed.read_in();
    Comparison less(sort);
    with_element_size(size_of(records.type), [&](auto size) {
        const par_array data = packed_array(packed.data(), records.size, records.type);
        run_job<RecordSort<decltype(size)>>(host.scratch, host, data, size, &less);
    });
    packed.write_back();
    less.throw_if_failed();
}

}  // namespace libpar::host
