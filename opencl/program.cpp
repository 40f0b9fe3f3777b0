#include "opencl/program.h"

#include <array>
#include <atomic>
#include <cstdlib>
#include <mutex>

#include "gpu/backend.h"
#include "gpu/background_build.h"
#include "gpu/kernel_cache.h"
#include "opencl/nvidia.h"
#include "support/compiling.h"
#include "support/format.h"

namespace tessera::opencl {
namespace {

using SharedProgram = std::shared_ptr<std::remove_pointer_t<cl_program>>;

struct Kernel final : gpu::Kernel {
    SharedProgram program;
    const AddressBook* addresses = nullptr;  // set if the kernel takes raw addresses
    mutable std::atomic<bool> awaits_compiler = false;
};

struct Built {
    SharedProgram handle;
    bool takes_addresses = false;
};

/// Tells a fault in a driver's optimiser from a fault in a kernel. Intel's CPU runtime also
/// compiles a deck in 4 s this way, where sub-groups of 16 take it 60 s and wider ones minutes.
bool skips_optimiser() {
    return std::getenv("TESSERA_UNOPTIMISED_KERNELS") != nullptr;
}

class Program final : public gpu::BackendProgram {
public:
    Program(const Context& context, const FoundDevice& device, const gpu::KernelSource& source,
            std::shared_future<Built> built, std::function<void()> on_failed_edit)
        : BackendProgram(source, device.info),
          context_(context),
          device_(device),
          built_(std::move(built)),
          on_failed_edit_(std::move(on_failed_edit)) {}

private:
    Loaded load(const std::string& name) override {
        cl_int status = CL_SUCCESS;
        const KernelHandle probe(clCreateKernel(built_.get().handle.get(), name.c_str(), &status));
        if (status == CL_INVALID_KERNEL_NAME) return {};
        check(status, "loading a kernel");
        context_.addresses().suspect_moves();
        const auto ask = [&]<class T>(T, cl_kernel_work_group_info question) {
            return query<T>(clGetKernelWorkGroupInfo, probe.get(), device_.handle, question);
        };
        auto kernel = std::make_shared<Kernel>();
        kernel->program = built_.get().handle;
        kernel->awaits_compiler = device_.is_pocl();
        if (built_.get().takes_addresses) {
            kernel->addresses = &context_.addresses();
        } else if (device_.info.capabilities.raw_addresses) {
            on_failed_edit_();
        }
        const std::size_t size =
            ask(std::array<std::size_t, 3>{}, CL_KERNEL_COMPILE_WORK_GROUP_SIZE)[0];
        if (size == 0)
            throw std::runtime_error("the driver gives no group size for kernel " + name);
        kernel->group_size = static_cast<int>(size);
        kernel->local_memory = ask(cl_ulong{}, CL_KERNEL_LOCAL_MEM_SIZE);
        check_subgroups(probe.get(), name, size);
        // NVIDIA reports 256 for every kernel, Mesa's rusticl 32, and Intel 1 for large unoptimised
        // ones, though all launch what the device allows. A launch that is too large is an error.
        const bool understates = device_.extensions == Extensions::nvidia ||
                                 device_.info.platform == "rusticl" || skips_optimiser();
        const int limit = understates
                              ? device_.info.capabilities.max_group_size
                              : static_cast<int>(ask(std::size_t{}, CL_KERNEL_WORK_GROUP_SIZE));
        return {kernel, limit};
    }

    /// With the Khronos extensions, the compiler picks each kernel's width.
    void check_subgroups(cl_kernel kernel, const std::string& name, std::size_t group_size) const {
        const auto expected = static_cast<std::size_t>(device_.info.capabilities.subgroup_size);
        if (device_.extensions != Extensions::khronos || expected == 0 || group_size < expected)
            return;
        const auto get_info = reinterpret_cast<clGetKernelSubGroupInfoKHR_fn>(
            clGetExtensionFunctionAddressForPlatform(device_.platform,
                                                     "clGetKernelSubGroupInfoKHR"));
        const std::size_t width =
            get_info == nullptr ? 0
                                : query<std::size_t>(get_info, kernel, device_.handle,
                                                     CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE_KHR,
                                                     sizeof group_size, &group_size);
        if (width != expected) {
            throw std::runtime_error(format(
                "kernel {} was compiled for sub-groups of {}, not {}; run with --subgroup-size 0",
                name, width, expected));
        }
    }

