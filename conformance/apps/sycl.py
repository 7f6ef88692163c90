"""dpnp, which reaches the device through Intel's SYCL runtime, against NumPy."""

import os

import dpctl
import dpnp
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

device = next(it for it in dpctl.get_devices(backend="opencl") if it.name == os.environ["DEVICE_NAME"])
queue = dpctl.SyclQueue(dpctl.SyclContext(device), device)
random = np.random.default_rng(1)
floats = random.uniform(0.5, 4, (301, 333)).astype("f4")
integers = random.integers(-1000, 1000, 100_003, "i4")


def check_elementwise() -> None:
    offered = {
        "device": device.has_aspect_usm_device_allocations,
        "shared": device.has_aspect_usm_shared_allocations,
        "host": device.has_aspect_usm_host_allocations,
    }
    assert offered["device"]
    for kind in filter(offered.get, offered):
        x = dpnp.asarray(floats, sycl_queue=queue, usm_type=kind)
        assert_allclose((2 * x + dpnp.exp(dpnp.sin(x))).asnumpy(), 2 * floats + np.exp(np.sin(floats)), rtol=2e-6)
        assert_array_equal((x.T[::2, 7:] > 2).asnumpy(), floats.T[::2, 7:] > 2)


def check_reductions() -> None:
    x, values = dpnp.asarray(floats, sycl_queue=queue), dpnp.asarray(integers, sycl_queue=queue)
    assert (int(values.sum()), int(values.argmax())) == (integers.sum(), integers.argmax())
    assert_array_equal(x.min(axis=0).asnumpy(), floats.min(axis=0))
    assert_allclose((x / 2).prod(axis=1, dtype="f4").asnumpy(), (floats / 2).prod(axis=1, dtype="f8"), rtol=1e-4)
    assert_array_equal(values.cumsum().asnumpy(), integers.cumsum())


def check_sort() -> None:
    x, values = dpnp.asarray(floats, sycl_queue=queue), dpnp.asarray(integers, sycl_queue=queue)
    assert_array_equal(dpnp.sort(x).asnumpy(), np.sort(floats))
    # dpnp's radix sort works out an empty group for smaller sub-groups, and then crashes.
    kind = "radixsort" if max(device.sub_group_sizes) >= 16 else "mergesort"
    assert_array_equal(dpnp.argsort(values, kind=kind).asnumpy(), np.argsort(integers, kind="stable"))
