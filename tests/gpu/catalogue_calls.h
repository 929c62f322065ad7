// One call for each of the device plugins' own kernels, on arrays that lie wherever a context puts them.
#pragma once

#include <functional>
#include <map>

#include "support/contexts.h"
#include "support/views.h"

namespace tests {

class CatalogueCalls {
public:
    struct Call {
        std::function<par_status()> run;
        std::function<size_t()> least_bytes;  // The call has run, and had to read and write this many.
    };

    CatalogueCalls(par_context* context, size_t size);
    CatalogueCalls(const CatalogueCalls&) = delete;
    CatalogueCalls& operator=(const CatalogueCalls&) = delete;
    ~CatalogueCalls();

    void zero_results();
    // From now on, counts go to an array from par_alloc.
    void keep_counts_beside_arrays();

    // Gives the bytes of all that the calls write, and the last count.
    std::vector<std::byte> results() const;

    std::map<std::string, Call> calls;

private:
    template <class T>
    par_array holding(const std::vector<T>& values);
    template <class Element>
    par_array made_of(size_t size, const Element& element);
    const par_op* op(const char* text);
    void add(const std::string& name, size_t bytes_each, size_t bytes_per_result,
             std::function<par_status()> run);

    size_t* count() const { return static_cast<size_t*>(count_array_.data); }

    void add_passes();
    void add_folds_by_key();
    void add_folds_by_segment();
    void add_ordered_calls();
    void add_scatters();

    par_context* context_;
    size_t size_;
    std::vector<par_array> owned_;
    std::vector<conformance::Operator> operators_;
    Views views_;
    size_t host_count_ = 0;
    par_array count_array_ = par_host_array(&host_count_, 1, PAR_U64);
    par_array ints_, floats_, keys_, short_offsets_, int_out_, float_out_, keys_out_;
};

}  // namespace tests
