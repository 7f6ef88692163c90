"""LuxCore: path tracing of a room with matte, glass, metal and glossy blocks. A step is a million samples."""

import ctypes
import itertools
import time
from typing import Any

import numpy as np
from harness import Case

# pyluxcore loads an allocator of its own. If that comes before the C++ library, a driver that uses LLVM crashes.
ctypes.CDLL("libstdc++.so.6", ctypes.RTLD_GLOBAL)

MATERIALS = {
    "white": {"type": "matte", "kd": "0.7 0.7 0.7"},
    "red": {"type": "matte", "kd": "0.7 0.1 0.1"},
    "lamp": {"type": "matte", "emission": "10 10 10"},
    "glass": {"type": "glass", "interiorior": "1.5"},
    "metal": {"type": "metal2"},
    "plastic": {"type": "glossy2", "kd": "0.1 0.2 0.7"},
}
# A material, and the extent along x, y and z.
BLOCKS = [
    ("white", (-1, 1), (-1, 1), (-0.1, 0)),
    ("white", (-1, 1), (-1, 1), (2, 2.1)),
    ("white", (-1, 1), (1, 1.1), (0, 2)),
    ("red", (-1.1, -1), (-1, 1), (0, 2)),
    ("white", (1, 1.1), (-1, 1), (0, 2)),
    ("lamp", (-0.3, 0.3), (-0.3, 0.3), (1.95, 1.97)),
    ("glass", (-0.8, -0.3), (-0.6, -0.1), (0.01, 0.6)),
    ("metal", (-0.2, 0.3), (0.2, 0.7), (0.01, 1.2)),
    ("plastic", (0.35, 0.8), (-0.6, -0.1), (0.01, 0.5)),
]
TRIANGLES = "0 1 3 0 3 2 4 6 7 4 7 5 0 4 5 0 5 1 2 3 7 2 7 6 0 2 6 0 6 4 1 5 7 1 7 3"
# Pictures are compared by their mean colour in so many tiles along each side, once they have enough samples.
TILES = 4
SAMPLES_A_PIXEL = 64


def start(side: int, engine: dict[str, object]) -> Any:
    import pyluxcore

    def properties(values: dict[str, object]) -> Any:
        parsed = pyluxcore.Properties()
        parsed.SetFromString("\n".join(f"{name} = {value}" for name, value in values.items()))
        return parsed

    described: dict[str, object] = {"camera.lookat.orig": "0 -3.4 1", "camera.lookat.target": "0 0 1"}
    for material, settings in MATERIALS.items():
        described |= {f"materials.{material}.{name}": value for name, value in settings.items()}
    for index, (material, *extents) in enumerate(BLOCKS):
        corners = " ".join(str(value) for corner in itertools.product(*extents) for value in corner)
        shape = {"type": "inlinedmesh", "vertices": corners, "faces": TRIANGLES}
        described |= {f"shapes.block{index}.{name}": value for name, value in shape.items()}
        described |= {f"objects.block{index}.shape": f"block{index}", f"objects.block{index}.material": material}
    scene = pyluxcore.Scene()
    scene.Parse(properties({f"scene.{name}": value for name, value in described.items()}))
    film = {"width": side, "height": side, "hw.enable": 0, "outputs.0.type": "RGB", "outputs.0.filename": "room.exr"}
    config = engine | {"sampler.type": "SOBOL"} | {f"film.{name}": value for name, value in film.items()}
    session = pyluxcore.RenderSession(pyluxcore.RenderConfig(properties(config), scene))
    session.Start()
    return session


def wait_for_more_than(session: Any, samples: float) -> float:
    """Returns how many samples the film then has."""
    began = time.perf_counter()
    while True:
        session.UpdateStats()
        taken: float = session.GetStats().Get("stats.renderengine.total.samplecount").GetFloat()
        if taken > samples:
            return taken
        # Each look keeps the cores busy for a while, which a platform may need for compiling.
        time.sleep(max(0.005, (time.perf_counter() - began) / 50))


def finish(session: Any, side: int) -> Any:
    """Returns the mean colour of each tile."""
    import pyluxcore

    wait_for_more_than(session, SAMPLES_A_PIXEL * side * side)
    session.Stop()
    pixels = np.zeros(side * side * 3, "f4")
    session.GetFilm().GetOutputFloat(pyluxcore.FilmOutputType.RGB, pixels)
    return pixels.reshape(TILES, side // TILES, TILES, side // TILES, 3).mean(axis=(1, 3), dtype="f8")


def prepare(case: Case) -> None:
    import pyluxcore

    pyluxcore.Init()
    side = case.size(128, 64)
    np.save(case.inputs / "tiles.npy", finish(start(side, {"renderengine.type": "PATHCPU"}), side))


def run(case: Case) -> None:
    side = case.size(512, 64)
    with case.first_result():
        import pyluxcore

        pyluxcore.Init()
        # The list has CUDA's devices too, and LuxCore would also render on the host's cores.
        kinds = [str(device[1]) for device in pyluxcore.GetOpenCLDeviceList()]
        chosen = next(index for index, kind in enumerate(kinds) if "OPENCL" in kind)
        engine: dict[str, object] = {
            "renderengine.type": "PATHOCL",
            "opencl.devices.select": '"' + "".join(str(int(index == chosen)) for index in range(len(kinds))) + '"',
            "opencl.native.threads.count": 0,
            "opencl.task.count": case.size("AUTO", "8192"),
        }
        session = start(side, engine)
        taken = wait_for_more_than(session, 0)
    devices = session.GetStats().Get("stats.renderengine.devices").GetString(0)
    assert session.GetStats().Get("stats.renderengine.devices").GetSize() == 1 and "OpenCL" in devices, devices
    case.check_device(devices)

    def render() -> float:
        nonlocal taken
        before = taken
        # Samples reach the film in bursts, so a turn spans several.
        time.sleep(0.3)
        taken = wait_for_more_than(session, wait_for_more_than(session, before))
        return (taken - before) / 1e6

    case.steady(render)
    np.testing.assert_allclose(finish(session, side), np.load(case.inputs / "tiles.npy"), rtol=0.1, atol=0.003)
