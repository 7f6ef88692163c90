"""PyOpenCL's arrays: prices 16 Mi call options, written as a NumPy user would. A step prices and sums them all."""

import importlib
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from harness import Case

RATE, VOLATILITY, HALF = np.float32(0.03), np.float32(0.25), np.float32(0.5)
# Of the spot price, the strike price and the years left.
RANGES = [(50, 150), (50, 150), (0.2, 2)]
CHECKED = np.s_[::1009]


def black_scholes(maths: Any, erf: Callable[[Any], Any], spot: Any, strike: Any, years: Any) -> Any:
    def normal(x: Any) -> Any:
        return HALF + HALF * erf(x * np.sqrt(HALF))

    spread = VOLATILITY * maths.sqrt(years)
    distance = (maths.log(spot / strike) + (RATE + HALF * VOLATILITY**2) * years) / spread
    return spot * normal(distance) - strike * maths.exp(-RATE * years) * normal(distance - spread)


def prepare(case: Case) -> None:
    for module in ("array", "clmath", "reduction", "tools"):
        importlib.import_module(f"pyopencl.{module}")
    random = np.random.default_rng(1)
    options = np.array([random.uniform(*limits, case.size(1 << 24, 1 << 16)) for limits in RANGES], dtype="f4")
    np.save(case.inputs / "options.npy", options)


def run(case: Case) -> None:
    options = np.load(case.inputs / "options.npy")
    results: list[Any] = []

    def price() -> int:
        prices = black_scholes(clmath, clmath.erf, *on_device)
        results[:] = prices, array.sum(prices).get()
        return 1

    def check(prices: Any, total: float) -> None:
        prices = prices.get()
        expected = black_scholes(np, np.vectorize(math.erf), *options[:, CHECKED].astype("f8"))
        np.testing.assert_allclose(prices[CHECKED], expected, atol=1e-3)
        np.testing.assert_allclose(total, prices.sum(dtype="f8"), rtol=1e-4)

    with case.first_result():
        import pyopencl
        from pyopencl import array, clmath, tools

        queue = pyopencl.CommandQueue(pyopencl.Context(pyopencl.get_platforms()[0].get_devices()[:1]))
        pool = tools.MemoryPool(tools.ImmediateAllocator(queue))
        on_device = [array.to_device(queue, values, allocator=pool) for values in options]
        price()
    case.check_device(queue.device.name)
    check(*results)
    case.steady(price)
    check(*results)
