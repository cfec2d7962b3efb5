// For sources that override one of torch_musa's operators. docs/extensions.md has an example.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>

namespace torchada {

inline bool is_set(const std::string &variable) {
    const char *value = std::getenv(variable.c_str());
    return value && std::string(value) == "1";
}

// False under TORCHADA_DISABLE_OP_OVERRIDE_<name>=1. Ask before registering the override.
inline bool is_override_enabled(const char *name) {
    return !is_set(std::string("TORCHADA_DISABLE_OP_OVERRIDE_") + name);
}

// Under TORCHADA_DEBUG_CPP_OPS=1, says that the operator was called.
inline void log_op_call(const char *name) {
    static const bool wanted = is_set("TORCHADA_DEBUG_CPP_OPS");
    if (wanted) {
        std::printf("[torchada] %s called\n", name);
        std::fflush(stdout);
    }
}

} // namespace torchada
