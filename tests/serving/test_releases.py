"""The simulator imitates one release in a process, so older ones get a test run of their own."""

import sys
from pathlib import Path

import pytest

from support import ROOT, run

HERE = Path(__file__).parent
# In 2.7.1, a dumped graph keeps a stale handle, and no function gives one thread a pool.
OLDEST = [
    "test_pools.py",
    "test_graphs.py::test_the_dump_variable_writes_each_graph_and_the_profiler_still_starts",
    "test_rotation.py::test_an_evicted_graph_has_its_pool_can_be_profiled_and_dumped",
]


@pytest.mark.parametrize(
    ("release", "more"), [("2.7.1", OLDEST), ("2.11.0.post1", []), ("2.11.0.post2", [])]
)
def test_an_older_release(release, more):
    tests = [HERE / name for name in ("test_shims.py", *more)]
    command = sys.executable, "-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider", *tests
    assert " passed" in run(*command, env={"TESTED_RELEASE": release}, cwd=ROOT).stdout
