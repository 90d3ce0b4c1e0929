"""What a file holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import NamedTuple

import numpy as np

from bearing_jax.core.errors import InputError
from bearing_jax.core.validation import check_positive

MIN_SAMPLES = 16


class Losses(NamedTuple):
    """What was missing from a channel that has been put on an even grid.

    Attributes:
        filled: The indices of the samples that stand in for lost ones.
        joins: The index of each sample that follows a pause, which was closed up.
        share: The share of the samples that were lost, apart from pauses.
        unevenness: The spread of an uneven clock's steps, as a share of their mean.
    """

    filled: np.ndarray
    joins: np.ndarray
    share: float
    unevenness: float


@dataclass(frozen=True, eq=False)
class Channel:
    """One signal in a file.

    Attributes:
        name: Its name in the file.
        samples: Its values, of shape `(samples,)`.
        fs: The sample rate in Hz, if it is known.
        unit: The unit as the file spells it, if it gives one.
        fs_source: Where the rate came from, in words.
        times: The time of each sample in seconds, if the file lists them.
        positions: Each sample's place on an even grid at `fs`, from 0, if the file's counter or
            clock shows lost samples or uneven steps. Every analysis puts them back there.
        losses: What was missing, once they have been put back.
        quantity: What it measures, such as "acceleration" or "force", if the file says.
    """

    name: str
    samples: np.ndarray
    fs: float | None = None
    unit: str | None = None
    fs_source: str | None = None
    times: np.ndarray | None = None
    positions: np.ndarray | None = None
    losses: Losses | None = None
    quantity: str | None = None


@dataclass(frozen=True, eq=False)
class Recording:
    """A file's channels, of which one is selected. `read` returns one.

    Attributes:
        source: The file's path, followed by a number such as `#3` if the file holds several.
        channels: Every signal in the file.
        rpm: The shaft's speed, if the file states it.
        selected: The index of the channel that `samples`, `fs` and `channel` refer to.
        asked_for: What `select` was given, or None if the channel was chosen by default.
        cwru_record: The record's number, if it is one of Case Western Reserve University's.
        timestamp: When it was recorded, if that is known.
        sources: Where `rpm` and `timestamp` came from, in words, under those names.
        notices: Gaps in the data, and whatever was left out or could not be settled.
    """

    source: str
    channels: tuple[Channel, ...]
    rpm: float | None = None
    selected: int = 0
    asked_for: str | None = None
    cwru_record: int | None = None
    timestamp: datetime | None = None
    sources: Mapping[str, str] = field(default_factory=dict)
    notices: tuple[str, ...] = ()

    @property
    def channel(self) -> Channel:
        """The selected channel."""
        return self.channels[self.selected]

    @property
    def samples(self) -> np.ndarray:
        """The selected channel's values, of shape `(samples,)`."""
        return self.channel.samples

    @property
    def fs(self) -> float | None:
        """The selected channel's sample rate in Hz, if it is known."""
        return self.channel.fs

    @property
    def names(self) -> list[str]:
        """The name of each channel."""
        return [channel.name for channel in self.channels]

    @property
    def units(self) -> list[str | None]:
        """The unit of each channel, or None where the file gives none."""
        return [channel.unit for channel in self.channels]

    def with_rate(self, fs: float) -> "Recording":
        """Replace the file's sample rate, without resampling.

        Args:
            fs: The true rate of every channel, in Hz.

        Returns:
            A copy with that rate.
        """
        check_positive("fs", fs)
        channels = (
            replace(
                channel,
                fs=float(fs),
                fs_source="the rate you gave",
                times=channel.times if channel.fs == fs else None,  # they would contradict it
                positions=None if _rules_out_losses(channel, fs) else channel.positions,
            )
            for channel in self.channels
        )
        return replace(self, channels=tuple(channels))

    def prefer(self, channel: str | None) -> "Recording":
        """Select a channel, unless there is only one or one was asked for already.

        Args:
            channel: As for `select`. None changes nothing.

        Returns:
            This recording, or a copy with that channel selected.
        """
        settled = channel is None or self.asked_for is not None or len(self.channels) == 1
        return self if settled else self.select(str(channel))

    def select(self, channel: str | int) -> "Recording":
        """Choose a channel.

        Args:
            channel: Its name, a part of its name such as "DE", or its index from 0.

        Returns:
            A copy with that channel selected.

        Raises:
            InputError: If no channel matches, or more than one does.
        """
        wanted = str(channel)
        names = self.names
        if isinstance(channel, str) and wanted in names:
            matches = [names.index(wanted)]
        elif wanted.isdecimal():
            matches = [int(wanted)] if int(wanted) < len(names) else []
        else:
            matches = [i for i, name in enumerate(names) if wanted.casefold() in name.casefold()]
        if len(matches) != 1:
            listing = ", ".join(f"{i} {name}" for i, name in enumerate(names))
            problem = "more than one channel matches" if matches else "no channel matches"
            raise InputError(f"{self.source}: {problem} {channel!r}; it has {listing}")
        return replace(self, selected=matches[0], asked_for=wanted)


def _rules_out_losses(channel: Channel, fs: float) -> bool:
    """Whether this rate accounts for the channel's whole duration with no sample lost."""
    positions = channel.positions
    if positions is None or positions.dtype.kind == "f" or not channel.fs:
        return False
    mean_fs = channel.fs * (len(positions) - 1) / positions[-1]
    return bool(abs(fs / mean_fs - 1) < 0.01 and abs(fs / channel.fs - 1) > 0.05)
