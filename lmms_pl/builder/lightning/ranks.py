"""The command line under torchrun or SLURM, which start one process for each device.

Rank 0 runs the jobs. The others join it for each pass, under Lightning's DDP, and otherwise wait.
Each pass has a process group of its own, so a failure ends its job and leaves the sweep alive.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

from lightning_fabric.plugins.environments.slurm import SLURMEnvironment
from lightning_fabric.plugins.environments.torchelastic import TorchElasticEnvironment
from pytorch_lightning import Callback
from torch import distributed
from torch.distributed import DistError, PrefixStore, TCPStore  # type: ignore[attr-defined]

from lmms_pl.builder.lightning.one_pass import Pass
from lmms_pl.storage.errors import ConfigError, LmmsError
from lmms_pl.storage.processes import cause_of

_LEADING = "LMMS_PL_LEADS_RANKS"  # set for rank 0, and the process that runs its jobs
_JOINING = timedelta(minutes=5)  # after which a rank that has not come is taken to be dead
_WAITING = timedelta(days=7)


def environment() -> Any:
    """Return the launcher's cluster environment: this rank, and how to reach the others."""
    if TorchElasticEnvironment.detect():
        return TorchElasticEnvironment()
    try:
        return SLURMEnvironment(auto_requeue=False)
    except RuntimeError as error:
        raise ConfigError("Start srun with --ntasks-per-node, one task for each device.") from error


def is_leading() -> bool:
    """Whether other ranks are waiting for this process's passes."""
    return _LEADING in os.environ


@contextmanager
def leading(command: str) -> Iterator[None]:
    """On rank 0: let the other ranks join this process's passes, and release them at the end."""
    store = _store(hosted_here=os.environ.get("TORCHELASTIC_USE_AGENT_STORE") != "True")
    store.set("command", command)
    os.environ[_LEADING] = "1"
    try:
        yield
    finally:
        del os.environ[_LEADING]
        store.set(f"{store.add('passes', 1)}/backend", "")
        with suppress(DistError):
            others = range(1, environment().world_size())
            store.wait([f"left/{rank}" for rank in others], timedelta(seconds=30))


def share(work: Pass, backend: str) -> None:
    """On rank 0: run a pass together with the other ranks."""
    store = _store()
    number = store.add("passes", 1)
    store.set(f"{number}/backend", backend)
    _take_part(store, number, backend, work)


def follow(command: str) -> None:
    """On any other rank: take part in each of rank 0's passes, until it has no more."""
    store, number = _store(), 0
    try:
        if store.get("command").decode() != command:
            store.set(f"left/{environment().global_rank()}", "")
            raise ConfigError(
                "This task has other options than the first, but trainer.devices or "
                "trainer.num_nodes makes them ranks of one job. Give all the same command, or "
                "leave those two out, so that each task runs by itself."
            )
        while True:
            number = max(number + 1, store.add("passes", 0))
            store.wait([f"{number}/backend"], _WAITING)
            if not (backend := store.get(f"{number}/backend").decode()):
                store.set(f"left/{environment().global_rank()}", "")
                return
            with suppress(Exception):  # rank 0 reports it
                _take_part(store, number, backend, None)
    except DistError as error:
        raise LmmsError("Rank 0 has stopped.") from error


def _take_part(store: Any, number: int, backend: str, work: Pass | None) -> None:
    launcher, failure = environment(), f"{number}/failure"
    rank, ranks, watch = launcher.global_rank(), launcher.world_size(), _Watch(store, number)
    try:
        group_store = PrefixStore(f"{number}/group", store)
        distributed.init_process_group(
            backend, timeout=_JOINING, world_size=ranks, rank=rank, store=group_store
        )
        watch.group = distributed.new_group(backend="gloo", timeout=_WAITING)
        sent: list[Any] = [work]
        distributed.broadcast_object_list(sent, group=watch.group)
        (work or sent[0]).run([watch], launcher)
    except Exception as error:
        message = f"Rank {rank} failed. {cause_of(error)}"
        if (first := store.compare_set(failure, "", message).decode()) != message:
            raise LmmsError(first) from None
        raise
    finally:  # which closes its connections, so that no rank waits for one that has failed
        watch.group = None
        if distributed.is_initialized():
            distributed.destroy_process_group()


class _Watch(Callback):
    """Ends this rank's share when another has failed, or when rank 0 has gone on without it."""

    group: Any = None

    def __init__(self, store: Any, number: int) -> None:
        self.store, self.number = store, number

    def on_predict_batch_end(self, *_: Any, **__: Any) -> None:
        if (
            self.store.check([f"{self.number}/failure"])
            or self.store.add("passes", 0) > self.number
        ):
            raise LmmsError("The pass was given up.")

    def on_predict_epoch_end(self, *_: Any, **__: Any) -> None:
        """Wait for the others through gloo, which notices a dead rank where NCCL would hang."""
        distributed.barrier(self.group)

    on_validation_batch_end = on_predict_batch_end
    on_validation_epoch_end = on_predict_epoch_end


def _store(hosted_here: bool = False) -> Any:
    launcher = environment()
    address = launcher.main_address, launcher.main_port
    store = TCPStore(*address, is_master=hosted_here, timeout=_JOINING, wait_for_workers=False)
    return PrefixStore(f"lmms_pl/{os.environ.get('TORCHELASTIC_RESTART_COUNT', 0)}", store)
