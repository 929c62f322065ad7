// Stands in for libFuzzer: runs each line of a file as an input. \xHH is a byte.
#include <fstream>
#include <string>

#include "fuzz/fuzzer.h"

int main(int argc, char** argv) {
    fuzz::require(argc == 2, "the one argument is a file");
    std::ifstream file(argv[1]);
    size_t count = 0;
    for (std::string line; std::getline(file, line); ++count) {
        for (size_t at = 0; (at = line.find("\\x", at)) != std::string::npos; ++at)
            line.replace(at, 4, 1, static_cast<char>(std::stoi(line.substr(at + 2, 2), nullptr, 16)));
        LLVMFuzzerTestOneInput(reinterpret_cast<const uint8_t*>(line.data()), line.size());
    }
    fuzz::require(count > 0, "the file has inputs");
    std::printf("%zu inputs\n", count);
}
