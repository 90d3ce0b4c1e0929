"""Where each defect of a bearing shows in an envelope spectrum (Randall and Antoni, 2011).

A new signature is a row of `DEFECTS` and a name in `Fault`. `random_machine` keeps its other tones
clear of every signature, so adding one changes some seeds' machines.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

from bearing_jax.machine.bearings import (
    Bearing,
    Orders,
    is_for_turning_outer_ring,
    ring_order,
    with_turning_outer_ring,
)

Fault = Literal["outer", "inner", "ball", "cage"]

RACES = ("outer", "inner")
SLIP = 0.02  # how far a line may lie from where geometry puts it


class Defect(NamedTuple):
    """One kind of damage, on any bearing.

    Attributes:
        display_name: What sentences call it, as in "the outer-race rate".
        rate_name: What analysts call its rate, such as "BPFO".
        order: Gives `Signature.order` for a bearing.
    """

    display_name: str
    rate_name: str
    order: Callable[[Orders], float]


DEFECTS: dict[Fault, Defect] = {
    "outer": Defect(
        display_name="outer-race",
        rate_name="BPFO",
        order=lambda bearing: bearing.bpfo,
    ),
    "inner": Defect(
        display_name="inner-race",
        rate_name="BPFI",
        order=lambda bearing: bearing.bpfi,
    ),
    "ball": Defect(
        display_name="ball",
        rate_name="2 BSF",
        order=lambda bearing: 2 * bearing.bsf,
    ),
    "cage": Defect(
        display_name="cage",
        rate_name="FTF",
        order=lambda bearing: bearing.ftf,
    ),
}
FAULTS: tuple[Fault, ...] = tuple(DEFECTS)
DISPLAY_NAMES: dict[str, str] = {fault: defect.display_name for fault, defect in DEFECTS.items()}


def rate_in_words(fault: Fault) -> str:
    """Name a fault's rate for a sentence, as "the outer-race rate (BPFO)"."""
    return f"the {DEFECTS[fault].display_name} rate ({DEFECTS[fault].rate_name})"


class Signature(NamedTuple):
    """The lines that one defect makes. An order is a multiple of the running speed, 1X.

    Attributes:
        name: The verdict that it gives, such as "outer".
        order: How often the defect is struck: BPFO, BPFI, twice BSF, or FTF.
        sideband_order: How often it passes through the load zone, which spaces its sidebands.
            Zero for a defect that has none.
        tolerance: How far its lines may lie from `order`, as a share of it: slip, plus the error
            of an estimate.
        bearing: The bearing's designation. Empty if only its orders were given.
        estimated: Whether the bearing's geometry is estimated.
    """

    name: Fault
    order: float
    sideband_order: float
    tolerance: float
    bearing: str = ""
    estimated: bool = False


def signature_of(orders: Orders, fault: str, outer_ring_turns: bool = False) -> Signature:
    """Return the signature of one of `FAULTS`, for a bearing on the shaft whose speed is 1X."""
    name = FAULTS[FAULTS.index(fault)]
    # Only what moves passes through the load zone.
    sideband_orders = {"outer" if outer_ring_turns else "inner": 1.0, "ball": orders.ftf}
    return Signature(
        name=name,
        order=DEFECTS[name].order(orders),
        sideband_order=sideband_orders.get(name, 0.0),
        tolerance=SLIP,
    )


def signatures_of(orders: Orders) -> tuple[Signature, ...]:
    """List one signature for each of `FAULTS`, for a bearing of which only the orders are known."""
    return bearing_signatures(Bearing(name="", orders=orders, source=""))


def bearing_signatures(bearing: Bearing, outer_ring_turns: bool = False) -> tuple[Signature, ...]:
    """List a bearing's signatures.

    Args:
        bearing: The bearing.
        outer_ring_turns: Whether its outer ring turns about a fixed inner one. Orders whose FTF
            says so need no telling.

    Returns:
        One signature for each of `FAULTS`. An estimate's races have one for each plausible count
        of elements, the likeliest first.
    """
    outer_ring_turns = outer_ring_turns or is_for_turning_outer_ring(bearing.orders)
    orders, *extremes = (
        with_turning_outer_ring(one) if outer_ring_turns else one
        for one in (bearing.orders, *bearing.extremes)
    )
    count_factors = [count / bearing.counts[0] for count in bearing.counts] or [1.0]
    signatures = []
    for fault, defect in DEFECTS.items():
        best = signature_of(orders, fault, outer_ring_turns)
        error = max((abs(defect.order(one) / best.order - 1) for one in extremes), default=0.0)
        best = best._replace(
            tolerance=SLIP + error, bearing=bearing.name, estimated=bearing.estimated
        )
        if fault in RACES:
            best = best._replace(sideband_order=best.sideband_order * ring_order(bearing.orders))
            signatures += [best._replace(order=best.order * factor) for factor in count_factors]
        else:
            signatures.append(best)
    return tuple(signatures)
