#ifndef ADA_CLI_JSON_H
#define ADA_CLI_JSON_H

#include <stdio.h>

/* Prints `before`, then the text as a JSON string. Bytes that are not UTF-8 become U+FFFD. */
void ada_json_print_string(FILE *out, const char *before, const char *text);

#endif
