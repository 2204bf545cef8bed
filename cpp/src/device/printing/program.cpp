#include "device/printing/program.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>
#include <sstream>
#include <stdexcept>

#include "device/printing/graph.hpp"

namespace thalweg::device {

namespace {

using Text = std::string;

Text name_of(Type type) {
    constexpr std::array names{"bool", "uchar", "int", "uint", "float", "ulong", "double"};
    return names.at(static_cast<std::size_t>(type));
}

std::size_t size_of(Type type) {
    return type >= Type::uint64 ? 8 : 4;
}

bool is_real(Type type) {
    return type == Type::float32 || type == Type::float64;
}

Text literal_of(const Node& node) {
    const auto word = static_cast<std::uint32_t>(node.bits);
    const bool single = node.type == Type::float32;
    const double real = single ? std::bit_cast<float>(word) : std::bit_cast<double>(node.bits);
    std::ostringstream text;
    text.imbue(std::locale::classic());
    if (!is_real(node.type)) {
        text << '(' << name_of(node.type) << ")0x" << std::hex << node.bits << 'u';
    } else if (std::isfinite(real)) {
        text << '(' << std::hexfloat << real << (single ? "f)" : ")");
    } else {
        text << (single ? "AS_FLOAT(0x" : "AS_DOUBLE(0x") << std::hex << node.bits << "u)";
    }
    return text.str();
}

/// Names follow the order of first use, so the same sums give the same text from any tape.
class Printer {
public:
    Printer(const Tape& tape, const Program& program) : graph_(tape, program) {}

    Printed print() {
        const Program& program = graph_.program;
        const Index height = lanes_in_tile / program.tile_width;
        line("const int tile = k.first_tile + GROUP_Y * k.tiles_across + GROUP_X;");
        line("const int row = k.first_row + GROUP_Y * " + std::to_string(height) + " + LANE_Y;");
        line("const int column = k.first_column + GROUP_X * " + std::to_string(program.tile_width) +
             " + LANE_X;");
        const std::vector<Effect> totals = declare_totals();
        // Not a return: PoCL 3.1 takes stale values through a barrier that some groups skip.
        if (program.awake != no_node) {
            open(work_out(program.awake));
        }
        open("row >= k.south && row < k.north && column >= k.west && column < k.east");
        line("const int at = " +
             (program.place == no_node ? "k.origin + row * k.stride + column"
                                       : work_out(program.place)) +
             ";");
        if (program.wanted != no_node) {
            open(work_out(program.wanted));
        }
        print_effects();
        while (depth_ > 1) {
            close();
        }
        print_totals(totals);
        return whole();
    }

private:
    struct Parameter {
        std::size_t place;
        Type type;
        bool is_written = false;
    };

    void line(const Text& text) { body_ += Text(4 * depth_, ' ') + text + '\n'; }
    void open(const Text& condition) {
        line("if (" + condition + ") {");
        ++depth_;
    }
    void close() {
        --depth_;
        line("}");
    }

    static Text parameter(std::vector<Parameter>& known, Parameter wanted) {
        auto found = std::ranges::find(known, wanted.place, &Parameter::place);
        found = found == known.end() ? known.insert(found, wanted) : found;
        found->is_written = found->is_written || wanted.is_written;
        return std::to_string(found - known.begin());
    }

    Text term(Id id) {
        const Node& node = graph_[id];
        if (node.op == Op::number) {
            return "k.n" + parameter(numbers_, {node.bits, node.type});
        }
        return node.op == Op::literal ? literal_of(node) : names_.at(id);
    }

    Text read(const Node& node) {
        const Text buffer = "p" + parameter(buffers_, {node.bits, node.type});
        if (node.op == Op::element) {
            return buffer + '[' + term(node.inputs[0]) + ']';
        }
        if (node.north != 0 || node.east != 0) {
            read_around_.insert(node.bits);
        }
        const auto plus = [](int by, const Text& unit) {
            return by == 0 ? "" : (by < 0 ? " - " : " + ") + std::to_string(std::abs(by)) + unit;
        };
        // One address serves a whole row, as each load holds its own column.
        return "(" + buffer + " + (at" + plus(node.north, " * k.stride") + "))[" +
               std::to_string(node.east) + ']';
    }

