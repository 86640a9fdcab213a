"""The text of a Word document: its paragraphs, tables and text boxes, with tracked changes as if accepted."""

import io

from rubricator.core.formats.input_file import MAX_WHOLE_BYTES, InputFile, open_zip, unreadable_as
from rubricator.core.formats.read_options import ReadOptions
from rubricator.core.formats.record import Table
from rubricator.core.formats.text_format import one_document

# A text box is stored twice, the second time as a fallback for older programs. Moved text is too.
_SHOWN = "[not(ancestor::*[local-name() = 'Fallback' or local-name() = 'moveFrom'])]"
_PIECES = f"(.//w:p | .//w:r/w:t | .//w:r/w:tab | .//w:r/w:br | .//w:r/w:noBreakHyphen){_SHOWN}"
_MAIN_PART = "*[substring-after(@Type, '/relationships/') = 'officeDocument']/@Target"
_SIGNS = {"p": "\n", "br": "\n", "tab": "\t", "noBreakHyphen": "-"}


def read(file: InputFile, options: ReadOptions) -> Table:
    from lxml import etree

    archive = open_zip(file.name, io.BytesIO(file.read_whole()), MAX_WHOLE_BYTES)
    with unreadable_as("a Word document", file):
        parser = etree.XMLParser(resolve_entities=False)
        (main_part,) = etree.fromstring(archive.read("_rels/.rels"), parser).xpath(_MAIN_PART)
        document = etree.fromstring(archive.read(main_part.lstrip("/")), parser)
        # Strict Open XML has the same elements in another namespace.
        pieces = document.xpath(_PIECES, namespaces={"w": etree.QName(document).namespace})
        return one_document(
            file, "".join(_SIGNS.get(each.tag.rpartition("}")[2]) or each.text or "" for each in pieces)
        )
