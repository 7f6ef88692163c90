"""OpenCV's OpenCL paths, against its CPU paths."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.testing import assert_allclose

# An OpenCL call that fails is then an exception, and not a quiet return to the CPU.
os.environ["OPENCV_OPENCL_RAISE_ERROR"] = "1"
os.environ["OPENCV_OPENCL_CACHE_DIR"] = os.getcwd()

noise = np.random.default_rng(1).integers(0, 256, (240, 320, 3), "u1")
colour = cv2.normalize(cv2.GaussianBlur(noise, (0, 0), 3), None, 0, 255, cv2.NORM_MINMAX)
grey = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)
plane = grey.astype("f4") / 255


def built_programs() -> int:
    return len(list(Path().rglob("*.bin")))


def agree(operation: Callable[[Any], Any], image: Any, tolerance: float = 0) -> None:
    """Each call must bring a new program into OpenCV's cache, which shows that it took the OpenCL path."""
    before = built_programs()
    result = operation(cv2.UMat(image))
    assert built_programs() > before, "the operation did not run on the device"
    actual = result.get() if isinstance(result, cv2.UMat) else result
    assert_allclose(np.asarray(actual, "f8"), operation(image), rtol=0, atol=tolerance)


def check_colour() -> None:
    agree(lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2HSV), colour, 1)
    agree(lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2YCrCb), colour)
    agree(cv2.equalizeHist, grey, 1)


def check_filters() -> None:
    agree(lambda image: cv2.GaussianBlur(image, (7, 7), 2), plane, 1e-5)
    agree(lambda image: cv2.medianBlur(image, 5), grey)
    agree(lambda image: cv2.bilateralFilter(image, 5, 30, 3), grey, 1)
    agree(lambda image: cv2.erode(image, np.ones((5, 5), "u1")), colour)


def check_geometry() -> None:
    turn = np.array([[0.9, 0.2, 40], [-0.2, 0.9, 70]])
    agree(lambda image: cv2.resize(image, (500, 333)), plane, 1e-2)
    agree(
        lambda image: cv2.warpAffine(image, turn, (160, 120), flags=cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR),
        plane,
        1e-2,
    )
    agree(cv2.pyrDown, colour, 1)
    agree(cv2.transpose, colour)


def check_products() -> None:
    """Where there is cl_intel_subgroups, these take kernels that assume sub-groups of 8. They are in one program."""
    a, b, c = (plane[start : start + 64, :64].copy() for start in (0, 64, 128))

    def multiply(left: Any, flags: int = 0, rows: int = 64) -> Any:
        like = cv2.UMat if isinstance(left, cv2.UMat) else np.asarray
        return cv2.gemm(left, like(b), 1, like(c[:rows]), 2, flags=flags)

    agree(multiply, a, 1e-4)
    for flags, rows in ((cv2.GEMM_1_T, 64), (cv2.GEMM_2_T, 64), (cv2.GEMM_1_T | cv2.GEMM_2_T, 64), (0, 50)):
        on_device = multiply(cv2.UMat(a[:rows]), flags, rows).get()
        assert_allclose(on_device, multiply(a[:rows], flags, rows), rtol=0, atol=1e-4)


def check_statistics() -> None:
    agree(cv2.sumElems, colour)
    agree(lambda image: cv2.minMaxLoc(image)[:2], plane)
    agree(cv2.integral, grey)


def check_features() -> None:
    agree(lambda image: cv2.cornerHarris(image, 3, 3, 0.04), plane, 1e-6)
    agree(lambda image: cv2.matchTemplate(image, plane[40:52, 60:72], cv2.TM_CCORR_NORMED), plane, 1e-4)
    agree(lambda image: cv2.dft(image, flags=cv2.DFT_COMPLEX_OUTPUT | cv2.DFT_SCALE), plane, 1e-5)
