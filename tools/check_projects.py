"""Ports real projects from PyPI, and holds the result against an oracle of its own.

The oracle is a lexer of regular expressions and the words in NVIDIA's and PyTorch's headers. It
shares no code with the porter, and does not read the name table. Exits with 1 on any fault.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

import make_names
import packages

TORCHADA = str(Path(sys.executable).parent / "torchada")
SUFFIXES = {".c", ".cc", ".cpp", ".cxx", ".cu", ".cuh", ".h", ".hpp", ".inc", ".inl"}

TOKEN = re.compile(
    r"""(?P<comment>//(?:\\\r?\n|[^\n])*|/\*.*?\*/)
      |\#[ \t]*include[ \t]*(?P<include><[^>\n]*>|"[^"\n]*")
      |(?P<string>R"(?P<fence>\w*)\(.*?\)(?P=fence)"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'
          |\#[ \t]*(?:error|warning)[^\n]*)
      |\d[\w.']*|(?P<word>[A-Za-z_]\w*)|(?P<bracket>[()])""",
    re.VERBOSE | re.DOTALL,
)
LOOKS_LIKE_CUDA = re.compile(
    r"_*(make_|PFN_)?(cuda\w|CUDA\w|cu[A-Z]|CU[a-z_]|(?i:cublas|curand|cufft|cusparse|cusolver"
    r"|cudnn|nccl|nvrtc|nvtx|nvjpeg|nvml)\w|nv_(half|bfloat|fp|cvt)|nvcuda|cuuint|NVCC_)"
)
TORCH_API = re.compile(
    r"\b(at|c10|torch)::(cuda|kCUDA|DeviceType::CUDA)\b|[.>]is_cuda\(|\b(C10|AT)_CUDA_\w*CHECK"
)
CUDA_HEADER = re.compile(r".(cuda[._]|cu(blas|rand|fft|sparse|solver|dnn)|(ATen|c10)/cuda/)")
# The lines that a source gains, at its two ends, if its PTX is translated.
PTX_HEADER = r'#include "(\.\./)*torchada/ptx/\w+\.cuh"\r?\n'
GAINED = re.compile(rf"\A{PTX_HEADER}|\r?\n({PTX_HEADER})+\Z")
# In the headers a parameter, and in CUTLASS's tests a variable.
NOT_API = {"cudaDeviceId"}
# What docs/porting.md says is rewritten as a whole, and the words that go with it.
REWRITTEN = {
    "type().is_cuda": ["type"],
    "warpSize": ["warpSize"],
    "cub::WarpMask": ["cub", "WarpMask"],
}
DEFINITION = re.compile(r"#\s*define\s+(\w+)|\b(?:class|struct|namespace)\s+(\w+)\s*[:{]")


@dataclass
class Source:
    """What stands outside asm statements, which the porter may replace as a whole."""

    text: str
    comments: list[str] = field(default_factory=list)
    strings: list[str] = field(default_factory=list)
    includes: list[str] = field(default_factory=list)
    words: list[tuple[str, int]] = field(default_factory=list)

    def definitions(self) -> set[str]:
        # What a project adds to PyTorch's namespace moves with that namespace.
        text = re.sub(r"namespace (at|c10) \{\s*namespace \w+", "", self.text)
        return {a or b for a, b in DEFINITION.findall(text)}


def lex(text: str) -> Source:
    source = Source(text)
    depth = None  # of brackets in an asm statement
    for token in TOKEN.finditer(text):
        if token["comment"]:
            source.comments.append(token[0])
        elif token["include"]:
            source.includes.append(token["include"])
        elif token[0] in ("asm", "__asm", "__asm__"):
            depth = 0
        elif depth is not None:
            depth += (token[0] == "(") - (token[0] == ")")
            depth = None if token[0] == ")" and not depth else depth
        elif token["string"]:
            source.strings.append(token[0])
        elif token["word"]:
            source.words.append((token[0], token.start()))
    return source


def read(path: Path) -> str:
    return path.read_bytes().decode("latin-1")


def words_in(folder: Path, pattern: str) -> set[str]:
    texts = (make_names.NOT_CODE.sub(" ", read(path)) for path in folder.glob(pattern))
    return {word for text in texts for word in re.findall(r"\w+", text)}


class Oracle:
    def __init__(self) -> None:
        folders = [packages.headers(pin) for pin in make_names.CUDA_13 + make_names.OLDER]
        cuda = {word for folder in folders for word in words_in(folder, "**/*.h*")}
        self.api = {word for word in cuda if LOOKS_LIKE_CUDA.match(word)} - NOT_API
        spec = find_spec("torch")
        assert spec and spec.origin
        torch = Path(spec.origin).parent / "include"
        self.vendors = self.api | {
            word for word in words_in(torch, "*/cuda/*h") if "cuda" in word.lower()
        }
        self.cutlass = {
            word
            for word in words_in(packages.headers(make_names.CUTLASS), "**/*.h*")
            if re.fullmatch(r"cutlass|cute|(CUTLASS|CUTE)_\w+", word)
        }

    def api_tokens(self, source: Source) -> list[tuple[str, int]]:
        return [
            (word, at)
            for word, at in source.words
            if word in self.api or TORCH_API.match(source.text, at - (word == "is_cuda"))
        ]


class Project:
    """Judges the port of one project, file by file."""

    def __init__(self, oracle: Oracle, tree: Path) -> None:
        self.oracle = oracle
        self.files = [path for path in sorted(tree.rglob("*")) if path.is_file()]
        self.counts: Counter[str] = Counter()
        command = [TORCHADA, "check", "--format=json", str(tree)]
        report = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
        self.reported = {(Path(found["path"]), found["line"]) for found in report["findings"]}
        self.own_files = {
            "/".join(path.parts[-n:]) for path in self.files for n in range(1, len(path.parts))
        }
        self.foreign = set() if "cutlass/cutlass.h" in self.own_files else oracle.cutlass

    def is_reported(self, path: Path, source: Source, offset: int) -> bool:
        self.counts["reported"] += 1
        return (path, source.text.count("\n", 0, offset) + 1) in self.reported

    def judge_includes(self, path: Path, old: Source, new: Source) -> Iterator[str]:
        for before, after in zip(old.includes, new.includes, strict=True):
            if before[1:-1] in self.own_files or (path.parent / before[1:-1]).is_file():
                self.counts["own includes"] += 1
                if before != after:
                    yield f"own include {before} became {after}"
            elif CUDA_HEADER.match(after) and not self.is_reported(path, new, new.text.find(after)):
                yield f"{after} is neither ported nor reported"

    def judge_names(self, path: Path, old: Source, new: Source) -> Iterator[str]:
        allowed = {word for form, words in REWRITTEN.items() if form in old.text for word in words}
        for word in Counter(w for w, _ in old.words) - Counter(w for w, _ in new.words):
            if not any(word in words for words in (self.oracle.vendors, self.foreign, allowed)):
                yield f"own name {word} changed"
        for word in old.definitions() - new.definitions() - self.foreign:
            yield f"own definition of {word} changed"
        self.counts["API tokens"] += len(self.oracle.api_tokens(old))
        for word, at in self.oracle.api_tokens(new):
            if not self.is_reported(path, new, at):
                yield f"{word} is neither ported nor reported"

    def judge(self, path: Path, ported: Path) -> Iterator[str]:
        old_text, new_text = read(path), read(ported)
        if path.suffix not in SUFFIXES:
            if old_text != new_text:
                yield "not copied as it is"
            return
        self.counts["sources"] += 1
        old = lex(old_text)
        new_text, gained = GAINED.subn("", new_text)
        if gained == 2 and not old_text.endswith("\n"):
            new_text = new_text.rstrip("\r\n")
        new = old if new_text == old_text else lex(new_text)
        if (old.comments, old.strings) != (new.comments, new.strings):
            yield "a comment or a string changed"
        if re.findall("[\r\n]", old_text) != re.findall("[\r\n]", new_text):
            yield "line ends changed"
        yield from self.judge_includes(path, old, new)
        yield from self.judge_names(path, old, new)


def main() -> None:
    oracle = Oracle()
    failed = False
    for tree in sorted(packages.projects().iterdir()):
        project = Project(oracle, tree)
        with tempfile.TemporaryDirectory() as scratch:
            out = Path(scratch, "out")
            packages.port("--quiet", tree, "-o", out)
            faults = [
                f"{path}: {fault}"
                for path in project.files
                for fault in project.judge(path, out / path.relative_to(tree))
            ]
            if packages.port("--quiet", "--diff", out):
                faults.append(f"{tree}: porting it again changes it")
        figures = ", ".join(f"{count} {name}" for name, count in project.counts.items())
        print(f"{tree.name}: {figures}; {len(faults)} faults", *faults, sep="\n  ")
        failed = failed or bool(faults)
    sys.exit(failed)


if __name__ == "__main__":
    main()
