/* torchada map: prints the MUSA name for a CUDA name, or why there is none. */
#include "cli/cli.h"
#include "cli/options.h"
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
    return ada_error(ADA_EXIT_FAILED, id, "'%s' %s", name, reason);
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

static int print_table(void) {
    for (const ada_name *name = ada_names; name < ada_names + ada_name_count; name++) {
        printf("%s\t%s\n", ada_name_cuda(name), ada_name_musa(name));
    }
    return ADA_EXIT_OK;
}

int ada_cli_map(int argc, char **argv) {
    static const struct option names[] = {
        {"help", no_argument, NULL, 'h'},
        {"all", no_argument, NULL, ADA_OPTION_FIRST_LONG},
        {0},
    };
    int code = ada_next_option(argc, argv, ":h", names);
    if (code == ADA_OPTION_WRONG) {
        return ADA_EXIT_USAGE;
    }
    if (code == 'h') {
        fputs(help, stdout);
        return ADA_EXIT_OK;
    }
    if (code != ADA_OPTIONS_END) {
        return argc == 2 ? print_table()
                         : ada_error(ADA_EXIT_USAGE, "usage", "--all takes no names");
    }
    if (optind == argc) {
        return ada_error(ADA_EXIT_USAGE, "usage", "name something to map, such as cudaMalloc");
    }
    int status = ADA_EXIT_OK;
    for (int i = optind; i < argc; i++) {
        status = map(argv[i]) == ADA_EXIT_OK ? status : ADA_EXIT_FAILED;
    }
    return status;
}
