"""PyOpenCL's arrays and generated kernels, against NumPy."""

import os

import numpy as np
import pyopencl as cl
from numpy.testing import assert_allclose, assert_array_equal
from pyopencl import algorithm, array, clmath, clrandom, elementwise, scan

platform = cl.get_platforms()[int(os.environ["PLATFORM_INDEX"])]
context = cl.Context([platform.get_devices()[int(os.environ["DEVICE_INDEX"])]])
queue = cl.CommandQueue(context)
random = np.random.default_rng(1)
floats = random.uniform(0.5, 4, 100_003).astype("f4")
integers = random.integers(-1000, 1000, 100_003, "i4")


def check_arrays() -> None:
    x = array.to_device(queue, floats)
    assert_allclose((2 * x + x * x / 3).get(), 2 * floats + floats * floats / 3, rtol=1e-6)
    assert_allclose(clmath.exp(clmath.sin(x)).get(), np.exp(np.sin(floats)), rtol=2e-6)
    assert_array_equal(x[7:900].astype("i4").get(), floats[7:900].astype("i4"))
    z = (floats + 1j * floats[::-1]).astype("c8")
    assert_allclose((array.to_device(queue, z) ** 2).get(), z**2, rtol=1e-4)


def check_elementwise() -> None:
    kernel = elementwise.ElementwiseKernel(context, "int k, int *v", "v[i] = v[i] / k + v[i] % k * i")
    values = array.to_device(queue, integers)
    kernel(7, values)
    expected = np.trunc(integers / 7) + np.fmod(integers, 7) * np.arange(integers.size)
    assert_array_equal(values.get(), expected)


def check_reductions() -> None:
    x, values = array.to_device(queue, floats), array.to_device(queue, integers)
    assert array.sum(values).get() == integers.sum()
    assert (array.min(x).get(), array.max(x).get()) == (floats.min(), floats.max())
    assert_allclose(array.dot(x, x).get(), np.square(floats, dtype="f8").sum(), rtol=1e-5)


def check_scans() -> None:
    values = array.to_device(queue, integers)
    kept, count, _ = algorithm.copy_if(values, "ary[i] > 300")
    assert_array_equal(kept.get()[: count.get()], integers[integers > 300])
    scan.InclusiveScanKernel(context, np.int32, "a+b", neutral="0")(values)
    assert_array_equal(values.get(), integers.cumsum())


def check_sort() -> None:
    sort = algorithm.RadixSort(context, "int *keys", key_expr="keys[i]", sort_arg_names=["keys"])
    (ordered,), _ = sort(array.to_device(queue, integers + 1000), key_bits=11)
    assert_array_equal(ordered.get(), np.sort(integers + 1000))


def check_random() -> None:
    sample = clrandom.PhiloxGenerator(context, seed=1).normal(queue, (200_000,), np.float32, mu=3, sigma=2).get()
    assert_allclose([sample.mean(), sample.std()], [3, 2], rtol=1e-2)
