#include "output/xvg_table.h"

#include <fstream>
#include <map>

#include "deck/text.h"
#include "support/errors.h"
#include "support/format.h"

namespace tessera::output {
namespace {

/// Grace writes Greek as Latin letters in the font that \x selects, and raises what follows \S.
std::string plain_text(std::string_view label) {
    static const std::map<char, std::string_view> greek = {
        {'D', "Δ"}, {'d', "δ"}, {'l', "λ"}, {'m', "μ"}, {'q', "θ"}, {'f', "φ"}, {'x', "ξ"}};
    std::string text;
    bool is_greek = false;
    const auto takes = [&](std::string_view escape) {
        const bool is_there = label.starts_with(escape);
        if (is_there) label.remove_prefix(escape.size());
        return is_there;
    };
    while (!label.empty()) {
        if (takes("\\x") || takes("\\8")) {
            is_greek = true;
        } else if (takes("\\f{}") || takes("\\4")) {
            is_greek = false;
        } else if (takes("\\S")) {
            text += '^';
        } else if (takes("\\s")) {
            text += '_';
        } else if (!takes("\\N")) {
            text += is_greek && greek.contains(label[0]) ? greek.at(label[0]) : label.substr(0, 1);
            label.remove_prefix(1);
        }
    }
    return text;
}

using Legends = std::map<std::int64_t, std::string>;

/// Such as: @ s0 legend "dH/dl"
void read_command(std::string_view command, XvgTable& table, Legends& legends) {
    const std::size_t open = command.find('"'), close = command.rfind('"');
    const deck::Words words = deck::split(command.substr(0, open));
    if (open == close || words.empty()) return;
    const std::string text = plain_text(command.substr(open + 1, close - open - 1));
    if (words[0] == "title") table.title = text;
    if (words[0] == "xaxis" && words.back() == "label") table.x_label = text;
    if (words[0] == "yaxis" && words.back() == "label") table.y_label = text;
    if (words[0].starts_with('s') && words.back() == "legend") {
        if (const auto set = deck::to_integer(words[0].substr(1))) legends[*set] = text;
    }
}

bool read_row(const deck::Words& words, XvgTable& table) {
    std::vector<double> row;
    for (std::string_view word : words) {
        const std::optional<double> value = deck::take_number(word);
        if (!value || !word.empty()) return false;
        row.push_back(*value);
    }
    if (table.x.empty()) table.columns.resize(row.size() - 1);
    if (row.size() != table.columns.size() + 1) return false;
    table.x.push_back(row[0]);
    for (std::size_t column = 1; column < row.size(); ++column)
        table.columns[column - 1].values.push_back(row[column]);
    return true;
}

}  // namespace

XvgTable read_xvg(const std::filesystem::path& path) {
    std::ifstream file(path);
    if (!file) throw InputError(format("cannot read {}", path.string()));
    XvgTable table;
    Legends legends;
    for (std::string line; std::getline(file, line) && !file.eof();) {
        const std::string_view content = deck::trimmed(line);
        if (content.empty() || content[0] == '#' || content == "&") continue;
        if (content[0] == '@') {
            read_command(content.substr(1), table, legends);
        } else if (!read_row(deck::split(content), table)) {
            ++table.faulty_lines;
        }
    }
    std::int64_t set = 0;
    for (XvgTable::Column& column : table.columns) column.legend = legends[set++];
    return table;
}

}  // namespace tessera::output
