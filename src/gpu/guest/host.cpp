#include "gpu/guest/host.h"

#include <stdexcept>

#include "gpu/backend.h"
#include "gpu/guest/plan_message.h"

namespace tessera::gpu::guest {
namespace {

Constants take_constants(Message& request) {
    Constants::Literals literals;
    for (auto left = request.take<std::size_t>(); left > 0; --left) {
        const std::string name(request.take_text());
        literals[name] = request.take_text();
    }
    return Constants(std::move(literals));
}

class Host {
public:
    Host(Device& device, Line& line) : device_(device), line_(line) {}

    /// Answers requests. Returns true when the guest has done a host action, and false if that
    /// failed or the line is closed.
    bool serve() {
        while (std::optional<std::string> bytes = line_.receive()) {
            Message request(std::move(*bytes));
            const auto kind = request.take<Request>();
            if (kind == Request::go_on || kind == Request::give_up) return kind == Request::go_on;
            Message reply;
            try {
                answer(kind, request, reply.put(Reply::done));
            } catch (const CompileError& error) {
                reply = Message().put(Reply::not_compiled, error.what());
            } catch (const std::exception& error) {
                reply = Message().put(Reply::failed, error.what());
            }
            line_.send(reply.bytes());
        }
        return false;
    }

private:
    void answer(Request kind, Message& request, Message& reply) {
        switch (kind) {
            case Request::allocate:
                reply.put(kept_.add(device_.allocate(request.take<std::size_t>())));
                break;
            case Request::pin:
                reply.put(kept_.add(device_.pin(
                    std::make_shared<SharedMemory>(request.take<SharedMemory::Name>()))));
                break;
            case Request::peak_bytes:
                reply.put(device_.peak_bytes());
                break;
            case Request::write:
                write(request);
                break;
            case Request::read:
                read(request, reply);
                break;
            case Request::compile:
            case Request::compile_text:
                reply.put(kept_.add(compile(kind, request)));
                break;
            case Request::kernel:
                find_kernel(request, reply);
                break;
            case Request::prepare:
                reply.put(kept_.add<Executable>(device_.prepare(plan_in(request))));
                break;
            case Request::run:
                kept_.named_in<Executable>(request)->run();
                break;
            case Request::run_timed:
                run_timed(request, reply);
                break;
            case Request::run_once:
                device_.run(plan_in(request));
                break;
            case Request::finish:
                device_.finish();
                break;
            case Request::release:
                kept_.remove(request.take<Id>());
                break;
            case Request::go_on:
            case Request::give_up:
                break;
        }
    }

    void write(Message& request) const {
        const auto memory = kept_.named_in<Memory>(request);
        const auto offset = request.take<std::size_t>();
        const std::string_view bytes = request.take_text();
        memory->write(bytes.data(), offset, bytes.size());
    }

    void read(Message& request, Message& reply) const {
        const auto memory = kept_.named_in<Memory>(request);
        const auto offset = request.take<std::size_t>();
        std::string bytes(request.take<std::size_t>(), '\0');
        memory->read(bytes.data(), offset, bytes.size());
        reply.put(bytes);
    }

    std::shared_ptr<Program> compile(Request kind, Message& request) const {
        const Constants constants = take_constants(request);
        const std::string_view name = request.take_text();
        return kind == Request::compile
                   ? device_.compile(name, constants)
                   : device_.compile_text(name, request.take_text(), constants);
    }

    void find_kernel(Message& request, Message& reply) {
        const auto program = kept_.named_in<Program>(request);
        const auto kernel = program->kernel(request.take_text());
        reply.put(kept_.add(kernel), kernel->group_size, kernel->parameters.size());
        for (const Parameter& parameter : kernel->parameters)
            reply.put(parameter.name, parameter.type, parameter.is_pointer);
    }

    void run_timed(Message& request, Message& reply) const {
        const auto executable = kept_.named_in<Executable>(request);
        auto seconds = request.take<PhaseSeconds>();
        executable->run_timed(seconds);
        reply.put(seconds);
    }

    Plan plan_in(Message& request) {
        return take_plan(request, kept_, [this](std::size_t node) {
            line_.send(Message().put(Reply::act, node).bytes());
            if (!serve()) throw std::runtime_error("the guest gave up its plan");
        });
    }

    Device& device_;
    Line& line_;
    Kept kept_;
};

}  // namespace

void serve(Device& device, Line& line) {
    Host(device, line).serve();
}

}  // namespace tessera::gpu::guest