    Text expression(const Node& node) {
        static const std::map<Op, Text> words{
            {Op::tile, "tile"},          {Op::row, "row"},    {Op::column, "column"},
            {Op::negate, "-"},           {Op::invert, "!"},   {Op::absolute, "fabs"},
            {Op::root, "sqrt"},          {Op::least, "fmin"}, {Op::most, "fmax"},
            {Op::copy_sign, "copysign"}, {Op::add, "+"},      {Op::subtract, "-"},
            {Op::multiply, "*"},         {Op::divide, "/"},   {Op::shift_left, "<<"},
            {Op::shift_right, ">>"},     {Op::both, "&"},     {Op::either, "|"},
            {Op::differ, "^"},           {Op::less, "<"},     {Op::at_most, "<="},
            {Op::equal, "=="},           {Op::unequal, "!="}};
        if (node.op == Op::load || node.op == Op::element) {
            return read(node);
        }
        if (node.inputs[0] == no_node) {
            return words.at(node.op);
        }
        const Text a = term(node.inputs[0]);
        if (node.op == Op::convert || node.op == Op::recast) {
            return cast_of(node) + '(' + a + ')';
        }
        if (node.inputs[1] == no_node) {
            return words.at(node.op) + '(' + a + ')';
        }
        const Text b = term(node.inputs[1]);
        if (node.op == Op::select) {
            return a + " ? " + b + " : " + term(node.inputs[2]);
        }
        return node.op < Op::add ? words.at(node.op) + '(' + a + ", " + b + ')'
                                 : a + ' ' + words.at(node.op) + ' ' + b;
    }

    [[nodiscard]] Text cast_of(const Node& node) const {
        const bool wide = size_of(node.type) == 8;
        const bool from_real = is_real(graph_[node.inputs[0]].type);
        if (node.op == Op::convert || from_real == is_real(node.type)) {
            return '(' + name_of(node.type) + ')';
        }
        constexpr std::array names{"AS_FLOAT", "AS_DOUBLE", "AS_UINT", "AS_ULONG"};
        return names.at((from_real ? 2 : 0) + (wide ? 1 : 0));
    }

    /// Prints what `root` still needs, and returns its name.
    Text work_out(Id root) {
        std::vector<Id> order = graph_.take_needs(root);
        std::erase_if(order, [&](Id id) { return graph_[id].op <= Op::number; });
        for (const Id id : order) {
            names_[id] = "t" + std::to_string(names_.size());
            if (!graph_.guard(id).empty()) {
                line(name_of(graph_[id].type) + ' ' + names_[id] + " = 0;");
            }
        }
        Graph::Guard within;
        for (const Id id : order) {
            enter(within, graph_.guard(id));
            line((within.empty() ? "const " + name_of(graph_[id].type) + ' ' : "") + names_[id] +
                 " = " + expression(graph_[id]) + ';');
        }
        enter(within, {});
        return term(root);
    }

    /// Leaves and opens branches until just those of `guard` are open.
    void enter(Graph::Guard& within, const Graph::Guard& guard) {
        const auto holds = [&](Graph::Condition open) {
            return std::ranges::count(guard, open) > 0;
        };
        for (; !std::ranges::all_of(within, holds); within.pop_back()) {
            close();
        }
        for (const Graph::Condition& condition : guard) {
            if (std::ranges::count(within, condition) == 0) {
                within.push_back(condition);
                open((condition.second ? "" : "!") + term(condition.first));
            }
        }
    }

    Text target_of(const Effect& effect) {
        return "p" + parameter(buffers_, {effect.buffer, graph_[effect.value].type, true});
    }

    void print_effects() {
        std::vector<Text> lines;
        std::size_t total = 0;
        for (const Effect& effect : graph_.program.effects) {
            Text text = effect.when == no_node ? "" : "if (" + work_out(effect.when) + ") ";
            const Text value = work_out(effect.value);
            const Text target = target_of(effect);
            if (effect.kind == Effect::Kind::store) {
                text += target + "[at]";
            } else if (effect.kind == Effect::Kind::put) {
                text += target + '[' + work_out(effect.index) + ']';
            } else if (effect.kind == Effect::Kind::append) {
                text.append(target).append("[1 + ATOMIC_INC(").append(target).append(")]");
            } else {
                text += "total" + std::to_string(total++);
            }
            lines.push_back(text.append(" = ").append(value).append(";"));
        }
        std::ranges::for_each(lines, [&](const Text& text) { line(text); });
        for (const Effect& effect : graph_.program.effects) {
            if (effect.kind == Effect::Kind::store && read_around_.contains(effect.buffer)) {
                throw std::logic_error("the cells of the kernel " + graph_.program.name + " race");
            }
        }
    }

