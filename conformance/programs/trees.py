"""LightGBM: boosted trees on a million rows of 32 features. A step is one tree."""

import os
import sys
from typing import Any

import numpy as np

# LightGBM needs SciPy, whose import is kept off the clock.
import scipy.sparse  # noqa: F401
from harness import Case

# With so low a rate every tree is the same work, however many a platform has time for.
SETTINGS = {
    "objective": "binary",
    "num_leaves": 127,
    "max_bin": 63,
    "learning_rate": 1e-7,
    "force_col_wise": True,
    "num_threads": min(6, len(os.sched_getaffinity(0))),
    "device": "gpu",
}

# LightGBM would spend a second on importing these, where they are installed, and does not use them here.
for unused in ("sklearn", "pandas", "dask", "pyarrow", "matplotlib"):
    sys.modules[unused] = None  # type: ignore[assignment]


class Log:
    text = ""

    def info(self, message: str) -> None:
        self.text += message + "\n"

    warning = info


def gains(booster: Any, trees: int) -> Any:
    """What the splits on each feature gain, in the mean of the first so many trees."""
    return booster.feature_importance("gain", iteration=trees) / trees


def prepare(case: Case) -> None:
    import lightgbm

    rows = np.random.default_rng(1).standard_normal((case.size(1_000_000, 20_000), 32), dtype="f4")
    labels = rows[:, 0] * rows[:, 1] + np.sin(3 * rows[:, 2]) + rows[:, 3:12].sum(axis=1) / 3 > 0
    lightgbm.Dataset(rows, labels.astype("f4"), params=SETTINGS).save_binary(case.inputs / "rows.bin")
    on_cpu = SETTINGS | {"device": "cpu"}
    booster = lightgbm.Booster(on_cpu, lightgbm.Dataset(case.inputs / "rows.bin", params=on_cpu))
    booster.update()
    np.save(case.inputs / "gains.npy", gains(booster, 1))


def run(case: Case) -> None:
    log = Log()
    with case.first_result():
        import lightgbm

        lightgbm.register_logger(log)
        booster = lightgbm.Booster(SETTINGS, lightgbm.Dataset(case.inputs / "rows.bin", params=SETTINGS))
        booster.update()
    case.check_device(log.text.partition("Using GPU Device:")[2].partition("\n")[0])
    assert "32 dense feature groups" in log.text, f"not every feature is on the device:\n{log.text}"

    def grow() -> int:
        booster.update()
        return 1

    case.steady(grow)
    expected = np.load(case.inputs / "gains.npy")
    for trees in (1, booster.current_iteration()):
        np.testing.assert_allclose(gains(booster, trees), expected, atol=0.005 * expected.sum())
