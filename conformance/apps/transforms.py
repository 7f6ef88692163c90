"""clFFT, through its Python binding, against NumPy."""

import os

import numpy as np
import pyopencl as cl
from gpyfft.fft import FFT
from numpy.testing import assert_allclose
from pyopencl import array

platform = cl.get_platforms()[int(os.environ["PLATFORM_INDEX"])]
context = cl.Context([platform.get_devices()[int(os.environ["DEVICE_INDEX"])]])
queue = cl.CommandQueue(context)


def there_and_back(*shape: int) -> None:
    real, imaginary = np.random.default_rng(1).normal(size=(2, *shape))
    signal = (real + 1j * imaginary).astype("c8")
    data = array.to_device(queue, signal)
    transform = FFT(context, queue, data)
    for forward, expected in [(True, np.fft.fftn(signal)), (False, signal)]:
        cl.wait_for_events(transform.enqueue(forward=forward))
        assert_allclose(data.get(), expected, atol=1e-5 * np.abs(expected).max())


def check_power_of_two() -> None:
    there_and_back(4096)


def check_mixed_radix() -> None:
    there_and_back(2 * 3 * 5 * 7 * 11)


def check_large() -> None:
    there_and_back(1 << 20)


def check_plane() -> None:
    there_and_back(256, 120)


def check_volume() -> None:
    there_and_back(32, 48, 20)
