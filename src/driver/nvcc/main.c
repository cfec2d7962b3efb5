/* The stand-in for nvcc. It is installed as toolkit/bin/nvcc in torchada's Python package. */
#include "base/process.h"
#include "driver/driver.h"
#include "driver/environment.h"
#include "driver/request.h"

#include <errno.h>
#include <string.h>

int main(int argc, char **argv) {
    char package[PATH_MAX];
    if (ada_wants_simulator() &&
        !(ada_process_folder(3, package) && ada_environment_choose_sdk(package))) {
        return ada_error(ADA_EXIT_FAILED, "environment", "cannot find the simulator: %s",
                         strerror(errno));
    }
    return ada_driver_main(argv + (argc > 0));
}
