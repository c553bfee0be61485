"""XML, with no entity expanded and no other file read."""

from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from siteanalysis.errors import InputError
from siteanalysis.ingest import limits
from siteanalysis.ingest.archives import on_disk


def read_xml(path: Path, root_tag: str) -> Element:
    """Parse a file of one kind, and drop the namespaces from its tags."""
    local = on_disk(path)
    limits.require_size(path, local.stat().st_size, limits.PARSED_BYTES)
    try:
        root: Element = ElementTree.fromstring(local.read_bytes().lstrip())
    except DefusedXmlException:
        raise InputError(
            f"{path}: it defines XML entities, which are not expanded. Export it again."
        ) from None
    except (ParseError, ValueError, LookupError) as error:
        raise InputError(f"{path}: this is not valid XML ({error}). Export it again.") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if root.tag.lower() != root_tag.lower():
        raise InputError(f"{path}: this is not a {root_tag} file; it begins <{root.tag[:40]}>.")
    return root
