"""Picture files of any mode and depth, as a viewer shows them: upright, in 8-bit colour."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps
from PIL.ImageFile import ImageFile

from pconflearn.core.errors import UserError
from pconflearn.experiments.datasets.deep_colour import deep_samples

# Any that Pillow cannot open, such as HEIC, are then named in an error rather than passed over.
SUFFIXES = (
    *(".jpg", ".jpeg", ".jfif", ".png", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".avif"),
    *(".pbm", ".pgm", ".ppm", ".pnm", ".jp2", ".heic", ".heif"),
)
# By the first letter of a mode of more than 8 bits. Pillow's own conversion clips these at 255.
_WHITE = {"I": 65535.0, "F": 1.0}
# Dimmer than this throughout, they are likely to have fewer bits than their files have room for.
_DIMMEST = 1 / 8
_ORIENTATION = ExifTags.Base.Orientation
_UNREADABLE = (OSError, ValueError, SyntaxError, RuntimeError, Image.DecompressionBombError)


class PictureReader:
    def __init__(self, size: int, white: float | None = None) -> None:
        """`white` is the top of the range of pictures that have more than 8 bits."""
        self._size, self._white = size, white
        # By the usual white of each kind of deep picture: the highest value, and its file.
        self._brightest: dict[float, tuple[float, str]] = {}

    def read(self, files: Iterable[str]) -> NDArray[np.uint8]:
        return np.stack([_squared(self._open(str(file)), self._size) for file in files])

    def require_depth_known(self) -> None:
        """For once every picture is read, since any one of them may simply be dark."""
        for white, (value, file) in self._brightest.items():
            if not self._white and value < white * _DIMMEST:
                raise UserError(
                    f"pictures like {file} reach only {value:g} of {white:g}, so would be nearly "
                    "black: set white to the top of their range, such as 4095 for 12 bits"
                )

    def _open(self, file: str) -> Image.Image:
        try:
            with Image.open(file) as stored:
                picture = self._upright_in_8_bits(stored, file)
            return _opaque(picture) if picture.has_transparency_data else picture.convert("RGB")
        except _UNREADABLE as error:
            raise UserError(
                f"cannot read the picture {file} ({error}): save it as PNG or JPEG, or remove it"
            ) from error

    def _upright_in_8_bits(self, stored: ImageFile, file: str) -> Image.Image:
        if deep := deep_samples(stored, file):
            picture = self._from_deep_colour(*deep, file)
            picture.getexif()[_ORIENTATION] = stored.getexif().get(_ORIENTATION, 1)
            return ImageOps.exif_transpose(picture)
        picture = ImageOps.exif_transpose(stored)
        if picture.mode[0] not in _WHITE:
            return picture
        values = np.asarray(picture, np.float64)
        levels = self._levels(values, _WHITE[picture.mode[0]], file)
        if "transparency" in picture.info:
            levels[values == picture.info["transparency"]] = 255
        return Image.fromarray(levels)

    def _from_deep_colour(self, samples: NDArray[Any], mode: str, file: str) -> Image.Image:
        usual, colours = _WHITE["I"], len(mode.rstrip("Aa"))
        levels, alpha = self._levels(samples[..., :colours], usual, file), samples[..., colours:]
        # Beside 12-bit colours, some programs write opaque as 4095, and others as 65535.
        opaque = self._white if self._white and (alpha <= self._white).all() else usual
        levels = np.dstack([levels, np.rint(alpha * (255 / opaque)).astype(np.uint8)])
        picture = Image.frombytes(mode, (levels.shape[1], levels.shape[0]), levels.tobytes())
        return picture.convert("RGBA" if alpha.size else "RGB")

    def _levels(self, values: NDArray[Any], usual: float, file: str) -> NDArray[np.uint8]:
        white = self._white or usual
        if not np.isfinite(values).all() or values.min() < 0:
            raise UserError(
                f"{file} has negative or missing values, which are no brightness: shift or fill "
                "them, or give the numbers in an .npz file"
            )
        levels: NDArray[Any] = np.rint(values * (255 / white))
        if levels.max() > 255:
            raise UserError(
                f"{file} has the value {values.max():g}, and white is {white:g}: set white to the "
                "top of the pictures' range"
            )
        self._brightest[usual] = max(self._brightest.get(usual, (0, "")), (values.max(), file))
        return levels.astype(np.uint8)


def _squared(picture: Image.Image, size: int) -> NDArray[np.uint8]:
    """By torchvision's resize and centre crop, as in stored runs. `ImageOps.fit` differs."""
    width, height = (int(size * side / min(picture.size)) for side in picture.size)
    left, top = round((width - size) / 2), round((height - size) / 2)
    scaled = picture.resize((width, height), Image.Resampling.BILINEAR)
    return np.asarray(scaled.crop((left, top, left + size, top + size)))


def _opaque(picture: Image.Image) -> Image.Image:
    """On white; but white ink on nothing, which would vanish there, on black."""
    colours = picture.convert("RGBA")
    for ground in ("white", "black"):
        laid = Image.alpha_composite(Image.new("RGBA", colours.size, ground), colours)
        if np.asarray(laid).min() < 255:
            break
    return laid.convert("RGB")
