"""Independent tasks, such as folds and sweep variants, on local threads or on a Dask cluster."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import TypeVar

from samplesift.errors import InputError
from samplesift.experiment.engine.fingerprints import versions
from samplesift.kernels import threads

R = TypeVar("R")

_CONNECT_SECONDS = 10
_on_cluster = ContextVar("on_cluster", default=False)


@contextmanager
def cluster(address: str | None) -> Iterator[None]:
    """Inside the block, `run_tasks` sends its tasks to the Dask scheduler at `address`, if any."""
    if address is None:
        yield
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "--scheduler needs Dask. Install samplesift with its `dask` extra."
        ) from None
    with ExitStack() as stack:
        try:
            stack.enter_context(Client(address, timeout=_CONNECT_SECONDS))
        except (OSError, ValueError) as error:
            raise InputError(
                f"--scheduler {address}: cannot connect ({error}). Check the address, and that "
                "`dask scheduler` is running."
            ) from None
        stack.callback(_on_cluster.reset, _on_cluster.set(True))
        yield


def run_tasks(tasks: list[Callable[[], R]]) -> Iterator[R]:
    """Yield each task's result, in order."""
    if not _on_cluster.get() and min(len(tasks), threads.count()) <= 1:
        return (task() for task in tasks)  # a lone task keeps all the threads for itself
    from joblib import Parallel, delayed, parallel_config

    if _on_cluster.get():
        with parallel_config("dask"):
            remote = Parallel(n_jobs=-1, batch_size=1, return_as="generator")
        return remote(delayed(_run_remotely)(task, versions()) for task in tasks)
    local = Parallel(n_jobs=threads.count(), backend="threading", return_as="generator")
    return local(delayed(task)() for task in tasks)


def _run_remotely(task: Callable[[], R], expected: dict[str, str]) -> R:
    """Give the same bytes as a local run, or refuse."""
    import sklearn  # noqa: F401 (loads the libraries whose threads are limited below)
    from joblib import parallel_config
    from threadpoolctl import threadpool_limits

    # PyTorch is an extra, so a worker may well lack it.
    used = {name: found for name, found in versions().items() if name != "torch"}
    if differing := [name for name, found in used.items() if found != expected[name]]:
        raise InputError(
            f"A Dask worker has another version of: {', '.join(differing)}. "
            "Install the same versions on every worker, and restart them."
        )
    threadpool_limits(1)
    with parallel_config("sequential", n_jobs=1):  # or scikit-learn would split sums over workers
        return task()
