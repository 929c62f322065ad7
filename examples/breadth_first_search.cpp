// Breadth-first search of a random graph, a frontier at a time. Each level is one kernel.
#include <queue>

#include "example.hpp"

namespace {

constexpr int32_t kUnseen = -1;

// Vertex v's neighbours are targets[starts[v]] up to targets[starts[v + 1]].
struct Graph {
    std::vector<uint64_t> starts{0};
    std::vector<uint32_t> targets;
};

Graph random_graph(size_t vertices) {
    Graph graph;
    for (size_t v = 0; v < vertices; ++v) {
        for (uint32_t edges = 1 + random_below(8); edges-- > 0;)
            graph.targets.push_back(random_below(vertices));
        graph.starts.push_back(graph.targets.size());
    }
    return graph;
}

std::vector<int32_t> serial_levels(const Graph& graph) {
    std::vector<int32_t> levels(graph.starts.size() - 1, kUnseen);
    levels[0] = 0;
    for (std::queue<uint32_t> waiting({0}); !waiting.empty(); waiting.pop()) {
        const uint32_t v = waiting.front();
        for (uint64_t edge = graph.starts[v]; edge < graph.starts[v + 1]; ++edge) {
            if (levels[graph.targets[edge]] != kUnseen) continue;
            levels[graph.targets[edge]] = levels[v] + 1;
            waiting.push(graph.targets[edge]);
        }
    }
    return levels;
}

void search(size_t vertices) {
    const Graph graph = random_graph(vertices);
    const par::vector<uint64_t> starts = graph.starts;
    const par::vector<uint32_t> targets = graph.targets;
    par::vector<int32_t> levels(vertices, kUnseen);
    levels.set(0, 0);

    // The vertices are queued in the order in which they are found, so each frontier is a run of the queue.
    par::vector<uint32_t> queue(vertices);
    par::vector<uint32_t> queued{1};
    int32_t level = 0;
    for (uint32_t first = 0, end = 1; first != end; first = std::exchange(end, queued.get(0))) {
        par::forall(par::indices(end - first),
                    [first, next = ++level, s = par::indexed(starts), t = par::indexed(targets),
                     levels = par::writable(levels), queue = par::writable(queue),
                     queued = par::writable(queued)](auto i) {
                        const auto v = queue[first + i];
                        par::loop(s[v], s[v + 1], [&](auto edge) {
                            // Of the edges that reach a new vertex, only one finds it unseen.
                            par::when(par::atomic_compare_exchange(levels[t[edge]], kUnseen, next) == kUnseen,
                                      [&] { queue[par::atomic_add(queued[0], 1)] = t[edge]; });
                        });
                    });
    }
    expect("levels", levels, serial_levels(graph));
    std::printf("%u of %zu vertices in %d levels", queued.get(0), vertices, level);
}

}  // namespace

int main(int argc, char** argv) { return run_example(argc, argv, search); }
