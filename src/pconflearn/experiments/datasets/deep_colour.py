"""The full samples of a picture with several 16-bit channels, of which Pillow keeps 8 bits."""

import io
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image
from PIL.ImageFile import ImageFile

_PNG_DEPTH_AT = 24
# From the start of a JPEG 2000 stream to the byte that holds its first channel's depth, less one.
_JPEG2000_START, _JPEG2000_DEPTH_AT = b"\xff\x4f\xff\x51", 42
_TIFF_PLANES, _TIFF_PREMULTIPLIED = 2, (1,)


def deep_samples(stored: ImageFile, file: str) -> tuple[NDArray[Any], str] | None:
    """As [height, width, channel], not yet upright, with their mode; or None, if none are lost."""
    if len(stored.getbands()) == 1:
        return None
    if stored.format == "PPM":
        return _of_ppm(stored, file)
    if stored.format not in ("PNG", "TIFF", "JPEG2000"):
        return None
    data = Path(file).read_bytes()
    if _depth(stored, data) != 16:
        return None
    # Here, so that a run on other data does without it.
    import imagecodecs

    if stored.format == "TIFF":
        return _of_tiff(stored, imagecodecs.tiff_decode(data, index=0))
    if stored.format == "JPEG2000":
        return imagecodecs.jpeg2k_decode(data), stored.mode
    samples = imagecodecs.png_decode(data)  # with a transparent value as an alpha channel
    return samples, {2: "LA", 3: "RGB", 4: "RGBA"}[samples.shape[2]]


def _depth(stored: ImageFile, data: bytes) -> int:
    if stored.format == "PNG":
        return data[_PNG_DEPTH_AT]
    if stored.format == "TIFF":
        return int(np.max(stored.getexif()[ExifTags.Base.BitsPerSample]))
    return data[data.index(_JPEG2000_START) + _JPEG2000_DEPTH_AT] + 1


def _of_tiff(stored: ImageFile, samples: NDArray[Any]) -> tuple[NDArray[Any], str]:
    tags = stored.getexif()
    if tags.get(ExifTags.Base.PlanarConfiguration) == _TIFF_PLANES:
        samples = np.moveaxis(samples, 0, -1)
    mode = "RGBa" if tags.get(ExifTags.Base.ExtraSamples) == _TIFF_PREMULTIPLIED else stored.mode
    return samples[..., : len(mode)], mode


def _of_ppm(stored: ImageFile, file: str) -> tuple[NDArray[Any], str] | None:
    """Pillow keeps every bit of a grey picture three times as wide, which has the same body."""
    decoder, _, start, arguments = stored.tile[0]
    if not isinstance(arguments, tuple) or arguments[-1] <= 255:
        return None
    kind = "P2" if decoder == "ppm_plain" else "P5"
    header = f"{kind} {3 * stored.width} {stored.height} {arguments[-1]}\n".encode()
    with Image.open(io.BytesIO(header + Path(file).read_bytes()[start:])) as grey:
        return np.asarray(grey).reshape(stored.height, stored.width, 3), "RGB"
