/* The simulator's musaInfo: describes the cards. */
#include <musa_runtime_api.h>

#include <stdio.h>

int main(void) {
    int count = 0;
    musaDeviceProp card;
    musaError_t error = musaGetDeviceCount(&count);
    for (int device = 0; device < count && !error; device++) {
        error = musaGetDeviceProperties(&card, device);
        if (!error) {
            printf("device# %d\nName: %s\ncompute capability: %d.%d\nwarpSize: %d\n\n", device,
                   card.name, card.major, card.minor, card.warpSize);
        }
    }
    if (error) {
        fprintf(stderr, "musaInfo: %s\n", musaGetErrorString(error));
    }
    return error != musaSuccess;
}
