"""MCCL between three processes, under the strict checks. One run does every job."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import SIM, run, write

JOBS = """
    import json, sys, traceback
    import torch, torch.distributed as dist
    import torch.distributed._functional_collectives as functional
    from torch_musa._sim.runtime import musart

    SIZE = 3

    def full(shape, value, dtype=torch.float32):
        return torch.full(shape, value, dtype=dtype, device="musa")

    def raises(kind, text, function):
        try:
            function()
        except kind as error:
            assert text in str(error), error
        else:
            raise AssertionError(f"no error about {text}")

    def reductions(rank):
        op = dist.ReduceOp
        cases = (op.SUM, 12), (op.AVG, 4), (op.PRODUCT, 48), (op.MIN, 2), (op.MAX, 6)
        for dtype in (torch.bfloat16, torch.int8, torch.float64, torch.float8_e4m3fn):
            for kind, expected in cases:
                x = full((2,), 2 * rank + 2).to(dtype)
                dist.all_reduce(x, kind)
                assert x.float().tolist() == [expected] * 2, (dtype, kind, x)
        x = full((), rank + 1)
        dist.reduce(x, 1)
        assert x.item() == (6 if rank == 1 else rank + 1)
        x = full((1, 2, 2, 2), rank + 1j, torch.complex64).to(memory_format=torch.channels_last)
        dist.all_reduce(x)
        assert x.cpu().eq(3 + 3j).all()

    def gathers_of_any_shape(rank):
        for shape in ((12,), (6, 2), (3, 2, 2), (1, 12)):
            out = full(shape, -1)
            dist.all_gather_into_tensor(out, full((2, 2), rank))
            assert out.flatten().tolist() == [0] * 4 + [1] * 4 + [2] * 4
            part = full((2, 2), -1)
            dist.reduce_scatter_tensor(part, out)
            assert part.flatten().tolist() == [3 * rank] * 4
        uneven = [full((n,), -1) for n in range(SIZE)]
        dist.all_gather(uneven, full((rank,), rank))
        assert torch.cat(uneven).tolist() == [1, 2, 2]
        own = full((rank,), -1)
        dist.reduce_scatter(own, uneven)
        assert own.tolist() == [3 * rank] * rank

    def rooted(rank):
        x, parts = full((2,), rank), [full((2,), -1) for _ in range(SIZE)] if rank == 2 else None
        dist.gather(x, parts, dst=2)
        dist.scatter(x, parts and parts[::-1], src=2)
        assert x.tolist() == [2 - rank] * 2
        dist.broadcast(x, 1)
        assert x.tolist() == [1, 1]

    def all_to_all(rank):
        out = full((3, 2), -1)
        dist.all_to_all_single(out, full((3 * rank, 2), rank), [0, 1, 2], [rank] * 3)
        assert out[:, 0].tolist() == [1, 2, 2]
        outs = [full((1,), -1) for _ in range(SIZE)]
        dist.all_to_all(outs, [full((1,), 10 * rank + peer) for peer in range(SIZE)])
        assert torch.cat(outs).tolist() == [rank, 10 + rank, 20 + rank]

    def ring(rank, x, got):
        pairs = (dist.irecv, got, rank - 1), (dist.isend, x, rank + 1)
        for work in dist.batch_isend_irecv([dist.P2POp(f, t, to % SIZE) for f, t, to in pairs]):
            work.wait()

    def a_ring_that_receives_first(rank):
        got = full((1,), -1)
        ring(rank, full((1,), rank), got)
        assert got.item() == (rank - 1) % SIZE

    def functional_and_coalesced(rank):
        group = dist.group.WORLD
        assert functional.all_gather_tensor(full((1,), rank), 0, group).tolist() == [0, 1, 2]
        assert functional.reduce_scatter_tensor(full((3,), rank), "sum", 0, group).tolist() == [3]
        pair = [full((1,), 1), full((2,), 2)]
        with dist._coalescing_manager(device=pair[0].device, async_ops=True) as batch:
            for x in pair:
                dist.all_reduce(x)
        batch.wait()
        assert torch.cat(pair).tolist() == [3, 6, 6]

    def replayed(rank):
        x, got, graph = full((2,), 0), full((2,), 0), torch.musa.MUSAGraph()
        with torch.musa.graph(graph):
            y = x * 2
            dist.all_reduce(y)
            dist.all_reduce(y, async_op=True).wait()
            ring(rank, y + rank, got)
        for value in (1, 2):
            x.fill_(value)
            graph.replay()
            assert got.tolist() == [18 * value + (rank - 1) % SIZE] * 2

    def sync_batch_norm(rank):
        torch.manual_seed(0)
        whole, ours = torch.randn(6, 2, requires_grad=True), torch.nn.SyncBatchNorm(2).musa()
        share = slice(2 * rank, 2 * rank + 2)
        x = whole[share].detach().musa().requires_grad_()
        ours(x).sin().sum().backward()
        torch.nn.BatchNorm1d(2)(whole).sin().sum().backward()
        torch.testing.assert_close(x.grad.cpu(), whole.grad[share])

    def refusals(rank):
        x = full((2, 2), 1)
        raises(ValueError, "Unexpected ReduceOp", lambda: dist.all_reduce(x, dist.ReduceOp.BOR))
        raises(TypeError, "not supported for MCCL", lambda: dist.all_reduce(x.short()))
        raises(ValueError, "dense", lambda: dist.all_reduce(x[:, 0]))
        raises(ValueError, "world_size times", lambda: dist.all_gather_into_tensor(x, x))
        raises(RuntimeError, "which expects", lambda: dist.all_reduce(full((rank + 1,), 0)))

    def options(rank):
        urgent = dist.ProcessGroupMCCL.Options(is_high_priority_stream=True)
        backend = dist.new_group([0, 1, 2], pg_options=urgent)._get_backend(torch.device("musa"))
        assert isinstance(backend, dist.ProcessGroupMCCL) and backend.options is urgent

    def a_forgotten_wait(rank):
        x = full((1,), 1)
        dist.all_reduce(x, async_op=True)
        raises(RuntimeError, "reads what collective mccl::all_reduce", x.item)
        musart.musaDeviceReset()

    def main(rank, folder, names):
        torch.musa.set_device(rank)
        dist.init_process_group("mccl", f"file://{folder}/store", rank=rank, world_size=SIZE)
        failures = dict.fromkeys(names, "an earlier job failed")
        for name in names:
            try:
                failures[name] = globals()[name](rank)
            except Exception:
                failures[name] = traceback.format_exc()
                break
        json.dump(failures, open(f"{folder}/{rank}.json", "w"))

    main(int(sys.argv[1]), sys.argv[2], sys.argv[3:])
