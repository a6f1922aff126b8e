"""A MkDocs hook that brings the files which pages link to outside docs/ into the site.

The pages link to them by their place in the checkout, so that they can also be read there.
"""

import posixpath
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page

_CHECKOUT = Path(__file__).parents[2]
_OUTSIDE = "checkout/"
_RELATIVE_LINK = re.compile(r"(?<=\]\()[^)#:\s]+(?=[)#])")


def on_files(files: Files, config: MkDocsConfig) -> Files:
    pages = list(files.documentation_pages())
    while pages:
        page = pages.pop()
        for link in _RELATIVE_LINK.findall(page.content_string):
            path = _linked_path(page, link)
            address = _address(path)
            if address in files.src_uris or not (_CHECKOUT / path).is_file():
                continue
            found = File.generated(
                config,
                address,
                abs_src_path=str(_CHECKOUT / path),
                inclusion=InclusionLevel.INCLUDED,
            )
            files.append(found)
            if found.is_documentation_page():
                pages.append(found)
    return files


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    def within_site(link: re.Match[str]) -> str:
        address = _address(_linked_path(page.file, link[0]))
        return posixpath.relpath(address, posixpath.dirname(page.file.src_uri))

    return _RELATIVE_LINK.sub(within_site, markdown)


def _linked_path(page: File, link: str) -> str:
    address = page.src_uri
    path = address.removeprefix(_OUTSIDE) if address.startswith(_OUTSIDE) else f"docs/{address}"
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), link))


def _address(path: str) -> str:
    return path.removeprefix("docs/") if path.startswith("docs/") else _OUTSIDE + path
