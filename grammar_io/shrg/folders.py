"""Where a grammar's included files and tables come from: the disk, or texts that the caller gives."""

import posixpath
from collections.abc import Hashable, Mapping
from pathlib import Path

import attrs

from grammar_io.files import DEFAULT_ENCODING, joined, read_chunks, source_name
from hrg.errors import FormatError


def read_grammar_text(path: Path, encoding: str) -> str:
    """Return the text of a grammar's own file, or of one that it names."""
    return joined(read_chunks(path, encoding, flag="--grammar-encoding"), source_name(path))


@attrs.frozen
class Disk:
    """Files on the disk."""

    encoding: str = DEFAULT_ENCODING

    def name(self, including: str, path: str) -> str:
        """Return the name of the file that the file named `including` means by `path`."""
        return str(Path(including).parent / path)

    def identity(self, name: str) -> Hashable:
        """Return what is the same for all names of one file."""
        return Path(name).resolve() if Path(name).is_file() else name

    def read(self, name: str) -> str:
        """Return a file's text. Raises `FormatError` if there is no such file."""
        if not Path(name).is_file():
            raise FormatError(f"there is no file {name}")
        return read_grammar_text(Path(name).absolute(), self.encoding)


@attrs.frozen
class Texts:
    """Files held in memory. Nothing else can be read."""

    texts: Mapping[str, str] = attrs.field(factory=dict)

    def name(self, including: str, path: str) -> str:
        return posixpath.normpath(posixpath.join(posixpath.dirname(including), path))

    def identity(self, name: str) -> Hashable:
        return name

    def read(self, name: str) -> str:
        if name not in self.texts:
            raise FormatError(f"there is no file {name} among those given with this grammar")
        return self.texts[name].removeprefix("\ufeff").replace("\r\n", "\n")


Folder = Disk | Texts
