#pragma once

#include <map>
#include <optional>

#include "device/printing/program.hpp"

namespace thalweg::device {

/// A program as one cell runs it: shifts have moved down to the loads, nothing is worked out twice,
/// and a costly value that only one side of a `select` needs is worked out only on that side.
class Graph {
public:
    /// A flag, and the value that it must have.
    using Condition = std::pair<Id, bool>;
    using Guard = std::vector<Condition>;

    Graph(const Tape& tape, Program recorded);

    [[nodiscard]] const Node& operator[](Id id) const {
        return nodes_[static_cast<std::size_t>(id)];
    }
    [[nodiscard]] const Guard& guard(Id id) const { return guards_[static_cast<std::size_t>(id)]; }
    /// The nodes that `root` needs, but for those that an earlier call gave, in a good order.
    std::vector<Id> take_needs(Id root);

    /// With this graph's nodes.
    Program program;

private:
    Id expand(Id id, int north, int east);
    Id unique(const Node& node);
    void skip_idle_store(Effect& effect) const;
    void find_guards();
    void drop_cheap_conditions();
    void visit(Id id, std::vector<Id>& order);
    void visit_unguarded(Id id, Condition condition, std::vector<bool>& seen,
                         std::vector<Id>& order);

    const Tape* tape_;
    std::vector<Node> nodes_;
    std::map<Node, Id> known_;
    std::map<std::array<int, 3>, Id> expanded_;
    std::vector<Guard> guards_;
    std::vector<bool> needed_;
    std::vector<bool> taken_;
};

}  // namespace thalweg::device
