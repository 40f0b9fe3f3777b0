#include "gpu/joint_source.h"

#include <algorithm>
#include <set>
#include <stdexcept>

#include "gpu/kernel_source.h"
#include "gpu/kernel_syntax.h"
#include "support/arithmetic.h"
#include "support/format.h"

namespace tessera::gpu {
namespace {

/// The programs follow each other without their kernels, and share their headers. The joint kernel
/// comes last, with a block for each part's body.
class JointWriter {
public:
    void add(const Plan::Launch& part) {
        const ProgramText& origin = *part.kernel->joinable_from;
        const std::string text = expander_.expand(origin.name, origin.text);
        const std::vector<std::string_view> tokens = split_into_tokens(text);
        note_macros(tokens);
        const char* done = text.data();
        for (const KernelDefinition& kernel : kernels_in(tokens)) {
            const std::string_view whole = text_of(kernel.whole);
            functions_.append(done, whole.data());
            done = whole.data() + whole.size();
            if (kernel.name == part.kernel->name) add_block(kernel);
        }
        functions_.append(done, text.data() + text.size());
        constants_.include(origin.constants);
        name_ += (name_.empty() ? "" : " with ") + part.kernel->name;
        starts_.push_back(groups_);
        groups_ += static_cast<int>(part.groups);
    }

    ProgramText program(int group_size) const {
        return {
            name_,
            format("#include \"kernels/dialect/joint.h\"\n{}\n{}\nvoid {}({}) {{\n{}{}}}\n",
                   functions_, attribute_, joint_kernel_name, parameters_, local_arrays_, blocks_),
            Constants(constants_)
                .set("JOINT_PARTS", size_of(starts_))
                .set("JOINT_STARTS", starts_)
                .set("JOINT_GROUP_SIZE", group_size)};
    }

private:
    /// Compilers refuse all other names that two programs define, but only warn of macros.
    void note_macros(Tokens tokens) {
        std::set<std::string> own;
        for (std::size_t at = 2; at < tokens.size(); ++at) {
            if (tokens[at - 2] == "#" && tokens[at - 1] == "define") own.emplace(tokens[at]);
        }
        macros_.merge(own);
        if (!own.empty())
            throw std::logic_error(format("two joinable programs define {}", *own.begin()));
    }

    /// A later part's block comes first, so that each needs to know only where it starts.
    void add_block(const KernelDefinition& kernel) {
        if (attribute_.empty() || kernel.attribute.front() == "KERNEL_RESIDENT")
            attribute_ = text_of(kernel.attribute);
        std::string variables;
        for (const Tokens parameter : kernel.parameters) {
            const std::string suffix = format("_of_{}", kernel.name);
            parameters_ +=
                format("{}{}{}", parameters_.empty() ? "" : ", ", text_of(parameter), suffix);
            variables += format("{} = {}{};\n", text_of(parameter), parameter.back(), suffix);
        }
        blocks_ =
            format("if (joint_group_id() >= {}) {{\n{}{}\n}}{}{}", groups_, variables,
                   take_local_arrays(kernel.body), blocks_.empty() ? "\n" : " else ", blocks_);
    }

    /// OpenCL has local memory only at a kernel's top. Returns the rest of the body.
    std::string take_local_arrays(Tokens body) {
        std::string rest;
        const char* done = body.front().data();
        for (auto token = body.begin(); token != body.end(); ++token) {
            if (*token != "SHARED" && *token != "DECLARE_TEAM") continue;
            const std::string_view declaration =
                text_of(Tokens(token, std::find(token, body.end(), ";") + 1));
            if (local_arrays_.find(declaration) == std::string::npos)
                local_arrays_ += format("{}\n", declaration);
            rest.append(done, declaration.data());
            done = declaration.data() + declaration.size();
        }
        return rest.append(done, body.back().data() + 1);
    }

    IncludeExpander expander_;
    Constants constants_;
    std::set<std::string> macros_;
    std::string name_, functions_, attribute_, parameters_, local_arrays_, blocks_;
    std::vector<int> starts_;
    int groups_ = 0;
};

}  // namespace

ProgramText joint_program(std::span<const Plan::Launch> parts) {
    JointWriter writer;
    for (const Plan::Launch& part : parts) writer.add(part);
    return writer.program(parts.front().kernel->group_size);
}

}  // namespace tessera::gpu
