/* Stands before <cub/cub.cuh>, for an SDK whose CUB has no DeviceSegmentedSort. */
#include_next <cub/cub.cuh>

#include <cub/device/device_segmented_sort.cuh>
