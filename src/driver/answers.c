#include "driver/answers.h"

#include "driver/toolchain.h"

#include <stdio.h>

static const char help[] =
    "Example:\n"
    "  torchada nvcc -O3 -arch=sm_80 -c kernel.cu -o kernel.o\n"
    "\n"
    "Usage: torchada nvcc [OPTIONS] FILE...\n"
    "\n"
    "Takes nvcc's command line and builds for MUSA. Each source, with the project's headers\n"
    "that it includes, is ported into torchada's cache and compiled there. No source is changed.\n"
    "Under 'torchada run' this is the nvcc on PATH. The exit status is the compiler's.\n"
    "\n"
    "Options, besides nvcc's and mcc's:\n"
    "  --torchada-rules=FILE   add a rule file, as TORCHADA_RULES does\n"
    "  --torchada-incremental  skip the work if the output is up to date\n"
    "  --torchada-host=CXX     as the first option: stand in for this host compiler, not for nvcc\n"
    "  --torchada-quiet        unless it fails, print only torchada's warnings\n"
    "  --torchada-complete     the options name all that torch_musa needs, so do not ask Python\n"
    "  --torchada-target       print the targets\n"
    "  --torchada-names        print the names and headers that are renamed\n"
    "  --torchada-verbose      as --verbose, which means something else to a host compiler\n"
    "\n"
    "Of nvcc's, --dryrun and --verbose show the commands, and --keep leaves the ported copies.\n"
    "The target comes from MTGPU_TARGET, TORCH_MUSA_ARCH_LIST or the card.\n"
    "The SDK comes from MUSA_HOME.\n";

static long version(const ada_numbers *numbers, const char *macro) {
    return ada_numbers_version(numbers, ada_names_find(macro, strlen(macro)));
}

/* CMake looks for the second line. Build scripts compare the last with torch.version.cuda. */
static int print_version(const ada_numbers *numbers) {
    long major = version(numbers, "__CUDACC_VER_MAJOR__");
    long minor = version(numbers, "__CUDACC_VER_MINOR__");
    printf("nvcc: torchada " ADA_VERSION ", which builds CUDA sources for MUSA\n"
           "It stands in for nvcc: NVIDIA (R) Cuda compiler driver\n"
           "Cuda compilation tools, release %ld.%ld, V%ld.%ld.%ld\n",
           major, minor, major, minor, version(numbers, "__CUDACC_VER_BUILD__"));
    return 0;
}

static int print_architectures(const ada_numbers *numbers, const char *lead) {
    for (size_t row = ADA_POSE_COUNT; row-- > 0;) {
        if (!row || ada_numbers_arch(numbers, row) != ada_numbers_arch(numbers, row - 1)) {
            printf("%s_%d\n", lead, ada_numbers_arch(numbers, row) / 10);
        }
    }
    return 0;
}

static int print_targets(void) {
    ada_words targets = {0};
    int status = ada_toolchain_targets(&targets);
    ADA_EACH_WORD(target, &targets) {
        puts(*target);
    }
    ada_words_free(&targets);
    return status;
}

static int print_names(void) {
    for (const ada_name *name = ada_names; name < ada_names + ada_name_count; name++) {
        const char *musa = ada_map_name(ada_name_cuda(name));
        if (musa) {
            printf("%s\t%s\n", ada_name_cuda(name), musa);
        }
    }
    return fflush(stdout) != 0;
}

/* CMake and Meson read these lines of nvcc -v, whatever the rest of the command comes to. */
static void describe_toolkit(const ada_numbers *numbers) {
    const char *home = ada_toolkit_home();
    if (home) {
        fprintf(stderr, "#$ TOP=%s\n#$ INCLUDES=\"-I%s/include\"\n#$ -arch compute_%d\n", home,
                home, ada_numbers_arch(numbers, 0) / 10);
    }
}

bool ada_answer_question(const ada_build *build, int *status) {
    const ada_request *request = &build->request;
    const ada_numbers *numbers = &build->recipe.mode.numbers;
    if (ada_request_has(request, "--verbose")) {
        describe_toolkit(numbers);
    }
    if (ada_request_has(request, "--help")) {
        *status = fputs(help, stdout) < 0;
    } else if (ada_request_has(request, "--version")) {
        *status = print_version(numbers);
    } else if (ada_request_has(request, "--list-gpu-arch --list-gpu-code")) {
        *status = print_architectures(
            numbers, ada_request_has(request, "--list-gpu-arch") ? "compute" : "sm");
    } else if (ada_request_has(request, "--torchada-names")) {
        *status = print_names();
    } else if (ada_request_has(request, "--torchada-target")) {
        *status = print_targets();
    } else {
        return false;
    }
    return true;
}
