#include "deck/preprocessor.h"

#include <algorithm>
#include <bitset>
#include <cstdlib>
#include <set>

#include "deck/limits.h"
#include "support/arithmetic.h"

namespace tessera::deck {
namespace {

namespace fs = std::filesystem;

constexpr bool is_word_letter(char letter) {
    return is_letter(letter) || is_digit(letter) || letter == '_';
}

/// Splits off the first word.
std::pair<std::string_view, std::string_view> head_and_rest(std::string_view text) {
    const auto length = std::ranges::find_if(text, is_space) - text.begin();
    return {text.substr(0, length), trimmed(text.substr(length))};
}

/// Whether one name may have been meant for the other, as POSRE for POSRES or POSRES for POSRES_A.
bool resemble(std::string_view first, std::string_view second) {
    constexpr std::size_t shortest_stem = 4, longest_name = 100;
    std::string shorter = folded(first.substr(0, longest_name));
    std::string longer = folded(second.substr(0, longest_name));
    if (shorter.size() > longer.size()) std::swap(shorter, longer);
    if (shorter.size() >= shortest_stem && longer.find(shorter) != std::string::npos) return true;
    return edit_distance(shorter, longer) <= std::min<std::size_t>(longer.size() / 3, 2);
}

class Macros {
public:
    void define(std::string_view name, std::string_view value) {
        values_[std::string(name)] = value;
        initials_.set(static_cast<unsigned char>(name.front()));
        longest_name_ = std::max(longest_name_, name.size());
    }
    void undefine(std::string_view name) { values_.erase(std::string(name)); }
    bool defined(std::string_view name) const { return values_.contains(name); }
    const MacroValues& values() const { return values_; }

    /// The names that were tested or expanded so far, defined or not.
    const std::set<std::string, std::less<>>& used() const { return used_; }
    void use(std::string_view name) {
        if (!used_.contains(name)) used_.emplace(name);
    }

    /// The line with its macros expanded; nothing if that exceeds a limit.
    std::optional<std::string> expanded(std::string_view line) {
        std::string result;
        growth_ = 0;
        active_.clear();
        if (!expand(line, result)) return std::nullopt;
        return result;
    }

private:
    using Macro = MacroValues::value_type;

    /// The longest macro with a value that starts the text. Names may hold dashes and the like.
    const Macro* macro_starting(std::string_view text) const {
        if (!initials_[static_cast<unsigned char>(text.front())]) return nullptr;
        std::size_t end = 0;
        while (end < std::min(text.size(), longest_name_) && !is_space(text[end])) ++end;
        for (; end > 0; --end) {
            if (end < text.size() && is_word_letter(text[end])) continue;
            const auto found = values_.find(text.substr(0, end));
            if (found != values_.end() && !found->second.empty()) return &*found;
        }
        return nullptr;
    }

    bool expand(std::string_view text, std::string& result) {
        for (std::size_t at = 0; at < text.size();) {
            const bool starts_word = at == 0 || !is_word_letter(text[at - 1]);
            const Macro* macro = starts_word ? macro_starting(text.substr(at)) : nullptr;
            if (!macro || std::ranges::count(active_, macro) > 0) {
                result += text[at++];
                continue;
            }
            growth_ += macro->second.size();
            if (growth_ > limits::macro_growth || size_of(active_) == limits::macro_depth) {
                return false;
            }
            use(macro->first);
            active_.push_back(macro);
            if (!expand(macro->second, result)) return false;
            active_.pop_back();
            at += macro->first.size();
        }
        return true;
    }

    MacroValues values_;
    std::set<std::string, std::less<>> used_;
    std::bitset<256> initials_;
    std::size_t longest_name_ = 0;
    std::vector<const Macro*> active_;  // a macro is not expanded within itself
    std::size_t growth_ = 0;
};

/// The open #ifdef blocks of one file.
class Conditions {
public:
    bool active() const {
        return blocks_.empty() || (blocks_.back().inside && blocks_.back().holds);
    }
    void open(bool holds, Place place) { blocks_.push_back({active(), holds, false, place}); }

    void turn(Place place, Problems& problems) {
        if (blocks_.empty()) return problems.error(place, "#else has no #ifdef");
        if (blocks_.back().turned) {
            problems.note(place, "as in GROMACS, a second #else turns the condition back");
        }
        blocks_.back().holds = !blocks_.back().holds;
        blocks_.back().turned = true;
    }

