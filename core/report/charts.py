"""The report's charts. They are drawn without Qt, since the command writes reports too."""

import io
import math
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.ticker import MaxNLocator

from rubricator.core.domain.sentiment import SENTIMENTS
from rubricator.core.results.counts import Results
from rubricator.core.results.drivers import Drivers
from rubricator.core.results.screening_progress import ScreeningProgress
from rubricator.core.results.sentiments import COLOURS, DivergingBars, SentimentResults

_WIDTH, _ROW = 6.65, 0.28  # inches
_BLUE, _DARK, _GREY, _LINE = "#2f9bdb", "#22201d", "#5d5952", "#cfcbc3"
_NAME, _PANELS_ACROSS = 46, 3  # characters in a line
# For the scripts that the first lacks.
_FONTS = (
    *("DejaVu Sans", "Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "Nirmala UI", "Leelawadee UI"),
    *("Arial Unicode MS", "Hiragino Sans GB", "Noto Sans CJK SC", "Noto Sans CJK JP", "WenQuanYi Zen Hei"),
    *("Noto Sans Devanagari", "Noto Sans Bengali", "Noto Sans Thai", "Noto Sans Tamil"),
)


@cache
def _style() -> dict[Any, Any]:
    installed = set(fontManager.get_font_names())
    return {
        "font.family": [*(each for each in _FONTS if each in installed), "sans-serif"],
        "font.size": 8,
        "text.parse_math": False,  # a label may have dollar signs
        "svg.fonttype": "none",
        "svg.hashsalt": "report",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.edgecolor": _LINE,
        "axes.titlesize": 8.5,
        "axes.labelcolor": _GREY,
        "xtick.color": _GREY,
        "ytick.color": _GREY,
        "ytick.labelcolor": _DARK,
    }


@contextmanager
def _drawing(height: float) -> Iterator[Figure]:
    with matplotlib.rc_context(_style()):
        yield Figure((_WIDTH, height), layout="constrained")


def as_image(figure: Figure, kind: str) -> bytes:
    out = io.BytesIO()
    with matplotlib.rc_context(_style()), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the table beside each chart has the names too
        unsigned = dict.fromkeys(["Creator", "Date", "Format", "Type"]) if kind == "svg" else None
        figure.savefig(out, format=kind, dpi=200, metadata=unsigned)
    return out.getvalue()


def share_bars(results: Results, places: Sequence[int]) -> Figure:
    share, low, high = (each[0, list(places)] for each in results.shares)
    with _drawing(0.55 + _ROW * len(places)) as figure:
        axes = _named_rows(figure, _names(results, places))
        axes.barh(range(len(places)), share, 0.62, color=_BLUE)
        axes.hlines(range(len(places)), low, high, _DARK, lw=1)
        for row, (value, end) in enumerate(zip(share, high, strict=True)):
            axes.annotate(f"{round(value, 4):.1%}", (end, row), (4, 0), textcoords="offset points", va="center")
        axes.set(xlim=(0, 1.12 * high.max() or 1), xlabel="Share of the texts. A line shows the likely range.")
        _in_percent(axes.xaxis)
    return figure


def sentiment_bars(found: SentimentResults, places: Sequence[int]) -> Figure:
    bars, rows = DivergingBars.of(found, places), range(len(places))
    with _drawing(0.85 + _ROW * len(places)) as figure:
        axes = _named_rows(figure, _names(found.results, places))
        for sentiment, colour in COLOURS.items():
            start, end = (each[:, SENTIMENTS.index(sentiment)] for each in (bars.starts, bars.ends))
            axes.barh(rows, end - start, 0.62, start, color=colour, label=sentiment.capitalize())
        for left, right in bars.whiskers.values():
            axes.hlines(rows, left, right, _DARK, lw=1)
        for at in (0, bars.aside):
            axes.axvline(at, color=_GREY, lw=0.6)
        axes.set_xticks([at for at, _ in bars.ticks], [f"{count:,}" for _, count in bars.ticks])
        axes.set_xlabel("Texts. A line shows the likely range.")
        figure.legend(loc="outside upper right", ncols=len(COLOURS), frameon=False)
    return figure


def shares_by_group(results: Results, places: Sequence[int], groups: Sequence[int], names: Sequence[str]) -> Figure:
    """A small chart for each label, all on one scale: a line over periods, or else a bar for each of those groups."""
    share, low, high = (each[np.ix_(groups, places)].T for each in results.shares)
    across, is_line = min(_PANELS_ACROSS, len(places)), bool(results.breakdown.period)
    down, x, top = math.ceil(len(places) / across), np.array(groups), 1.05 * high.max() or 1
    with _drawing(down * (1.65 if is_line else 0.65 + 0.2 * len(groups))) as figure:
        panels = figure.subplots(down, across, sharey=True, squeeze=False, gridspec_kw={"wspace": 0.1}).ravel()
        for axes, title, value, least, most in zip(panels, _names(results, places), share, low, high, strict=False):
            axes.set_title(_wrapped(title, (81 if is_line else 57) // across, lines=3), loc="left")
            if is_line:
                every, drawn = np.arange(x[-1] + 1), np.full((3, x[-1] + 1), np.nan)  # a line stops at a gap
                drawn[:, x] = value, least, most
                axes.fill_between(every, drawn[1], drawn[2], color=_BLUE, alpha=0.18, lw=0)
                axes.vlines(x, least, most, _BLUE, alpha=0.3 * (len(x) < x[-1] - x[0] + 1))
                axes.plot(every, drawn[0], color=_BLUE, marker="o", ms=3 if len(x) <= 24 else 1)
                ticks = sorted({x[0], x[len(x) // 2], x[-1]} if len(names[x[0]]) <= 7 else {x[0], x[-1]})
                axes.set_xticks(ticks, [names[each] for each in ticks], fontsize=7)
                axes.set_ylim(0, top)
            else:
                axes.barh(range(len(x)), value, 0.62, color=_BLUE)
                axes.hlines(range(len(x)), least, most, _DARK, lw=1)
                axes.set_yticks(range(len(x)), [_wrapped(names[each], 30, lines=1) for each in groups])
                axes.set(xlim=(0, top), ylim=(len(x) - 0.5, -0.5))
            _in_percent(axes.yaxis if is_line else axes.xaxis, most=4)
        for axes in panels[len(places) :]:
            axes.set_visible(False)
    return figure


def effects_against_shares(found: Drivers, best_rating: str) -> Figure:
    with _drawing(3.5) as figure:
        axes, (low, high) = figure.subplots(), found.reach
        widest = 1.08 * max(each.share for each, _ in found.with_effect)
        for each, effect in found.with_effect:
            colour = each.colour(best_rating)
            axes.vlines(each.share, effect.low, effect.high, colour, lw=1, alpha=0.7)
            axes.plot(each.share, effect.value, "o", color=colour, ms=5)
        for number, each, value in found.numbered:
            dot = {"boxstyle": "circle,pad=0.15", "color": each.colour(best_rating)}
            style: dict[str, Any] = {
                "bbox": dot,
                "color": "white",
                "weight": "bold",
                "size": 7,
                "ha": "center",
                "va": "center",
            }
            height = 1 - (number - 0.5) / len(found.numbered)
            axes.annotate(str(number), (each.share, value), **style)
            axes.annotate(str(number), (1.04, height), xycoords="axes fraction", **style)
            axes.annotate(_wrapped(each.name, 32, 3), (1.07, height), xycoords="axes fraction", va="center")
        axes.axhline(0, color=_GREY, lw=0.6)
        axes.set(xlim=(0, widest), ylim=(low, high), xlabel="Share of the texts")
        axes.set_ylabel(_wrapped(f"Effect on {found.column}", 50))
        _in_percent(axes.xaxis)
    return figure


def found_against_read(search: ScreeningProgress) -> Figure:
    with _drawing(2.2) as figure:
        axes = figure.subplots()
        axes.plot(*np.array(search.curve).reshape(-1, 2).T, color=_BLUE)
        axes.set(xlabel="Read", ylabel="Found", xlim=(0, len(search.read) + search.unread or 1), ylim=(0, None))
    return figure


def _named_rows(figure: Figure, names: Sequence[str]) -> Any:
    axes = figure.subplots()
    axes.set_yticks(range(len(names)), [_wrapped(name, _NAME) for name in names], linespacing=0.9)
    axes.tick_params("y", length=0)
    axes.set_ylim(len(names) - 0.5, -0.5)
    return axes


def _in_percent(axis: Any, most: int = 7) -> None:
    axis.set_major_locator(MaxNLocator(most, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(lambda share, _: f"{100 * share:.4g}%")


def _names(results: Results, places: Sequence[int]) -> list[str]:
    return [results.short_names[at] for at in places]


def _wrapped(name: str, width: int, lines: int = 2) -> str:
    return textwrap.fill(
        "".join(each if each.isprintable() else " " for each in name), width, max_lines=lines, placeholder="…"
    )
