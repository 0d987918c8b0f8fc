"""The user's accent colour and logo."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from reportgen.config.output import Output
from reportgen.errors import InputError

_MEDIA_TYPES = {".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".svg": "image/svg+xml"}
_LARGEST_LOGO = 300_000
_READABLE = 5.2  # WCAG contrast ratio with white, which leaves 4.5 on a tint


@dataclass(frozen=True)
class Brand:
    accent: str
    ink: str  # the accent, darkened until text in it can be read
    tint: str
    light_ink: str  # lightened instead, for a dark page
    dark_tint: str
    logo: tuple[bytes, str] | None  # with its media type
    paper: str


def load_brand(output: Output, folder: Path) -> Brand:
    colour = ink = np.array(list(bytes.fromhex(output.accent[1:]))) / 255
    while 1.05 / (_luminance(ink) + 0.05) < _READABLE:
        ink = ink * 0.95
    light = colour
    while (_luminance(light) + 0.05) / 0.07 < _READABLE + 1:
        light = 1 - 0.95 * (1 - light)
    logo = None if output.logo is None else _logo(folder / output.logo, output.logo)
    tint, dark_tint = 1 - 0.08 * (1 - colour), 0.1 + 0.12 * light
    return Brand(output.accent, _hex(ink), _hex(tint), _hex(light), _hex(dark_tint), logo, output.paper)


def _luminance(colour: np.ndarray) -> float:
    """WCAG's relative luminance of an sRGB colour, less the linear piece near black."""
    return float(((colour + 0.055) / 1.055) ** 2.4 @ [0.2126, 0.7152, 0.0722])


def _hex(colour: np.ndarray) -> str:
    return "#" + bytes(round(255 * channel) for channel in colour).hex()


def _logo(path: Path, name: str) -> tuple[bytes, str]:
    if path.suffix.lower() not in _MEDIA_TYPES or not path.is_file():
        raise InputError(
            name, "there is no PNG, JPEG or SVG file here", "Check `output.logo`, which is relative to the config."
        )
    if path.stat().st_size > _LARGEST_LOGO:
        raise InputError(name, "the logo is larger than the limit of 300 kB", "Save it smaller.")
    return path.read_bytes(), _MEDIA_TYPES[path.suffix.lower()]
