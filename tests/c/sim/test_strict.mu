// The strict checks of compiled kernels.
#include "card.hpp"

#include <algorithm>

template <class Function> __global__ void apply(Function function) {
    function(static_cast<int>(threadIdx.x));
}

__global__ void fill(int *items, int first, int step) {
    items[first + step * threadIdx.x] = 7;
}

__global__ void sum(const int *items, int *total) {
    atomicAdd(total, items[threadIdx.x]);
}

template <class Action> static void expect_report(const char *text, Action action) {
    const std::string said = messages_of(action);
    assert_int_not_equal(musaDeviceSynchronize(), musaSuccess);
    OK(musaDeviceReset());
    if (said.find(text) == said.npos) {
        fail_msg("expected '%s' in: %s", text, said.c_str());
    }
}

struct Stream {
    musaStream_t handle = nullptr;
    Stream() {
        OK(musaDeviceSynchronize());
        OK(musaStreamCreateWithFlags(&handle, musaStreamNonBlocking));
    }
    ~Stream() {
        musaStreamDestroy(handle);
    }
    operator musaStream_t() const {
        return handle;
    }
    void follow(musaStream_t other) const {
        musaEvent_t event;
        OK(musaEventCreate(&event));
        OK(musaEventRecord(event, other));
        OK(musaStreamWaitEvent(handle, event));
        OK(musaEventDestroy(event));
    }
};

static void a_race_names_both_kernels(void **) {
    Array<int> items(8), total(1);
    const Stream a, b;
    fill<<<1, 8, 0, a>>>(items, 0, 1);
    expect_report("kernel sum on stream 2 of device 0 reads what kernel fill on stream 1 of "
                  "device 0 writes, and nothing orders the two: byte 0 of 32 bytes",
                  [&] { sum<<<1, 8, 0, b>>>(items, total); });
    fill<<<1, 8, 0, a>>>(items, 0, 1);
    b.follow(a);
    sum<<<1, 8, 0, b>>>(items, total);
    OK(musaDeviceSynchronize());
}

static void streams_may_share_an_array_whose_items_they_do_not(void **) {
    Array<int> items(64);
    const Stream a, b;
    fill<<<1, 32, 0, a>>>(items, 0, 2);
    fill<<<1, 32, 0, b>>>(items, 1, 2);
    OK(musaGetLastError());
    expect_report("byte 40 of 256", [&] { fill<<<1, 3, 0, b>>>(items, 1, 9); });
}

static void the_branches_of_a_graph_race_at_its_launch(void **) {
    for (const bool ordered : {true, false}) {
        Array<int> items(8), total(1);
        const Stream origin, side;
        musaGraph_t graph;
        musaGraphExec_t executable;
        OK(musaStreamBeginCapture(origin, musaStreamCaptureModeGlobal));
        side.follow(origin);
        fill<<<1, 8, 0, origin>>>(items, 0, 1);
        if (ordered) {
            side.follow(origin);
        }
        sum<<<1, 8, 0, side>>>(items, total);
        origin.follow(side);
        OK(musaStreamEndCapture(origin, &graph));
        OK(musaGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
        if (ordered) {
            OK(musaGraphLaunch(executable, origin));
            OK(musaGraphLaunch(executable, nullptr));
            assert_int_equal(total.at(0), 112);
        } else {
            expect_report("kernel sum on branch 1 of a graph",
                          [&] { musaGraphLaunch(executable, origin); });
        }
        OK(musaGraphExecDestroy(executable));
        OK(musaGraphDestroy(graph));
    }
}

__device__ __noinline__ int item_at(const int *items, int index) {
    return items[index];
}

static void a_kernel_must_stay_inside_its_allocations(void **) {
    Array<int> array(5);
    int *items = array;
    expect_report("thread (5,0,0) of block (0,0,0) of kernel fill writes 4 bytes at byte 20 of 20",
                  [&] { fill<<<1, 8>>>(items, 0, 1); });
    expect_report("reads 4 bytes at byte -4 of 20",
                  [&] { apply<<<1, 1>>>([=](int t) { *items = item_at(items, t - 1); }); });
    expect_report("writes 21 bytes",
                  [&] { apply<<<1, 1>>>([=](int t) { memset(items, 0, 21 + t); }); });
    expect_report("byte 16 of 16 bytes of dynamic shared memory", [&] {
        apply<<<1, 5, 16>>>([](int t) {
            extern __shared__ int room[];
            room[t] = 1;
        });
    });
    OK(musaMalloc(&items, 4));
    OK(musaFree(items));
    expect_report("in no allocation", [&] { fill<<<1, 1>>>(items, 0, 1); });
}

static int host_items[4];

static void a_kernel_must_leave_host_memory_alone(void **) {
    int on_stack[4];
    int *on_heap = new int[4];
    for (int *items : {on_stack, on_heap, host_items}) {
        expect_report("which is host memory", [&] { fill<<<1, 4>>>(items, 0, 1); });
    }
    delete[] on_heap;
}

static __constant__ int table[4];
static __device__ int results[4];

static void a_kernel_may_use_its_variables_its_heap_and_pinned_memory(void **) {
    const int values[] = {1, 2, 3, 4};
    int *pinned;
    OK(musaMallocHost(&pinned, sizeof values));
    OK(musaMemcpyToSymbol(table, values, sizeof values));
    apply<<<1, 4>>>([=](int t) {
        __shared__ int passed[4];
        int own[3] = {t, 9, 5};
        int *volatile heap = new int(table[t]);
        passed[t] = *heap;
        delete heap;
        __syncthreads();
        std::sort(own, own + 3);
        pinned[t] = results[t] = passed[3 - t] * own[2] + values[t];
    });
    int copied[4];
    OK(musaMemcpyFromSymbol(copied, results, sizeof copied));
    assert_true(copied[0] == 37 && copied[3] == 13 && pinned[3] == 13);
    OK(musaFreeHost(pinned));
}

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(a_race_names_both_kernels),
        cmocka_unit_test(streams_may_share_an_array_whose_items_they_do_not),
        cmocka_unit_test(the_branches_of_a_graph_race_at_its_launch),
        cmocka_unit_test(a_kernel_must_stay_inside_its_allocations),
        cmocka_unit_test(a_kernel_must_leave_host_memory_alone),
        cmocka_unit_test(a_kernel_may_use_its_variables_its_heap_and_pinned_memory),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