    void close(Place place, Problems& problems) {
        if (blocks_.empty()) return problems.error(place, "#endif has no #ifdef");
        blocks_.pop_back();
    }

    void finish(Problems& problems) const {
        for (const Block& block : blocks_) {
            problems.note(block.place, "this block has no #endif, so it ends with its file");
        }
    }

private:
    struct Block {
        bool inside;  // the enclosing block is active
        bool holds;
        bool turned;  // #else has been seen
        Place place;
    };
    std::vector<Block> blocks_;
};

class Preprocessor {
public:
    Preprocessor(const PreprocessorOptions& options, Problems& problems, const LineVisitor& visit)
        : options_(options), problems_(problems), visit_(visit) {
        for (const auto& [name, value] : options.macros) macros_.define(name, value);
    }

    bool complete() const { return complete_; }

    void read(const TextFile& file) {
        open_files_.emplace_back(file.start.file);
        Conditions conditions;
        Lines lines(file);
        while (const auto line = stopped_ ? std::nullopt : lines.next()) {
            const std::string_view text = trimmed(*line);
            if (text.starts_with('#')) {
                obey(trimmed(text.substr(1)), lines.place(), conditions);
            } else if (conditions.active()) {
                emit(text, lines);
            }
        }
        if (!stopped_) conditions.finish(problems_);
        open_files_.pop_back();
    }

    /// An idle macro does no harm, unless it was meant for one that the topology tests in vain.
    void report_unused_macros() const {
        for (const auto& macro : options_.macros) {
            const std::string& name = macro.first;
            if (macros_.used().contains(name)) continue;
            const auto meant = std::ranges::find_if(macros_.used(), [&](const std::string& other) {
                return !macros_.defined(other) && resemble(name, other);
            });
            if (meant == macros_.used().end()) {
                problems_.note(options_.macros_place, "the topology does not use the macro {}",
                               name);
            } else {
                problems_.warning(options_.macros_place,
                                  "the topology does not use the macro {}; did you mean {}?", name,
                                  *meant);
            }
        }
    }

private:
    /// As in GROMACS, a backslash continues a comment too.
    void emit(std::string_view first_line, Lines& lines) {
        const Place place = lines.place();
        std::string joined(first_line);
        bool in_comment = false;
        for (std::string_view part = first_line; joined.ends_with('\\'); joined += part) {
            joined.back() = ' ';
            in_comment = in_comment || part.find(';') != std::string_view::npos;
            part = trimmed(lines.next().value_or(""));
            if (in_comment && !without_comment(part).empty()) {
                problems_.warning(lines.place(),
                                  "this line is part of the comment before it, "
                                  "which ends in a backslash");
            }
        }
        const std::string_view content = without_comment(joined);
        if (content.empty()) return;
        if (const auto expanded = macros_.expanded(content))
            return visit_(*expanded, place, macros_.values());
        problems_.error(place, "macros pass the limit of {} levels or {} characters on a line",
                        limits::macro_depth, limits::macro_growth);
        stop();
    }

    void obey(std::string_view line, Place place, Conditions& conditions) {
        const auto length = std::ranges::find_if_not(line, is_letter) - line.begin();
        const std::string_view command = line.substr(0, length);
        const std::string_view argument = without_comment(line.substr(length));
        const auto [name, value] = head_and_rest(argument);
        const bool tests = command == "ifdef" || command == "ifndef";
        if (name.empty() && (tests || command == "define" || command == "undef")) {
            problems_.error(place, "#{} needs a name", command);
            if (tests) conditions.open(false, place);
            return;
        }
        if (tests) {
            const bool defined =
                conditions.active() && is_defined(name, trimmed(line.substr(length)), place);
            return conditions.open(defined == (command == "ifdef"), place);
        }
        if (command == "else") return conditions.turn(place, problems_);
        if (command == "endif") return conditions.close(place, problems_);
        if (command == "if" || command == "elif") {
            problems_.error(place, "topologies have #ifdef and #ifndef, but no #{}", command);
            if (command == "if") conditions.open(false, place);
            complete_ = false;
            return;
        }
        if (!conditions.active()) return;
        if (command == "define") return macros_.define(name, value);
        if (command == "undef") return macros_.undefine(name);
        if (command == "include") return include(argument, place);
        if (command == "error") return problems_.error(place, "#error {}", argument);
        problems_.error(place, "unknown preprocessor command '#{}'; comments start with ';'", line);
    }

