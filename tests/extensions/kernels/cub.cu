// CUB's algorithms for a warp, a block and the device.
#include "check.cuh"

#include <cub/cub.cuh>

#define USING(...)                      \
    using Algorithm = cub::__VA_ARGS__; \
    __shared__ Algorithm::TempStorage storage[8]

struct Larger {
    __device__ int operator()(int a, int b) const {
        return a < b ? b : a;
    }
};

// The order of its operands shows.
struct Later {
    __device__ int operator()(int, int b) const {
        return b;
    }
};

struct Running {
    int total;
    __device__ int operator()(int block) {
        total += block;
        return total - block;
    }
};

void warps() {
    EXPECT(64, t % 32 ? 0 : t * 32 + 496, USING(WarpReduce<int>);
           const int sum = Algorithm(storage[t / 32]).Sum(t); return t % 32 ? 0 : sum);
    EXPECT(32, t % 8 ? 0 : t + 4, USING(WarpReduce<int, 8>);
           const int most = Algorithm(storage[t / 8]).Reduce(t, Larger(), 5);
           return t % 8 ? 0 : most);
    EXPECT(64, t % 32 * 3 + 96000, USING(WarpScan<int>); int sum, total;
           Algorithm(storage[t / 32]).ExclusiveSum(3, sum, total); return sum + 1000 * total);
    EXPECT(32, t % 8 < 6 ? t + 2 : t, return cub::ShuffleDown<8>(t, 2, 7, ~0U));
    EXPECT(32, 0xffU << t / 8 * 8, return cub::WarpMask<8>(t / 8));
    EXPECT(32, 0xffffffffU, return cub::WarpMask<32>(1));
}

void blocks() {
    EXPECT(100, t ? 0 : 45, USING(BlockReduce<int, 100>);
           const int sum = Algorithm(*storage).Sum(t, 10); return t ? 0 : sum);
    EXPECT(96, t ? t - 1 : -7, USING(BlockScan<int, 96>); int before;
           Algorithm(*storage).ExclusiveScan(t, before, -7, Later()); return before);
    EXPECT(96, 6 * t + 3 + 576000, USING(BlockScan<int, 96>); int own[] = {1, 2, 3}, total;
           Algorithm(*storage).InclusiveSum(own, own, total); return own[1] + 1000 * total);
    EXPECT(64, 1064 + t, USING(BlockScan<int, 64>); Running running{1000}; int before;
           Algorithm(storage[0]).ExclusiveSum(1, before, running);
           Algorithm(storage[1]).ExclusiveSum(1, before, running); return before);
    EXPECT(64, t + 1000 * (64 + t), USING(BlockExchange<int, 64, 2>);
           int own[] = {2 * t, 2 * t + 1}; Algorithm(*storage).BlockedToStriped(own, own);
           return own[0] + 1000 * own[1]);
    EXPECT(64, t < 32 ? 4 * t + 1 : 4 * t - 126, USING(BlockRadixSort<int, 64, 2, int>);
           int keys[] = {1, -1}, places[] = {2 * t, 2 * t + 1};
           Algorithm(*storage).Sort(keys, places); return places[0] + (t < 32 ? 0 : 2));
}

__global__ void double_a_part(int *items, int valid) {
    using Load = cub::BlockLoad<int, 64, 3, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
    using Store = cub::BlockStore<int, 64, 3, cub::BLOCK_STORE_TRANSPOSE>;
    __shared__ Load::TempStorage load;
    __shared__ Store::TempStorage store;
    int own[3];
    Load(load).Load(items, own, valid, 50);
    own[0] *= 2;
    Store(store).Store(items, own, valid + 2);
}

void loads_and_stores() {
    CHECK(sizeof(cub::BlockScan<float4, 32>::TempStorage) % 16 == 0);
    Array<int> items(table(192, [](int i) { return i; }));
    double_a_part<<<1, 64>>>(items, 101);
    CHECK(items.read() == table(192, [](int i) {
              return i == 101 ? 50 : i == 102 ? 100 : i < 101 && i % 3 == 0 ? 2 * i : i;
          }));
}

