"""The XML of a Tableau workbook, packaged or not, within limits."""

import io
import re
import zipfile
import zlib
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, TreeBuilder

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.evals.drafting.chart import read_bytes

MAX_XML_BYTES = 50 * 2**20
# A package may hold large extracts, which are never unpacked.
MAX_PACKAGE_BYTES = 4 * 2**30
MAX_MEMBERS = 10_000
MAX_DIRECTORY_BYTES = 4 * 2**20
MAX_DEPTH = 100
MAX_ELEMENTS = 1_000_000
# Tableau writes some elements twice, for releases with a feature and without.
_FEATURE = re.compile(r"_\.fcp\.\w+\.(true|false)\.\.\.")


class _Builder(TreeBuilder):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path, self._depth, self._count = path, 0, 0

    def start(self, tag: str, attrs: dict[str, str], /) -> Element:
        self._depth, self._count = self._depth + 1, self._count + 1
        if self._depth > MAX_DEPTH or self._count > MAX_ELEMENTS:
            raise BadInput(f"{self._path}: passes the limit of {MAX_DEPTH} levels or {MAX_ELEMENTS:,} XML elements")
        return super().start(_current(tag), {_current(name): value for name, value in attrs.items()})

    def end(self, tag: str, /) -> Element:
        self._depth -= 1
        return super().end(_current(tag))


def _current(name: str) -> str:
    found = _FEATURE.match(name)
    return name[found.end() :] if found and found[1] == "true" else name


class _Package(io.FileIO):
    """zipfile takes in an archive's whole directory with one read, before its length can be looked at."""

    def read(self, size: int | None = -1, /) -> bytes:
        if (size or 0) > MAX_DIRECTORY_BYTES:
            raise BadInput(f"{self.name}: its list of files passes the limit of {MAX_DIRECTORY_BYTES >> 20} MB")
        return super().read(-1 if size is None else size)


def _unpacked(path: Path) -> bytes:
    if not path.is_file() or path.stat().st_size > MAX_PACKAGE_BYTES:
        raise BadInput(f"{path}: not a file within the limit of {MAX_PACKAGE_BYTES >> 30} GB")
    try:
        with _Package(path) as file, zipfile.ZipFile(file) as package:
            members = package.infolist()
            books = [each for each in members if re.fullmatch(r"[^/\\]+\.twb", each.filename, re.IGNORECASE)]
            if len(books) != 1 or len(members) > MAX_MEMBERS:
                raise BadInput(f"{path}: expected one .twb at its top, among {MAX_MEMBERS:,} files at most")
            if books[0].file_size > MAX_XML_BYTES:
                raise BadInput(f"{path}: its workbook unpacks to more than the limit of {MAX_XML_BYTES >> 20} MB")
            # Only these are unpacked a piece at a time, and so stop at the size that the archive declares.
            if books[0].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise BadInput(f"{path}: not compressed as Tableau does it; save it again from Tableau")
            with package.open(books[0]) as book:
                return b"".join(iter(lambda: book.read(2**20), b""))
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError) as error:
        raise BadInput(f"{path}: not a packaged workbook that can be read: {error}") from None


def read_workbook(path: Path) -> Element:
    content = _unpacked(path) if path.suffix.lower() == ".twbx" else read_bytes(path, MAX_XML_BYTES)
    parser = DefusedXMLParser(target=_Builder(path), forbid_dtd=True)
    try:
        parser.feed(content)
        root: Element = parser.close()
    except DefusedXmlException:
        raise BadInput(f"{path}: declares a DTD or entities, which no workbook does") from None
    except (ParseError, LookupError, ValueError) as error:
        raise BadInput(f"{path}: not XML: {error}") from None
    if root.tag != "workbook":
        raise BadInput(f"{path}: not a Tableau workbook")
    return root
