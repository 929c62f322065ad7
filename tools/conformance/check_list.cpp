#include "conformance/check_list.h"

#include "conformance/sizes.h"

namespace conformance {

std::vector<size_t> swept_sizes(size_t rounds) {
    std::vector<size_t> sizes;
    for (size_t round = 0; round < rounds; ++round) {
        const std::vector<size_t> around = sizes_around({64, 1024});
        sizes.insert(sizes.end(), around.begin(), around.end());
        sizes.insert(sizes.end(), {17 + round, 300 + round, 2500 + round, 4999 - round});
    }
    constexpr size_t kChunk = tuning::kChunkBytes / sizeof(uint32_t);
    sizes.insert(sizes.end(), {kChunk - 1, kChunk, kChunk + 1, 4 * kChunk, 100'003, 200'000, 500'009});
    return sizes;
}

size_t streamed_size(par_type type) { return tuning::kStreamingBytes / par_type_size(type) + 77; }

void CheckList::add(const std::string& description, size_t size, const Make& make) {
    const Layouts mixed{random.pick(kLayouts), random.pick(kLayouts), random.pick(kLayouts)};
    add(description, size, random.one_in(2) ? kPacked : mixed, make);
}

void CheckList::add(const std::string& description, size_t size, Layouts layouts, const Make& make) {
    const std::string arrays = layouts == kPacked
                                   ? ", packed"
                                   : ", arrays " + name_of(layouts[0]) + ", " + name_of(layouts[1]) +
                                         " and " + name_of(layouts[2]) + " in turn";
    checks.push_back({description + arrays, size, [=, seed = random.next()](size_t count) {
                          Trial trial = make(count, seed);
                          for (size_t k = 0; k < trial.arguments.size(); ++k)
                              trial.arguments[k].layout = layouts.at(k % layouts.size());
                          return trial;
                      }});
}

}  // namespace conformance
