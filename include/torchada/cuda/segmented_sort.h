/* CUDA 12 comes with CUB 2, and MUSA with 1.12, which sorts segments by their digits alone. That
 * sort is stable, and takes every type of key that the newer one does. */
#ifndef TORCHADA_CUDA_SEGMENTED_SORT_H
#define TORCHADA_CUDA_SEGMENTED_SORT_H

#include <cub/device/device_segmented_radix_sort.cuh>

#define TORCHADA_SORT_KEYS(name, older)                                                            \
    template <class Key, class Begins, class Ends>                                                 \
    static musaError_t name(void *room, size_t &bytes, const Key *keys, Key *sorted, int count,    \
                            int segments, Begins begins, Ends ends, musaStream_t stream = 0) {     \
        return DeviceSegmentedRadixSort::older(room, bytes, keys, sorted, count, segments, begins, \
                                               ends, 0, 8 * sizeof(Key), stream);                  \
    }                                                                                              \
    template <class Key, class Begins, class Ends>                                                 \
    static musaError_t name(void *room, size_t &bytes, DoubleBuffer<Key> &keys, int count,         \
                            int segments, Begins begins, Ends ends, musaStream_t stream = 0) {     \
        return DeviceSegmentedRadixSort::older(room, bytes, keys, count, segments, begins, ends,   \
                                               0, 8 * sizeof(Key), stream);                        \
    }

#define TORCHADA_SORT_PAIRS(name, older)                                                           \
    template <class Key, class Value, class Begins, class Ends>                                    \
    static musaError_t name(void *room, size_t &bytes, const Key *keys, Key *sorted,               \
                            const Value *values, Value *moved, int count, int segments,            \
                            Begins begins, Ends ends, musaStream_t stream = 0) {                   \
        return DeviceSegmentedRadixSort::older(room, bytes, keys, sorted, values, moved, count,    \
                                               segments, begins, ends, 0, 8 * sizeof(Key),         \
                                               stream);                                            \
    }                                                                                              \
    template <class Key, class Value, class Begins, class Ends>                                    \
    static musaError_t name(void *room, size_t &bytes, DoubleBuffer<Key> &keys,                    \
                            DoubleBuffer<Value> &values, int count, int segments, Begins begins,   \
                            Ends ends, musaStream_t stream = 0) {                                  \
        return DeviceSegmentedRadixSort::older(room, bytes, keys, values, count, segments, begins, \
                                               ends, 0, 8 * sizeof(Key), stream);                  \
    }

namespace cub {
struct DeviceSegmentedSort {
    TORCHADA_SORT_KEYS(SortKeys, SortKeys)
    TORCHADA_SORT_KEYS(StableSortKeys, SortKeys)
    TORCHADA_SORT_KEYS(SortKeysDescending, SortKeysDescending)
    TORCHADA_SORT_KEYS(StableSortKeysDescending, SortKeysDescending)
    TORCHADA_SORT_PAIRS(SortPairs, SortPairs)
    TORCHADA_SORT_PAIRS(StableSortPairs, SortPairs)
    TORCHADA_SORT_PAIRS(SortPairsDescending, SortPairsDescending)
    TORCHADA_SORT_PAIRS(StableSortPairsDescending, SortPairsDescending)
};
} // namespace cub

#endif
