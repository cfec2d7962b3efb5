/* What nvcc takes and clang refuses. tests/extensions/test_dialect.py compiles the results. */
#include "porting.h"

#define UNINITIALISED " __attribute__((loader_uninitialized))"

static void launches_get_their_chevrons_closed_up(void **state) {
    (void)state;
    static const example examples[] = {
        {"k << <1, 2 >> > (x);", "k <<< 1, 2 >>>  (x);", NULL},
        {"k<7> << <(n + 1) / 2, m >> 1 >> >(x);", "k<7> <<< (n + 1) / 2, m >> 1 >>> (x);", NULL},
        {"k<<<f<g<int>>(), 2>> >();", "k<<<f<g<int>>(), 2>>> ();", NULL},
        {"k<<\t<1, 2>>>();", "k<<<\t1, 2>>>();", NULL},
        {"#define GO << <1, 2 >> >\n", "#define GO <<< 1, 2 >>> \n", NULL},
        {"k<<<{1, 2}, {3}, 0>>>();", "k<<<dim3{1, 2}, dim3{3}, 0>>>();", NULL},
        {"k<<<dim3{1, 2}, n>>>();", NULL, NULL},
        {"friend S &operator<< <>(S &, T); a<b<c<int>> > d(1); x = y << z;", NULL, NULL},
    };
    expect(examples, ADA_COUNT(examples));
}

static void attributes_go_before_cudas_words(void **state) {
    (void)state;
    static const example examples[] = {
        {"__shared__ alignas(16) float t[4];", " alignas(16) __shared__ float t[4];", NULL},
        {"static __device__ alignas(T) int t;", "  alignas(T) static __device__ int t;", NULL},
        {"__shared__ float alignas(16) t[4];", "__shared__ float _Alignas(16) t[4];", NULL},
        {"__device__ [[nodiscard]] int f();", " [[nodiscard]] __device__ int f();", NULL},
        {"alignas(16) __shared__ float t[4]; struct alignas(8) S; a[b[0]];", NULL, NULL},
        {"float *__restrict__ p[8];", "float * p[8];", NULL},
        {"void f(float *__restrict__ p, int n[2]);", NULL, NULL},
    };
    expect(examples, ADA_COUNT(examples));
}

#define COPYING                                                        \
    "[](const auto &__view) { auto __own = make_tensor_like(__view); " \
    "copy(__view, __own); return __own; }("

static void a_returned_view_of_a_local_becomes_a_copy(void **state) {
    (void)state;
    static const example examples[] = {
        {"auto f() { auto a = g(); return make_tensor(make_rmem_ptr<T>(&a), l()); }",
         "auto f() { auto a = g(); return " COPYING "make_tensor(make_rmem_ptr<T>(&a), l())); }",
         NULL},
        {"auto f() { A<4> a; return cute::make_tensor(cute::make_rmem_ptr(&a), l); }",
         "auto f() { A<4> a; return " COPYING "mute::make_tensor(mute::make_rmem_ptr(&a), l)); }",
         NULL},
        {"auto f(A &a) { g(a); return make_tensor(make_rmem_ptr<T>(&a), l); }", NULL, NULL},
        {"auto f() { auto &a = g(); return make_tensor(make_rmem_ptr<T>(&a), l); }", NULL, NULL},
        {"void f() { A a; g(make_tensor(make_rmem_ptr<T>(&a), l)); }", NULL, NULL},
    };
    expect(examples, ADA_COUNT(examples));
}

