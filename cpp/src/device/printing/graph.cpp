#include "device/printing/graph.hpp"

#include <algorithm>
#include <stdexcept>

// NOLINTBEGIN(misc-no-recursion): no deeper than a kernel's longest chain of sums.
namespace thalweg::device {

namespace {

/// A branch is worth about this many sums.
constexpr int least_skipped = 32;

int cost_of(Op op) {
    if (op == Op::divide || op == Op::root) {
        return 8;
    }
    return op == Op::literal || op == Op::number ? 0 : 1;
}

Graph::Guard with(Graph::Guard guard, Graph::Condition condition) {
    if (const auto at = std::ranges::lower_bound(guard, condition);
        at == guard.end() || *at != condition) {
        guard.insert(at, condition);
    }
    return guard;
}

}  // namespace

Graph::Graph(const Tape& tape, Program recorded) : program(std::move(recorded)), tape_(&tape) {
    for (Id* root : {&program.awake, &program.wanted, &program.place}) {
        *root = expand(*root, 0, 0);
    }
    for (Effect& effect : program.effects) {
        for (Id* root : {&effect.when, &effect.index, &effect.value}) {
            *root = expand(*root, 0, 0);
        }
        skip_idle_store(effect);
    }
    find_guards();
    drop_cheap_conditions();
    taken_.resize(nodes_.size());
}

Id Graph::unique(const Node& node) {
    const auto [found, is_new] = known_.try_emplace(node, static_cast<Id>(nodes_.size()));
    if (is_new) {
        nodes_.push_back(node);
    }
    return found->second;
}

Id Graph::expand(Id id, int north, int east) {
    if (id == no_node) {
        return id;
    }
    if (const auto found = expanded_.find({id, north, east}); found != expanded_.end()) {
        return found->second;
    }
    Node node = (*tape_)[id];
    if (node.op == Op::shift) {
        return expand(node.inputs[0], north + node.north, east + node.east);
    }
    if (node.op == Op::load) {
        if (std::max(std::abs(north), std::abs(east)) > longest_reach) {
            throw std::logic_error("the kernel " + program.name + " reads too far");
        }
        node.north = static_cast<std::int16_t>(north);
        node.east = static_cast<std::int16_t>(east);
    }
    for (Id& input : node.inputs) {
        input = expand(input, north, east);
    }
    Id own = unique(node);
    if (const int by = node.op == Op::row ? north : east;
        by != 0 && (node.op == Op::row || node.op == Op::column)) {
        const Id offset = unique({.type = Type::int32, .bits = static_cast<std::uint32_t>(by)});
        own = unique({Op::add, Type::int32, {own, offset, no_node}});
    }
    return expanded_[{id, north, east}] = own;
}

/// A record that seldom changes is then seldom written.
void Graph::skip_idle_store(Effect& effect) const {
    const Node& value = (*this)[effect.value];
    if (effect.kind == Effect::Kind::store && value.op == Op::select) {
        const Node& old = (*this)[value.inputs[2]];
        if (old.op == Op::load && old.bits == effect.buffer && old.north == 0 && old.east == 0) {
            effect.when = value.inputs[0];
            effect.value = value.inputs[1];
        }
    }
}

/// A node's guard has the conditions that all of its uses share.
void Graph::find_guards() {
    guards_.resize(nodes_.size());
    needed_.resize(nodes_.size());
    const auto use = [&](Id id, const Guard& under) {
        if (id == no_node) {
            return;
        }
        const auto k = static_cast<std::size_t>(id);
        Guard shared;
        std::ranges::set_intersection(needed_[k] ? guards_[k] : under, under,
                                      std::back_inserter(shared));
        guards_[k] = std::move(shared);
        needed_[k] = true;
    };
    for (const Id root : {program.awake, program.wanted, program.place}) {
        use(root, {});
    }
    for (const Effect& effect : program.effects) {
        use(effect.when, {});
        use(effect.index, {});
        use(effect.value, effect.when == no_node ? Guard{} : Guard{{effect.when, true}});
    }
    for (std::size_t k = nodes_.size(); k-- > 0;) {
        const auto [first, second, third] = nodes_[k].inputs;
        if (needed_[k]) {
            const bool chooses = nodes_[k].op == Op::select;
            use(first, guards_[k]);
            use(second, chooses ? with(guards_[k], {first, true}) : guards_[k]);
            use(third, with(guards_[k], {first, false}));
        }
    }
}

void Graph::drop_cheap_conditions() {
    std::map<Condition, int> skipped;
    for (std::size_t k = 0; k < nodes_.size(); ++k) {
        for (const Condition& condition : guards_[k]) {
            skipped[condition] += cost_of(nodes_[k].op);
        }
    }
    for (Guard& guard : guards_) {
        std::erase_if(guard,
                      [&](Condition condition) { return skipped[condition] < least_skipped; });
    }
}

std::vector<Id> Graph::take_needs(Id root) {
    std::vector<Id> order;
    visit(root, order);
    return order;
}

void Graph::visit(Id id, std::vector<Id>& order) {
    if (id == no_node || taken_[static_cast<std::size_t>(id)]) {
        return;
    }
    for (const Condition& condition : guard(id)) {
        visit(condition.first, order);
    }
    const Node& node = (*this)[id];
    for (std::size_t k = 0; k < node.inputs.size(); ++k) {
        const Condition side{node.inputs[0], k == 1};
        if (node.op == Op::select && k > 0 &&
            std::ranges::binary_search(guard(node.inputs[k]), side)) {
            std::vector<bool> seen(nodes_.size());
            visit_unguarded(node.inputs[k], side, seen, order);
        }
        visit(node.inputs[k], order);
    }
    taken_[static_cast<std::size_t>(id)] = true;
    order.push_back(id);
}

/// What a branch needs from outside comes first, so that the branch stays in one piece.
void Graph::visit_unguarded(Id id, Condition condition, std::vector<bool>& seen,
                            std::vector<Id>& order) {
    if (id == no_node || seen[static_cast<std::size_t>(id)]) {
        return;
    }
    seen[static_cast<std::size_t>(id)] = true;
    if (!std::ranges::binary_search(guard(id), condition)) {
        visit(id, order);
        return;
    }
    for (const Id input : (*this)[id].inputs) {
        visit_unguarded(input, condition, seen, order);
    }
}

}  // namespace thalweg::device
// NOLINTEND(misc-no-recursion)
