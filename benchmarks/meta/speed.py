"""Training time and test error of ensembles of networks: ssp, scikit-learn and torchensemble, side by side.

All train networks with two hidden layers of 16 units, on Friedman 1 with noise of deviation 1, standardised
for the peers' sake. The error is the mean square against the noise-free function. Imports and the start of
worker processes are not timed. Needs: pip install --no-deps torchensemble
"""

import contextlib
import io
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial

import click
import numpy as np
import torch
from sklearn.ensemble import BaggingRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits
from torch import nn
from torch.utils.data import BatchSampler, DataLoader, RandomSampler, TensorDataset
from torchensemble import VotingRegressor

from benchmarks.meta.common import runs_option
from benchmarks.tables import print_table
from ssp import meta
from ssp.compute.cores import usable_cores

HIDDEN = (16, 16)
LARGE = 20_000  # from this many rows on, everyone takes larger batches and fewer passes
Predict = Callable[[np.ndarray], np.ndarray]


def train_ssp(X: np.ndarray, y: np.ndarray, n_members: int, seed: int) -> Predict:
    """With a budget of steps that is just enough to match the peers' error."""
    network = meta.Network(hidden=HIDDEN, learning_rate=0.3, max_steps=450 if len(X) >= LARGE else 150)
    return meta.BaggingRegressor(network, n_estimators=n_members, random_state=seed).fit(X, y).predict


def train_ssp_defaults(X: np.ndarray, y: np.ndarray, n_members: int, seed: int) -> Predict:
    return meta.BaggingRegressor(n_estimators=n_members, random_state=seed).fit(X, y).predict


def train_scikit_learn(X: np.ndarray, y: np.ndarray, n_members: int, seed: int) -> Predict:
    """One process per core. The settings did best for their time in a small grid."""
    if len(X) >= LARGE:
        settings = {"activation": "tanh", "batch_size": 1024, "early_stopping": True, "n_iter_no_change": 3}
        member = MLPRegressor(hidden_layer_sizes=HIDDEN, learning_rate_init=0.01, **settings)
    else:
        member = MLPRegressor(hidden_layer_sizes=HIDDEN, learning_rate_init=0.03)
    return BaggingRegressor(member, n_members, n_jobs=torch.get_num_threads(), random_state=seed).fit(X, y).predict


class Member(nn.Sequential):
    def __init__(self, n_inputs: int) -> None:
        first, second = HIDDEN
        super().__init__(
            nn.Linear(n_inputs, first), nn.SiLU(), nn.Linear(first, second), nn.SiLU(), nn.Linear(second, 1)
        )


def train_torchensemble(X: np.ndarray, y: np.ndarray, n_members: int, seed: int) -> Predict:
    """Its voting ensemble, fed whole batches: its bagging fetches rows one by one, and is slower."""
    torch.manual_seed(seed)
    batch_size, epochs = (1024, 3) if len(X) >= LARGE else (256, 25)
    rows = TensorDataset(torch.tensor(X, dtype=torch.float32), torch.tensor(y[:, None], dtype=torch.float32))
    loader = DataLoader(rows, sampler=BatchSampler(RandomSampler(rows), batch_size, False), batch_size=None)
    model = VotingRegressor(Member, n_members, estimator_args={"n_inputs": X.shape[1]}, cuda=False)
    model.set_optimizer("Adam", lr=0.03)
    model.set_scheduler("CosineAnnealingLR", T_max=epochs)
    with contextlib.redirect_stdout(io.StringIO()):
        model.fit(loader, epochs=epochs, save_model=False)
    return lambda inputs: model.predict(inputs).numpy().ravel()


PEERS = {"scikit-learn": train_scikit_learn, "torchensemble": train_torchensemble}
CONTENDERS = {"ssp": train_ssp, "ssp, defaults": train_ssp_defaults} | PEERS


def race(n_rows: int, n_members: int, runs: int, clock: Callable[[], float]) -> Iterator[list[object]]:
    sample = partial(meta.TARGET_FUNCTIONS["friedman1"].sample, scale_to=None)
    (X, y), (X_test, y_test) = sample(n_rows, 0), sample(10_000, 1)
    y = meta.add_noise(y, sd=1, random_state=2)
    scaler = StandardScaler().fit(X)
    inputs, targets = scaler.transform(X), (y - y.mean()) / y.std()

    results: dict[str, list[tuple[float, float]]] = {name: [] for name in CONTENDERS}
    for seed in range(runs):
        for name, train in CONTENDERS.items():
            start = clock()
            predict = train(inputs, targets, n_members, seed)
            seconds = clock() - start
            predictions = y.mean() + y.std() * predict(scaler.transform(X_test))
            results[name].append((seconds, np.mean((predictions - y_test) ** 2)))

    medians = {name: np.median(pairs, axis=0) for name, pairs in results.items()}
    faster_peer = min(medians[name][0] for name in PEERS)
    for name, (seconds, error) in medians.items():
        yield [n_rows, n_members, name, f"{seconds:.3f}", f"{error:.4f}", f"{faster_peer / seconds:.1f}x"]


@click.command(help=__doc__)
@click.option("--rows", type=int, multiple=True, default=(2000, 200_000), show_default=True)
@click.option("--members", type=int, multiple=True, default=(7, 25), show_default=True)
@click.option("--cpu-time", is_flag=True, help="Use one core and count CPU time, as on a busy machine.")
@runs_option(3)
def main(rows: tuple[int, ...], members: tuple[int, ...], cpu_time: bool, runs: int) -> None:
    cores, clock = (1, time.process_time) if cpu_time else (usable_cores(), time.perf_counter)
    torch.set_num_threads(cores)
    warnings.simplefilter("ignore", ConvergenceWarning)
    with threadpool_limits(cores):
        list(race(200, max(2, cores), 1, clock))  # warm up
        print_table(
            f"Medians of {runs} runs; cores: {cores}",
            ["Rows", "Members", "Library", "Seconds", "Test error", "Against the faster peer"],
            (row for n_rows in rows for n_members in members for row in race(n_rows, n_members, runs, clock)),
        )


if __name__ == "__main__":
    main()
