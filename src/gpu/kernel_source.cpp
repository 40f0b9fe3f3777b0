#include "gpu/kernel_source.h"

#include <algorithm>
#include <cctype>
#include <set>
#include <stdexcept>

#include "gpu/embedded_files.h"
#include "gpu/shapes.h"
#include "gpu/shared_launch.h"
#include "support/format.h"

namespace tessera::gpu {
namespace {

const char* find_embedded(std::string_view path) {
    for (const EmbeddedFile* file = embedded_files; file->path != nullptr; ++file) {
        if (path == file->path) return file->text;
    }
    return nullptr;
}

std::string_view take_line(std::string_view& text) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    return line;
}

std::string quoted_in(std::string_view line) {
    const std::size_t start = line.find('"') + 1;
    return std::string(line.substr(start, line.find('"', start) - start));
}

/// Replaces each #include by its file, whatever conditions surround it.
class IncludeExpander {
public:
    std::string expand(std::string_view name, std::string_view text, int depth = 0) {
        if (depth > deepest) throw std::runtime_error(format("{} includes itself", name));
        std::string result = format("#line 1 \"{}\"\n", name);
        for (int number = 1; !text.empty(); ++number) {
            const std::string_view line = take_line(text);
            if (line.starts_with("#pragma once")) {
                only_once_.emplace(name);
            } else if (line.starts_with("#include")) {
                result += included_by(line, format("{}:{}", name, number), depth);
                result += format("#line {} \"{}\"", number + 1, name);
            } else {
                result += line;
            }
            result += '\n';
        }
        return result;
    }

private:
    static constexpr int deepest = 32;

    std::string included_by(std::string_view line, const std::string& place, int depth) {
        const std::string path = quoted_in(line);
        if (only_once_.contains(path)) return {};
        const char* text = find_embedded(path);
        if (text == nullptr) {
            throw std::runtime_error(format("{}: no such file among the kernels: {}", place, line));
        }
        return expand(path, text, depth + 1);
    }

    std::set<std::string> only_once_;
};

bool is_word_character(char character) {
    return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

using Tokens = std::vector<std::string_view>;

/// Words and single signs, without comments.
Tokens split_into_tokens(std::string_view text) {
    Tokens tokens;
    while (!text.empty()) {
        std::size_t length = 1;
        if (text.starts_with("//")) {
            length = text.find('\n');
        } else if (text.starts_with("/*")) {
            length = std::min(text.find("*/", 2), text.size()) + 2;
        } else if (std::isspace(static_cast<unsigned char>(text[0])) == 0 && text[0] != '\\') {
            if (is_word_character(text[0])) {
                length = std::ranges::find_if_not(text, is_word_character) - text.begin();
            }
            tokens.push_back(text.substr(0, length));
        }
        text.remove_prefix(std::min(length, text.size()));
    }
    return tokens;
}

/// The position after the parenthesis that closes the one at `open`.
std::size_t after_parentheses(const Tokens& tokens, std::size_t open) {
    int depth = 0;
    for (std::size_t at = open; at < tokens.size(); ++at) {
        if (tokens[at] == "(") ++depth;
        if (tokens[at] == ")") --depth;
        if (depth == 0) return at + 1;
    }
    return tokens.size();
}

/// Reads a list such as `GLOBAL const float4* RESTRICT positions, int count)`.
std::vector<Parameter> read_parameters(std::span<const std::string_view> tokens) {
    std::vector<Parameter> parameters;
    Parameter next;
    for (const std::string_view token : tokens) {
        if (token == "," || token == ")") {
            if (!next.type.empty()) parameters.push_back(next);
            next = {};
        } else if (token == "*") {
            next.is_pointer = true;
        } else if (token != "GLOBAL" && token != "RESTRICT" && token != "const" &&
                   token != "volatile") {
            next.type = next.name;
            next.name = token;
        }
    }
    return parameters;
}

/// A kernel's definition, as tokens that point into its text.
struct Heading {
    std::string_view name;
    std::span<const std::string_view> parameters;  // with the closing parenthesis
    std::string_view brace;                        // that opens the body
};

std::vector<Heading> headings_in(const Tokens& tokens) {
    std::vector<Heading> headings;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        if (tokens[at] != "KERNEL" && tokens[at] != "KERNEL_RESIDENT") continue;
        const std::size_t type = after_parentheses(tokens, at + 1);
        if (type + 2 >= tokens.size() || tokens[type] != "void") continue;
        const std::size_t first = type + 3, end = after_parentheses(tokens, first - 1);
        headings.push_back({tokens[type + 1], std::span(tokens).subspan(first, end - first),
                            end < tokens.size() ? tokens[end] : ""});
    }
    return headings;
}

/// The heading from its first parameter to its brace, for shared launches. Each parameter is
/// renamed, and a variable of its name takes its value from the table.
std::string heading_with_table(const Heading& heading, std::size_t width, const Prelude& prelude) {
    std::string parameters, variables, declared, pointer_type;
    std::size_t column = 0;
    for (std::size_t at = 0; at + 1 < heading.parameters.size(); ++at) {
        const std::string_view token = heading.parameters[at], next = heading.parameters[at + 1];
        if (token == ",") continue;
        if (next != "," && next != ")") {
            declared += format("{} ", token);
            if (token == "*") pointer_type = declared;
            continue;
        }
        const std::string entry =
            format("table_of_rows.entries[{} * {} + {}]", prelude.launch_row, width, column++);
        const bool is_float = declared.ends_with("float ") || declared.ends_with("real ");
        const std::string value =
            !pointer_type.empty()
                ? format("({})((GLOBAL char*){}_origin + {})", pointer_type, token, entry)
                : format("{}((int){})", is_float ? "as_float" : "", entry);
        parameters += format("{}{}_origin, ", declared, token);
        variables += format(" {}{} = {};", declared, token, value);
        declared = pointer_type = "";
    }
    return format("{}const TableOfWidth{} table_of_rows) {{{}", parameters, width, variables);
}

/// Every line keeps its number.
std::string with_shared_launches(std::string_view text, const Prelude& prelude) {
    const Tokens tokens = split_into_tokens(text);
    std::set<std::size_t> widths;
    std::string types, rewritten;
    const char* done = text.data();
    for (const Heading& heading : headings_in(tokens)) {
        const std::size_t width = read_parameters(heading.parameters).size();
        if (width == 0 || heading.brace != "{")
            throw std::runtime_error(format("kernel {} cannot share launches", heading.name));
        if (widths.insert(width).second) {
            types += format("typedef struct {{ long entries[{}]; }} TableOfWidth{};\n",
                            rows_in_table(width) * width, width);
        }
        const std::string_view replaced(heading.parameters.front().data(), heading.brace.data());
        rewritten.append(done, replaced.data());
        rewritten += heading_with_table(heading, width, prelude);
        for (auto lines = std::ranges::count(replaced, '\n'); lines > 0; --lines)
            rewritten += replaced.find('\\') == std::string_view::npos ? "\n" : "\\\n";
        done = heading.brace.data() + 1;
    }
    return types + rewritten.append(done, text.data() + text.size());
}

std::string with_opening(std::string_view text, std::string_view opening) {
    if (opening.empty()) return std::string(text);
    const Tokens tokens = split_into_tokens(text);
    std::string rewritten;
    const char* done = text.data();
    for (const Heading& heading : headings_in(tokens)) {
        if (heading.brace != "{") continue;
        rewritten.append(done, heading.brace.data() + 1).append(opening);
        done = heading.brace.data() + 1;
    }
    return rewritten.append(done, text.data() + text.size());
}

void read_signatures(std::string_view text, KernelSource& source) {
    const Tokens tokens = split_into_tokens(text);
    for (const Heading& heading : headings_in(tokens)) {
        const std::vector<Parameter> parameters = read_parameters(heading.parameters);
        const auto [entry, is_new] = source.signatures.emplace(heading.name, parameters);
        if (!is_new && !std::ranges::equal(entry->second, parameters, {}, &Parameter::name,
                                           &Parameter::name)) {
            throw std::runtime_error(
                format("{}: kernel {} has two different signatures", source.name, entry->first));
        }
    }
}

}  // namespace

