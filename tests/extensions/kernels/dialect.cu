// What nvcc takes and plain clang refuses. The layout is part of the test.
// clang-format off
#include "check.cuh"

#include <array>
#include <optional>
#include <utility>

#define QUOTED "ab"
#define JOINED "x"QUOTED

struct Counted { int count = 7; };
struct Pointers { const int *__restrict__ each[2]; };
enum class Mode { plain };
struct Settings { enum class Mode mode; };

template <int N> __global__ void __maxnreg__(64) fill(int *items) {
    const auto place = threadIdx;
    register int count = blockDim.x;
#pragma unroll N / 2
    for (int i = 0; i < 1; i++) items[blockIdx.y * count + place.x] = N;
#pragma unroll
    int unused = 0;
#pragma unroll 0
    while (unused) {}
}

void launches() {
    Array<int> items(4);
    fill<1> << <(4 + 255) / 256, 4 >> > (items);
    CHECK(items.read() == Ints{1, 1, 1, 1});
    fill<6><<<{1, 3}, {1}>>>(items);
    CHECK(items.read() == Ints{6, 6, 6, 1});
}

__global__ void share(int *found) {
    __shared__ char odd;
    __shared__ alignas(64) char aligned[3];
    __shared__ Counted single;
    __shared__ alignas(32) Counted several[2];
    __shared__ std::pair<int, int> pair;
    __device__ __shared__ int doubly[1];
    __shared__ union { int whole; unsigned char bytes[4]; };
    extern __shared__ int dynamic[1];
    if (threadIdx.x == 0) {
        odd = 1, single.count = 2, several[1].count = 3, pair.second = 4, doubly[0] = 5;
        whole = 6, dynamic[7] = 8;
    }
    __syncthreads();
    if (threadIdx.x == 1) {
        const int all[] = {odd, single.count, several[1].count, pair.second, doubly[0], bytes[0],
                           dynamic[7], int(__cvta_generic_to_shared(aligned) % 64)};
        for (int i = 0; i < 8; i++) found[i] = all[i];
    }
}

void shared_memory() {
    Array<int> found(8);
    share<<<1, 2, 32>>>(found);
    CHECK(found.read() == Ints{1, 2, 3, 4, 5, 6, 8, 0});
}

__host__ __device__ int declared_for_both(int);
int declared_for_both(int x) { return x + 1; }

struct Split { __device__ int member() const; };
int Split::member() const { return 2; }

template <class T> __device__ T special(T x) { return x; }
template <> int special<int>(int) { return 3; }

template <class T> __host__ __device__ constexpr int size_of_part(...) { return 0; }
template <class T> __host__ __device__ constexpr auto size_of_part(int) -> decltype(T::part) { return 1; }
static_assert(size_of_part<int>(0) == 0, "only the overload with an ellipsis fits");

__device__ [[nodiscard]] int attributed() { return 4; }

inline int on_host() { return 5; }
constexpr auto &renamed = on_host;
constexpr bool has_address() { constexpr auto &local = on_host; return &local == &renamed; }
static_assert(has_address(), "both are names of one function");

__device__ int narrowed(double wide) {
    const int items[] = {wide};
    bool flag = false;
    flag++;
    typeof(wide) copy = items[0] + flag;
    return copy;
}

__device__ int copied(Pointers from) {
    Pointers to;
    to = from;
    return *to.each[1];
}

__device__ int captured(std::pair<int, int> pair) {
    const auto [first, second] = pair;
    return [&] { return first; }() * 10 + [=] { return second; }();
}

// As CUTLASS's uint128_t has it.
union Wide {
    unsigned long long halves[2];
    unsigned __int128 whole;
};
struct Tagged { char tag; Wide wide; };

__device__ int doubled_high_half(Tagged *items) {
    items[1].wide.whole *= 2;
    return items[1].wide.halves[1];
}

void functions() {
    Array<Tagged> tagged(std::vector<Tagged>{{1, {{0, 0}}}, {2, {{1ULL << 63, 3}}}});
    Tagged *items = tagged.get();
    EXPECT(1, 7, return doubled_high_half(items));
    EXPECT(1, declared_for_both(9), return declared_for_both(Split().member() + special(0) + attributed()));
    EXPECT(1, 3, return narrowed(2.5));
    EXPECT(2, t, return copied({{nullptr, &t}}));
    EXPECT(1, 12, return captured({1, 2}));
    EXPECT(2, 5 + t, const std::array<int, 2> items{2, 3}; return items.at(t) + std::optional<int>(3).value());
    EXPECT(1, sizeof(float), return sizeof cospi(0.5F));
    Array<float> sums(std::vector<float>{1, 2});
    float2 *pair = reinterpret_cast<float2 *>(sums.get());
    EXPECT(1, 2, return atomicAdd(pair, make_float2(10, 20)).y);
    CHECK(sums.read() == std::vector<float>{11, 22});
    CHECK(renamed() == 5);
    CHECK(min(1, 2U) == 1 && rsqrtf(4) == 0.5F && JOINED[2] == 'b');
}

int main() {
    launches();
    shared_memory();
    functions();
    return verdict();
}
