// The C++ library throws from a few helpers that only the host has. nvcc lets a kernel call what
// calls them, such as std::array::at, and clang needs forms of them for the device.
// NOLINTBEGIN(bugprone-std-namespace-modification): the library calls them there
namespace std {

#define __TORCHADA_THROWS(name)                                                           \
    template <class... Details> __attribute__((device, noreturn)) void name(Details...) { \
        __builtin_trap();                                                                 \
    }
__TORCHADA_THROWS(__throw_bad_alloc)
__TORCHADA_THROWS(__throw_bad_array_new_length)
__TORCHADA_THROWS(__throw_bad_function_call)
__TORCHADA_THROWS(__throw_bad_optional_access)
__TORCHADA_THROWS(__throw_bad_variant_access)
__TORCHADA_THROWS(__throw_domain_error)
__TORCHADA_THROWS(__throw_invalid_argument)
__TORCHADA_THROWS(__throw_length_error)
__TORCHADA_THROWS(__throw_logic_error)
__TORCHADA_THROWS(__throw_out_of_range)
__TORCHADA_THROWS(__throw_out_of_range_fmt)
__TORCHADA_THROWS(__throw_overflow_error)
__TORCHADA_THROWS(__glibcxx_assert_fail)

} // namespace std
// NOLINTEND(bugprone-std-namespace-modification)

// A limit on registers is for NVIDIA's assembler.
#ifndef __maxnreg__
#define __maxnreg__(count)
#endif
