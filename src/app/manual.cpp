#include <cstdio>

#include "app/command.h"
#include "support/format.h"

// The man page and the shell completion, both written from the table of commands.
namespace tessera::app {
namespace {

Usage usage_of(const CommandEntry& entry) {
    Usage usage;
    entry.command->declare(usage);
    return usage;
}

bool is_positional(const Option& option) {
    return !option.names.starts_with('-');
}

std::string replaced(std::string_view text, char letter, std::string_view by) {
    std::string result;
    for (const char& next : text) result += next == letter ? by : std::string_view(&next, 1);
    return result;
}

std::string joined(const std::vector<std::string>& words, const char* separator) {
    std::string text;
    for (const std::string& word : words) text += (text.empty() ? "" : separator) + word;
    return text;
}

/// Text that roff prints as it is, even at the start of a line.
std::string roff(std::string_view text) {
    return "\\&" + replaced(replaced(text, '\\', "\\e"), '-', "\\-");
}

std::string man_section(const CommandEntry& entry) {
    const Usage usage = usage_of(entry);
    std::string text = format(".SS tessera {}\n{}.\n", entry.name, roff(entry.summary));
    for (const Option& option : usage.options) {
        if (option.help.empty()) continue;
        const std::string value =
            option.choices.empty() ? option.value_name : joined(option.choices, "|");
        text +=
            format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}{}\n", roff(replaced(option.names, ',', ", ")),
                   roff(value), roff(option.help), option.required ? " (required)" : "");
    }
    if (!usage.remarks.empty()) text += ".PP\n" + roff(replaced(usage.remarks, '\n', " ")) + "\n";
    text += ".PP\n.EX\n";
    for (const std::string& example : usage.examples) text += roff(example) + "\n";
    return text + ".EE\n";
}

std::string man_page() {
    std::string text = R"(.TH TESSERA 1 "" "Tessera" "User Commands"
.SH NAME
tessera \- molecular dynamics from GROMACS decks, on any OpenCL or CUDA device
.SH SYNOPSIS
[\fBmpirun \-np\fR \fIN\fR] \fBtessera\fR \fICOMMAND\fR [\fIOPTION\fR...]
.br
\fBtessera\fR [\fICOMMAND\fR] \fB\-\-help\fR
.br
\fBtessera \-\-version\fR
.SH COMMANDS
)";
    for (const CommandEntry& entry : all_commands()) text += man_section(entry);
    return text + R"(.SH EXIT STATUS
0 when done, 1 if the run failed, 2 for bad input or usage.
.SH FILES
.TP
.I /usr/share/tessera/inputs
Sample decks.
.TP
.I /usr/share/doc/tessera
The manual; start with tutorial.md.
.TP
.I ~/.cache/tessera
Compiled kernels, tunings and passed self-checks; under \fBXDG_CACHE_HOME\fR if that is set.
.SH SEE ALSO
.BR mpirun (1),
.BR gmx (1)
)";
}

/// The cases for one command. Where they give no words, bash completes a file name.
std::string bash_cases(const CommandEntry& entry) {
    std::string cases, names = "--help", positional_choices;
    for (const Option& option : usage_of(entry).options) {
        if (is_positional(option)) {
            positional_choices += joined(option.choices, " ");
            continue;
        }
        names += " " + replaced(option.names, ',', " ");
        if (option.is_flag()) continue;
        cases += format("    {0}:{1}:*) words='{2}' ;;\n", entry.name,
                        replaced(option.names, ',', format(":* | {}:", entry.name)),
                        joined(option.choices, " "));
    }
    return cases + format("    {0}:*:-*) words='{1}' ;;\n    {0}:*) words='{2}' ;;\n", entry.name,
                          names, positional_choices);
}

std::string bash_completion() {
    std::string commands, cases;
    for (const CommandEntry& entry : all_commands()) {
        commands += entry.name + " ";
        cases += bash_cases(entry);
    }
    return format(R"sh(# Completion for tessera, written by `tessera manual bash`.
_tessera() {{
    local word=${{COMP_WORDS[COMP_CWORD]}} words='' listed=''
    case ${{COMP_WORDS[1]}}:${{COMP_WORDS[COMP_CWORD - 1]}}:$word in
{}    esac
    ((COMP_CWORD > 1)) || words='{}--help --version'
    [[ $word != *,* ]] || listed=${{word%,*}},
    mapfile -t COMPREPLY < <(compgen -P "$listed" -W "$words" -- "${{word##*,}}")
}}
complete -o default -F _tessera tessera
)sh",
                  cases, commands);
}

class Manual : public Command {
public:
    void declare(Usage& usage) override {
        usage.may_run_apart = true;
        usage.add({"format",
                   &format_,
                   "The man page, or the completion for bash",
                   "FORMAT",
                   {"man", "bash"},
                   true});
        usage.examples = {"tessera manual man | man -l -", "source <(tessera manual bash)"};
    }

    ExitStatus run() override {
        std::fputs((format_ == "man" ? man_page() : bash_completion()).c_str(), stdout);
        return ExitStatus::done;
    }

private:
    std::string format_;
};

const Registration<Manual> registration("manual", "Print the man page or the shell completion");

}  // namespace
}  // namespace tessera::app
