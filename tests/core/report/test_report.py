import html
import re

import docx
from corpus import add

from rubricator.core.estimation.grouping import Breakdown
from rubricator.core.report.writing import propose_report
from rubricator.core.results.choices import ResultChoices

MONTHS = [f"{year}-{month:02}" for year in (2025, 2026) for month in range(1, 8)]
ODD = "$a$ <b & 配送"


def survey(project):
    """Delays triple in the last month, are commonest by post, and lower the rating."""
    rows = []
    for month in MONTHS:
        for at in range(60 if month in MONTHS[-2:] else 3):
            is_late = at < (36 if month == MONTHS[-1] else 6) and month in MONTHS[-2:]
            labels = ["Shipping/Delay" if is_late else "Praise", *[ODD] * (at == 2)]
            own = {
                "Day": f"{month}-10",
                "Sent by": "post" if is_late or at % 4 == 0 else "van",
                "Stars": 4 - 3 * is_late + at % 2,
            }
            rows.append(
                {"text": f"Text {at} of {month}, \x0bto ann@example.org", "labels": labels, "Name": "Ann Reid"} | own
            )
    add(project, rows)


def test_a_word_report_opens_with_findings_and_drops_no_period_or_label(project, as_json, tmp_path):
    survey(project)
    as_json(
        "report", project.folder, file := tmp_path / "report.docx", "--quote-with", "sent by", "--quote-with", "Name"
    )
    document = docx.Document(file)
    parts = [each.text for each in document.paragraphs if each.style.name == "Heading 1"]
    assert parts == ["Findings", "Charts", "Tables", "Quotations", "Methods"] and len(document.inline_shapes) == 4
    text = "\n".join(each.text for each in document.paragraphs)
    findings = text.partition("\nCharts\n")[0]
    for said in (
        "The most common theme is “Praise”, in 73% of the 156 texts.",
        "From June 2026 to July 2026,",
        "“Delay” rose from 10% to 60%",
        "post (Sent by): “Delay” comes up in 58% of its texts, against 0% of all the others.",
        "People labelled all 156 texts",
    ):
        assert said in findings
    cells = {cell.text for table in document.tables for row in table.rows for cell in row.cells}
    assert {*MONTHS, "Invoice", "▲ 60.0%", "* 3"} <= cells and any("配送" in each for each in cells)
    assert "Sent by: post · Name: [name]" in text and not re.search("Reid|ann@", text) and "F1" not in findings


def test_the_page_follows_the_filter_and_the_periods_and_says_so(project, as_json, command, tmp_path):
    survey(project)
    flags = ("--where", "Sent by=post", "--every", "month", "--between", "2026-07", "2026-06")
    as_json("report", project.folder, file := tmp_path / "report.html", *flags)
    raw = file.read_text(encoding="utf-8")
    page = html.unescape(raw)
    assert "It covers only the rows where Sent by is post." in page and "From July 2026 to June 2026," in page
    assert "<svg" in raw and "$a$ &lt;b &amp;" in raw and "http:" not in raw
    assert "not a .pdf file" in command("report", project.folder, tmp_path / "report.pdf")[2]


def test_each_text_is_quoted_once_and_peoples_labels_come_first(project):
    both = ["Praise", "Billing/Refund"]
    add(project, [{"text": f"both {at % 4}", "labels": both, "n": at} for at in range(8)] + [{"text": "a guess"}])
    project.bulk.replace_machine_labels({9: frozenset([project.tree().newest_id])}, "")
    quoted = [each for place in propose_report(project, ResultChoices()).quotations for each in place]
    assert sorted(each.text for each in quoted) == ["a guess", "both 0", "both 1", "both 2", "both 3"]
    praise = [each for each in quoted if each.path == "Praise"]
    assert [each.source for each in praise] == ["", "", "labelled by the model"]


def test_a_column_of_ids_that_was_last_counted_by_is_not_reported_unasked(project):
    add(project, [{"text": f"text {at}", "Case": f"case-{at}", "Ward": f"ward-{at % 14}"} for at in range(40)])
    for column, is_ticked in (("Case", False), ("Ward", True)):
        project.remember("breakdown", {"column": column})
        assert propose_report(project).tables[Breakdown(column)] is is_ticked


def test_the_smaller_of_many_themes_stand_in_an_appendix_unless_a_table_marks_them(project, as_json, tmp_path):
    sizes = {f"Theme {at}": 60 - 2 * at for at in range(22)} | {"Rare/Local": 20, "Rare/Other": 2}
    rows = [
        {"text": f"{name} {at}", "labels": [name], "Ward": "AB"[at % 2 and name != "Rare/Local"]}
        for name, size in sizes.items()
        for at in range(size)
    ]
    add(project, rows)
    as_json("report", project.folder, file := tmp_path / "report.html")
    page = file.read_text(encoding="utf-8")
    parts = dict(re.findall(r"<h2 [^>]*>([^<]*)</h2>(.*?)(?=<h2|</html>)", page, re.DOTALL))
    main, rest = (
        set(re.findall(r'<td class="name"[^>]*>([^<]*)', table))
        for table in (parts["Tables"].partition("By Ward")[2], parts["Appendix: further tables"])
    )
    assert main == {"Base (texts)", "Rare", "Local", *(f"Theme {at}" for at in range(12))}
    assert rest >= {"Rare/Other", *(f"Theme {at}" for at in range(12, 22))} and rest & main == {"Base (texts)"}
    assert ">Theme 11<" in parts["Quotations"] and ">Theme 12<" in parts["Appendix: further quotations"]
    assert (
        re.findall(r'<a href="#(\w+)"', page) == re.findall(r'<h2 [^>]*id="(\w+)"', page)[1:]
        and list(parts)[-1] == "Methods"
    )


def test_the_findings_say_which_periods_they_pass_over(project, as_json, tmp_path):
    sizes = {"2026-01-05": 40, "2026-02-05": 3, "2026-03-05": 40}
    add(
        project,
        [
            {"text": f"{day} {at}", "labels": ["Praise"], "Day": day}
            for day, size in sizes.items()
            for at in range(size)
        ],
    )
    as_json("report", project.folder, file := tmp_path / "report.html")
    said = "from January 2026 to March 2026 (40 and 40 texts). The periods between them have too few texts"
    assert said in file.read_text(encoding="utf-8")


def test_a_change_that_other_groups_bring_is_said_to_be_that(project, as_json, tmp_path):
    rows = [
        {
            "text": f"{day} {at}",
            "Day": day,
            "Ward": "AB"[at < of_b],
            "labels": ["Praise" if at < of_b else "Billing/Refund"],
        }
        for day, of_b in (("2026-01-05", 10), ("2026-02-05", 50))
        for at in range(60)
    ]
    add(project, rows)
    as_json("report", project.folder, file := tmp_path / "report.html")
    assert "The mix of texts by Ward was different in February 2026" in file.read_text(encoding="utf-8")
