// CUB's reductions and scans for the whole device.
#pragma once

#include <sim/cub/device.hpp>

namespace ada_sim {

// In a tree, so that a long sum of floats loses as little as on a card. The range is not empty.
template <class T, class Input, class Operation>
__device__ T fold_range(Input input, ptrdiff_t begin, ptrdiff_t end, Operation &operation) {
    if (end - begin > 16) {
        const ptrdiff_t middle = begin + (end - begin) / 2;
        const T earlier = fold_range<T>(input, begin, middle, operation);
        return operation(earlier, fold_range<T>(input, middle, end, operation));
    }
    T total = T(input[begin]);
    while (++begin < end) {
        total = operation(total, T(input[begin]));
    }
    return total;
}

} // namespace ada_sim

namespace cub {

struct DeviceSegmentedReduce {
    template <class Input, class Output, class Begins, class Ends, class Operation, class Start>
    static musaError_t Reduce(ADA_SIM_CUB_STORAGE, Input input, Output output, int segments,
                              Begins begins, Ends ends, Operation operation, Start start,
                              ADA_SIM_CUB_STREAM) {
        using T = ada_sim::ResultOf<Input, Output>;
        return ada_sim::run_algorithm(storage, bytes, 0, stream, [=]() mutable {
            for (int i = 0; i < segments; i++) {
                const ptrdiff_t begin = begins[i], end = ends[i];
                output[i] = begin < end
                                ? T(operation(T(start),
                                              ada_sim::fold_range<T>(input, begin, end, operation)))
                                : T(start);
            }
        });
    }

#define ADA_SIM_CUB_REDUCTION(name, start)                                                       \
    template <class Input, class Output, class Begins, class Ends>                               \
    static musaError_t name(ADA_SIM_CUB_STORAGE, Input input, Output output, int segments,       \
                            Begins begins, Ends ends, ADA_SIM_CUB_STREAM) {                      \
        return Reduce(storage, bytes, input, output, segments, begins, ends, cub::name(), start, \
                      stream);                                                                   \
    }
    ADA_SIM_CUB_REDUCTION(Sum, (ada_sim::ResultOf<Input, Output>()))
    ADA_SIM_CUB_REDUCTION(Min, (std::numeric_limits<ada_sim::ValueOf<Input>>::max)())
    ADA_SIM_CUB_REDUCTION(Max, std::numeric_limits<ada_sim::ValueOf<Input>>::lowest())
#undef ADA_SIM_CUB_REDUCTION
};

struct DeviceReduce {
    template <class Input, class Output, class Operation, class Start>
    static musaError_t Reduce(ADA_SIM_CUB_STORAGE, Input input, Output output, int count,
                              Operation operation, Start start, ADA_SIM_CUB_STREAM) {
        return DeviceSegmentedReduce::Reduce(storage, bytes, input, output, 1, Bound(0),
                                             Bound(count), operation, start, stream);
    }

#define ADA_SIM_CUB_REDUCTION(name)                                                     \
    template <class Input, class Output>                                                \
    static musaError_t name(ADA_SIM_CUB_STORAGE, Input input, Output output, int count, \
                            ADA_SIM_CUB_STREAM) {                                       \
        return DeviceSegmentedReduce::name(storage, bytes, input, output, 1, Bound(0),  \
                                           Bound(count), stream);                       \
    }
// Of no items, the index is 1.
#define ADA_SIM_CUB_SEARCH(name, limit)                                                          \
    template <class Input, class Output>                                                         \
    static musaError_t name(ADA_SIM_CUB_STORAGE, Input input, Output output, int count,          \
                            ADA_SIM_CUB_STREAM) {                                                \
        using Indexed = ArgIndexInputIterator<Input, int>;                                       \
        using Pair = typename Indexed::value_type;                                               \
        return ada_sim::run_algorithm(storage, bytes, 0, stream, [=] {                           \
            cub::name choose;                                                                    \
            *output = count > 0 ? ada_sim::fold_range<Pair>(Indexed(input), 0, count, choose)    \
                                : Pair(1, (std::numeric_limits<typename Pair::Value>::limit)()); \
        });                                                                                      \
    }
    ADA_SIM_CUB_REDUCTION(Sum)
    ADA_SIM_CUB_REDUCTION(Min)
    ADA_SIM_CUB_REDUCTION(Max)
    ADA_SIM_CUB_SEARCH(ArgMin, max)
    ADA_SIM_CUB_SEARCH(ArgMax, lowest)
#undef ADA_SIM_CUB_REDUCTION
#undef ADA_SIM_CUB_SEARCH

