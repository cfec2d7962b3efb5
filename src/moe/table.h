/* Tables of launch settings for the fused MoE kernel: their names, and the row for a batch. */
#ifndef ADA_MOE_TABLE_H
#define ADA_MOE_TABLE_H

#include "base/buffer.h"

#include <stdint.h>

/* What a table was measured for. */
typedef struct {
    long experts;
    long width; /* the last dimension of the second weight */
    const char *card;
    const char *dtype; /* NULL or empty for 16-bit floats */
    long block_n, block_k;
    bool per_channel;
    bool down;
} ada_moe_table;

/* Appends the file name that SGLang looks for. It holds no slash. Returns false if `out` failed. */
bool ada_moe_table_name(const ada_moe_table *self, ada_buffer *out);

/* A search for the row whose batch size is nearest to `tokens`. Set that, and zero the rest. */
typedef struct {
    int64_t tokens;
    uint64_t distance;
    bool found;
    bool covered; /* some row is for this many tokens or more */
} ada_moe_search;

/* Holds if the row is the best so far. Of two equally near rows the first wins, as in SGLang. */
bool ada_moe_search_offer(ada_moe_search *self, int64_t row_tokens);

/* Launch settings. Zero leaves the choice to Triton. */
typedef struct {
    long block_m, block_n, block_k, group_m, warps, stages;
} ada_moe_row;

/* The row for a batch that no table covers. It reads only `experts`, `dtype` and the block. */
ada_moe_row ada_moe_default_row(const ada_moe_table *table, int64_t tokens, bool marlin);

#endif
