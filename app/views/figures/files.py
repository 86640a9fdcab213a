"""Saving a drawing as SVG, as PDF, or as PNG at print resolution."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QRect, QSize, QSizeF
from PySide6.QtGui import QColor, QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QWidget

from rubricator.app.dialogs.files import choose_new_file
from rubricator.app.dialogs.messages import show_error
from rubricator.app.settings.theme import LIGHT
from rubricator.core.io.protected_files import refuse_protected
from rubricator.core.project import Project
from rubricator.core.util.errors import RubricatorError, explain_os_errors
from rubricator.core.util.files import replacing

PRINT_WIDTH = 756  # pixels, which are seven inches in a PNG or a PDF
_PIXELS_AN_INCH, _PRINT_DPI = 108, 300

Draw = Callable[[QPainter, float], object]  # the number is how many of the file's pixels stand for one


def choose_figure_file(window: QWidget, project: Project, name: str, save: Callable[[Path], object]) -> None:
    def chosen(path: Path) -> None:
        try:
            refuse_protected(project, path)
            save(path)
        except RubricatorError as error:
            show_error(window, error)

    choose_new_file(window, "Save the figure", name, "png", chosen, [".svg", ".pdf"])


def save_figure(path: Path, title: str, size: QSize, screen_dpi: int, draw: Draw) -> None:
    """On white. Letters are as large as on a screen of that resolution."""
    out, scale, kind = QBuffer(), 1.0, path.suffix.lower()
    out.open(QIODevice.OpenModeFlag.WriteOnly)
    device: Any
    if kind == ".svg":
        device = QSvgGenerator()
        device.setOutputDevice(out)
        device.setSize(size)
        device.setViewBox(QRect(0, 0, size.width(), size.height()))
        device.setResolution(screen_dpi)
        device.setTitle(title)
        device.setDescription("")
    elif kind == ".pdf":
        device = QPdfWriter(out)
        inches = QSizeF(size) / _PIXELS_AN_INCH
        device.setPageSize(QPageSize(inches, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch))
        device.setPageMargins(QMarginsF())
        device.setResolution(screen_dpi)
        device.setTitle(title)
    else:
        scale = _PRINT_DPI / _PIXELS_AN_INCH
        device = QImage(size * scale, QImage.Format.Format_RGB32)
        device.setDevicePixelRatio(scale)
    with QPainter(device) as painter:
        if kind == ".pdf":
            painter.scale(screen_dpi / _PIXELS_AN_INCH, screen_dpi / _PIXELS_AN_INCH)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(QRect(0, 0, size.width() + 1, size.height() + 1), QColor(LIGHT.page))
        draw(painter, scale)
    if isinstance(device, QImage):
        for set_density in (device.setDotsPerMeterX, device.setDotsPerMeterY):
            set_density(round(_PRINT_DPI / 0.0254))
        device.save(out, "PNG")  # type: ignore[call-overload]
    with explain_os_errors(f"write {path}"), replacing(path) as draft:
        draft.write_bytes(bytes(out.data().data()))
