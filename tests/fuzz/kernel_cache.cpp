// The kernel cache's files. An input is a whole file, and also a patch that is laid over a sound one.
#include <fstream>
#include <iterator>

#include "fuzz/fuzzer.h"
#include "gpu/disk_cache.h"

namespace {

namespace fs = std::filesystem;
using fuzz::require;

const std::string kKey = "a key\nof two lines";
const std::string kImage = "an image\nof two lines";

struct Folder {
    Folder() { require(mkdtemp(path.data()) != nullptr, "a folder is made"); }
    ~Folder() { fs::remove_all(path); }

    std::string path = fs::temp_directory_path() / "libpar-fuzz-XXXXXX";
};

std::string contents_of(const fs::path& path) {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    static const Folder folder;
    const gpu::DiskCache cache(folder.path);
    const std::string input(reinterpret_cast<const char*>(data), size);
    require(cache.store(kKey, input) && cache.find(kKey) == input, "any image is kept whole");
    require(cache.store(kKey, kImage), "an entry is replaced");
    const fs::path entry = fs::directory_iterator(folder.path)->path();
    const std::string sound = contents_of(entry);

    std::string patched = sound;
    if (size > 0) patched.replace(data[0] % sound.size(), size - 1, input, 1);
    for (const std::string& contents : {input, patched}) {
        std::ofstream(entry, std::ios::binary) << contents;
        const std::optional<std::string> image = cache.find(kKey);
        require(image || contents != sound, "a sound entry is found");
        if (image)
            require(cache.store(kKey, *image) && contents_of(entry) == contents,
                    "only a sound entry is found");
    }
    return 0;
}
