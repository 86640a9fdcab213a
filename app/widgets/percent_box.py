"""A field for a percentage."""

from PySide6.QtWidgets import QDoubleSpinBox


def percent_box(name: str, value: float, least: int = 50, decimals: int = 1) -> QDoubleSpinBox:
    box = QDoubleSpinBox(minimum=least, maximum=100 - 10**-decimals, decimals=decimals, value=value, suffix="%")
    box.setAccessibleName(name)
    return box
