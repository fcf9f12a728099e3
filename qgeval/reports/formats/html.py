"""One HTML file that needs no script and nothing from elsewhere."""

import re
from base64 import b64encode

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from qgeval.reports.document import Document, Figure
from qgeval.templating import TEMPLATES
from qgeval.text.scripts import is_right_to_left

_PIXELS_PER_POINT = 4 / 3


def render_html(document: Document) -> str:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("report/report.html").render(
        report=document, image=_image, direction=_direction
    )


def _direction(text: str) -> str:
    # A browser would go by the first letter, and an Arabic question may start with "NASA".
    return "rtl" if is_right_to_left(text) else "auto"


def _image(figure: Figure) -> dict[str, object]:
    width, height = (float(size) for size in re.findall(rb'="([\d.]+)pt"', figure.svg)[:2])
    return {
        "src": f"data:image/svg+xml;base64,{b64encode(figure.svg).decode()}",
        "alt": figure.caption,
        "width": round(width * _PIXELS_PER_POINT),
        "height": round(height * _PIXELS_PER_POINT),
    }
