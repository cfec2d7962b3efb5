#include "moe/table.h"

#include <string.h>

enum { MARLIN_SMALL_BATCH = 32 };

static void add_word(ada_buffer *out, const char *word) {
    for (; *word; word++) {
        ada_buffer_add(out, strchr(" /", *word) ? "_" : word, 1);
    }
}

static bool has_blocks(const ada_moe_table *self) {
    return self->block_n && self->block_k;
}

bool ada_moe_table_name(const ada_moe_table *self, ada_buffer *out) {
    ada_buffer_format(out, "E=%ld,N=%ld,device_name=", self->experts, self->width);
    add_word(out, self->card);
    if (self->dtype && *self->dtype) {
        ada_buffer_add_text(out, ",dtype=");
        add_word(out, self->dtype);
    }
    if (has_blocks(self)) {
        ada_buffer_format(out, ",block_shape=[%ld, %ld]", self->block_n, self->block_k);
    }
    return ada_buffer_format(out, "%s%s.json", self->per_channel ? ",per_channel_quant=True" : "",
                             self->down ? "_down" : "");
}

bool ada_moe_search_offer(ada_moe_search *self, int64_t row_tokens) {
    bool covers = row_tokens >= self->tokens;
    uint64_t row = (uint64_t)row_tokens;
    uint64_t wanted = (uint64_t)self->tokens;
    uint64_t distance = covers ? row - wanted : wanted - row;
    self->covered |= covers;
    if (self->found && distance >= self->distance) {
        return false;
    }
    self->found = true;
    self->distance = distance;
    return true;
}

ada_moe_row ada_moe_default_row(const ada_moe_table *table, int64_t tokens, bool marlin) {
    bool sparse = tokens <= table->experts;
    if (!table->dtype || strcmp(table->dtype, "fp8_w8a8") != 0) {
        bool small = sparse || (marlin && tokens <= MARLIN_SMALL_BATCH);
        return small ? (ada_moe_row){16, 32, 64, 1, 0, 0} : (ada_moe_row){64, 64, 32, 8, 0, 0};
    }
    if (has_blocks(table)) {
        return (ada_moe_row){64, table->block_n, table->block_k, 32, 4, 2};
    }
    return sparse ? (ada_moe_row){64, 128, 128, 1, 4, 2} : (ada_moe_row){128, 256, 128, 32, 8, 2};
}
