#include "support/snippets.h"

#include <sstream>

#include "support/process.h"

namespace tests {

std::string snippet(const std::string& page, const std::string& part) {
    std::vector<std::string> blocks;
    bool in_block = false;
    std::istringstream lines(read_file(PAR_SOURCE "/" + page));
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with("```")) {
            in_block = !in_block;
            if (in_block) blocks.emplace_back();
        } else if (in_block) {
            blocks.back() += line + "\n";
        }
    }
    std::erase_if(blocks, [&](const std::string& block) { return block.find(part) == std::string::npos; });
    if (blocks.size() != 1)
        throw std::runtime_error(page + " has " + std::to_string(blocks.size()) + " blocks with " + part);
    return blocks[0];
}

}  // namespace tests
