#include "gpu/kernel_source.h"

#include <algorithm>
#include <set>
#include <stdexcept>

#include "gpu/embedded_files.h"
#include "gpu/kernel_syntax.h"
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

constexpr int deepest_include = 32;

std::string quoted_in(std::string_view line) {
    const std::size_t start = line.find('"') + 1;
    return std::string(line.substr(start, line.find('"', start) - start));
}

/// The heading from its first parameter to its brace, for shared launches. Each parameter is
/// renamed, and a variable of its name takes its value from the table.
std::string heading_with_table(const KernelDefinition& kernel, const Prelude& prelude) {
    const std::size_t width = kernel.parameters.size();
    std::string parameters, variables;
    for (std::size_t column = 0; column < width; ++column) {
        const Tokens declaration = kernel.parameters[column];
        const Parameter parameter = read_parameter(declaration);
        std::string declared, pointer_type;
        for (const std::string_view token : declaration.first(declaration.size() - 1)) {
            declared += format("{} ", token);
            if (token == "*") pointer_type = declared;
        }
        const std::string entry =
            format("table_of_rows.entries[{} * {} + {}]", prelude.launch_row, width, column);
        const bool is_float = parameter.type == "float" || parameter.type == "real";
        const std::string value =
            parameter.is_pointer
                ? format("({})((GLOBAL char*){}_origin + {})", pointer_type, parameter.name, entry)
                : format("{}((int){})", is_float ? "as_float" : "", entry);
        parameters += format("{}{}_origin, ", declared, parameter.name);
        variables += format(" {}{} = {};", declared, parameter.name, value);
    }
    return format("{}const TableOfWidth{} table_of_rows) {{{}", parameters, width, variables);
}

/// Every line keeps its number.
std::string with_shared_launches(std::string_view text, const Prelude& prelude) {
    const std::vector<std::string_view> tokens = split_into_tokens(text);
    std::set<std::size_t> widths;
    std::string types, rewritten;
    const char* done = text.data();
    for (const KernelDefinition& kernel : kernels_in(tokens)) {
        const std::size_t width = kernel.parameters.size();
        if (width == 0)
            throw std::runtime_error(format("kernel {} cannot share launches", kernel.name));
        if (widths.insert(width).second) {
            types += format("typedef struct {{ long entries[{}]; }} TableOfWidth{};\n",
                            rows_in_table(width) * width, width);
        }
        const std::string_view replaced(kernel.parameters.front().front().data(),
                                        kernel.body.front().data());
        rewritten.append(done, replaced.data());
        rewritten += heading_with_table(kernel, prelude);
        for (auto lines = std::ranges::count(replaced, '\n'); lines > 0; --lines)
            rewritten += replaced.find('\\') == std::string_view::npos ? "\n" : "\\\n";
        done = kernel.body.front().data() + 1;
    }
    return types + rewritten.append(done, text.data() + text.size());
}

std::string with_opening(std::string_view text, std::string_view opening) {
    if (opening.empty()) return std::string(text);
    const std::vector<std::string_view> tokens = split_into_tokens(text);
    std::string rewritten;
    const char* done = text.data();
    for (const KernelDefinition& kernel : kernels_in(tokens)) {
        const char* inside = kernel.body.front().data() + 1;
        rewritten.append(done, inside).append(opening);
        done = inside;
    }
    return rewritten.append(done, text.data() + text.size());
}

/// `origin` is null if no kernel may be joined.
void read_signatures(std::string_view text, const std::shared_ptr<ProgramText>& origin,
                     KernelSource& source) {
    const std::vector<std::string_view> tokens = split_into_tokens(text);
    for (const KernelDefinition& kernel : kernels_in(tokens)) {
        Signature signature;
        if (kernel.is_joinable && origin) {
            for (const std::string_view word : tokens) origin->words.emplace(word);
            signature.joinable_from = origin;
        }
        std::ranges::transform(kernel.parameters, std::back_inserter(signature.parameters),
                               read_parameter);
        const auto [entry, is_new] = source.signatures.emplace(kernel.name, signature);
        if (!is_new && !std::ranges::equal(entry->second.parameters, signature.parameters, {},
                                           &Parameter::name, &Parameter::name)) {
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

std::string IncludeExpander::expand(std::string_view name, std::string_view text, int depth) {
    if (depth > deepest_include) throw std::runtime_error(format("{} includes itself", name));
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

std::string IncludeExpander::included_by(std::string_view line, const std::string& place,
                                         int depth) {
    const std::string path = quoted_in(line);
    if (only_once_.contains(path)) return {};
    const char* text = find_embedded(path);
    if (text == nullptr) {
        throw std::runtime_error(format("{}: no such file among the kernels: {}", place, line));
    }
    return expand(path, text, depth + 1);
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
    const auto origin =
        std::make_shared<ProgramText>(ProgramText{source.name, std::string(text), constants});
    read_signatures(program, launches == Launches::own ? origin : nullptr, source);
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
