/* The layouts of the structs that Python handles, so that it keeps no copy of them. */
#include "core.h"

#include <sim/command.h>
#include <string.h>

// NOLINTNEXTLINE(bugprone-macro-parentheses): these are names
#define FIELD(type, member, code) \
    {#type, #member, code, offsetof(type, member), sizeof(((type *)0)->member)}
#define INT(type, member) FIELD(type, member, "int")
#define WIDE(type, member) FIELD(type, member, "int64")
#define POINTER(type, member) FIELD(type, member, "void_p")

/* A WIDE member may be an array or a struct of such numbers. */
static const struct {
    const char *type, *member, *code;
    size_t offset, size;
} fields[] = {
    // NOLINTBEGIN(bugprone-sizeof-expression): a pointer's size is what is asked for
    INT(ada_sim_command, kind),
    INT(ada_sim_command, flags),
    FIELD(ada_sim_command, name, "char_p"),
    POINTER(ada_sim_command, run),
    POINTER(ada_sim_command, release),
    POINTER(ada_sim_command, work),
    WIDE(ada_core_stats, of),
    WIDE(ada_core_stats, retries),
    WIDE(ada_core_stats, failures),
    INT(ada_core_entry, action),
    INT(ada_core_entry, device),
    INT(ada_core_entry, context),
    WIDE(ada_core_entry, pointer),
    WIDE(ada_core_entry, requested),
    WIDE(ada_core_entry, allocated),
    WIDE(ada_core_entry, reserved),
    WIDE(ada_core_entry, stream),
    WIDE(ada_core_entry, pool),
    WIDE(ada_core_entry, microseconds),
    WIDE(ada_core_pool_id, first),
    WIDE(ada_core_pool_id, second),
    POINTER(ada_core_source, allocate),
    POINTER(ada_core_source, release),
    WIDE(ada_core_graph, pool),
    INT(ada_core_graph, device),
    POINTER(ada_core_graph, stream),
    WIDE(ada_core_graph, capture),
    POINTER(ada_core_graph, graph),
    POINTER(ada_core_graph, executable),
    // NOLINTEND(bugprone-sizeof-expression)
};

#define SIZE(type) {#type, sizeof(type)}
static const struct {
    const char *type;
    size_t size;
} sizes[] = {SIZE(ada_sim_command),  SIZE(ada_core_stats),  SIZE(ada_core_entry),
             SIZE(ada_core_pool_id), SIZE(ada_core_source), SIZE(ada_core_graph)};

size_t ada_core_describe_struct(const char *type, ada_core_field_taker take) {
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        if (strcmp(fields[i].type, type) == 0) {
            take(fields[i].member, fields[i].code, fields[i].offset, fields[i].size);
        }
    }
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        if (strcmp(sizes[i].type, type) == 0) {
            return sizes[i].size;
        }
    }
    return 0;
}
