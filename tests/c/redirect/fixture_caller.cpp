// Stands in for a library that parses device strings.
#include "fixture.hpp"

#include <stdexcept>

// The type times 100 plus the index, or -1 if the constructor threw.
extern "C" __attribute__((visibility("default"))) int parse(const char *text) {
    try {
        const c10::Device device(text);
        return device.type * 100 + device.index;
    } catch (const std::runtime_error &) {
        return -1;
    }
}
