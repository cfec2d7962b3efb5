/* What stands between <<< and >>>, with the thread's own stream in the place of stream 0. */
#define __torchada_launch(...) __torchada_choose(__VA_ARGS__, 4, 3, 2, 1, 0)(__VA_ARGS__)
#define __torchada_choose(a, b, c, d, count, ...) __torchada_launch_##count
#define __torchada_launch_2(blocks, threads) blocks, threads, 0, musaStreamPerThread
#define __torchada_launch_3(blocks, threads, bytes) blocks, threads, bytes, musaStreamPerThread
#define __torchada_launch_4(blocks, threads, bytes, stream) \
    blocks, threads, bytes,                                 \
        [](musaStream_t __t_s) { return __t_s ? __t_s : musaStreamPerThread; }(stream)
