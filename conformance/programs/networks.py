"""tinygrad: a product of matrices, and the training of a small convolutional network. A step is one of either."""

import importlib
import os
from typing import Any

import numpy as np
from harness import Case

LEARNING_RATE = 0.002
# Output channels, input channels and side of each convolution. The last two are followed by pooling.
CONVOLUTIONS = [(32, 1, 5), (32, 32, 5), (64, 32, 3)]
CLASSES = 10

os.environ["DEV"] = "CL"


def prepare(case: Case) -> None:
    importlib.import_module("tinygrad.runtime.ops_cl")


def run(case: Case) -> None:
    {"matmul": matmul, "training": training}[case.name](case)
    from tinygrad import Device

    case.check_device(Device[Device.DEFAULT].device_name)


def matmul(case: Case) -> None:
    side = case.size(2048, 64)
    left, right = np.random.default_rng(1).standard_normal((2, side, side), dtype="f4")
    with case.first_result():
        from tinygrad import Device, Tensor, TinyJit

        operands = Tensor(left).realize(), Tensor(right).realize()
        multiply = TinyJit(lambda x, y: (x @ y).realize())
        product = multiply(*operands).numpy()

    def repeat() -> int:
        count = case.size(20, 2)
        for _ in range(count):
            multiply(*operands)
        Device[Device.DEFAULT].synchronize()
        return count

    case.steady(repeat)
    for result in (product, multiply(*operands).numpy()):
        np.testing.assert_allclose(result[::61], left[::61] @ right, atol=2e-3)


def loss_on_host(weights: list[Any], images: Any, labels: Any) -> float:
    values = images.astype("f8")
    for index, kernel in enumerate(weights[:-1]):
        windows = np.lib.stride_tricks.sliding_window_view(values, kernel.shape[2:], axis=(2, 3))
        values = np.maximum(np.einsum("nchwyx,ocyx->nohw", windows, kernel, optimize=True), 0)
        if index > 0:
            count, channels, side, _ = values.shape
            values = values.reshape(count, channels, side // 2, 2, side // 2, 2).max(axis=(3, 5))
    scores = values.reshape(len(images), -1) @ weights[-1]
    return float(np.mean(np.log(np.exp(scores).sum(axis=1)) - scores[np.arange(len(labels)), labels]))


def training(case: Case) -> None:
    # The batch repeats a few images, which leaves its mean loss as it is and makes the host's check quick.
    distinct, repeats = case.size((16, 16), (4, 1))
    random = np.random.default_rng(1)
    images = random.standard_normal((distinct, 1, 28, 28), dtype="f4")
    labels = random.integers(0, CLASSES, distinct, dtype="i4")
    initial = [random.normal(0, 0.5 / (side * ins**0.5), (outs, ins, side, side)) for outs, ins, side in CONVOLUTIONS]
    initial = [values.astype("f4") for values in [*initial, random.normal(0, 1 / 32, (1024, CLASSES))]]
    with case.first_result():
        from tinygrad import Context, Device, Tensor, TinyJit, nn

        weights = [Tensor(values).realize() for values in initial]
        optimiser = nn.optim.SGD(weights, lr=LEARNING_RATE)
        batch = [Tensor(np.concatenate([values] * repeats)).realize() for values in (images, labels)]

        def learn(values: Any, classes: Any) -> Any:
            with Context(TRAINING=1):
                optimiser.zero_grad()
                for index, kernel in enumerate(weights[:-1]):
                    values = values.conv2d(kernel).relu()
                    if index > 0:
                        values = values.max_pool2d()
                loss = (values.flatten(1) @ weights[-1]).sparse_categorical_crossentropy(classes).backward()
                return loss.realize(*optimiser.schedule_step())

        step = TinyJit(learn)
        first_loss = step(*batch).item()

    before, learnt = loss_on_host(initial, images, labels), [tensor.numpy() for tensor in weights]
    np.testing.assert_allclose(first_loss, before, rtol=1e-4)
    # A short step along the true gradient lowers the loss by its squared length over the rate.
    squared_length = sum(np.square(new - old).sum() for new, old in zip(learnt, initial, strict=True))
    np.testing.assert_allclose(before - loss_on_host(learnt, images, labels), squared_length / LEARNING_RATE, rtol=0.05)

    def repeat() -> int:
        count = case.size(10, 1)
        for _ in range(count):
            step(*batch)
        Device[Device.DEFAULT].synchronize()
        return count

    case.steady(repeat)
    if case.samples:
        after = loss_on_host([tensor.numpy() for tensor in weights], images, labels)
        np.testing.assert_allclose(step(*batch).item(), after, atol=1e-3)
        assert after < before, f"the loss rose from {before} to {after}"
