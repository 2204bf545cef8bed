// What the stand-in driver knows of a module's one kernel.
#pragma once

struct Index {
    unsigned x, y;
};

struct Kernel {
    void (*call)(void** arguments);
    /// Of the arguments, and then 0.
    const unsigned* sizes;
    bool has_barrier;
    Index group, lane;
    void (*barrier)();
};
