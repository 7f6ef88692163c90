"""pyclesperanto: blurs a volume, removes its background and labels its spots. A step is all that, with transfers."""

import importlib
from typing import Any

# pyclesperanto needs Matplotlib, whose import is kept off the clock.
import matplotlib.colors  # noqa: F401
import numpy as np
from harness import Case
from numpy.lib.stride_tricks import sliding_window_view

# Along z, y and x.
SIGMAS = (2, 3, 3)
TOP_HAT_RADII = (3, 8, 8)
SPOT_SPACING = (16, 32, 32)
# The host filters one corner of the volume, of which the inner part does not depend on the rest.
CORNER = np.s_[:32, :80, :80]
INNER = np.s_[:16, :48, :48]


def windows(volume: Any, axis: int, radius: int) -> Any:
    margins = [(radius, radius) if other == axis else (0, 0) for other in range(3)]
    return sliding_window_view(np.pad(volume, margins, mode="edge"), 2 * radius + 1, axis=axis)


def filter_on_host(volume: Any) -> Any:
    for axis, sigma in enumerate(SIGMAS):
        bell = np.exp(-0.5 * (np.arange(-4 * sigma, 4 * sigma + 1) / sigma) ** 2)
        volume = windows(volume, axis, 4 * sigma) @ (bell / bell.sum())
    background = volume
    for extreme in (np.min, np.max):
        for axis, radius in enumerate(TOP_HAT_RADII):
            background = extreme(windows(background, axis, radius), axis=-1)
    cubes = sliding_window_view(np.pad(volume - background, 1, mode="edge"), (3, 3, 3))
    return np.median(cubes, axis=(3, 4, 5))


def prepare(case: Case) -> None:
    importlib.import_module("pyclesperanto")
    shape, random = case.size((64, 512, 512), (16, 64, 64)), np.random.default_rng(1)
    cells = np.array(list(np.ndindex(*(np.array(shape) // SPOT_SPACING))))
    spots = ((cells + random.uniform(0.4, 0.6, cells.shape)) * SPOT_SPACING).astype(int)
    volume = random.random(shape, dtype="f4")
    volume[tuple(spots.T)] += 5000
    np.savez(case.inputs / "volume.npz", volume=volume, spots=spots, filtered=filter_on_host(volume[CORNER])[INNER])


def run(case: Case) -> None:
    inputs = dict(np.load(case.inputs / "volume.npz"))
    results: list[Any] = []

    def analyse() -> int:
        blurred = cle.gaussian_blur(inputs["volume"], sigma_z=SIGMAS[0], sigma_y=SIGMAS[1], sigma_x=SIGMAS[2])
        z, y, x = TOP_HAT_RADII
        foreground = cle.top_hat(blurred, radius_z=z, radius_y=y, radius_x=x)
        filtered = cle.median(foreground, radius_z=1, radius_y=1, radius_x=1)
        labels = cle.voronoi_otsu_labeling(filtered, spot_sigma=2, outline_sigma=1)
        results[:] = cle.pull(filtered), cle.pull(labels)
        return 1

    def check(filtered: Any, labels: Any) -> None:
        np.testing.assert_allclose(filtered[INNER], inputs["filtered"], atol=1e-3)
        count = len(inputs["spots"])
        assert labels.max() == count, f"{labels.max()} labels for {count} spots"
        np.testing.assert_array_equal(np.sort(labels[tuple(inputs["spots"].T)]), np.arange(1, count + 1))

    with case.first_result():
        import pyclesperanto as cle

        cle.select_backend("opencl")
        analyse()
    case.check_device(cle.get_device().name)
    check(*results)
    case.steady(analyse)
    check(*results)
