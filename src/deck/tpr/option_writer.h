#pragma once

#include <map>

#include "deck/groups.h"
#include "deck/tpr/stream.h"

namespace tessera::deck::tpr {

/// Writes a .tpr file's run parameters back as an mdp file and its index groups, so that an option
/// has one meaning, and one place where it is refused, whichever file it came from.
class OptionWriter {
public:
    explicit OptionWriter(Stream& stream) : in(stream) {}

    Stream& in;
    std::string mdp;
    std::vector<IndexGroup> index;

    void set(std::string_view name, std::string_view value);

    /// Returns the name under which the group is in the index. It gets a suffix if another group
    /// has that name.
    std::string add_group(std::string_view name, std::vector<int> atoms);

    // These read the stream's next value into each of the options named, and return the last.
    int integers(std::string_view names);
    void long_integers(std::string_view names);
    void reals(std::string_view names);
    void doubles(std::string_view names);
    bool flags(std::string_view names);

    /// Reads a number that stands for one of the keywords, counting from zero.
    std::string_view keyword(std::string_view name, std::string_view keywords);

    /// The shortest text that gives a number back at its size in the file: 0.9, not 0.89999998.
    std::string text_of(double value, int size) const;
    std::string text_of(std::span<const double> reals) const;
    std::vector<double> read_reals(std::int64_t count);

private:
    std::map<std::string, int> group_named_;
};

/// Adds a word to a list of words.
void append(std::string& list, std::string_view word);

}  // namespace tessera::deck::tpr
