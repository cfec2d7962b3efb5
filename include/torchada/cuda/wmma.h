// Stands before the SDK's mma.h in a build for a card older than mp_31. There a product takes 128
// threads, so code that gives it 32 gets one of shuffles and plain arithmetic.
//
// The layouts are those of mma.sync: see torchada/ptx/mma.cuh. A fragment is cut into bands of 8
// rows of A, or columns of B, and along k into slabs of 4 registers.
#if defined(__MUSA_ARCH__) && __MUSA_ARCH__ >= 310
#include_next <mma.h>
#elif !defined(TORCHADA_CUDA_WMMA_H)
#define TORCHADA_CUDA_WMMA_H

#include <musa_bf16.h>
#include <musa_fp16.h>

#include <type_traits>

#define TORCHADA_WMMA __device__ __forceinline__

namespace mtmusa {
namespace wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
}

TORCHADA_WMMA float __float_to_tf32(float value) {
    const unsigned bits = __float_as_uint(value);
    const bool is_finite = (bits & 0x7f800000U) != 0x7f800000U;
    return is_finite ? __uint_as_float((bits + 0x1000U) & ~0x1fffU) : value;
}

template <class Use, int m, int n, int k, class T, class Layout = void> struct fragment {
    using element_type =
        typename std::conditional<std::is_same<T, precision::tf32>::value, float, T>::type;
    using storage_element_type = element_type;
    enum {
        is_a = std::is_same<Use, matrix_a>::value,
        is_b = std::is_same<Use, matrix_b>::value,
        held = (is_a   ? m * k
                : is_b ? n * k
                       : m * n) /
            32,
        // NVIDIA's fragments of halves repeat their elements up to 16.
        num_elements = (is_a || is_b) && std::is_same<T, __half>::value ? 16 : held,
        num_storage_elements = num_elements,
        in_register = sizeof(element_type) < 4 ? 4 / sizeof(element_type) : 1,
        slabs = k / (4 * in_register),
    };
    static_assert(m % 8 == 0 && n % 8 == 0 && m * n <= 256, "CUDA has no fragment of this shape");
    element_type x[num_elements];
};

namespace detail {

TORCHADA_WMMA unsigned lane() {
    return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % 32;
}

// Where an element of a lane's lies in the matrix.
template <class Use, int m, int n, int k, class T, class Layout>
TORCHADA_WMMA size_t place(const fragment<Use, m, n, k, T, Layout> &, unsigned element,
                           size_t stride, bool by_rows) {
    using Part = fragment<Use, m, n, k, T, Layout>;
    const bool is_sum = !Part::is_a && !Part::is_b;
    const unsigned run = is_sum ? 2 : Part::in_register;
    const unsigned tile = element % Part::held / run;
    const unsigned band = Part::is_b ? tile / Part::slabs : tile % (m / 8);
    const unsigned slab = Part::is_b ? tile % Part::slabs : tile / (m / 8);
    const size_t line = 8 * band + lane() / 4;
    const size_t along = (4 * slab + lane() % 4) * run + element % run;
    return by_rows != bool(Part::is_b) ? line * stride + along : along * stride + line;
}

template <class Part>
TORCHADA_WMMA void load(Part &into, const typename Part::element_type *from, size_t stride,
                        bool by_rows) {
    __syncwarp(~0U);
#pragma unroll
    for (unsigned i = 0; i < Part::num_elements; i++) {
        into.x[i] = from[place(into, i, stride, by_rows)];
    }
    __syncwarp(~0U);
}

// The elements of one register.
template <class Part> struct Run {
    typename Part::element_type at[Part::in_register];
};

template <class Part> TORCHADA_WMMA Run<Part> from_lane(const Part &own, int index, unsigned lane) {
    typename std::conditional<sizeof(Run<Part>) == 8, double, unsigned>::type bits;
    __builtin_memcpy(&bits, own.x + index * Part::in_register, sizeof bits);
    bits = __shfl_sync(~0U, bits, int(lane), 32);
    Run<Part> run;
    __builtin_memcpy(&run, &bits, sizeof bits);
    return run;
}

TORCHADA_WMMA float widened(__half value) {
    return __half2float(value);
}
TORCHADA_WMMA float widened(__mt_bfloat16 value) {
    return __bfloat162float(value);
}
template <class T> TORCHADA_WMMA auto widened(T value) -> decltype(+value) {
    return value;
}

// A product drops the bits that tf32 lacks.
TORCHADA_WMMA float factor(float value) {
    return __uint_as_float(__float_as_uint(value) & ~0x1fffU);
}
template <class T> TORCHADA_WMMA auto factor(T value) -> decltype(widened(value)) {
    return widened(value);
}

template <class Real> TORCHADA_WMMA Real finite(Real value, Real most) {
    return value > most ? most : value < -most ? -most : __builtin_isnan(value) ? 0 : value;
}
TORCHADA_WMMA void add(__half &sum, float a, float b, bool saturates) {
    sum = __float2half_rn(saturates ? finite(a + b, 65504.0F) : a + b);
}
TORCHADA_WMMA void add(float &sum, float a, float b, bool saturates) {
    sum = saturates ? finite(a + b, __FLT_MAX__) : a + b;
}
TORCHADA_WMMA void add(double &sum, double a, double b, bool saturates) {
    sum = saturates ? finite(a + b, __DBL_MAX__) : a + b;
}
TORCHADA_WMMA void add(int &sum, int a, int b, bool saturates) {
    if (__builtin_add_overflow(a, b, &sum) && saturates) {
        sum = a < 0 ? -__INT_MAX__ - 1 : __INT_MAX__;
    }
}

} // namespace detail

