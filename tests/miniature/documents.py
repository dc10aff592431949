"""Small files of each binary format."""

import zipfile

import openpyxl
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def write_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def write_docx(path, body):
    """`body` is the XML of its paragraphs."""
    document = f'<w:document xmlns:w="{WORD}"><w:body>{body}</w:body></w:document>'
    return write_zip(path, {"word/document.xml": document})


def write_epub(path, pages, others=()):
    """`pages` are the bodies in reading order, which is not the order of their names."""
    names = [f"part {len(pages) - number}.xhtml" for number in range(len(pages))]
    kind = 'media-type="application/xhtml+xml"'
    items = (f'<item id="{n}" href="{n.replace(" ", "%20")}" {kind}/>' for n in sorted(names))
    spine = "".join(f'<itemref idref="{name}"/>' for name in ["nav", *names])
    files = {
        "META-INF/container.xml": '<container><rootfile full-path="b/book.opf"/></container>',
        "b/book.opf": f'<package xmlns="urn:opf"><manifest>{"".join(items)}<item id="nav" '
        f'href="nav.xhtml" properties="nav" {kind}/></manifest><spine>{spine}</spine></package>',
    }
    for name, body in zip(names, pages, strict=True):
        head = '<?xml version="1.0" encoding="UTF-8"?><html><head><title/></head>'
        files[f"b/{name}"] = f"{head}<body>{body}</body></html>"
    return write_zip(path, files | dict(others))


def write_xlsx(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def write_pdf(path, pages, password=None):
    """`pages` are lists of lines."""
    writer, names = PdfWriter(), {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    font = DictionaryObject({NameObject(key): NameObject(value) for key, value in names.items()})
    for lines in pages:
        page, content = writer.add_blank_page(600, 800), DecodedStreamObject()
        shown = " ".join(f"({line}) Tj T*" for line in lines)
        content.set_data(f"BT /F1 11 Tf 14 TL 50 750 Td {shown} ET".encode())
        page.replace_contents(content)
        fonts = DictionaryObject({NameObject("/F1"): font})
        page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): fonts})
    if password:
        writer.encrypt(password)
    writer.write(path)
    return path
