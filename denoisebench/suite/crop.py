"""A box in an image."""

from pydantic import NonNegativeInt, PositiveInt

from denoisebench.suite.fields import BaseSection


class Crop(BaseSection):
    """A box in an image, in pixels from its top left corner."""

    left: NonNegativeInt
    top: NonNegativeInt
    width: PositiveInt
    height: PositiveInt

    def around(self, other: "Crop") -> "Crop":
        """The smallest box that holds both."""
        left, top = min(self.left, other.left), min(self.top, other.top)
        right = max(box.left + box.width for box in (self, other))
        bottom = max(box.top + box.height for box in (self, other))
        return Crop(left=left, top=top, width=right - left, height=bottom - top)

    def window(self, within: "Crop | None" = None) -> tuple[slice, slice]:
        """Its rows and columns in the image, or in another box of it."""
        top, left = (
            (self.top - within.top, self.left - within.left) if within else (self.top, self.left)
        )
        return slice(top, top + self.height), slice(left, left + self.width)
