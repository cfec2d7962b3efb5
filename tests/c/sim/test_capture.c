/* Commands, captures and handles. */
#include "testing.h"

#include <sim/command.h>

#include <pthread.h>
#include <string.h>

#define OK(call) assert_int_equal(call, musaSuccess)

typedef struct {
    int runs, releases;
} tally;

static musaError_t count_run(void *work) {
    ((tally *)work)->runs++;
    return musaSuccess;
}

static void count_release(void *work) {
    ((tally *)work)->releases++;
}

static musaError_t submit(musaStream_t stream, unsigned flags, tally *work) {
    const ada_sim_command command = {ADA_SIM_OPERATOR, flags,         "probe",
                                     count_run,        count_release, work};
    return ada_sim_command_submit(stream, &command);
}

static musaStream_t new_stream(unsigned flags) {
    musaStream_t stream = NULL;
    OK(musaStreamCreateWithFlags(&stream, flags));
    return stream;
}

static musaStream_t capturing(musaStreamCaptureMode mode) {
    musaStream_t stream = new_stream(musaStreamNonBlocking);
    OK(musaStreamBeginCapture(stream, mode));
    return stream;
}

static musaError_t end(musaStream_t stream) {
    musaGraph_t graph = NULL;
    musaError_t error = musaStreamEndCapture(stream, &graph);
    OK(error ? musaSuccess : musaGraphDestroy(graph));
    OK(musaStreamDestroy(stream));
    return error;
}

static void order(musaStream_t later, musaStream_t earlier) {
    musaEvent_t event = NULL;
    OK(musaEventCreate(&event));
    OK(musaEventRecord(event, earlier));
    OK(musaStreamWaitEvent(later, event, 0));
    OK(musaEventDestroy(event));
}

static void a_captured_command_runs_at_each_launch_and_not_before(void **state) {
    (void)state;
    tally work = {0};
    musaGraph_t graph = NULL;
    musaGraphExec_t executable = NULL;
    musaStream_t stream = capturing(musaStreamCaptureModeGlobal);
    const uint64_t before = ada_sim_command_count(ADA_SIM_OPERATOR);
    OK(submit(stream, 0, &work));
    OK(musaStreamEndCapture(stream, &graph));
    OK(musaGraphInstantiate(&executable, graph, NULL, NULL, 0));
    OK(musaGraphDestroy(graph));
    assert_int_equal(work.runs, 0);
    OK(musaGraphLaunch(executable, stream));
    OK(musaGraphLaunch(executable, NULL));
    assert_true(work.runs == 2 && work.releases == 0);
    assert_int_equal(ada_sim_command_count(ADA_SIM_OPERATOR), before + 2);
    OK(musaGraphExecDestroy(executable));
    assert_int_equal(work.releases, 1);
    OK(musaStreamDestroy(stream));
}

static void what_cannot_be_captured_fails_the_capture_with_its_name(void **state) {
    (void)state;
    tally work = {0};
    musaStream_t stream = capturing(musaStreamCaptureModeRelaxed);
    assert_int_equal(submit(stream, ADA_SIM_UNCAPTURABLE, &work),
                     musaErrorStreamCaptureUnsupported);
    assert_true(work.runs == 0 && work.releases == 1);
    assert_int_equal(end(stream), musaErrorStreamCaptureInvalidated);
    assert_non_null(strstr(musaGetErrorString(musaGetLastError()), "probe cannot be captured"));
}

static void a_side_stream_must_be_joined_again(void **state) {
    (void)state;
    for (int joined = 0; joined < 2; joined++) {
        tally work = {0};
        musaStream_t origin = capturing(musaStreamCaptureModeGlobal);
        musaStream_t side = new_stream(musaStreamNonBlocking);
        order(side, origin);
        OK(submit(side, 0, &work));
        if (joined) {
            order(origin, side);
        }
        OK(musaStreamDestroy(side));
        assert_int_equal(end(origin), joined ? musaSuccess : musaErrorStreamCaptureUnjoined);
        assert_true(work.runs == 0 && work.releases == 1);
    }
}

static void a_stream_that_is_destroyed_takes_its_capture_with_it(void **state) {
    (void)state;
    tally captured = {0};
    tally later = {0};
    musaStream_t origin = capturing(musaStreamCaptureModeGlobal);
    musaStream_t side = new_stream(musaStreamNonBlocking);
    order(side, origin);
    OK(submit(origin, 0, &captured));
    OK(musaStreamDestroy(origin));
    assert_int_equal(captured.releases, 1);
    musaStream_t fresh = new_stream(musaStreamNonBlocking);
    OK(submit(fresh, 0, &later));
    OK(submit(side, 0, &later));
    assert_int_equal(later.runs, 2);
    OK(musaDeviceSynchronize());
    OK(musaStreamDestroy(fresh));
    OK(musaStreamDestroy(side));
}

