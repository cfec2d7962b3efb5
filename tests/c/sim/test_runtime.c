/* Runs with two devices of 1 MiB. */
#include "testing.h"

#include <musa_runtime_api.h>

#include <sys/wait.h>
#include <unistd.h>

#define OK(call) assert_int_equal(call, musaSuccess)

enum { CAPACITY = 1U << 20U };

static void each_device_has_a_capacity_of_its_own(void **state) {
    (void)state;
    void *first = NULL;
    void *second = NULL;
    OK(musaMalloc(&first, CAPACITY));
    assert_int_equal(musaMalloc(&second, 1), musaErrorMemoryAllocation);
    assert_int_equal(musaPeekAtLastError(), musaErrorMemoryAllocation);
    assert_int_equal(musaGetLastError(), musaErrorMemoryAllocation);
    OK(musaGetLastError());
    OK(musaSetDevice(1));
    OK(musaMalloc(&second, 1));
    OK(musaFree(first));
    assert_int_equal(musaFree(first), musaErrorInvalidValue);
    OK(musaFree(second));
    OK(musaSetDevice(0));
    size_t free_bytes = 0;
    size_t total = 0;
    OK(musaMemGetInfo(&free_bytes, &total));
    assert_true(free_bytes == CAPACITY && total == CAPACITY);
    assert_int_equal(musaSetDevice(2), musaErrorInvalidDevice);
}

static void copies_check_their_direction_and_bounds(void **state) {
    (void)state;
    char host[9] = "abcdefgh";
    char *device = NULL;
    OK(musaMalloc((void **)&device, 8));
    OK(musaMemcpy(device, host, 8, musaMemcpyHostToDevice));
    OK(musaMemset(device + 6, '-', 2));
    OK(musaMemcpy(host, device, 8, musaMemcpyDefault));
    assert_string_equal(host, "abcdef--");
    assert_int_equal(musaMemcpy(device, host, 9, musaMemcpyHostToDevice), musaErrorInvalidValue);
    assert_int_equal(musaMemcpy(device, host, 8, musaMemcpyDeviceToHost), musaErrorInvalidValue);
    assert_int_equal(musaMemset(host, 0, 1), musaErrorInvalidValue);
    OK(musaFree(device));
}

static void registered_memory_is_known_until_it_is_unregistered(void **state) {
    (void)state;
    char host[64];
    musaPointerAttributes attributes;
    OK(musaHostRegister(host, sizeof host, 0));
    assert_int_equal(musaHostRegister(host + 8, 8, 0), musaErrorHostMemoryAlreadyRegistered);
    OK(musaPointerGetAttributes(&attributes, host + 63));
    assert_int_equal(attributes.type, musaMemoryTypeHost);
    assert_int_equal(musaFreeHost(host), musaErrorInvalidValue);
    OK(musaHostUnregister(host));
    assert_int_equal(musaHostUnregister(host), musaErrorHostMemoryNotRegistered);
    OK(musaPointerGetAttributes(&attributes, host));
    assert_int_equal(attributes.type, musaMemoryTypeUnregistered);
}

static void a_destroyed_handle_is_an_error(void **state) {
    (void)state;
    musaStream_t stream = NULL;
    musaEvent_t event = NULL;
    float milliseconds = -1;
    OK(musaStreamCreate(&stream));
    OK(musaEventCreate(&event));
    assert_int_equal(musaEventElapsedTime(&milliseconds, event, event),
                     musaErrorInvalidResourceHandle);
    OK(musaEventRecord(event, stream));
    OK(musaEventElapsedTime(&milliseconds, event, event));
    assert_true(milliseconds == 0);
    OK(musaStreamDestroy(stream));
    assert_int_equal(musaEventRecord(event, stream), musaErrorInvalidResourceHandle);
    OK(musaEventDestroy(event));
    assert_int_equal(musaEventQuery(event), musaErrorInvalidResourceHandle);
    assert_string_equal(musaGetErrorName(musaGetLastError()), "musaErrorInvalidResourceHandle");
}

static void a_forked_child_has_no_device(void **state) {
    (void)state;
    OK(musaDeviceSynchronize());
    pid_t child = fork();
    if (child == 0) {
        _exit(musaDeviceSynchronize());
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(WEXITSTATUS(status), musaErrorInitializationError);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_device_has_a_capacity_of_its_own),
        cmocka_unit_test(copies_check_their_direction_and_bounds),
        cmocka_unit_test(registered_memory_is_known_until_it_is_unregistered),
        cmocka_unit_test(a_destroyed_handle_is_an_error),
        cmocka_unit_test(a_forked_child_has_no_device),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