std::string_view embedded_file(std::string_view path) {
    if (const char* text = find_embedded(path)) return text;
    throw std::runtime_error(format("no such file among the kernels: {}", path));
}

Constants device_constants(const DeviceInfo& device) {
    const Capabilities& capabilities = device.capabilities;
    return Constants()
        .set("TEAM_SIZE", capabilities.team_size)
        .set("DEVICE_IS_GPU", capabilities.is_gpu)
        .set("CPU_SHAPES", !runs_gpu_shapes(capabilities))
        .set("DEVICE_CHECKS_RACES", device.platform == "Oclgrind")
        .set("DEVICE_SUBGROUP_SIZE", capabilities.subgroup_size)
        .set("DEVICE_INT64_ATOMICS", capabilities.int64_atomics)
        .set("DEVICE_FLOAT_ATOMICS", capabilities.float_atomics);
}

KernelSource assemble(const Prelude& prelude, std::string_view name, std::string_view text,
                      const Constants& constants, Launches launches) {
    constexpr std::string_view dialect = "kernels/dialect/dialect.h";
    IncludeExpander expander;
    KernelSource source{.name = std::string(name), .text = prelude.constants.definitions()};
    source.text += expander.expand(prelude.path, embedded_file(prelude.path));
    source.text += expander.expand(dialect, embedded_file(dialect));
    source.text += "#line 1 \"constants\"\n" + constants.definitions();
    const std::string program = expander.expand(name, text);
    source.text += launches == Launches::shared ? with_shared_launches(program, prelude)
                                                : with_opening(program, prelude.opening);
    read_signatures(program, source);
    return source;
}

std::string origin_of_line(const KernelSource& source, int line) {
    constexpr std::string_view directive = "#line ";
    std::string file = source.name;
    int number = 1;
    for (std::string_view text = source.text; line > 1 && !text.empty(); --line) {
        const std::string_view before = take_line(text);
        ++number;
        if (before.starts_with(directive)) {
            number = std::atoi(before.data() + directive.size());
            file = quoted_in(before);
        }
    }
    return format("{}:{}", file, number);
}

}  // namespace tessera::gpu
