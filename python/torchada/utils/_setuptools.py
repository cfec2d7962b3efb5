"""What CUDAExtension and BuildExtension do on MUSA."""

import hashlib
import itertools
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from .. import _C
from . import _callers, _driver, _paths, _rules


def make_extension(name: str, sources: Sequence[str], *args: Any, **kwargs: Any) -> Any:
    """Touches no source: a build may fetch them later. Nor does it change its arguments."""
    import setuptools

    def given(key: str) -> list[Any]:
        return list(kwargs.get(key) or ())

    python = [] if kwargs.get("py_limited_api") else ["torch_python"]
    libraries = [*map(_C.library_on_musa, given("libraries")), *_paths.TORCH_LIBRARIES]
    kwargs.update(
        language="c++",
        include_dirs=[*map(os.fspath, given("include_dirs")), *_paths.device_includes()],
        library_dirs=_paths.link_folders(given("library_dirs")),
        libraries=[*libraries, *python, *_paths.musa_libraries()],
        extra_link_args=[*given("extra_link_args"), *_paths.run_paths("$ORIGIN/lib")],
    )
    device_libraries = kwargs.pop("dlink_libraries", None) or ()
    if kwargs.pop("dlink", False) or device_libraries:
        flags = _by_compiler(kwargs.get("extra_compile_args") or {})
        flags["nvcc_dlink"] = [
            *flags.get("nvcc_dlink", ()),
            "-dlink",
            *_driver.prefixed("-L", kwargs["library_dirs"]),
            *_driver.prefixed("-l", device_libraries),
        ]
        kwargs["extra_compile_args"] = flags
    extension: Any = setuptools.Extension(name, list(map(os.fspath, sources)), *args, **kwargs)
    extension.torchada_knows_musa = _callers.know_musa()
    return extension


def _by_compiler(flags: Mapping[str, Sequence[str]] | Sequence[str]) -> dict[str, list[str]]:
    table = flags if isinstance(flags, Mapping) else {"cxx": flags, "nvcc": flags}
    return {key: list(map(os.fspath, values)) for key, values in table.items()}


class _Compiler:
    """Takes the place of a distutils compiler's `compile`, for one build_ext command."""

    def __init__(self, builder: Any) -> None:
        self.builder = builder
        self.rules = _rules.options_for(builder)

    def object_path(self, source: str, command: Sequence[str]) -> str:
        """Extensions may share a source and not its flags, so the name depends on both."""
        key = hashlib.sha256(repr((os.path.abspath(source), command)).encode()).hexdigest()
        return os.path.join(self.builder.build_temp, f"{Path(source).stem}.{key[:12]}.o")

    def command(
        self, source: str, common: list[str], flags: dict[str, list[str]], native: bool
    ) -> list[str]:
        host = [flag for flag in flags.get("cxx", ()) if flag != "force_mcc"]
        forced = "force_mcc" in flags.get("cxx", ())
        if forced or _driver.is_device_source(source):
            device = _driver.keeping_commas(flags.get("mcc", ())) or flags.get("nvcc", [])
            common = _driver.keeping_commas(common)
            device = _driver.with_defaults(device, native=True)
            return _driver.device_command(*common, *device, *(["-x", "musa"] * forced))
        configured = self.builder.compiler.compiler_so
        program = list(itertools.takewhile(lambda word: not word.startswith("-"), configured))
        common = [*configured[len(program) :], *common]
        if source.endswith(".c") and not self.builder.use_ninja:
            host = [flag for flag in host if "++" not in flag]
            return _driver.host_command(*common, *host, compiler=program)
        return _driver.host_command(*common, *_driver.with_defaults(host, native=native))

    def __call__(
        self,
        sources: Sequence[str],
        output_dir: str | None = None,
        macros: Sequence[Any] | None = None,
        include_dirs: Sequence[str] | None = None,
        debug: bool = False,
        extra_preargs: Sequence[str] | None = None,
        extra_postargs: Any = None,
        depends: Sequence[str] | None = None,
    ) -> list[str]:
        builder = self.builder
        ours = _paths.device_includes()
        theirs = [*map(os.fspath, include_dirs or ()), *builder.compiler.include_dirs]
        common = [*self.rules, *(["-g"] if debug else []), *(extra_preargs or ())]
        for name, *value in [*(macros or ()), *builder.compiler.macros]:
            definition = "" if value in ([], [None]) else f"={value[0]}"
            common.append(f"-{'D' if value else 'U'}{name}{definition}")
        common += _driver.prefixed("-I", dict.fromkeys([*theirs, *ours]))
        flags = _by_compiler(extra_postargs or {})

        objects, commands = [], []
        for source in sources:
            command = self.command(
                source, common, flags, any(map(_driver.is_device_source, sources))
            )
            objects.append(self.object_path(source, command))
            commands.append([*command, "-c", source, "-o", objects[-1]])
        self.run(commands, objects)
        if joining := flags.get("mcc_dlink") or flags.get("nvcc_dlink"):
            joined = self.object_path("dlink", objects)
            self.run([_driver.device_command(*objects, *joining, "-fPIC", "-o", joined)], [joined])
            objects.append(joined)
        return objects

    def run(self, commands: Sequence[Sequence[str]], outputs: Sequence[str]) -> None:
        builder = self.builder
        os.makedirs(builder.build_temp, exist_ok=True)
        for output in outputs if builder.torchada_rebuilds else ():
            Path(output).unlink(missing_ok=True)
        jobs = _driver.job_count() if builder.use_ninja else 1
        failure = "Error compiling objects for extension"
        knows_musa = any(getattr(each, "torchada_knows_musa", False) for each in builder.extensions)
        _driver.run_all(commands, jobs=jobs, verbose=True, failure=failure, knows_musa=knows_musa)


def finalize_options(original: Any, self: Any) -> None:
    """setuptools would skip an extension whose sources are old, whatever its headers and flags."""
    self.set_undefined_options("build", ("force", "force"))
    self.torchada_rebuilds = getattr(self, "torchada_rebuilds", bool(self.force))
    original(self)
    self.force = True


def build_extensions(self: Any) -> None:
    from torch.utils import cpp_extension

    for extension in self.extensions:
        added = [
            ("TORCH_API_INCLUDE_EXTENSION_H", None),
            ("TORCH_EXTENSION_NAME", extension.name.rpartition(".")[2]),
        ]
        if extension.py_limited_api:
            added.append(("Py_LIMITED_API", cpp_extension.min_supported_cpython))
        macros = extension.define_macros
        extension.define_macros = [*macros, *(macro for macro in added if macro not in macros)]
    self.compiler.compile = _Compiler(self)
    super(cpp_extension.BuildExtension, self).build_extensions()
