#include "conformance/checks.h"
#include "conformance/patterns.h"
#include "conformance/sizes.h"

namespace conformance {

std::vector<Check> copy_checks() {
    std::vector<Check> checks;
    const auto add = [&](par_type type, size_t check_size, Layout from, Layout to) {
        checks.push_back({"par_copy of " + type_name(type) + ", " + name_of(from) + " to " + name_of(to),
                          check_size, [=](size_t size) {
                              const Column in = generate(type, size, Pattern::kRandomBits, size);
                              return Trial{
                                  .arguments = {{"in", from, in}, output("out", to, in)},
                                  .call = [](par_context* context,
                                             const Arrays& a) { return par_copy(context, a[0], a[1]); },
                                  .is_copy = true};
                          }});
    };
    for (const par_type type : std::to_array<par_type>(
             {PAR_U8, PAR_I16, PAR_F32, PAR_U64, PAR_RECORD(16), PAR_RECORD(7), PAR_RECORD(100000)})) {
        const size_t size = par_type_size(type);
        for (const Layout from : kLayouts) {
            for (const Layout to : kLayouts) {
                for (const size_t count :
                     {size_t{0}, size_t{1}, size_t{9}, 2 * tuning::kBytesPerThread / size + 5})
                    add(type, count, from, to);
            }
        }
        for (const size_t count : {tuning::kStreamingBytes / size - 1, tuning::kStreamingBytes / size + 1})
            add(type, count, Layout::kPacked, Layout::kOffset);
    }
    return checks;
}

}  // namespace conformance