    /// GROMACS takes the whole rest of the line for the name.
    bool is_defined(std::string_view name, std::string_view rest_of_line, Place place) {
        macros_.use(name);
        if (!macros_.defined(name)) return false;
        if (name == rest_of_line) return true;
        problems_.warning(place,
                          "as in GROMACS, the text after {0} makes it count as undefined; "
                          "end the line at {0}",
                          name);
        return false;
    }

    void include(std::string_view argument, Place place) {
        const std::optional<fs::path> path = find(argument, place);
        const auto file =
            path && may_open(*path, place) ? read_text(*path, problems_, place) : std::nullopt;
        if (file) return read(*file);
        complete_ = false;
    }

    std::optional<fs::path> find(std::string_view argument, Place place) const {
        if (!argument.starts_with('"') && !argument.starts_with('<')) {
            problems_.error(place, "#include needs a file name in quotes");
            return std::nullopt;
        }
        const fs::path name = argument.substr(1, argument.find_first_of("\">", 1) - 1);
        std::vector<fs::path> folders = options_.include_folders;
        folders.insert(folders.begin(), open_files_.back().parent_path());
        std::string searched;
        for (const fs::path& folder : folders) {
            std::error_code error;
            if (fs::is_regular_file(folder / name, error)) return folder / name;
            searched += (searched.empty() ? "" : ", ") + (folder.empty() ? "." : folder.string());
        }
        problems_.error(place, "cannot find the included file '{}'; searched {}", name.string(),
                        searched);
        return std::nullopt;
    }

    /// A file may include itself once, behind a guard; a second time is a cycle.
    bool may_open(const fs::path& path, Place place) {
        const auto is_same = [&](const fs::path& other) {
            std::error_code error;
            return fs::equivalent(path, other, error);
        };
        if (std::ranges::count_if(open_files_, is_same) > 1) {
            std::string chain;
            auto link = std::ranges::find_if(open_files_, is_same);
            do chain += link->string() + " -> ";
            while (!is_same(*++link));
            problems_.error(place, "include cycle: {}{}", chain, link->string());
        } else if (size_of(open_files_) > limits::include_depth) {
            problems_.error(place, "includes pass the limit of {} levels", limits::include_depth);
        } else if (++included_ > limits::included_files) {
            problems_.error(place, "includes pass the limit of {} files", limits::included_files);
        } else {
            return true;
        }
        stop();
        return false;
    }

    void stop() {
        stopped_ = true;
        complete_ = false;
    }

    const PreprocessorOptions& options_;
    Problems& problems_;
    const LineVisitor& visit_;
    Macros macros_;
    std::vector<fs::path> open_files_;
    int included_ = 0;
    bool complete_ = true;
    bool stopped_ = false;
};

std::vector<fs::path> folders_in_variable(const char* name) {
    const char* value = std::getenv(name);
    std::vector<fs::path> folders;
    for (std::string_view rest = value ? value : ""; !rest.empty();) {
        const std::string_view folder = rest.substr(0, rest.find(':'));
        if (!folder.empty()) folders.emplace_back(folder);
        rest.remove_prefix(std::min(folder.size() + 1, rest.size()));
    }
    return folders;
}

}  // namespace

bool preprocess(const TextFile& file, const PreprocessorOptions& options, Problems& problems,
                const LineVisitor& visit) {
    Preprocessor preprocessor(options, problems, visit);
    preprocessor.read(file);
    if (preprocessor.complete()) preprocessor.report_unused_macros();
    return preprocessor.complete();
}

std::vector<fs::path> library_folders() {
    std::vector<fs::path> installed;
    for (const fs::path& data : folders_in_variable("GMXDATA")) installed.push_back(data / "top");
    for (const char* prefix : {"/usr/local/gromacs", "/usr/local", "/usr"}) {
        installed.push_back(fs::path(prefix) / "share/gromacs/top");
    }
    std::vector<fs::path> folders = folders_in_variable("GMXLIB");
    const auto found = std::ranges::find_if(installed, [](const fs::path& folder) {
        std::error_code error;
        return fs::is_directory(folder, error);
    });
    folders.push_back(found == installed.end() ? installed.back() : *found);
    return folders;
}

}  // namespace tessera::deck