static void a_handle_is_never_given_out_again(void **state) {
    (void)state;
    musaStream_t first = new_stream(musaStreamDefault);
    OK(musaStreamDestroy(first));
    for (int i = 0; i < 100; i++) {
        musaStream_t next = new_stream(musaStreamDefault);
        assert_int_equal(musaStreamQuery(first), musaErrorInvalidResourceHandle);
        assert_int_equal(musaEventQuery((musaEvent_t)next), musaErrorInvalidResourceHandle);
        OK(musaStreamDestroy(next));
    }
}

typedef struct {
    musaStreamCaptureMode own_mode;
    musaStream_t to_end; /* or NULL, to wait for a stream of its own */
    musaError_t result;
} errand;

static void *run_errand(void *argument) {
    errand *self = argument;
    musaGraph_t graph = NULL;
    musaThreadExchangeStreamCaptureMode(&self->own_mode);
    self->result = self->to_end ? musaStreamEndCapture(self->to_end, &graph)
                                : musaStreamSynchronize(musaStreamPerThread);
    musaThreadExchangeStreamCaptureMode(&self->own_mode);
    musaGraphDestroy(graph);
    return NULL;
}

static musaError_t on_another_thread(errand self) {
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, run_errand, &self), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    return self.result;
}

static void the_mode_says_which_threads_may_wait_during_a_capture(void **state) {
    (void)state;
    enum { GLOBAL, LOCAL, RELAXED };
    const struct {
        int capture, waiter;
        bool same_thread, allowed;
    } cases[] = {
        {GLOBAL, GLOBAL, true, false}, {GLOBAL, GLOBAL, false, false}, {GLOBAL, LOCAL, false, true},
        {GLOBAL, RELAXED, true, true}, {LOCAL, GLOBAL, true, false},   {LOCAL, GLOBAL, false, true},
        {RELAXED, GLOBAL, true, true},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        musaStream_t stream = capturing((musaStreamCaptureMode)cases[i].capture);
        errand wait = {.own_mode = (musaStreamCaptureMode)cases[i].waiter};
        if (cases[i].same_thread) {
            run_errand(&wait);
        } else {
            wait.result = on_another_thread(wait);
        }
        assert_int_equal(wait.result == musaSuccess, cases[i].allowed);
        assert_int_equal(end(stream) == musaSuccess, cases[i].allowed);
    }
}

static void only_a_relaxed_capture_may_end_on_another_thread(void **state) {
    (void)state;
    musaStream_t stream = capturing(musaStreamCaptureModeThreadLocal);
    assert_int_equal(on_another_thread((errand){.to_end = stream}),
                     musaErrorStreamCaptureWrongThread);
    OK(musaStreamBeginCapture(stream, musaStreamCaptureModeRelaxed));
    OK(on_another_thread((errand){.to_end = stream}));
    OK(musaStreamDestroy(stream));
}

static void the_default_stream_cannot_work_beside_a_blocking_capture(void **state) {
    (void)state;
    tally work = {0};
    musaStream_t stream = new_stream(musaStreamDefault);
    OK(musaStreamBeginCapture(stream, musaStreamCaptureModeRelaxed));
    assert_int_equal(submit(NULL, 0, &work), musaErrorStreamCaptureImplicit);
    assert_int_equal(end(stream), musaErrorStreamCaptureInvalidated);
    assert_true(work.runs == 0 && work.releases == 1);
}

static void a_command_that_is_put_off_runs_before_anything_that_follows_it(void **state) {
    (void)state;
    tally work = {0};
    musaStream_t stream = new_stream(musaStreamNonBlocking);
    OK(submit(stream, ADA_SIM_PUT_OFF, &work));
    OK(musaStreamSynchronize(NULL));
    assert_int_equal(work.runs, 0);
    order(NULL, stream);
    assert_int_equal(work.runs, 1);
    OK(submit(stream, ADA_SIM_PUT_OFF, &work));
    OK(musaStreamDestroy(stream));
    OK(musaDeviceSynchronize());
    assert_true(work.runs == 2 && work.releases == 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_captured_command_runs_at_each_launch_and_not_before),
        cmocka_unit_test(what_cannot_be_captured_fails_the_capture_with_its_name),
        cmocka_unit_test(a_side_stream_must_be_joined_again),
        cmocka_unit_test(a_stream_that_is_destroyed_takes_its_capture_with_it),
        cmocka_unit_test(a_handle_is_never_given_out_again),
        cmocka_unit_test(the_mode_says_which_threads_may_wait_during_a_capture),
        cmocka_unit_test(only_a_relaxed_capture_may_end_on_another_thread),
        cmocka_unit_test(the_default_stream_cannot_work_beside_a_blocking_capture),
        cmocka_unit_test(a_command_that_is_put_off_runs_before_anything_that_follows_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