    template <class Keys, class Uniques, class Values, class Totals, class Runs, class Operation>
    static musaError_t ReduceByKey(ADA_SIM_CUB_STORAGE, Keys keys, Uniques uniques, Values values,
                                   Totals totals, Runs runs, Operation operation, int count,
                                   ADA_SIM_CUB_STREAM) {
        return ada_sim::run_algorithm(storage, bytes, 0, stream, [=]() mutable {
            int found = 0;
            for (int begin = 0, end = 0; begin < count; begin = end, found++) {
                do {
                    end++;
                } while (end < count && keys[end] == keys[end - 1]);
                uniques[found] = keys[begin];
                totals[found] = ada_sim::fold_range<ada_sim::ResultOf<Values, Totals>>(
                    values, begin, end, operation);
            }
            *runs = found;
        });
    }

private:
    using Bound = ConstantInputIterator<int>;
};

struct DeviceRunLengthEncode {
    template <class Input, class Uniques, class Lengths, class Runs>
    static musaError_t Encode(ADA_SIM_CUB_STORAGE, Input input, Uniques uniques, Lengths lengths,
                              Runs runs, int count, ADA_SIM_CUB_STREAM) {
        return DeviceReduce::ReduceByKey(storage, bytes, input, uniques,
                                         ConstantInputIterator<int>(1), lengths, runs, Sum(), count,
                                         stream);
    }
};

struct DeviceScan {
    template <class Input, class Output, class Operation>
    static musaError_t InclusiveScan(ADA_SIM_CUB_STORAGE, Input input, Output output,
                                     Operation operation, int count, ADA_SIM_CUB_STREAM) {
        using T = ada_sim::ResultOf<Input, Output>;
        return ada_sim::run_algorithm(storage, bytes, 0, stream, [=]() mutable {
            T total = count > 0 ? T(input[0]) : T();
            for (int i = 0; i < count; i++) {
                total = i ? T(operation(total, T(input[i]))) : total;
                output[i] = total;
            }
        });
    }
    template <class Input, class Output, class Operation, class Start>
    static musaError_t ExclusiveScan(ADA_SIM_CUB_STORAGE, Input input, Output output,
                                     Operation operation, Start start, int count,
                                     ADA_SIM_CUB_STREAM) {
        using T = ada_sim::ResultOf<Input, Output>;
        return ada_sim::run_algorithm(storage, bytes, 0, stream, [=]() mutable {
            T total = T(start);
            for (int i = 0; i < count; i++) {
                const T own = T(input[i]);
                output[i] = total;
                total = operation(total, own);
            }
        });
    }
    template <class Input, class Output>
    static musaError_t InclusiveSum(ADA_SIM_CUB_STORAGE, Input input, Output output, int count,
                                    ADA_SIM_CUB_STREAM) {
        return InclusiveScan(storage, bytes, input, output, Sum(), count, stream);
    }
    template <class Input, class Output>
    static musaError_t ExclusiveSum(ADA_SIM_CUB_STORAGE, Input input, Output output, int count,
                                    ADA_SIM_CUB_STREAM) {
        return ExclusiveScan(storage, bytes, input, output, Sum(), 0, count, stream);
    }
};

} // namespace cub