static void an_unroll_that_clang_refuses_goes(void **state) {
    (void)state;
    static const example examples[] = {
        {"#pragma unroll\nint x;", "#pragma \nint x;", NULL},
        {"#pragma unroll\nf(x);", "#pragma \nf(x);", NULL},
        {"#pragma unroll 0\nfor (;;);", "#pragma \nfor (;;);", NULL},
        {"#pragma unroll -1\nfor (;;);", "#pragma \nfor (;;);", NULL},
        {"#pragma unroll\n#pragma unroll 2\nfor (;;);", "#pragma \n#pragma unroll 2\nfor (;;);",
         NULL},
        {"#pragma unroll N / 2\nfor (;;);", "#pragma unroll (( N / 2) ?: 1)\nfor (;;);", NULL},
        {"#pragma unroll 4\nwhile (x);\n#pragma unroll\nEACH(i, n) {}", NULL, NULL},
        {"int unroll = 0;", NULL, NULL},
    };
    expect(examples, ADA_COUNT(examples));
}

static void shared_memory_runs_no_constructor(void **state) {
    (void)state;
    static const example examples[] = {
        {"__shared__ T t[2][3];", "__shared__ static T t[2][3]" UNINITIALISED ";", NULL},
        {"struct S { int a = 0; }; __shared__ S s;",
         "struct S { int a = 0; }; __shared__ static S s_as_array[1]" UNINITIALISED
         "; static constexpr auto &s = s_as_array[0];",
         NULL},
        {"__shared__ alignas(8) T t[2];", " alignas(8) static __shared__ T t[2]" UNINITIALISED ";",
         NULL},
        {"extern __shared__ int s[4];", "extern __shared__ int s[];", NULL},
        {"__device__ __shared__ int s[4];", " __shared__ int s[4];", NULL},
        {"struct S { int a; }; __shared__ S s; __shared__ T *p[2]; __shared__ float4 v[2];", NULL,
         NULL},
    };
    expect(examples, ADA_COUNT(examples));
}

static void a_lambda_captures_a_reference_to_a_binding(void **state) {
    (void)state;
    static const example examples[] = {
        {"auto [a, b] = p; f([&] { return a; }, b);",
         "auto [a_bound, b] = p; auto &a = a_bound; f([&] { return a; }, b);", NULL},
        {"auto [a, b] = p; f(x[a], [](S s) { return s.b; });", NULL, NULL},
    };
    expect(examples, ADA_COUNT(examples));
}

#define KERNEL(body) "__global__ void k(int n) {\n" body "}"

static void a_barrier_after_a_return_is_named(void **state) {
    (void)state;
    static const example examples[] = {
        {KERNEL("if (threadIdx.x >= n) return;\n__syncthreads();"), NULL, "barrier-after-return@3"},
        {KERNEL("int i = threadIdx.x, j = n; int m = i / 2;\nif (j) { if (m) { return; } }\n"
                "block.sync();"),
         NULL, "barrier-after-return@4"},
        {KERNEL("for (;;) { __syncthreads();\nif (threadIdx.y) return; }"), NULL,
         "barrier-after-return@2"},
        {"__device__ int own() { return threadIdx.x; } __device__ void sum() { __syncthreads(); "
         "}\n" KERNEL("if (own()) return;\nsum();"),
         NULL, "barrier-after-return@4"},
        {KERNEL("if (blockIdx.x >= n) return;\n__syncthreads();"), NULL, NULL},
        {KERNEL("__syncthreads(); if (threadIdx.x) return;\n__syncwarp(); tile.sync();"), NULL,
         NULL},
        {KERNEL("if (n) { if (threadIdx.x) return; } else __syncthreads();"), NULL, NULL},
        {KERNEL("f([] { if (threadIdx.x) return; }); __syncthreads();"), NULL, NULL},
    };
    expect(examples, ADA_COUNT(examples));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(launches_get_their_chevrons_closed_up),
        cmocka_unit_test(attributes_go_before_cudas_words),
        cmocka_unit_test(a_returned_view_of_a_local_becomes_a_copy),
        cmocka_unit_test(an_unroll_that_clang_refuses_goes),
        cmocka_unit_test(shared_memory_runs_no_constructor),
        cmocka_unit_test(a_lambda_captures_a_reference_to_a_binding),
        cmocka_unit_test(a_barrier_after_a_return_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
