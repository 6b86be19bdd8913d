"""The inputs, the questions asked of them, and how much faster than its peers countertop must answer."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Input:
    """The arguments of make_profile."""

    shape: str
    dispatches: int
    channels: int = 128


@dataclass(frozen=True)
class Job:
    name: str
    view: str
    input: Input
    required_ratio: int
    options: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return f"{self.view}, {self.input.shape}"


WIDE = Input("wide", 200_000)
TRACE = Input("trace", 4_000_000)
LOOP = Input("loop", 4_000_000)
LONG = Input("long", 250_000)

JOBS = (
    Job("wide", "kernels", WIDE, 12),
    Job("trace", "kernels", TRACE, 6),
    Job("long", "kernels", LONG, 6),
    Job("channels", "channels", WIDE, 6, ("--metric", "TCC_REQ[*]")),
)
