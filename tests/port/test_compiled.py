"""Ported text is compiled: it must take the right branch."""

from support import run
from torchada.porting import port


def test_each_card_takes_the_branch_of_its_nvidia_peer():
    conditions = [
        *("defined __CUDA_ARCH__", "!defined(__CUDA_ARCH__)", "!__CUDA_ARCH__", "SM/10==80"),
        "defined(__CUDA_ARCH__) && (MIN_SM > __CUDA_ARCH__ || __CUDA_ARCH__<800)",
        *(
            shape.format(sign, number)
            for shape in ("__CUDA_ARCH__{0}{1}", "{1} {0} (SM)", "-__CUDA_ARCH__ {0} -{1}")
            for sign in ("<", "<=", "==", "!=", ">=", ">")
            for number in (210, 310, 530, 700, 750, 800, 860, 900, 1000)
        ),
    ]
    source = "#define MIN_SM 800\n#define SM __CUDA_ARCH__\n" + "".join(
        f"#if {condition}\ntaken_{n}\n#endif\n" for n, condition in enumerate(conditions)
    )

    def branches(text, *flags):
        return run("c++", "-E", "-P", "-xc++", *flags, "-", input=text).stdout.split()

    ported = port(source).text
    assert branches(ported) == branches(source) != []
    for mp, sm in ((210, 700), (220, 800), (310, 890)):
        nvidia = branches(source, f"-D__CUDA_ARCH__={sm}")
        assert branches(ported, f"-D__MUSA_ARCH__={mp}") == nvidia


def test_version_guards_stay_shut_and_the_number_compiles():
    source = (
        "#if CUDA_VERSION >= 12040\n#error NVIDIA-only path\n#endif\n"
        "int version() { return CUDA_VERSION; }\n"
    )
    ported = port(source)
    run("c++", "-fsyntax-only", "-xc++", "-DMUSA_VERSION=50200", "-", input=ported.text)
    assert not ported.diagnostics
