// Stands in for libc10: exports the constructor under its real symbol.
#include "fixture.hpp"

#include <stdexcept>

c10::Device::Device(const std::string &text) : type(text == "cuda" ? CUDA : CPU), index(7) {
    if (text == "bad") {
        throw std::runtime_error("bad device");
    }
}
