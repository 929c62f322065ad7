// A device's own algorithms, as the steps that the others are composed of. All arrays are on the device,
// and all work is only queued. A step on no elements does nothing.
#pragma once

#include "devices/launcher.h"
#include "support/arrays.h"

namespace libpar::composed {

using Arrays = std::vector<par_array>;
using Values = std::vector<par_value>;

inline par_value signed_value(std::integral auto value) { return {static_cast<uint64_t>(value), PAR_I64}; }
inline par_value unsigned_value(uint64_t value) { return {value, PAR_U64}; }

// An expression of the core's, with its operands. Whatever differs between calls is a bound value, so
// that a device compiles few kernels.
struct Lambda {
    std::string_view text;
    Arrays inputs{};
    Values values{};
};

class Steps {
public:
    explicit Steps(const Launcher& launcher) : launcher_(launcher) {}

    // It is packed, and kept until the call ends.
    par_array temporary(size_t size, par_type type);

    void transform(const Source& in, const par_array& out) const;
    void transform(const Lambda& lambda, const par_array& out) const;
    void transform(const Operation& map, const Arrays& inputs, const par_array& out) const;
    par_array transformed(const Lambda& lambda, size_t size, par_type type);
    void reduce(const Lambda& lambda, size_t size, const Operation& combine, const par_array& out) const;
    void reduce(const par_array& in, int32_t builtin, const par_array& out) const;
    void scan_in_place(const par_array& array, int32_t builtin) const;
    void sort(const par_array& keys, const Sink& values = {}) const;
    par_array argsort(const par_array& keys, par_order order);
    void launch(const Request& step) const { launcher_.launch_step(step); }
    bool try_step(const Request& step) const { return launcher_.try_step(step); }

    // Gives a map with only result k, which lasts until the call ends.
    Operation one_result(const Operation& map, size_t k);
    Source column_of(const Source& tuples, size_t k);
    // Gives column k as an array: itself if the source has no map, and else a temporary.
    par_array stored(const Source& in, size_t k = 0);

    // Either array may be on the host. Numbers are converted if both are on the device.
    void copy(const par_array& from, const par_array& to) const;
    par_array copied(const par_array& from, par_type type);

    // This synchronises with the device.
    size_t read_count(const par_array& counts, size_t index) const;

    // This is known once the request's offsets have been checked, unless the call is only queued.
    std::optional<size_t> longest_segment;

private:
    const Launcher& launcher_;
    std::list<Buffer> temporaries_;
    std::vector<std::shared_ptr<const Specialization>> codes_;
};

// Gives the same elements as unsigned integers, which any device can move and compare.
inline par_array as_bits(par_array numbers) {
    numbers.type = unsigned_type(size_of(numbers.type));
    return numbers;
}

// Gives one element from the host as as_bits would see it. Null stands for 0.
par_value bits_of(const void* element, par_type type);

}  // namespace libpar::composed
