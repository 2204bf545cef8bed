// Stands in for NVIDIA's driver, with two cards whose modules are shared libraries of the host.
// It is as strict as the real one may be: a stream does nothing until it is waited for, new memory
// is not zero, and calls need the right context.

#include <dlfcn.h>
#include <elf.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "kernel.hpp"

namespace {

enum Status {
    ok = 0,
    invalid_value = 1,
    out_of_memory = 2,
    invalid_image = 200,
    invalid_context = 201,
    not_found = 500,
    launch_failed = 719
};

struct Card {
    size_t used = 0;
};
struct Stream {
    Card* card;
    std::vector<std::function<void()>> queue;
};

constexpr size_t card_memory = size_t{1} << 28;
Card cards[2];
thread_local std::vector<Card*> current;
std::map<char*, size_t> blocks;
bool is_lost = false;

int setting(const char* name, int otherwise) {
    const char* text = std::getenv(name);
    return text ? std::atoi(text) : otherwise;
}

template <class T>
Status give(T* place, T value) {
    *place = value;
    return ok;
}

bool is_allocated(char* start, size_t size) {
    auto block = blocks.upper_bound(start);
    return block != blocks.begin() && (--block, start + size <= block->first + block->second);
}

Status usable(const Stream* stream) {
    if (is_lost) return launch_failed;
    return current.empty() || (stream && stream->card != current.back()) ? invalid_context : ok;
}

Status enqueue(Stream* stream, bool is_valid, std::function<void()> work) {
    if (const Status status = usable(stream)) return status;
    if (!is_valid) return invalid_value;
    stream->queue.push_back(std::move(work));
    return ok;
}

struct Flushing {
#ifdef __x86_64__
    unsigned before = __builtin_ia32_stmxcsr();
    Flushing() { __builtin_ia32_ldmxcsr(before | 0x8040); }
    ~Flushing() { __builtin_ia32_ldmxcsr(before); }
#else
    unsigned before = __builtin_aarch64_get_fpcr();
    Flushing() { __builtin_aarch64_set_fpcr(before | 1U << 24); }
    ~Flushing() { __builtin_aarch64_set_fpcr(before); }
#endif
};

// Each lane of a group is a fibre, which a barrier leaves for the next.
constexpr unsigned most_lanes = 256;
ucontext_t scheduler, fibres[most_lanes];
char stacks[most_lanes][1 << 17];
unsigned lane, finished;
Kernel* running;
void** arguments;

void run_group(Index lanes) {
    const unsigned count = lanes.x * lanes.y;
    for (lane = 0; running->has_barrier && lane < count; ++lane) {
        getcontext(&fibres[lane]);
        fibres[lane].uc_stack = {stacks[lane], 0, sizeof stacks[lane]};
        fibres[lane].uc_link = &scheduler;
        makecontext(&fibres[lane], [] { running->call(arguments), ++finished; }, 0);
    }
    finished = 0;
    do {
        for (lane = 0; lane < count; ++lane) {
            running->lane = {lane % lanes.x, lane / lanes.x};
            running->has_barrier ? void(swapcontext(&scheduler, &fibres[lane]))
                                 : running->call(arguments);
        }
    } while (running->has_barrier && finished == 0);
    if (running->has_barrier && finished != count) {
        std::fputs("some lanes of a group left while others waited at a barrier\n", stderr);
        std::abort();
    }
}

Status launch(Kernel* kernel, unsigned groups_x, unsigned groups_y, unsigned groups_z,
              unsigned lanes_x, unsigned lanes_y, unsigned lanes_z, unsigned shared, Stream* stream,
              void** given, void** extra) {
    std::vector<std::string> values;
    for (const unsigned* size = kernel->sizes; *size; ++size) {
        values.emplace_back(static_cast<char*>(given[values.size()]), *size);
    }
    const bool is_valid = groups_x && groups_y && groups_y < 65536 && groups_z == 1 &&
                          lanes_x * lanes_y == most_lanes && lanes_z == 1 && !shared && !extra;
    return enqueue(stream, is_valid, [=]() mutable {
        std::vector<void*> places;
        for (std::string& value : values) places.push_back(value.data());
        const Flushing flushing;
        running = kernel, arguments = places.data();
        kernel->barrier = [] { swapcontext(&fibres[lane], &scheduler); };
        // Backwards, since a card promises no order.
        for (unsigned group = groups_x * groups_y; group-- > 0;) {
            kernel->group = {group % groups_x, group / groups_x};
            run_group({lanes_x, lanes_y});
        }
    });
}

Status load_module(void** module, const Elf64_Ehdr* image) {
    if (const Status status = usable(nullptr)) return status;
    const int file = memfd_create("module", 0);  // left open, so that each has its own name
    if (write(file, image, image->e_shoff + image->e_shnum * image->e_shentsize) < 0) std::abort();
    *module = dlopen(("/proc/self/fd/" + std::to_string(file)).c_str(), RTLD_NOW);
    return *module ? ok : invalid_image;
}

Status find_function(void** function, void* module, const char* name) {
    return dlsym(module, name) ? give(function, dlsym(module, "kernel")) : not_found;
}

Status allocate(char** start, size_t size) {
    if (const Status status = usable(nullptr)) return status;
    // The rest is another program's.
    if (current.back()->used + size > card_memory / 2) return out_of_memory;
    current.back()->used += size;
    *start = static_cast<char*>(std::memset(std::malloc(size), 0xA5, size));
    blocks[*start] = size;
    return ok;
}

Status release(char* start) {
    if (const Status status = usable(nullptr)) return status;
    current.back()->used -= blocks.at(start);
    blocks.erase(start);
    std::free(start);
    return ok;
}

Status synchronize(Stream* stream) {
    if (const Status status = usable(stream)) return status;
    for (auto& work : stream->queue) work();
    stream->queue.clear();
    return ok;
}

template <bool to_card, bool from_card>
Status copy(char* to, char* from, size_t size, Stream* stream) {
    return enqueue(stream,
                   is_allocated(to, size) == to_card && is_allocated(from, size) == from_card,
                   [=] { std::memcpy(to, from, size); });
}

template <class Function>
void* entry(Function function) {
    return reinterpret_cast<void*>(+function);
}

const std::map<std::string, void*> entries{
    {"cuInit", entry([](unsigned) { return setting("STAND_IN_INIT", ok); })},
    {"cuDriverGetVersion",
     entry([](int* version) { return give(version, setting("STAND_IN_VERSION", 13000)); })},
    {"cuDeviceGetCount", entry([](int* count) { return give(count, 2); })},
    {"cuDeviceGet", entry([](int* card, int number) { return give(card, number); })},
    {"cuDeviceGetName",
     entry([](char* name, int size, int) { return std::snprintf(name, size, "Stand-in"), ok; })},
    {"cuDeviceTotalMem", entry([](size_t* size, int) { return give(size, card_memory); })},
    {"cuDeviceGetAttribute", entry([](int* value, int name, int) {
         const int architecture = setting("STAND_IN_ARCHITECTURE", 90);
         if (name != 75 && name != 76) return invalid_value;
         return give(value, name == 75 ? architecture / 10 : architecture % 10);
     })},
    {"cuDevicePrimaryCtxRetain",
     entry([](Card** context, int card) { return give(context, &cards[card]); })},
    {"cuCtxPushCurrent", entry([](Card* context) { return current.push_back(context), ok; })},
    {"cuCtxPopCurrent",
     entry([](Card** context) { return *context = current.back(), current.pop_back(), ok; })},
    {"cuStreamCreate", entry([](Stream** stream, unsigned) {
         return usable(nullptr) ? usable(nullptr) : give(stream, new Stream{current.back(), {}});
     })},
    {"cuStreamDestroy", entry([](Stream* stream) { return delete stream, ok; })},
    {"cuStreamSynchronize", entry(synchronize)},
    {"cuModuleLoadData", entry(load_module)},
    {"cuModuleGetFunction", entry(find_function)},
    {"cuMemAlloc", entry(allocate)},
    {"cuMemFree", entry(release)},
    {"cuMemsetD8Async", entry([](char* start, unsigned char value, size_t size, Stream* stream) {
         return enqueue(stream, is_allocated(start, size),
                        [=] { std::memset(start, value, size); });
     })},
    {"cuMemcpyHtoDAsync", entry(copy<true, false>)},
    {"cuMemcpyDtoHAsync", entry(copy<false, true>)},
    {"cuMemcpyDtoDAsync", entry(copy<true, true>)},
    {"cuLaunchKernel", entry(launch)},
};

}  // namespace

extern "C" int cuGetProcAddress_v2(const char* name, void** function, int, unsigned long, int*) {
    const auto found = entries.find(name);
    return give(function, found == entries.end() ? nullptr : found->second);
}

extern "C" void lose_the_cards() {
    is_lost = true;
}
extern "C" size_t blocks_in_use() {
    return blocks.size();
}
extern "C" size_t contexts_pushed() {
    return current.size();
}
