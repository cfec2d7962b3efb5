/* torchada map: prints the MUSA name for a CUDA name, or why there is none. */
#include "cli/cli.h"
#include "names/names.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

static const char help[] =
    "Example:\n"
    "  torchada map cudaMalloc cublas_v2.h at::cuda::getCurrentCUDAStream\n"
    "\n"
    "Usage: torchada map (NAME... | --all)\n"
    "\n"
    "Prints the MUSA name of each CUDA name or header, one on a line. For a name that has none it\n"
    "prints an empty line, gives the reason on standard error, and exits with 1.\n"
    "\n"
    "Options:\n"
    "  --all  print the whole table: the CUDA name, a tab, and the MUSA name or nothing\n";

static int refuse(const char *name, const char *id, const char *reason) {
    putchar('\n');
    fflush(stdout);
    return ada_cli_error(ADA_EXIT_FAILED, id, "'%s' %s", name, reason);
}

static int refuse_unknown(const char *text) {
    char reason[ADA_NAME_LIMIT + 64] = "is not a CUDA name, so porting leaves it as it is";
    for (const ada_name *name = ada_names; name < ada_names + ada_name_count; name++) {
        if (strcasecmp(ada_name_cuda(name), text) == 0) {
            snprintf(reason, sizeof reason, "is not a CUDA name, but '%s' is", ada_name_cuda(name));
        }
    }
    return refuse(text, "unknown-name", reason);
}

/* The longest entry that covers whole parts of a qualified name, from `at` on; or NULL. */
static const ada_name *find_parts(const char *at) {
    const ada_name *longest = NULL;
    for (const char *end = at; *end && end - at < ADA_NAME_LIMIT; end += strspn(end, ":")) {
        end += strcspn(end, ":");
        const ada_name *name = ada_names_find(at, (size_t)(end - at));
        longest = name && !ada_name_is_header(name) ? name : longest;
    }
    return longest;
}

/* Prints the name part by part, if `out` is not NULL. Returns the entry that decides about it. */
static const ada_name *map_parts(const char *at, FILE *out) {
    const ada_name *decisive = NULL;
    while (*at) {
        const ada_name *name = *at == ':' ? NULL : find_parts(at);
        size_t length = name ? name->length : *at == ':' ? 1 : strcspn(at, ":");
        if (out) {
            fprintf(out, "%.*s", name ? ADA_NAME_LIMIT : (int)length,
                    name ? ada_name_musa(name) : at);
        }
        decisive = name && !(decisive && ada_name_reason(decisive)) ? name : decisive;
        at += length;
    }
    return decisive;
}

static int map(const char *text) {
    const ada_name *header = ada_names_find_header(text, strlen(text));
    const ada_name *name = header ? header : map_parts(text, NULL);
    if (!name) {
        return refuse_unknown(text);
    }
    if (ada_name_reason(name)) {
        return refuse(text, "no-counterpart", ada_name_reason(name));
    }
    if (header) {
        printf("%s%s", ada_name_musa(header), text + header->length);
    } else {
        map_parts(text, stdout);
    }
    putchar('\n');
    return ADA_EXIT_OK;
}

int ada_cli_map(int argc, char **argv) {
    if (argc == 2 && strcmp(argv[1], "--all") == 0) {
        for (const ada_name *name = ada_names; name < ada_names + ada_name_count; name++) {
            printf("%s\t%s\n", ada_name_cuda(name), ada_name_musa(name));
        }
        return ADA_EXIT_OK;
    }
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) {
            fputs(help, stdout);
            return ADA_EXIT_OK;
        }
        if (argv[i][0] == '-') {
            return ada_cli_error(ADA_EXIT_USAGE, "usage",
                                 "'%s' is not a name; see 'torchada map --help'", argv[i]);
        }
    }
    if (argc < 2) {
        return ada_cli_error(ADA_EXIT_USAGE, "usage", "name something to map, such as cudaMalloc");
    }
    int status = ADA_EXIT_OK;
    for (int i = 1; i < argc; i++) {
        status = map(argv[i]) == ADA_EXIT_OK ? status : ADA_EXIT_FAILED;
    }
    return status;
}
