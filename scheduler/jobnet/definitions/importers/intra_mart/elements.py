"""Parses an intra-mart file into elements that know their lines. No entity is expanded, and nothing is fetched."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.sax import SAXParseException
from xml.sax.handler import ContentHandler
from xml.sax.xmlreader import AttributesNSImpl

from defusedxml import DefusedXmlException
from defusedxml.expatreader import DefusedExpatParser

from jobnet import limits
from jobnet.errors import BadInput

NAMESPACE = "http://www.intra-mart.jp/job-scheduler/data"
MAX_ELEMENTS = 1_000_000
"""The most elements and attributes in all the files of one import."""
_SCHEMA_HINTS = "http://www.w3.org/2001/XMLSchema-instance"


@dataclass(slots=True)
class Element:
    name: str
    source: str
    line: int
    attributes: dict[str, str]
    children: list["Element"] = field(default_factory=list)
    text: str = ""

    @property
    def place(self) -> str:
        return f"{self.source}:{self.line}"

    def all(self, name: str) -> list["Element"]:
        return [child for child in self.children if child.name == name]

    def descendants(self) -> Iterator["Element"]:
        for child in self.children:
            yield child
            yield from child.descendants()

    def value(self, name: str) -> str:
        """Returns the trimmed text of the first child of that name, which is empty if there is none."""
        return next((child.text.strip() for child in self.children if child.name == name), "")


class Parser(ContentHandler):
    """Parses the files of one import, which share the limit on elements."""

    def __init__(self) -> None:
        super().__init__()
        self._room = MAX_ELEMENTS

    def parse(self, source: str, data: bytes) -> Element:
        """Returns the file's top element."""
        document = Element("", source, 1, {})
        self._source = source
        self._open: list[tuple[Element, list[str]]] = [(document, [])]
        self._expat = DefusedExpatParser(namespaceHandling=1, forbid_dtd=True)
        self._expat.setContentHandler(self)
        try:
            self._expat.feed(data)
        except SAXParseException as error:
            raise self._refusal(f"this is not valid XML in UTF-8: {error.getMessage()}") from None
        except BadInput:
            raise
        except DefusedXmlException:
            raise self._refusal("a DOCTYPE is refused, since it may declare entities; remove it") from None
        except (ValueError, LookupError):
            raise self._refusal("its encoding cannot be read; save it as UTF-8, and declare that") from None
        try:
            self._expat.close()
        except SAXParseException as error:
            raise BadInput(f"{source}:{error.getLineNumber()}: the file is cut off") from None
        return document.children[0]

    def _refusal(self, cause: str) -> BadInput:
        return BadInput(f"{self._source}:{self._expat.getLineNumber()}: {cause}")

    def startElementNS(self, name: tuple[str | None, str], qname: str | None, attrs: AttributesNSImpl) -> None:
        self._room -= 1 + len(attrs)
        if self._room < 0:
            raise self._refusal(f"the input is over the limit of {MAX_ELEMENTS:,} elements and attributes")
        if len(self._open) > limits.NESTING:
            raise self._refusal(f"the elements are nested more than {limits.NESTING} deep")
        if len(self._open) == 1 and _name(name) != "root":
            raise self._refusal(f"this is no file of intra-mart's job scheduler, which is a root in {NAMESPACE}")
        attributes = {_name(key): value for key, value in attrs.items() if key[0] != _SCHEMA_HINTS}
        element = Element(_name(name), self._source, self._expat.getLineNumber() or 1, attributes)
        self._open[-1][0].children.append(element)
        self._open.append((element, []))

    def characters(self, content: str) -> None:
        self._open[-1][1].append(content)

    def endElementNS(self, name: tuple[str | None, str], qname: str | None) -> None:
        element, parts = self._open.pop()
        element.text = "".join(parts)


def _name(name: tuple[str | None, str]) -> str:
    namespace, local = name
    return local[:100] if namespace in (None, NAMESPACE) else f"{{{namespace:.100}}}{local:.100}"