#define RUN(algorithm, ...)                                    \
    do {                                                       \
        size_t bytes = 0;                                      \
        OK(cub::algorithm(nullptr, bytes, __VA_ARGS__));       \
        Array<char> storage(bytes);                            \
        OK(cub::algorithm(storage.get(), bytes, __VA_ARGS__)); \
    } while (0)

void the_device() {
    Array<int> in(Ints{3, 3, -1, 7, 7, 0}), out(6), more(6), one(1), bounds(Ints{0, 2, 2, 6});
    RUN(DeviceReduce::Sum, in.get(), one.get(), 6);
    CHECK(one.read() == Ints{19});
    RUN(DeviceReduce::Min, in.get(), one.get(), 0);
    CHECK(one.read() == Ints{INT_MAX});
    Array<cub::KeyValuePair<int, int>> best(1);
    RUN(DeviceReduce::ArgMax, in.get(), best.get(), 6);
    CHECK(best.read()[0].key == 3);
    RUN(DeviceSegmentedReduce::Sum, in.get(), out.get(), 3, bounds.get(), bounds + 1);
    CHECK(out.read() == Ints{6, 0, 13, 0, 0, 0});
    RUN(DeviceScan::ExclusiveSum, in.get(), out.get(), 6);
    CHECK(out.read() == Ints{0, 3, 6, 5, 12, 19});
    RUN(DeviceScan::InclusiveScan, in.get(), out.get(), Larger(), 6);
    CHECK(out.read() == Ints{3, 3, 3, 7, 7, 7});
    RUN(DeviceRunLengthEncode::Encode, in.get(), out.get(), more.get(), one.get(), 6);
    CHECK(one.read() == Ints{4} && more.read() == Ints{2, 1, 2, 1, 0, 0});
    RUN(DeviceSelect::Unique, in.get(), out.get(), one.get(), 6);
    CHECK(one.read() == Ints{4} && out.read() == Ints{3, -1, 7, 0, 7, 7});
    Array<int> flags(Ints{0, 1, 0, 1, 0, 0});
    RUN(DevicePartition::Flagged, in.get(), flags.get(), out.get(), one.get(), 6);
    CHECK(one.read() == Ints{2} && out.read() == Ints{3, 7, 0, 7, -1, 3});
    RUN(DeviceHistogram::HistogramEven, in.get(), more.get(), 4, 0, 6, 6);
    CHECK(more.read() == Ints{1, 2, 0, 1, 0, 0});
}

void sorts() {
    Array<float> keys(std::vector<float>{2.5F, -INFINITY, 0.0F, -3, -0.0F, 2.5F}), sorted(6);
    Array<int> places(Ints{0, 1, 2, 3, 4, 5}), moved(6), out(6), bounds(Ints{0, 2, 2, 6});
    RUN(DeviceRadixSort::SortPairs, keys.get(), sorted.get(), places.get(), moved.get(), 6);
    CHECK(moved.read() == Ints{1, 3, 2, 4, 0, 5});
    RUN(DeviceRadixSort::SortPairsDescending, keys.get(), sorted.get(), places.get(), moved.get(),
        6);
    CHECK(moved.read() == Ints{0, 5, 2, 4, 3, 1});
    RUN(DeviceSegmentedRadixSort::SortPairs, keys.get(), sorted.get(), places.get(), moved.get(), 6,
        3, bounds.get(), bounds + 1);
    CHECK(moved.read() == Ints{1, 0, 3, 2, 4, 5});
    RUN(DeviceSegmentedSort::StableSortPairsDescending, keys.get(), sorted.get(), places.get(),
        moved.get(), 6, 3, bounds.get(), bounds + 1, cudaStream_t());
    CHECK(moved.read() == Ints{0, 1, 5, 2, 4, 3});
    RUN(DeviceSegmentedSort::SortKeys, moved.get(), out.get(), 6, 3, bounds.get(), bounds + 1);
    CHECK(out.read() == Ints{0, 1, 2, 3, 4, 5});
    cub::DoubleBuffer<int> both(places, moved);
    RUN(DeviceRadixSort::SortKeys, both, 6, 0, 1);
    CHECK((both.Current() == moved ? moved : places).read() == Ints{0, 2, 4, 1, 3, 5});
}

int main() {
    warps();
    blocks();
    loads_and_stores();
    the_device();
    sorts();
    return verdict();
}
