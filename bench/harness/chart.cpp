#include <algorithm>
#include <cmath>
#include <sstream>

#include "report.h"

namespace bench {
namespace {

constexpr int kWidth = 760;
constexpr int kLabelsEnd = 190;
constexpr int kLongestBar = 380;
constexpr int kBarPitch = 16;
constexpr int kGroupGap = 10;
constexpr int kHeaderHeight = 52;

struct Bar {
    const Timing* timing;
    const char* colour;
};

std::string escaped(const std::string& text) {
    std::string out;
    for (const char letter : text)
        out += letter == '&' ? "&amp;" : letter == '<' ? "&lt;" : std::string(1, letter);
    return out;
}

std::vector<Bar> bars_of(const Result& result) {
    const Timing* best_peer = result.fastest(&Timing::is_peer);
    std::vector<Bar> bars{
        {result.fastest([](const Timing& timing) { return timing.role == Role::kLibpar; }), "#1f6feb"},
        {best_peer, "#8b949e"}};
    // Its heat counts, if that was of this size.
    const Timing* thrust = nullptr;
    for (const Timing& timing : result.timings) {
        const bool is_comparable = timing.heat_size == 0 || timing.heat_size == result.size;
        if (is_comparable && timing.name.starts_with("Thrust") &&
            (thrust == nullptr || timing.rate > thrust->rate))
            thrust = &timing;
    }
    if (thrust != best_peer) bars.push_back({thrust, "#c9d1d9"});
    std::erase_if(bars, [](const Bar& bar) { return bar.timing == nullptr; });
    return bars;
}

void write_text(std::ostream& svg, long x, int y, const char* anchor, const std::string& text) {
    svg << "<text x='" << x << "' y='" << y << "' text-anchor='" << anchor << "'>" << escaped(text)
        << "</text>\n";
}

}  // namespace

std::string as_chart(const std::vector<Result>& results, const Options& options) {
    std::ostringstream body;
    write_text(body, kWidth / 2, 20, "middle", "Million elements a second. Each group has its own scale.");
    write_text(body, kWidth / 2, 36, "middle", std::to_string(options.threads) + " threads of " + hardware());
    int y = kHeaderHeight;
    for (const Result& result : results) {
        const std::vector<Bar> bars = bars_of(result);
        double top_rate = 0;
        for (const Bar& bar : bars) top_rate = std::max(top_rate, bar.timing->rate);
        const int baseline = kBarPitch - 5;
        write_text(body, kLabelsEnd - kGroupGap, y + baseline, "end",
                   result.work + ", " + size_text(result.size));
        for (const Bar& bar : bars) {
            const long length = std::lround(kLongestBar * bar.timing->rate / top_rate);
            body << "<rect x='" << kLabelsEnd << "' y='" << y << "' width='" << length << "' height='"
                 << kBarPitch - 2 << "' fill='" << bar.colour << "'/>\n";
            write_text(body, kLabelsEnd + length + 6, y + baseline, "start",
                       std::to_string(std::lround(bar.timing->rate)) + ": " + bar.timing->name);
            y += kBarPitch;
        }
        y += kGroupGap;
    }
    std::ostringstream svg;
    svg << "<svg xmlns='http://www.w3.org/2000/svg' width='" << kWidth << "' height='" << y
        << "' font-family='sans-serif' font-size='12'>\n<rect width='100%' height='100%' fill='white'/>\n"
        << body.str() << "</svg>\n";
    return svg.str();
}

}  // namespace bench
