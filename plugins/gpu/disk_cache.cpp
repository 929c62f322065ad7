// An entry is a header line (format version, key length and the image's checksum), the key, and the image.
// The whole key is stored so that hash collisions are detected.
#include "gpu/disk_cache.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <string_view>
#include <vector>

namespace gpu {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPrefix = "kernel-";

// This is FNV-1a, which detects any single changed byte.
std::string checksum(std::string_view bytes) {
    uint64_t hash = 0xcbf29ce484222325;
    for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
    return std::to_string(hash);
}

std::string entry_header(const std::string& key, std::string_view image) {
    return "libpar kernel 1 " + std::to_string(key.size()) + ' ' + checksum(image) + '\n' + key;
}

// Writing past the file size limit would raise SIGXFSZ.
bool may_write(size_t bytes) {
    rlimit limit{};
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes <= limit.rlim_cur;
}

// Returns an empty string for anything but a regular file of a plausible size. Opening a FIFO must not block.
std::string contents_of(const fs::path& path, uintmax_t most_bytes) {
    const int descriptor = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) return {};
    const std::unique_ptr<FILE, int (*)(FILE*)> file(fdopen(descriptor, "r"), fclose);
    if (!file) close(descriptor);
    struct stat status {};
    if (!file || fstat(fileno(file.get()), &status) != 0 || !S_ISREG(status.st_mode) ||
        static_cast<uintmax_t>(status.st_size) > most_bytes)
        return "";
    std::string contents(status.st_size, '\0');
    contents.resize(fread(contents.data(), 1, contents.size(), file.get()));
    return contents;
}

bool write_all(int file, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t written = write(file, bytes.data(), bytes.size());
        if (written <= 0) return false;
        bytes.remove_prefix(written);
    }
    return true;
}

}  // namespace

fs::path DiskCache::path_of(const std::string& key) const {
    return folder_ / (std::string(kPrefix) + checksum(key));
}

std::optional<std::string> DiskCache::find(const std::string& key) const {
    if (folder_.empty()) return std::nullopt;
    const fs::path path = path_of(key);
    const std::string entry = contents_of(path, capacity_);
    const size_t line = entry.find('\n');
    if (line == std::string::npos || entry.size() - line <= key.size()) return std::nullopt;
    std::string image = entry.substr(line + 1 + key.size());
    if (entry != entry_header(key, image) + image) return std::nullopt;
    utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
    return image;
}

bool DiskCache::store(const std::string& key, const std::string& image) const {
    const std::string entry = entry_header(key, image) + image;
    if (folder_.empty() || entry.size() > capacity_ || !may_write(entry.size())) return false;
    std::error_code ignored;
    fs::create_directories(folder_.parent_path(), ignored);
    // The folder holds executable code, so only its owner gets access.
    mkdir(folder_.c_str(), S_IRWXU);

    // Renaming is atomic, so readers and other writers see a whole entry or none.
    const fs::path path = path_of(key);
    std::string temporary = path.string() + ".XXXXXX";
    const int file = mkostemp(temporary.data(), O_CLOEXEC);
    if (file < 0) return false;
    const bool is_written = write_all(file, entry);
    if (close(file) != 0 || !is_written || rename(temporary.c_str(), path.c_str()) != 0) {
        unlink(temporary.c_str());
        return false;
    }
    evict_least_recently_used();
    return true;
}

// This also evicts the temporary files that killed writers left behind.
void DiskCache::evict_least_recently_used() const {
    struct Entry {
        fs::file_time_type used;
        uintmax_t bytes;
        fs::path path;
    };
    std::vector<Entry> entries;
    std::error_code error;
    for (fs::directory_iterator file(folder_, error), end; !error && file != end; file.increment(error)) {
        if (!file->path().filename().string().starts_with(kPrefix)) continue;
        std::error_code gone;
        Entry entry{file->last_write_time(gone), file->file_size(gone), file->path()};
        if (!gone) entries.push_back(std::move(entry));
    }
    std::ranges::sort(entries, std::greater(), &Entry::used);
    uintmax_t bytes = 0;
    for (const Entry& entry : entries) {
        bytes += entry.bytes;
        if (bytes > capacity_) fs::remove(entry.path, error);
    }
}

}  // namespace gpu
