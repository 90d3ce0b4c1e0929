"""Gear meshes and their sidebands."""

import math
from typing import NamedTuple

import numpy as np

from bearing_jax.diagnosis.condition.peaks import SEARCHED_RATIO, SpectralLine, line_near
from bearing_jax.diagnosis.condition.shaft import (
    ERRORS,
    SIDEBAND_BINS,
    WIDEST_SMEAR,
    Shaft,
    is_passing,
)
from bearing_jax.machine.machine import Machine
from bearing_jax.signal.mains import MAINS_HZ
from bearing_jax.speed.speed import NAMEPLATE_TOLERANCE

MESH_HARMONICS = (1, 2, 3)
SIDEBANDS = (1, 2, 3)
FEWEST_TEETH, MOST_TEETH = 12, 150  # of a gear that was not declared
MISPLACED_1X = 0.01  # hum beside 1X or 2X can pull the speed this far
MESH_MISS = 0.1  # in orders
MESH_SHARE = 0.3  # of the acceleration's power above 10X, for such a gear's mesh and sidebands
MESH_HUMP = 4.0  # a mesh stands this far over the line at half its order; harmonics do not
FASTEST_MATE = 3.5  # in orders; the speed of a gear that was not declared


class Mesh(NamedTuple):
    """One harmonic of a gear mesh, with its sidebands.

    Attributes:
        order: Its frequency as a multiple of the running speed.
        velocity: The RMS of the line and its sidebands together, in mm/s.
        acceleration: The same in g.
        sideband_ratio: The sum of its sidebands' amplitudes over its own.
        spacing: That of the sidebands, in orders: 1, or the speed of the gear that it drives.
    """

    order: int
    velocity: float
    acceleration: float
    sideband_ratio: float
    spacing: float = 1.0


def meshes_of(shaft: Shaft, machine: Machine) -> list[Mesh]:
    """Read the meshes of the declared gears, or else look for one."""
    if not machine.teeth:
        return _undeclared_mesh(shaft, machine)
    orders = sorted({harmonic * teeth for teeth in machine.teeth for harmonic in MESH_HARMONICS})
    placed = {order: _placed_by_mesh(shaft, order) for order in orders}
    lines = {order: placed[order].line(order) for order in orders}
    return [
        _mesh(placed[order], order, line, machine) for order, line in lines.items() if line.is_clear
    ]


def _placed_by_mesh(shaft: Shaft, order: int) -> Shaft:
    """Take the speed from the mesh itself, if 1X is too weak to say where that lies."""
    is_sure = order * ERRORS * shaft.error_hz < WIDEST_SMEAR * shaft.hz
    if is_sure and shaft.line(order).is_clear:
        return shaft
    reach_hz = order * max(ERRORS * shaft.error_hz, MISPLACED_1X * shaft.hz)
    line = line_near(shaft.spectrum, order * shaft.hz, reach_hz, least_ratio=SEARCHED_RATIO)
    if not line.is_clear:
        return shaft
    return shaft._replace(hz=line.hz / order, error_hz=line.error_hz / order)


def _undeclared_mesh(shaft: Shaft, machine: Machine) -> list[Mesh]:
    """Take the strongest high line for a mesh if it is at a whole order and rules the spectrum."""
    spectrum = shaft.spectrum
    band = spectrum.bins((FEWEST_TEETH - 0.5) * shaft.hz, MOST_TEETH * shaft.hz)
    power = spectrum.acceleration[band]
    if not len(power):
        return []
    hz = (band.start + int(power.argmax())) * spectrum.step_hz
    order = round(hz / shaft.hz)
    line = line_near(spectrum, hz, smear_hz=min(shaft.smear * hz, WIDEST_SMEAR * shaft.hz))
    leeway = MESH_MISS + order * (shaft.smear + ERRORS * shaft.error_hz / shaft.hz)
    if not line.is_clear or abs(line.hz / shaft.hz - order) > leeway or is_passing(order, machine):
        return []
    if line.acceleration < MESH_HUMP * shaft.line(order // 2).acceleration:
        return []
    mesh = _mesh(shaft, order, line, machine)
    return [mesh] if mesh.acceleration**2 >= MESH_SHARE * power.sum() else []


def _mesh(shaft: Shaft, order: int, line: SpectralLine, machine: Machine) -> Mesh:
    """Take the sidebands of whichever gear modulates the mesh most."""
    own = [teeth for teeth in machine.teeth if order % teeth == 0]
    spacings = {1.0} | {teeth / other for teeth in own for other in machine.teeth}
    if len(machine.teeth) < 2:
        spacings |= _mate_speeds(shaft, line)
    meshes = [_with_sidebands(shaft, order, line, spacing) for spacing in sorted(spacings)]
    return max(meshes, key=lambda mesh: mesh.sideband_ratio)


def _mate_speeds(shaft: Shaft, mesh: SpectralLine) -> set[float]:
    """Find the other gear's speed in orders, if a pair of lines flanks the mesh at it."""
    spectrum = shaft.spectrum
    middle = round(mesh.hz / spectrum.step_hz)
    nearest = math.ceil(SIDEBAND_BINS + 2 * shaft.smear * middle) + 1
    farthest = int(FASTEST_MATE * shaft.hz / spectrum.step_hz)
    steps = np.arange(nearest, min(farthest, middle, len(spectrum.acceleration) - middle))
    if not len(steps):
        return set()
    pairs = np.minimum(spectrum.acceleration[middle - steps], spectrum.acceleration[middle + steps])
    hz = int(steps[pairs.argmax()]) * spectrum.step_hz
    below, above = (
        line_near(spectrum, mesh.hz + side * hz, 2 * spectrum.step_hz, least_ratio=SEARCHED_RATIO)
        for side in (-1, 1)
    )
    hz = (above.hz - below.hz) / 2
    # A sound motor's rotor bars and its inverter make such lines too, with sidebands at multiples
    # of the supply's frequency. Those lie a little over whole orders.
    known = [step * shaft.hz for step in SIDEBANDS] + [2 * mains_hz for mains_hz in MAINS_HZ]
    is_known = any(abs(hz / one - 1) < NAMEPLATE_TOLERANCE for one in known)
    return {hz / shaft.hz} if below.is_clear and above.is_clear and not is_known else set()


def _with_sidebands(shaft: Shaft, order: int, line: SpectralLine, spacing: float) -> Mesh:
    spacing_hz = spacing * shaft.hz
    smear_hz = min(shaft.smear * line.hz, WIDEST_SMEAR * spacing_hz)
    offsets = [side * step * spacing_hz for step in SIDEBANDS for side in (-1, 1)]
    around = [line_near(shaft.spectrum, line.hz + hz, smear_hz, smear_hz) for hz in offsets]
    sidebands = [one for one in around if one.is_clear]
    is_resolved = spacing_hz > SIDEBAND_BINS * shaft.spectrum.step_hz
    # Modulation by a gear makes them in pairs, from the nearest on.
    is_modulation = len(sidebands) >= 2 and (around[0].is_clear or around[1].is_clear)
    if not (is_modulation and is_resolved):
        sidebands = []
    return Mesh(
        order=order,
        velocity=math.hypot(line.velocity, *(one.velocity for one in sidebands)),
        acceleration=math.hypot(line.acceleration, *(one.acceleration for one in sidebands)),
        sideband_ratio=sum(one.acceleration for one in sidebands) / line.acceleration,
        spacing=spacing,
    )
