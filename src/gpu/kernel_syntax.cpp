#include "gpu/kernel_syntax.h"

#include <algorithm>
#include <cctype>

namespace tessera::gpu {
namespace {

bool is_word_character(char character) {
    return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

/// From the bracket that the tokens begin with to the one that closes it; empty without them.
Tokens bracketed(Tokens tokens, std::string_view opening, std::string_view closing) {
    if (tokens.empty() || tokens.front() != opening) return {};
    int depth = 0;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        if (tokens[at] == opening) ++depth;
        if (tokens[at] == closing && --depth == 0) return tokens.first(at + 1);
    }
    return {};
}

std::vector<Tokens> split_at_commas(Tokens list) {
    std::vector<Tokens> items;
    while (!list.empty()) {
        const Tokens item(list.begin(), std::ranges::find(list, ","));
        if (item.size() > 1) items.push_back(item);  // and so not `void`
        list = list.subspan(std::min(item.size() + 1, list.size()));
    }
    return items;
}

}  // namespace

std::vector<std::string_view> split_into_tokens(std::string_view text) {
    std::vector<std::string_view> tokens;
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

std::string_view text_of(Tokens tokens) {
    return {tokens.front().data(), tokens.back().data() + tokens.back().size()};
}

std::vector<KernelDefinition> kernels_in(Tokens tokens) {
    std::vector<KernelDefinition> kernels;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        if (tokens[at] != "KERNEL" && tokens[at] != "KERNEL_RESIDENT") continue;
        const Tokens attribute =
            tokens.subspan(at, 1 + bracketed(tokens.subspan(at + 1), "(", ")").size());
        const Tokens rest(attribute.end(), tokens.end());
        if (rest.size() < 2 || rest[0] != "void") continue;
        const Tokens list = bracketed(rest.subspan(2), "(", ")");
        const Tokens body = bracketed(rest.subspan(2 + list.size()), "{", "}");
        if (list.empty() || body.empty()) continue;
        const bool is_joinable = at > 0 && tokens[at - 1] == "JOINABLE";
        kernels.push_back({Tokens(attribute.begin(), body.end()), attribute, rest[1],
                           split_at_commas(list.subspan(1, list.size() - 2)), body, is_joinable});
    }
    return kernels;
}

Parameter read_parameter(Tokens declaration) {
    Parameter parameter = {.name = std::string(declaration.back())};
    for (const std::string_view token : declaration.first(declaration.size() - 1)) {
        if (token == "*") {
            parameter.is_pointer = true;
        } else if (token != "GLOBAL" && token != "RESTRICT" && token != "const" &&
                   token != "volatile") {
            parameter.type = token;
        }
    }
    return parameter;
}

}  // namespace tessera::gpu
