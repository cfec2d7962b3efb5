// Stands in for libc10: exports the constructor under its real symbol.
#include "fixture.hpp"

#include <stdexcept>

c10::Device::Device(const std::string &text) : type(CPU), index(7) {
    if (text.rfind("cuda", 0) == 0 || text.rfind("musa", 0) == 0) {
        type = text[0] == 'c' ? CUDA : MUSA;
    }
    if (text.size() > 5) {
        index = static_cast<int8_t>(std::stoi(text.substr(5)));
    }
    if (text == "bad") {
        throw std::runtime_error("bad device");
    }
}