"""
NAMES = [
    *("reductions", "gathers_of_any_shape", "rooted", "all_to_all", "a_ring_that_receives_first"),
    *("functional_and_coalesced", "replayed", "sync_batch_norm", "refusals", "options"),
    "a_forgotten_wait",
]


@pytest.fixture(scope="module")
def failures(tmp_path_factory):
    folder = tmp_path_factory.mktemp("collectives")
    script = write(folder / "jobs.py", JOBS)
    env = SIM | {"TORCHADA_SIM_STRICT": 1, "TORCHADA_SIM_DEVICES": 3, "GLOO_SOCKET_IFNAME": "lo"}
    with ThreadPoolExecutor(3) as pool:
        list(
            pool.map(
                lambda rank: run(sys.executable, script, rank, folder, *NAMES, env=env), range(3)
            )
        )
    return [json.loads((folder / f"{rank}.json").read_text()) for rank in range(3)]


@pytest.mark.parametrize("name", NAMES)
def test_a_job(failures, name):
    for of_rank in failures:
        assert of_rank[name] is None, of_rank[name]


LATE_RECEIVER = """
    import os, sys, time, torch, torch.distributed as dist
    rank, folder = int(sys.argv[1]), sys.argv[2]
    dist.init_process_group("mccl", f"file://{folder}/store", rank=rank, world_size=2)
    x = torch.full((4,), rank + 1.0, device="musa")
    if rank == 0:
        dist.send(x, 1)
        torch.musa.synchronize()
        dist.destroy_process_group()
        open(f"{folder}/ending", "w").close()
    else:
        while not os.path.exists(f"{folder}/ending"):
            time.sleep(0.05)
        time.sleep(1)
        dist.recv(x, 0)
        print(x.tolist())
"""


def test_what_was_sent_arrives_though_the_sender_is_done_first(tmp_path):
    script, env = write(tmp_path / "job.py", LATE_RECEIVER), SIM | {"GLOO_SOCKET_IFNAME": "lo"}
    with ThreadPoolExecutor(2) as pool:
        _, receiver = pool.map(lambda n: run(sys.executable, script, n, tmp_path, env=env), (0, 1))
    assert receiver.stdout.splitlines()[-1] == "[1.0, 1.0, 1.0, 1.0]"
