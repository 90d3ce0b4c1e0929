"""A bearing's fault frequencies."""

from typing import NamedTuple


class Orders(NamedTuple):
    """Fault frequencies as multiples of the shaft speed."""

    bpfo: float  # balls passing a point on the outer race
    bpfi: float  # balls passing a point on the inner race
    bsf: float  # a ball's spin; a defect on it strikes twice a turn
    ftf: float  # the cage


ORDERS_6205 = Orders(bpfo=3.585, bpfi=5.415, bsf=2.357, ftf=0.398)
ORDERS_6203 = Orders(bpfo=3.053, bpfi=4.947, bsf=1.994, ftf=0.382)
