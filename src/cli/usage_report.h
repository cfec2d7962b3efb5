/* `torchada run --report`: runs the program as a child, then says what its processes did. */
#ifndef ADA_CLI_USAGE_REPORT_H
#define ADA_CLI_USAGE_REPORT_H

/* Calls `start` in a child, which becomes the program or returns an exit status. The report goes to
 * `file`, as JSON if that ends in .json; or to stderr, if it is NULL. Returns the program's status,
 * or ends this process with the program's signal. */
int ada_cli_run_and_report(int (*start)(char **program), char **program, const char *file);

#endif
