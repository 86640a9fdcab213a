import base64
import io
import shutil
import zipfile
from email.message import EmailMessage

import docx
import pytest

from rubricator.core.formats.source import Source
from rubricator.core.util.errors import RubricatorError


def pdf(text, fields=()):
    stream = f"BT /F 12 Tf 20 50 Td ({text}) Tj ET" if text else ""
    listed = " ".join(f"{number} 0 R" for number, _ in enumerate(fields, 5))
    widgets = "".join(f"{n} 0 obj<</Subtype/Widget/Rect[0 0 9 9]{each}>>endobj\n" for n, each in enumerate(fields, 5))
    return (
        f"%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[{listed}]>>>>endobj\n{widgets}"
        "2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        f"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 100]/Contents 4 0 R/Annots[{listed}]"
        "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj\n"
        f"4 0 obj<</Length {len(stream)}>>stream\n{stream}\nendstream endobj\ntrailer<</Root 1 0 R>>\n%%EOF"
    ).encode()


def word():
    document, out = docx.Document(), io.BytesIO()
    document.add_paragraph("First é")
    document.add_table(1, 1).cell(0, 0).text = "In a cell"
    document.add_paragraph("Last")
    document.save(out)
    return out.getvalue()


def strict_word():
    out, strict = io.BytesIO(), b"purl.oclc.org/ooxml/wordprocessingml/main"
    with zipfile.ZipFile(io.BytesIO(word())) as usual, zipfile.ZipFile(out, "w") as archive:
        for name in usual.namelist():
            archive.writestr(
                name, usual.read(name).replace(b"schemas.openxmlformats.org/wordprocessingml/2006/main", strict)
            )
    return out.getvalue()


def mail_in(charset, encoding, body):
    subject = base64.b64encode(body.encode(encoding)).decode()
    return f"Subject: =?{charset}?b?{subject}?=\nContent-Type: text/plain; charset={charset}\n\n{body}".encode(encoding)


def ticked(name, state):
    return f"/FT/Btn/T({name})/V/{state}/AS/{state}/AP<</N<</Yes 4 0 R>>>>"


def mail():
    message = EmailMessage()
    message["Subject"], message["From"] = "Rückgabe", "a@example.org"
    message.set_content("<p>Bitte <b>zurück</b></p>", subtype="html", charset="latin-1")
    message.add_attachment(b"secret", maintype="application", subtype="pdf")
    (attached := EmailMessage()).set_content("You have won a boat.")
    message.add_attachment(attached)
    return message.as_bytes()


@pytest.mark.parametrize(
    ("name", "content", "text"),
    [
        ("a.txt", "one\r\ntwo é\r\n".encode("utf-16"), "one\ntwo é"),
        ("a.md", "# Title\n\n*text*", "# Title\n\n*text*"),
        (
            "a.html",
            "<style>p{}</style><p>One &amp; <b>t</b>wo</p><script>x()</script><p>Three</p>",
            "One & two\n\nThree",
        ),
        ("a.pdf", pdf("Hello there"), "Hello there"),
        ("a.docx", word(), "First é\nIn a cell\nLast"),
        ("a.eml", mail(), "Rückgabe\nBitte zurück"),
        ("a.eml", mail_in("iso-8859-1", "cp1252", "didn’t €2"), "didn’t €2\ndidn’t €2"),
        ("a.eml", mail_in("gb2312", "gbk", "朱镕基"), "朱镕基\n朱镕基"),
        ("a.eml", mail_in("X-UNKNOWN", "utf-8", "spät"), "spät\nspät"),
        ("a.html", '<meta charset="iso-8859-2"><p>Proszę o zwrot'.encode("iso-8859-2"), "Proszę o zwrot"),
        ("a.html", "<p>spät</p>".encode("utf-16"), "spät"),
        ("a.docx", strict_word(), "First é\nIn a cell\nLast"),
        (
            "a.pdf",
            pdf("Why?", ["/FT/Tx/T(a)/V(No lift)", ticked("Urgent", "Yes"), ticked("Paid", "Off")]),
            "Why?\nNo lift\nUrgent: Yes",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and value.startswith("a.") else "",
)
def test_a_file_is_one_document(read, name, content, text):
    assert read(name, content) == [(name, text, [])]


def test_a_scan_is_reported_as_one(read):
    with pytest.raises(RubricatorError, match="probably a scan"):
        read("a.pdf", pdf(""))


def test_text_may_be_lines_or_paragraphs_and_a_mailbox_has_many(read):
    assert [row[1] for row in read("a.txt", "a\nb\n\nc\n", format="lines")] == ["a", "b", "c"]
    assert [row[1] for row in read("a.txt", None, format="paragraphs")] == ["a\nb", "c"]
    assert [row[1] for row in read("a.mbox", (b"From a Thu Jan  1 00:00:00 1970\n" + mail() + b"\n") * 2)] == [
        "Rückgabe\nBitte zurück"
    ] * 2


@pytest.mark.parametrize("zipped", [False, True])
def test_a_folder_whose_subfolders_are_the_labels(read, tmp_path, zipped):
    files = {
        "A/B/1.txt": b"one", "A/x; y/10023": b"two", "A/scan.pdf": pdf(""),
        "A/.DS_Store": b"\0", "A/photo.png": b"\x89PNG",
        "empty.txt": b"", "loose.pdf": pdf("three"), "table.csv": b"body,label\nfour,C\n", "broken.xlsx": b"no",
    }  # fmt: skip
    for name, content in files.items():
        (tmp_path / "all" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "all" / name).write_bytes(content)
    name = shutil.make_archive(tmp_path / "packed", "zip", tmp_path, "all") if zipped else "all"
    assert {row[1]: (row[0], row[2]) for row in read(name, None) if len(row) == 3} == {
        "one": ("A/B/1.txt", ["A/B"]),
        "two": ("A/x; y/10023", ["A/x; y"]),
        "three": ("loose.pdf", []),
        "four": (None, ["C"]),
    }
    reported = {row.file for row in Source(tmp_path / name).records() if not hasattr(row, "text")}
    assert reported == {"A/scan.pdf", "A/photo.png", "empty.txt", "broken.xlsx"}
    assert not any(row[2] for row in read(name, None, label_columns=()) if len(row) == 3)
