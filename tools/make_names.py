"""Writes src/names/table.def from NVIDIA's headers, PyTorch's, and the rules in name_rules.py.

python tools/make_names.py           rewrites the table
python tools/make_names.py --check   fails if the table is not what this script makes
"""

import argparse
import importlib.util
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import name_rules as rules
import packages

TABLE = packages.ROOT / "src/names/table.def"

CUDA_13 = (
    "nvidia-cuda-runtime==13.0.96",
    "nvidia-cuda-crt==13.0.88",
    "nvidia-cuda-profiler-api==13.0.85",
    "nvidia-cublas==13.1.0.3",
    "nvidia-curand==10.4.0.35",
    "nvidia-cufft==12.0.0.61",
    "nvidia-cusparse==12.6.3.3",
    "nvidia-cusolver==12.0.4.66",
    "nvidia-cudnn-cu13==9.13.0.50",
    "nvidia-nccl-cu13==2.27.7",
    "nvidia-cuda-nvrtc==13.0.88",
    "nvidia-nvtx==13.0.85",
    "nvidia-nvjpeg==13.0.1.86",
    "nvidia-nvml-dev==13.0.87",
)
# Code in use still calls what CUDA 13 has dropped.
OLDER = (
    "nvidia-cuda-runtime-cu11==11.8.89",
    "nvidia-cuda-runtime-cu12==12.9.79",
    "nvidia-cusparse-cu11==11.7.5.86",
    "nvidia-cudnn-cu11==8.9.6.50",
)
CCCL = "nvidia-cuda-cccl==13.0.85"
CUTLASS = "nvidia-cutlass==4.2.0.0"

# The first pattern that a declared name matches gives its library. Any other name is not API.
LIBRARIES = {
    "CUBLAS": r"cublas\w|CUBLAS\w",
    "CURAND": r"curand\w|CURAND\w",
    "CUFFT": r"cufft\w|(LIB_FORMAT_|MAX_)?CUFFT(\w|$)",
    "CUSPARSE": r"cusparse\w|(DISABLE_)?CUSPARSE\w",
    "CUSOLVER": r"cusolver\w|(DISABLE_)?CUSOLVER\w",
    "CUDNN": r"cudnn\w|CUDNN\w",
    "NCCL": r"nccl[A-Z]|NCCL_",
    "NVRTC": r"nvrtc[A-Z]|NVRTC_",
    "NVTX": r"nvtx[A-Z]|NVTX_",
    "NVJPEG": r"nvjpeg[A-Z]|NVJPEG_",
    "NVML": r"nvml[A-Z]|NVML_",
    "FLOATS": r"(__)?nv_(half|bfloat|fp[468]|cvt_|saturation)|__NV_(E\dM\d|SATFINITE|NOSAT)"
    r"|(__)?CUDA_NO_(HALF|BFLOAT)|__CUDA_(FP16|BF16|FP8)_TYPES_EXIST__|CUDART_\w+_(FP|BF)16$",
    "DRIVER": r"(PFN_)?cu[A-Z]|CU[a-z_]|CUG[LP]|cuuint|make_cu[A-Z]|CUDA_(ERROR|SUCCESS)|CUDAAPI",
    "RUNTIME": r"(make_)?cuda[A-Z]|cudalib|(MAX_)?CUDA(_|RT|LIB)"
    r"|__CUDACC_(RTC|RDC|DEBUG|EXT\w+DA)__",
}
INCLUDE_GUARD = re.compile(r"_H(PP)?_*$")

NOT_CODE = re.compile(r'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"', re.DOTALL)
DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w+)(.*)", re.MULTILINE)
# Each finds one way to declare a name. None can match a parameter, a member or a variable.
DECLARATIONS = [
    re.compile(pattern)
    for pattern in (
        r"\b(\w+)\s*\(",
        r"\b(?:struct|union|enum|class)\s+(?:__\w+(?:\(\w+\))?\s+)*(\w+)",
        r"\btypedef\b[^;{}()]*\b(\w+)\s*(?:\[\w*\]\s*)?;",
        r"\btypedef\b[^;{}()]*\([\w\s]*\*\s*(\w+)\s*\)",
        r"\b(?:__CUDA_DEPRECATED|CU\w+_DEPRECATED\w*)\s+(\w+)\s*;",
    )
]
ENUM = re.compile(r"\benum\b[^;{}]*\{([^{}]*)\}")
TYPEDEF_TOKEN = re.compile(r"\btypedef\b|[{};]")

Table = dict[str, tuple[str, ...]]


def typedef_names(code: str) -> Iterator[str]:
    """The names after the closing brace of `typedef struct {...} a, *b;`."""
    opened: list[bool] = []
    in_typedef = False
    for token in TYPEDEF_TOKEN.finditer(code):
        if token[0] == "{":
            opened.append(in_typedef)
        elif token[0] == "}" and opened and opened.pop():
            yield from re.findall(r"\w+", code[token.end() : code.find(";", token.end())])
        in_typedef = token[0] == "typedef"