template <class Part>
TORCHADA_WMMA void fill_fragment(Part &into, const typename Part::element_type &value) {
#pragma unroll
    for (int i = 0; i < Part::num_elements; i++) {
        into.x[i] = value;
    }
}

template <int m, int n, int k, class T>
TORCHADA_WMMA void load_matrix_sync(fragment<accumulator, m, n, k, T> &into, const T *from,
                                    unsigned stride, layout_t layout) {
    detail::load(into, from, stride, layout == mem_row_major);
}

template <class Use, int m, int n, int k, class T, class Layout>
TORCHADA_WMMA void
load_matrix_sync(fragment<Use, m, n, k, T, Layout> &into,
                 const typename fragment<Use, m, n, k, T, Layout>::element_type *from,
                 unsigned stride) {
    static_assert(!std::is_void<Layout>::value, "an accumulator is loaded with a layout");
    detail::load(into, from, stride, std::is_same<Layout, row_major>::value);
}

template <int m, int n, int k, class T>
TORCHADA_WMMA void store_matrix_sync(T *to, const fragment<accumulator, m, n, k, T> &from,
                                     unsigned stride, layout_t layout) {
    __syncwarp(~0U);
#pragma unroll
    for (unsigned i = 0; i < m * n / 32; i++) {
        to[detail::place(from, i, stride, layout == mem_row_major)] = from.x[i];
    }
    __syncwarp(~0U);
}

template <int m, int n, int k, class D, class T, class LayoutA, class LayoutB, class C>
__device__ inline void
mma_sync(fragment<accumulator, m, n, k, D> &d, const fragment<matrix_a, m, n, k, T, LayoutA> &a,
         const fragment<matrix_b, m, n, k, T, LayoutB> &b,
         const fragment<accumulator, m, n, k, C> &c, bool saturates = false) {
    using Left = fragment<matrix_a, m, n, k, T, LayoutA>;
    const unsigned own = detail::lane();
    decltype(detail::widened(c.x[0])) sums[m * n / 32] = {};
#pragma unroll
    for (int step = 0; step < 4 * Left::slabs; step++) {
        const int slab = step / 4;
        const unsigned turn = step % 4;
        detail::Run<Left> rows[m / 8];
#pragma unroll
        for (int band = 0; band < m / 8; band++) {
            rows[band] = detail::from_lane(a, slab * (m / 8) + band, own ^ turn);
        }
        // A lane has the sums of two neighbouring columns in each band of B.
#pragma unroll
        for (int each = 0; each < n / 4; each++) {
            const unsigned source = own % 4 * 8 + each % 2 * 4 + (own % 4 ^ turn);
            const auto column = detail::from_lane(b, each / 2 * Left::slabs + slab, source);
#pragma unroll
            for (int at = 0; at < m / 8 * Left::in_register; at++) {
                const int band = at / Left::in_register;
                const int i = at % Left::in_register;
                sums[(each / 2 * (m / 8) + band) * 2 + each % 2] +=
                    detail::factor(rows[band].at[i]) * detail::factor(column.at[i]);
            }
        }
    }
#pragma unroll
    for (int i = 0; i < m * n / 32; i++) {
        detail::add(d.x[i], sums[i], detail::widened(c.x[i]), saturates);
    }
}

} // namespace wmma
} // namespace mtmusa

#undef TORCHADA_WMMA
#endif
