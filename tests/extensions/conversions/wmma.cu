// Products in each of wmma's shapes and types, from matrices that are stored in either order.
#include "../kernels/check.cuh"

#include <climits>
#include <mma.h>
#include <type_traits>

using namespace nvcuda;

constexpr int STRIDE = 48, ROOM = 32 * STRIDE, WARPS = 5;

template <class Order> constexpr int place(int row, int column) {
    return std::is_same<Order, wmma::row_major>::value ? row * STRIDE + column
                                                       : column * STRIDE + row;
}

// Each warp has its own A and C. The result is stored in B's order, and C is in A's.
template <int m, int n, int k, class Kind, class OrderA, class OrderB, class T, class Sum>
__global__ void multiply(const T *a, const T *b, const Sum *c, Sum *d, bool saturates) {
    const auto layout = [](bool by_rows) {
        return by_rows ? wmma::mem_row_major : wmma::mem_col_major;
    };
    const int own = threadIdx.y * ROOM;
    wmma::fragment<wmma::matrix_a, m, n, k, Kind, OrderA> left;
    wmma::fragment<wmma::matrix_b, m, n, k, Kind, OrderB> right;
    wmma::fragment<wmma::accumulator, m, n, k, Sum> sums, start;
    wmma::load_matrix_sync(left, a + own, STRIDE);
    wmma::load_matrix_sync(right, b, STRIDE);
    wmma::load_matrix_sync(start, c + own, STRIDE,
                           layout(std::is_same<OrderA, wmma::row_major>::value));
    wmma::fill_fragment(sums, Sum(1.0F));
    if constexpr (std::is_same<Sum, int>::value) {
        wmma::mma_sync(sums, left, right, start, saturates);
    } else {
        for (int i = 0; i < start.num_elements; i++) {
            sums.x[i] = sums.x[i] * start.x[i];
        }
        wmma::mma_sync(sums, left, right, sums);
    }
    wmma::store_matrix_sync(d + own, sums, STRIDE,
                            layout(std::is_same<OrderB, wmma::row_major>::value));
}

template <int m, int n, int k, class Kind, class T, class Sum, class OrderA, class OrderB>
void product(int near, bool saturates) {
    const auto left = [](int i) { return T(float(i * 7 % 11 - 5 * std::is_signed<T>::value)); };
    const auto right = [](int i) { return T(float(i * 5 % 13 - 6 * std::is_signed<T>::value)); };
    const auto start = [&](int i) { return Sum(double(near + i % 17)); };
    const Array<T> a(table<T>(WARPS * ROOM, left)), b(table<T>(ROOM, right));
    const Array<Sum> c(table<Sum>(WARPS * ROOM, start)), d(WARPS * ROOM);
    multiply<m, n, k, Kind, OrderA, OrderB>
        <<<1, dim3(32, WARPS)>>>(a.get(), b.get(), c.get(), d.get(), saturates);
    std::vector<double> wanted(WARPS * ROOM);
    for (int at = 0; at < WARPS * m * n; at++) {
        const int own = at / (m * n) * ROOM, row = at / n % m, column = at % n;
        double sum = double(start(own + place<OrderA>(row, column)));
        for (int i = 0; i < k; i++) {
            sum +=
                float(left(own + place<OrderA>(row, i))) * float(right(place<OrderB>(i, column)));
        }
        const double beyond = saturates ? INT_MAX : sum - 0x1p32;
        wanted[own + place<OrderB>(row, column)] = sum > INT_MAX ? beyond : sum;
    }
    const std::vector<Sum> found = d.read();
    CHECK(table<double>(WARPS * ROOM, [&](int at) { return double(found[at]); }) == wanted);
}

template <int m, int n, int k, class Kind, class Sum, class T = Kind>
void in_both_orders(int near = 0, bool saturates = false) {
    product<m, n, k, Kind, T, Sum, wmma::row_major, wmma::col_major>(near, saturates);
    product<m, n, k, Kind, T, Sum, wmma::col_major, wmma::row_major>(near, saturates);
}

int main() {
    in_both_orders<16, 16, 16, half, float>();
    in_both_orders<8, 32, 16, half, half>();
    in_both_orders<32, 8, 16, nv_bfloat16, float>();
    in_both_orders<8, 32, 16, signed char, int>(INT_MAX - 20);
    in_both_orders<32, 8, 16, unsigned char, int>(INT_MAX - 480, true);
    in_both_orders<16, 16, 8, wmma::precision::tf32, float, float>();
    in_both_orders<8, 8, 4, double, double>();
    EXPECT(3, 1 + (t + 1) / 2 * 0x1p-10, return wmma::__float_to_tf32(1 + t * 0x1p-11F));
    return verdict();
}