    const Context& context_;
    const FoundDevice& device_;
    std::shared_future<Built> built_;
    std::function<void()> on_failed_edit_;
};

std::string build_options(const FoundDevice& device) {
    // Nothing here lets the compiler reorder sums or assume that values are finite.
    std::string options = "-w -cl-mad-enable -cl-denorms-are-zero -cl-single-precision-constant";
    if (skips_optimiser()) options += " -cl-opt-disable";
    const gpu::Capabilities& uses = device.info.capabilities;
    const bool needs_version_3 =
        (device.extensions == Extensions::khronos && uses.subgroup_size > 0) ||
        (device.has_standard_float_atomics && uses.float_atomics);
    return options + (needs_version_3 ? " -cl-std=CL3.0" : " -cl-std=CL1.2");
}

ProgramHandle from_source(const Context& context, const FoundDevice& device,
                          const gpu::KernelSource& source) {
    const char* text = source.text.c_str();
    cl_int status = CL_SUCCESS;
    ProgramHandle program(clCreateProgramWithSource(context.handle(), 1, &text, nullptr, &status));
    check(status, "reading a program");
    // PoCL 5 may fail when another rank puts the same program in its cache at that moment.
    int attempts = device.is_pocl() ? 3 : 1;
    do {
        status = clBuildProgram(program.get(), 0, nullptr, build_options(device).c_str(), nullptr,
                                nullptr);
    } while (status != CL_SUCCESS && --attempts > 0);
    if (status != CL_SUCCESS) {
        const std::string log = query_text(clGetProgramBuildInfo, program.get(), context.device(),
                                           CL_PROGRAM_BUILD_LOG);
        throw gpu::CompileError(source.name, device.info.name,
                                format("{}(error {})", with_file_names(log, source), status));
    }
    return program;
}

/// Null if the driver rejects the binary.
ProgramHandle from_binary(const Context& context, const FoundDevice& device,
                          const std::string& binary) {
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    const std::size_t size = binary.size();
    cl_int status = CL_SUCCESS;
    ProgramHandle program(clCreateProgramWithBinary(context.handle(), 1, &device.handle, &size,
                                                    &bytes, nullptr, &status));
    if (status != CL_SUCCESS) return nullptr;
    status =
        clBuildProgram(program.get(), 0, nullptr, build_options(device).c_str(), nullptr, nullptr);
    return status == CL_SUCCESS ? std::move(program) : nullptr;
}

std::string binary_of(cl_program program) {
    std::string binary(query<std::size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES),
                       '\0');
    char* bytes = binary.data();
    const cl_int status =
        clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, nullptr);
    return status == CL_SUCCESS ? binary : "";
}

Built through_cache(const Context& context, const FoundDevice& device,
                    const gpu::KernelSource& source) {
    const bool edits_ptx = device.info.capabilities.raw_addresses;
    const gpu::KernelCache cache;
    const std::string key =
        format("{}\n{}\n{}\n{}\n{}\n{}", edits_ptx, device.info.platform, device.info.name,
               device.info.driver, build_options(device), source.text);
    if (const auto binary = cache.load(key)) {
        if (ProgramHandle program = from_binary(context, device, *binary))
            return {std::move(program), edits_ptx};
    }
    ProgramHandle program = from_source(context, device, source);
    std::string binary = binary_of(program.get());
    if (edits_ptx) {
        apply_resident_markers(binary);
        take_addresses(binary);
        // A driver whose PTX is not as expected keeps its own program, which is only slower.
        ProgramHandle edited =
            binary.find(".ptr") == std::string::npos && binary.find(".entry") != std::string::npos
                ? from_binary(context, device, binary)
                : nullptr;
        if (!edited) return {std::move(program)};
        program = std::move(edited);
    }
    cache.store(key, binary);
    return {std::move(program), edits_ptx};
}

/// PoCL keeps its own cache, and asking it for a binary would compile every kernel once more.
Built through_pocl(const Context& context, const FoundDevice& device,
                   const gpu::KernelSource& source) {
    const Compiling compiling(source.name);
    return {from_source(context, device, source)};
}

}  // namespace

gpu::Prelude prelude_for(const FoundDevice& device) {
    return {"opencl/prelude.h",
            gpu::device_constants(device.info)
                .set("VENDOR_NVIDIA", device.extensions == Extensions::nvidia)
                .set("VENDOR_AMD", device.extensions == Extensions::amd)
                .set("VENDOR_INTEL", device.extensions == Extensions::intel)
                .set("DEVICE_VECTOR_ATOMICS", device.vector_atomics),
            "get_group_id(1)"};
}

std::shared_ptr<gpu::Program> build_program(const Context& context, const FoundDevice& device,
                                            const gpu::KernelSource& source,
                                            const std::function<void()>& on_failed_edit) {
    const auto build = [&context, &device, source] {
        Built built = device.is_pocl() ? through_pocl(context, device, source)
                                       : through_cache(context, device, source);
        context.addresses().suspect_moves();
        return built;
    };
    // It waits for the program's first use, which may never come.
    const auto build_alone = [build] {
        static std::mutex turn;
        const std::lock_guard lock(turn);
        return build();
    };
    std::shared_future<Built> built = device.info.capabilities.compiles_in_background
                                          ? gpu::build_in_background(build)
                                          : std::async(std::launch::deferred, build_alone);
    return std::make_shared<Program>(context, device, source, std::move(built), on_failed_edit);
}

bool take_first_launch(const gpu::Kernel& kernel) {
    return dynamic_cast<const Kernel&>(kernel).awaits_compiler.exchange(false);
}

KernelHandle bind(const gpu::Kernel& kernel, const std::vector<gpu::Value>& arguments) {
    cl_int status = CL_SUCCESS;
    const auto& own = dynamic_cast<const Kernel&>(kernel);
    KernelHandle bound(clCreateKernel(own.program.get(), kernel.name.c_str(), &status));
    check(status, "loading a kernel");
    cl_uint index = 0;
    const auto set = [&]<class T>(const T& value) {
        check(clSetKernelArg(bound.get(), index++, sizeof(T), &value),
              "setting a kernel's argument");
    };
    for (const gpu::Value& argument : arguments) {
        if (const auto* memory = std::get_if<std::shared_ptr<gpu::Memory>>(&argument)) {
            cl_mem buffer = handle_of(**memory);
            own.addresses != nullptr ? set(own.addresses->address_of(buffer)) : set(buffer);
        } else {
            set(gpu::bits_of(argument));
        }
    }
    return bound;
}

}  // namespace tessera::opencl
