// Blocks on several cores, and waits that only a scheduler can get wrong. It runs with four cores.
#include "card.hpp"

#include <cooperative_groups.h>

#include <set>

static const unsigned BLOCKS = 400;

// Works for about so many microseconds.
__device__ void linger(int microseconds) {
    for (const long long end = clock64() + 2000LL * microseconds; clock64() < end;) {
    }
}

// Takes long enough for the helpers to be called.
__global__ void sign(const void **cores, int *sums, unsigned long long *total) {
    __shared__ int own[64];
    extern __shared__ int dynamic[];
    own[threadIdx.x] = dynamic[threadIdx.x] = blockIdx.x;
    if (threadIdx.x == 0) {
        linger(100);
        cores[blockIdx.x] = own; // each core has an arena of its own
    }
    __syncthreads();
    if (threadIdx.x == 0) {
        sums[blockIdx.x] = own[63] + dynamic[63];
        atomicAdd(total, 1ULL << 32 | blockIdx.x);
    }
}

static void blocks_share_out_the_cores_and_keep_their_own_memory(void **) {
    Array<const void *> cores(BLOCKS);
    Array<int> sums(BLOCKS);
    Array<unsigned long long> total(1);
    sign<<<BLOCKS, 64, 64 * sizeof(int)>>>(cores, sums, total);
    std::set<const void *> seen;
    for (unsigned i = 0; i < BLOCKS; i++) {
        assert_int_equal(sums.at(i), 2 * i);
        seen.insert(cores.at(i));
    }
    assert_int_equal(total.at(0), 1ULL * BLOCKS << 32 | BLOCKS * (BLOCKS - 1) / 2);
    const bool repeatable = strcmp(getenv("TORCHADA_SIM_CORES"), "1") == 0;
    assert_true(repeatable ? seen.size() == 1 : seen.size() > 1 && seen.size() <= 4);
}

// The atomics begin only once the kernel has been shared out.
__global__ void count_late(float *sum) {
    if (blockIdx.x < 8 && threadIdx.x == 0) {
        linger(1000);
    }
    for (int i = 0; blockIdx.x >= 8 && i < 10; i++) {
        atomicAdd(sum, 1);
    }
}

static void atomics_lose_no_update_between_cores(void **) {
    Array<float> sum(1);
    count_late<<<BLOCKS + 8, 256>>>(sum);
    assert_int_equal(sum.at(0), BLOCKS * 2560);
}

__global__ void spin_for_a_later_warp(int *out, bool sleeps) {
    volatile __shared__ int flag;
    if (threadIdx.x == 63) {
        flag = 7;
    }
    while (threadIdx.x < 32 && flag != 7) {
        sleeps ? __nanosleep(10) : __syncwarp();
    }
    if (threadIdx.x == 0) {
        *out += flag;
    }
}

static void a_warp_that_spins_with_a_wait_lets_the_others_run(void **) {
    Array<int> out(1);
    spin_for_a_later_warp<<<1, 64>>>(out, false);
    spin_for_a_later_warp<<<1, 64>>>(out, true);
    assert_int_equal(out.at(0), 14);
}

// In each run of `length` blocks, the last goes first. The first run begins at block `start`.
__global__ void wait_for_later_blocks(int *locks, int *order, unsigned start, unsigned length) {
    __shared__ unsigned own;
    const unsigned number = blockIdx.x + gridDim.x * blockIdx.y;
    volatile int *lock = locks + (number - start) / length;
    if (threadIdx.x == 0) {
        own = number;
        linger(20);
        const int turn = length - 1 - (number - start) % length;
        while (number >= start && *lock != turn) {
        }
    }
    __syncthreads();
    if (threadIdx.x == 1 && number >= start) {
        order[own] = *lock;
        atomicAdd(const_cast<int *>(lock), 1);
    }
}

static void a_block_that_spins_lets_later_ones_run(void **) {
    for (const unsigned start : {0U, 60U}) {
        Array<int> locks(20), order(120);
        wait_for_later_blocks<<<dim3(40, 3), 40>>>(locks, order, start, 6);
        for (unsigned i = start; i < 120; i++) {
            assert_int_equal(order.at(i), 5 - i % 6);
        }
    }
}

template <class Launch>
static void expect_fault(musaError_t error, const char *text, Launch launch) {
    const std::string printed = messages_of(launch);
    assert_int_equal(musaDeviceSynchronize(), error);
    assert_non_null(strstr(printed.c_str(), text));
    assert_int_equal(printed.find("error:"), printed.rfind("error:"));
    OK(musaDeviceReset());
}

__global__ void insist(unsigned first_bad_block) {
    linger(100);
    assert(blockIdx.x < first_bad_block);
}

static void a_failed_assertion_ends_the_kernel_and_is_told_once(void **) {
    expect_fault(musaErrorAssert,
                 "failed the assertion `blockIdx.x < first_bad_block` in kernel insist",
                 [] { insist<<<BLOCKS, 1>>>(100); });
}

__global__ void wait_for_the_grid(unsigned absent) {
    if (blockIdx.x != absent) {
        cooperative_groups::this_grid().sync();
    }
}

static void a_grid_that_cannot_meet_is_a_fault(void **) {
    expect_fault(musaErrorLaunchFailure, "not launched as cooperative",
                 [] { wait_for_the_grid<<<2, 2>>>(9); });
    for (unsigned absent = 0; absent < 3; absent++) {
        expect_fault(musaErrorLaunchTimeout, "waits for the grid: deadlock", [&] {
            void *arguments[] = {&absent};
            musaLaunchCooperativeKernel(wait_for_the_grid, 3, 40, arguments);
        });
    }
}

static void not_a_kernel() {}

static void only_a_kernel_is_launched_by_its_address(void **) {
    assert_int_equal(musaLaunchKernel(not_a_kernel, 1, 1, nullptr), musaErrorInvalidDeviceFunction);
    assert_int_equal(musaLaunchKernel(insist, 1, 1, nullptr), musaErrorInvalidValue);
    musaGetLastError();
}

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(blocks_share_out_the_cores_and_keep_their_own_memory),
        cmocka_unit_test(atomics_lose_no_update_between_cores),
        cmocka_unit_test(a_warp_that_spins_with_a_wait_lets_the_others_run),
        cmocka_unit_test(a_block_that_spins_lets_later_ones_run),
        cmocka_unit_test(a_failed_assertion_ends_the_kernel_and_is_told_once),
        cmocka_unit_test(a_grid_that_cannot_meet_is_a_fault),
        cmocka_unit_test(only_a_kernel_is_launched_by_its_address),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