def declared(header: Path) -> set[str]:
    """Functions, types, enumerators, macros, and the macros that configure the header."""
    text = NOT_CODE.sub(" ", header.read_text("latin-1").replace("\\\n", " "))
    names: set[str] = set()
    for keyword, rest in DIRECTIVE.findall(text):
        if keyword == "define":
            names.update(re.findall(r"^\s*(\w+)", rest))
            names.update(re.findall(r"\b\w+_(?:v\d+|ptsz|ptds)\b", rest))
        elif keyword in ("if", "ifdef", "ifndef", "elif"):
            names.update(re.findall(r"\w+", rest))
    code = DIRECTIVE.sub("", text)
    for pattern in DECLARATIONS:
        names.update(pattern.findall(code))
    for body in ENUM.findall(code):
        names.update(re.findall(r"(?:^|,)\s*(\w+)", body))
    names.update(typedef_names(code))
    return {name for name in names if not INCLUDE_GUARD.search(name)}


def library_of(name: str) -> str | None:
    return next((lib for lib, pattern in LIBRARIES.items() if re.match(pattern, name)), None)


def header_library(path: str) -> str:
    stem = re.sub(r"^nvtx3/.*", "nvtx", path).upper()
    if re.match(r"CUDA_(FP|BF)\d", stem):
        return "FLOATS"
    if re.match(r"CUDA(\.|[A-Z])", stem):
        return "DRIVER"
    return next((library for library in LIBRARIES if stem.startswith(library)), "RUNTIME")


def files(folder: Path) -> list[str]:
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def add_toolkit(table: Table) -> None:
    for pin in OLDER + CUDA_13:
        folder = packages.headers(pin)
        for path in files(folder):
            if not path.endswith((".h", ".hpp")) or "nvtxDetail" in path:
                continue
            for name in declared(folder / path):
                if library := library_of(name):
                    table[name] = ("NAME", library, rules.by_rule(name))
            if re.match(r"(nvtx3/)?(cu|nv|nccl)[^/]*$", path):
                table[path] = ("HEADER", header_library(path), rules.header_by_rule(path))


def add_template_libraries(table: Table) -> None:
    for path in files(packages.headers(CCCL)):
        if match := re.fullmatch(r"cccl/(cuda/[a-z]\w*)", path):
            table[match[1]] = ("HEADER", "THRUST", rules.header_by_rule(match[1]))
    folder = packages.headers(CUTLASS)
    for path in files(folder):
        text = (folder / path).read_text("latin-1")
        for name in re.findall(r"#\s*define\s+((?:CUTLASS|CUTE)_\w+)", text):
            table[name] = ("NAME", "CUTLASS", rules.by_rule(name))


def add_torch_headers(table: Table) -> None:
    spec = importlib.util.find_spec("torch")
    if not spec or not spec.origin:
        sys.exit("the table lists PyTorch's headers: install requirements-demo.txt first")
    for path in files(Path(spec.origin).parent / "include"):
        if re.match(r"(ATen/cuda|ATen/native/cuda|c10/cuda|THC)/", path):
            table[path] = ("HEADER", "TORCH", rules.torch_header_by_rule(path))


def add_exceptions(table: Table) -> None:
    for kind, groups in (("NAME", rules.EXCEPTIONS), ("HEADER", rules.HEADER_EXCEPTIONS)):
        for library, names in groups.items():
            table.update({cuda: (kind, library, musa) for cuda, musa in names.items()})
    table.update({cuda: ("SCOPED", "TORCH", musa) for cuda, musa in rules.SCOPED.items()})
    for library, versions in rules.VERSIONS.items():
        table.update({name: ("VERSION", library, *pair) for name, pair in versions.items()})
    table.update(dict.fromkeys(rules.UNDECLARED_MISSING, ("NAME", "RUNTIME", "")))
    for name, (kind, library, *_) in table.items():
        for reason, pattern in rules.MISSING.items():
            if re.search(pattern, name):
                table[name] = (f"MISSING_{kind}", library, reason)
    table.update(dict.fromkeys(rules.UNCOVERED_HEADERS, ("MISSING_HEADER", "OTHER", "UNCOVERED")))


def render(table: Table) -> str:
    lines = ["/* Made by tools/make_names.py; do not edit. Sorted by CUDA name, byte by byte. */"]
    for cuda, (kind, library, *rest) in sorted(table.items()):
        values = rest if kind.startswith("MISSING") else [f'"{value}"' for value in rest]
        if rest != [cuda]:
            lines.append(f'{kind}({library}, "{cuda}", {", ".join(values)})')
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--check", action="store_true", help="compare, and write nothing")
    check = parser.parse_args().check
    table: Table = {}
    for add in (add_toolkit, add_template_libraries, add_torch_headers, add_exceptions):
        add(table)
    text = render(table)
    if not check:
        draft = TABLE.with_suffix(".tmp")
        draft.write_text(text)
        draft.replace(TABLE)
    elif TABLE.read_text() != text:
        sys.exit(f"{TABLE} is out of date: run tools/make_names.py")


if __name__ == "__main__":
    main()
