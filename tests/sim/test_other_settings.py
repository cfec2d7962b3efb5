"""A process has one release and one strictness, so the others get test runs of their own."""

import sys
from pathlib import Path

import pytest

from support import ROOT, run

# In 2.7.1, a dumped graph keeps a stale handle, and no function gives one thread a pool.
OLDEST = [
    "adapter/test_identity.py",
    "adapter/test_surface.py",
    "sim/test_layouts.py",
    "sim/test_names.py",
    "sim/test_sharing.py",
    "serving/test_pools.py",
    "serving/test_graphs.py::test_the_dump_variable_writes_each_graph_and_the_profiler_still_starts",
    "serving/test_rotation.py::test_an_evicted_graph_has_its_pool_can_be_profiled_and_dumped",
]


def run_tests(names, *options, **env):
    command = sys.executable, "-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider"
    result = run(*command, *options, *(f"tests/{name}" for name in names), env=env, cwd=ROOT)
    assert " passed" in result.stdout


@pytest.mark.parametrize(
    ("release", "more"),
    [
        ("2.7.1", OLDEST),
        ("2.11.0.post1", []),
        *(pytest.param(each, [], marks=pytest.mark.slow) for each in ("2.9.1", "2.11.0.post2")),
    ],
)
def test_an_older_release(release, more):
    everywhere = ["sim/test_releases.py", "serving/test_shims.py", "adapter/test_tf32.py"]
    everywhere.append("sim/test_dtypes.py")
    run_tests([*everywhere, *more], TESTED_RELEASE=release)


def test_the_strict_checks_report_faults_and_pass_the_adapters_own_work():
    serving = [f"serving/test_{name}.py" for name in ("graphs", "rotation", "rope", "pools")]
    others = ["adapter/test_distributed.py", "sim/test_card.py", "sim/test_strict.py"]
    others += ["sim/test_layouts.py", "sim/test_sharing.py"]
    # These two spend their time in a compiler, and launch nothing that the others do not.
    run_tests([*serving, *others], "-k", "not failed_build and not first_call", TESTED_STRICT="1")


@pytest.mark.slow
def test_the_oldest_triton():
    folder = Path(sys.prefix, "oldest-triton")
    assert folder.is_dir(), "run `make test-slow`"
    run_tests(["sim/test_triton.py", "moe/test_weight_only.py"], PYTHONPATH=folder)