    std::vector<Effect> declare_totals() {
        std::vector<Effect> totals;
        for (const Effect& effect : graph_.program.effects) {
            if (effect.kind >= Effect::Kind::add) {
                line("double total" + std::to_string(totals.size()) + " = 0;");
                totals.push_back(effect);
            }
        }
        return totals;
    }

    /// Sixteen lanes each take sixteen values, and the first takes theirs.
    void print_totals(const std::vector<Effect>& totals) {
        if (totals.empty()) {
            return;
        }
        const auto each = [&](auto text_of) {
            for (std::size_t n = 0; n < totals.size(); ++n) {
                line(text_of(totals[n], "total" + std::to_string(n),
                             "parts[" + std::to_string(n) + ']'));
            }
        };
        const auto keep = [](const Effect&, const Text& total, const Text& parts) {
            return parts + "[lane] = " + total + ';';
        };
        line("const int lane = LANE_Y * " + std::to_string(graph_.program.tile_width) +
             " + LANE_X;");
        const auto gather = [&](const Text& apart) {
            line("BARRIER();");
            open("lane < " + apart);
            each([&](const Effect& effect, const Text& total, const Text& parts) {
                const Text next = parts + "[lane + m * " + apart + ']';
                const Text both = effect.kind == Effect::Kind::add
                                      ? total + " + " + next
                                      : "fmax(" + total + ", " + next + ')';
                return "for (int m = 1; m < 16; ++m) " + total + " = " + both + ';';
            });
        };
        each(keep);
        gather("16");
        each(keep);
        close();
        gather("1");
        each([&](const Effect& effect, const Text& total, const Text&) {
            const Text target = target_of(effect);
            return effect.kind == Effect::Kind::add
                       ? "if (" + total + " != 0) " + target + '[' + term(effect.index) +
                             " + tile] += " + total + ';'
                       : "if (" + total + " > " + target + "[0]) ATOMIC_MAX((GLOBAL ulong*)" +
                             target + ", AS_ULONG(" + total + "));";
        });
        close();
        body_ = "    SHARED double parts[" + std::to_string(totals.size()) + "][256];\n" + body_;
    }

    Printed whole() {
        Printed printed;
        Text& text = printed.text;
        text =
            "typedef struct {\n    int first_row, first_column, south, north, west, east;\n"
            "    int stride, origin, first_tile, tiles_across;\n";
        std::size_t bytes = 0;
        for (const std::size_t size : {8, 4}) {
            for (std::size_t n = 0; n < numbers_.size(); ++n) {
                if (size_of(numbers_[n].type) == size) {
                    text += "    " + name_of(numbers_[n].type) + " n" + std::to_string(n) + ";\n";
                    printed.numbers.emplace_back(numbers_[n].place, size);
                    bytes += size;
                }
            }
        }
        text += bytes % 8 == 0 ? "" : "    int padding;\n";
        text += "} Numbers;\n\nKERNEL void " + graph_.program.name + "(\n";
        for (const auto& [place, type, is_written] : buffers_) {
            text += (is_written ? "    GLOBAL " : "    GLOBAL const ") + name_of(type) +
                    "* RESTRICT p" + std::to_string(printed.buffers.size()) + ",\n";
            printed.buffers.push_back(place);
        }
        text += "    const Numbers k) {\n" + body_ + "}\n";
        return printed;
    }

    Graph graph_;
    std::map<Id, Text> names_;
    std::vector<Parameter> buffers_;
    std::vector<Parameter> numbers_;
    std::set<std::size_t> read_around_;
    Text body_;
    std::size_t depth_ = 1;
};

}  // namespace

std::uint64_t Program::hash(const Tape& tape) const {
    std::uint64_t whole =
        mixed(std::hash<std::string>{}(name), static_cast<std::uint64_t>(tile_width));
    for (const Id root : {awake, wanted, place}) {
        whole = mixed(whole, tape.hash(root));
    }
    for (const Effect& effect : effects) {
        whole = mixed(mixed(whole, static_cast<std::uint64_t>(effect.kind)), effect.buffer);
        for (const Id root : {effect.value, effect.index, effect.when}) {
            whole = mixed(whole, tape.hash(root));
        }
    }
    return whole;
}

Printed print(const Tape& tape, const Program& program) {
    return Printer(tape, program).print();
}

}  // namespace thalweg::device
