#include "gpu/guest/guest_device.h"

#include <exception>
#include <stdexcept>

#include "gpu/backend.h"
#include "gpu/guest/line.h"
#include "gpu/guest/plan_message.h"

namespace tessera::gpu::guest {
namespace {

Message request(Request kind, const auto&... values) {
    Message message;
    message.put(kind, values...);
    return message;
}

/// Returns what the action throws, which must wait until the host has left the plan.
std::exception_ptr try_action(const Plan::Node& node) {
    try {
        std::get<Plan::HostAction>(node.work).call();
        return nullptr;
    } catch (...) {
        return std::current_exception();
    }
}

/// Returns the rest of the reply. A request that runs a plan needs the plan, for its host actions.
Message ask(Line& line, const Message& question, const Plan& plan = {}) {
    line.send(question.bytes());
    std::exception_ptr failure;
    while (std::optional<std::string> bytes = line.receive()) {
        Message reply(std::move(*bytes));
        const auto kind = reply.take<Reply>();
        if (failure) std::rethrow_exception(failure);
        if (kind == Reply::done) return reply;
        if (kind == Reply::failed) throw std::runtime_error(std::string(reply.take_text()));
        if (kind == Reply::not_compiled) throw CompileError(std::string(reply.take_text()));
        failure = try_action(plan.nodes().at(reply.take<std::size_t>()));
        line.send(request(failure ? Request::give_up : Request::go_on).bytes());
    }
    throw std::runtime_error("the rank that opened this rank's device has ended");
}

/// Makes the host keep something for as long as this exists.
class Claim : public Token {
public:
    Claim(Line& line, Id id) : line_(line), id_(id) {}
    Claim(Line& line, const Message& question) : Claim(line, ask(line, question).take<Id>()) {}
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;

    ~Claim() override {
        line_.send(request(Request::release, id_).bytes());
        line_.receive();
    }

    Id id() const final { return id_; }
    Line& line() const { return line_; }

private:
    Line& line_;
    Id id_;
};

class GuestMemory final : public Memory, public Claim {
public:
    GuestMemory(Line& line, std::size_t bytes)
        : Claim(line, request(Request::allocate, bytes)), bytes_(bytes) {}

    std::size_t bytes() const override { return bytes_; }

    void write(const void* from, std::size_t offset, std::size_t size) override {
        check_range(offset, size, bytes_);
        const std::string_view bytes(static_cast<const char*>(from), size);
        ask(line(), request(Request::write, id(), offset, bytes));
    }

    void read(void* to, std::size_t offset, std::size_t size) const override {
        check_range(offset, size, bytes_);
        Message reply = ask(line(), request(Request::read, id(), offset, size));
        reply.take_text().copy(static_cast<char*>(to), size);
    }

private:
    std::size_t bytes_;
};

class GuestPages final : public SharedPages, public Claim {
public:
    GuestPages(Line& line, const std::shared_ptr<SharedMemory>& memory)
        : SharedPages(memory), Claim(line, request(Request::pin, memory->name())) {}
};

class GuestKernel final : public Kernel, public Claim {
public:
    GuestKernel(Line& line, std::string_view own_name, Message reply)
        : Claim(line, reply.take<Id>()) {
        name = own_name;
        group_size = reply.take<int>();
        parameters.resize(reply.take<std::size_t>());
        for (Parameter& parameter : parameters) {
            parameter = {std::string(reply.take_text()), std::string(reply.take_text()),
                         reply.take<bool>()};
        }
    }
};

class GuestProgram final : public Program, public Claim {
public:
    using Claim::Claim;

    std::shared_ptr<const Kernel> kernel(std::string_view name) override {
        std::shared_ptr<const Kernel>& known = kernels_[std::string(name)];
        if (!known) {
            known = std::make_shared<GuestKernel>(
                line(), name, ask(line(), request(Request::kernel, id(), name)));
        }
        return known;
    }

private:
    std::map<std::string, std::shared_ptr<const Kernel>> kernels_;
};

Message request_with_plan(Request kind, const Plan& plan) {
    Message message = request(kind);
    put_plan(message, plan);
    return message;
}

Message request_with_constants(Request kind, const Constants& constants) {
    Message message = request(kind, constants.literals().size());
    for (const auto& [name, literal] : constants.literals()) message.put(name, literal);
    return message;
}

class GuestExecutable final : public Executable, public Claim {
public:
    GuestExecutable(Line& line, const Plan& plan)
        : Claim(line, request_with_plan(Request::prepare, plan)), plan_(plan) {}

    void run() override { ask(line(), request(Request::run, id()), plan_); }
    void run_timed(PhaseSeconds& seconds) override {
        seconds =
            ask(line(), request(Request::run_timed, id(), seconds), plan_).take<PhaseSeconds>();
    }

private:
    Plan plan_;
};

class GuestDevice final : public Device {
public:
    GuestDevice(DeviceInfo info, const SharedMemory::Name& line)
        : info_(std::move(info)), line_(line) {}
    ~GuestDevice() override { line_.close(); }

    const DeviceInfo& info() const override { return info_; }

    std::shared_ptr<Memory> allocate(std::size_t bytes) override {
        return std::make_shared<GuestMemory>(line_, bytes);
    }
    std::shared_ptr<PinnedMemory> allocate_pinned(std::size_t bytes) override {
        return pin(std::make_shared<SharedMemory>(bytes));
    }
    std::shared_ptr<PinnedMemory> pin(std::shared_ptr<SharedMemory> memory) override {
        return std::make_shared<GuestPages>(line_, memory);
    }
    std::size_t peak_bytes() const override {
        return ask(line_, request(Request::peak_bytes)).take<std::size_t>();
    }

    std::shared_ptr<Program> compile(std::string_view file, const Constants& constants) override {
        return std::make_shared<GuestProgram>(
            line_, request_with_constants(Request::compile, constants).put(file));
    }
    std::shared_ptr<Program> compile_text(std::string_view name, std::string_view text,
                                          const Constants& constants) override {
        return std::make_shared<GuestProgram>(
            line_, request_with_constants(Request::compile_text, constants).put(name, text));
    }

    std::unique_ptr<Executable> prepare(const Plan& plan) override {
        return std::make_unique<GuestExecutable>(line_, plan);
    }
    void run(const Plan& plan) override {
        ask(line_, request_with_plan(Request::run_once, plan), plan);
    }
    void finish() override { ask(line_, request(Request::finish)); }

private:
    DeviceInfo info_;
    mutable Line line_;
};

}  // namespace

std::unique_ptr<Device> open_device(const DeviceInfo& info, const SharedMemory::Name& line) {
    return std::make_unique<GuestDevice>(info, line);
}

}  // namespace tessera::gpu::guest
