/* Ports its argument with libtorchada:
 *
 *   cc port_line.c $(pkg-config --cflags --libs torchada) -o port_line
 *   ./port_line 'cudaFree(p);'
 */
#include <stdio.h>
#include <string.h>
#include <torchada.h>

static void print_result(const ada_result *result) {
    size_t length = 0;
    const char *text = ada_result_text(result, &length);
    printf("%.*s\n", (int)length, text);

    const ada_diagnostic *found = NULL;
    for (size_t i = 0; (found = ada_result_diagnostic(result, i)); i++) {
        fprintf(stderr, "%zu:%zu: %s [%s]\n", found->line, found->column, found->message,
                found->id);
    }
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: port_line SOURCE\n", stderr);
        return 2;
    }
    ada_porter *porter = ada_porter_new();
    ada_result *result = ada_result_new();
    ada_status status = ADA_NO_MEMORY;
    if (porter && result) {
        status = ada_porter_port(porter, argv[1], strlen(argv[1]), NULL, result);
    }
    if (status == ADA_OK) {
        print_result(result);
    } else {
        fprintf(stderr, "port_line: %s\n", ada_status_text(status));
    }
    ada_result_free(result);
    ada_porter_free(porter);
    return status != ADA_OK;
}
