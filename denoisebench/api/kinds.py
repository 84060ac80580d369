"""The kinds of component."""

from typing import Literal, get_args

Kind = Literal["source", "noise", "denoiser", "metric"]
KINDS: tuple[Kind, ...] = get_args(Kind)
