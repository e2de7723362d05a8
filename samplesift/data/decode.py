"""The one place where an image file is opened."""

import warnings
from functools import cache
from io import BytesIO
from typing import cast

import numpy as np
from PIL import Image, ImageOps, ImageSequence, UnidentifiedImageError

from samplesift.data.files import File
from samplesift.data.samples import to_bytes, without_colour
from samplesift.errors import reading

MAX_PIXELS = 80_000_000
MAX_FILE_BYTES = 256 << 20
_WORKING_SIDE = 1024  # far more than a 64 x 64 canvas can show
_PLAIN_CONTRAST = 128  # below this, colour may tell ink from paper better than brightness
_PREVIEW_SIDE = 256
_SUBFILE_TYPE = 254  # a TIFF tag, which marks thumbnails and masks
_NOT_PICTURES = {"BUFR", "EPS", "GRIB", "HDF5", "MPEG", "WMF"}  # EPS would start Ghostscript


@cache
def _formats() -> dict[str, str]:
    known = Image.registered_extensions()
    return {suffix: name for suffix, name in known.items() if name in {*Image.OPEN} - _NOT_PICTURES}


@cache
def _formats_to_try() -> list[str]:
    return list(dict.fromkeys(["PNG", "JPEG", "BMP", "TIFF", *_formats().values()]))


def is_image(name: str) -> bool:
    suffix = "." + name.rpartition(".")[2].lower()
    return "." in name and (suffix in (".png", ".jpg") or suffix in _formats())


def decode(file: File, longest_side: int = _WORKING_SIDE) -> np.ndarray:
    """An image file as grey bytes."""
    with reading(file.name):
        return to_grey(_open(file), longest_side)


def preview(file: File) -> np.ndarray:
    """An image file made small, and in colour if it is plainly so."""
    with reading(file.name):
        image = _open(file)
        if image.mode not in ("RGB", "P") or image.has_transparency_data:
            return to_grey(image, _PREVIEW_SIDE)
        image.thumbnail((_PREVIEW_SIDE, _PREVIEW_SIDE))
        return np.asarray(ImageOps.exif_transpose(image).convert("RGB"))


def _open(file: File) -> Image.Image:
    if file.size() > MAX_FILE_BYTES:
        raise ValueError(f"larger than the limit of {MAX_FILE_BYTES >> 20} MiB an image")
    try:
        image = Image.open(BytesIO(file.read()), formats=_formats_to_try())
    except UnidentifiedImageError:
        raise ValueError("not an image in any known format") from None
    if image.width * image.height > MAX_PIXELS:
        raise ValueError(
            f"{image.width} x {image.height} is past the limit of {MAX_PIXELS:,} pixels"
        )
    if image.format == "TIFF" and getattr(image, "is_animated", False):
        kinds = [page.getexif().get(_SUBFILE_TYPE, 0) for page in ImageSequence.Iterator(image)]
        if not all(kind & 0b101 for kind in kinds[1:]):
            raise ValueError("it has several pages, but a file must hold one sample")
        image.seek(0)
    return image


def to_grey(image: Image.Image, longest_side: int = _WORKING_SIDE) -> np.ndarray:
    """Any image, upright, as a matrix of bytes."""
    lossless = image.format not in ("JPEG", "MPO")
    if image.format == "TIFF" or "exif" in image.info:
        image = ImageOps.exif_transpose(image)
    if image.mode.startswith(("I", "F")):  # more than 8 bits, which Pillow would clip
        image = Image.fromarray(to_bytes(np.asarray(image)[None])[0])
    elif image.has_transparency_data:
        image = _on_paper(image.convert("RGBA"))
    elif image.mode in ("1", "LAB"):
        image = image.getchannel(0).convert("L")
    elif image.mode != "L":
        grey = image.convert("L")
        darkest, lightest = cast(tuple[int, int], grey.getextrema())
        image = grey if lightest - darkest >= _PLAIN_CONTRAST else image.convert("RGB")
    elif lossless and image.getpixel((0, 0)) in (0, 1) and image.getextrema()[1] == 1:  # a mask
        image = image.point(lambda level: 255 * level)
    if max(image.size) > longest_side:
        image = image.reduce(-(-max(image.size) // longest_side))
    return np.asarray(image) if image.mode == "L" else without_colour(np.asarray(image))


def _on_paper(image: Image.Image) -> Image.Image:
    """Fill what is transparent with a paper on which the ink shows."""
    grey, alpha = image.convert("L"), image.getchannel("A")
    opacity = np.asarray(alpha)
    if opacity.min() == 255:
        return image.convert("RGB")
    visible = np.asarray(grey)[opacity > opacity.max() // 2]
    typical = int(np.median(visible)) if visible.size else 0
    has_own_paper = visible.size > opacity.size / 2 and np.ptp(visible) > 64
    paper = typical if has_own_paper else 255 * (typical < 128)
    return Image.composite(grey, Image.new("L", image.size, paper), alpha)


# Pillow warns of sizes that are refused above anyway, and of odd metadata that is never used.
warnings.filterwarnings("ignore", module=r"PIL\.")
