"""OpenMM: molecular dynamics of the protein and the water box that come with it. A step is one time step."""

from pathlib import Path
from typing import Any

import numpy as np
from harness import Case

PICOSECONDS_A_STEP = {"pme": 0.004, "implicit-solvent": 0.004, "water-box": 0.002, "amoeba": 0.0005}
STEPS_A_WAIT = {"pme": 500, "implicit-solvent": 500, "water-box": 100, "amoeba": 20}
KELVIN = 300
GAS_CONSTANT = 0.0083145
# OpenMM's reference code takes ten seconds over AMOEBA. This is the energy that it gives, and the force on some atoms.
AMOEBA_ENERGY = -32467.23
AMOEBA_FORCES = {
    0: (51.667, 128.384, -222.186),
    400: (391.473, 67.547, 453.561),
    800: (-231.238, -127.002, -117.499),
    1200: (184.092, -54.476, -187.828),
    1600: (-139.016, -145.645, 127.525),
    2000: (-381.686, -136.293, -2.910),
    2400: (41.015, -78.644, -241.127),
}


def protein(case: Case) -> tuple[Any, Any]:
    from openmm import app, unit

    pdb = app.PDBFile(str(Path(app.__file__).parent / "data/test.pdb"))
    model = app.Modeller(pdb.topology, pdb.positions)
    settings = {"constraints": app.HBonds, "hydrogenMass": 1.5 * unit.amu}
    if case.name == "implicit-solvent" or case.small:
        model.delete([residue for residue in model.topology.residues() if residue.name.upper() in ("HOH", "CL")])
    if case.name == "pme":
        forces = app.ForceField("amber99sb.xml", "tip3p.xml")
        settings |= {"nonbondedMethod": app.PME, "nonbondedCutoff": 0.9}
    else:
        forces = app.ForceField("amber99sb.xml", "amber99_obc.xml")
    return forces.createSystem(model.topology, **settings), np.array(model.positions.value_in_unit(unit.nanometer))


def water_molecules(case: Case) -> tuple[Any, Any]:
    """A cube of water with a side of 3 nm, or a few of its molecules."""
    from openmm import app, unit

    pdb = app.PDBFile(str(Path(app.__file__).parent / "data/tip3p.pdb"))
    model = app.Modeller(pdb.topology, pdb.positions)
    if case.small:
        model.delete(list(model.topology.residues())[100:])
    return model.topology, np.array(model.positions.value_in_unit(unit.nanometer))


def polarisable_water(case: Case) -> tuple[Any, Any]:
    from openmm import app

    topology, positions = water_molecules(case)
    settings = {"nonbondedMethod": app.PME, "nonbondedCutoff": 0.7, "polarization": "mutual"}
    return app.ForceField("amoeba2018.xml").createSystem(topology, **settings), positions


def water_box(case: Case) -> tuple[Any, Any]:
    """72,495 atoms of rigid TIP3P water. A force field would take seconds to assign what is spelled out here."""
    import openmm

    side, copies = 3.05, case.size(3, 1)
    _, cube = water_molecules(case)
    positions = np.concatenate([cube + side * np.array(place) for place in np.ndindex(copies, copies, copies)])
    system, force = openmm.System(), openmm.NonbondedForce()
    system.setDefaultPeriodicBoxVectors(*(side * copies * np.eye(3)))
    force.setNonbondedMethod(force.PME)
    force.setCutoffDistance(0.9)
    oxygen, hydrogen = (16, -0.834, 0.315, 0.636), (1, 0.417, 1, 0)
    for first in range(0, len(positions), 3):
        for mass, charge, sigma, epsilon in (oxygen, hydrogen, hydrogen):
            system.addParticle(mass)
            force.addParticle(charge, sigma, epsilon)
        for one, other, distance in ((0, 1, 0.09572), (0, 2, 0.09572), (1, 2, 0.15139)):
            system.addConstraint(first + one, first + other, distance)
            force.addException(first + one, first + other, 0, 1, 0)
    system.addForce(force)
    return system, positions


def energy_and_forces(context: Any) -> tuple[float, Any]:
    from openmm import unit

    state = context.getState(getEnergy=True, getForces=True)
    energy, forces = state.getPotentialEnergy(), state.getForces(asNumpy=True)
    return energy.value_in_unit_system(unit.md_unit_system), forces.value_in_unit_system(unit.md_unit_system)


def prepare(case: Case) -> None:
    import openmm

    system, positions = {"water-box": water_box, "amoeba": polarisable_water}.get(case.name, protein)(case)
    (case.inputs / "system.xml").write_text(openmm.XmlSerializer.serialize(system))
    if case.name == "amoeba" and not case.small:
        atoms, energy, forces = list(AMOEBA_FORCES), AMOEBA_ENERGY, list(AMOEBA_FORCES.values())
    else:
        context = openmm.Context(system, openmm.VerletIntegrator(0.001), openmm.Platform.getPlatformByName("CPU"))
        context.setPositions(positions)
        atoms, (energy, forces) = list(range(len(positions))), energy_and_forces(context)
    np.savez(case.inputs / "start.npz", positions=positions, energy=energy, atoms=atoms, forces=forces)


def run(case: Case) -> None:
    start = dict(np.load(case.inputs / "start.npz"))
    with case.first_result():
        import openmm

        system = openmm.XmlSerializer.deserialize((case.inputs / "system.xml").read_text())
        integrator = openmm.LangevinMiddleIntegrator(KELVIN, 1, PICOSECONDS_A_STEP[case.name])
        integrator.setRandomNumberSeed(1)
        platform = openmm.Platform.getPlatformByName("OpenCL")
        precision = "mixed" if case.name == "amoeba" else "single"
        context = openmm.Context(system, integrator, platform, {"Precision": precision})
        context.setPositions(start["positions"])
        energy, forces = energy_and_forces(context)
        integrator.step(1)
        context.getState(getEnergy=True)
    case.check_device(platform.getPropertyValue(context, "DeviceName"))

    def advance() -> int:
        steps = case.size(STEPS_A_WAIT[case.name], 1)
        integrator.step(steps)
        context.getState(getEnergy=True)
        return steps

    def check(energy: float, forces: Any) -> None:
        assert np.isclose(energy, start["energy"], rtol=1e-3), f"the energy is {energy}, not {start['energy']}"
        error = np.linalg.norm(forces[start["atoms"]] - start["forces"]) / np.linalg.norm(start["forces"])
        assert error < 2e-3, f"the forces are off by {error:.1e}"

    check(energy, forces)
    case.steady(advance)
    kinetic = context.getState(getEnergy=True).getKineticEnergy().value_in_unit(openmm.unit.kilojoule_per_mole)
    kelvin = 2 * kinetic / (3 * system.getNumParticles() - system.getNumConstraints()) / GAS_CONSTANT
    assert 0 < kelvin < 3 * KELVIN, f"the simulation has reached {kelvin} K"
    # A platform may have changed its code for the kernels by now.
    context.setPositions(start["positions"])
    check(*energy_and_forces(context))
