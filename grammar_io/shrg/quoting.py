"""How names and words are quoted in `.shrg` files."""

import re

_BARE = re.compile(r"(?:[\w+./*&!?:^-]|\{(?:cased|lemma|lower|text)\})+")
_ESCAPE = re.compile(r'\\([\\"`]|u(?![dD][89a-fA-F])[0-9a-fA-F]{4})')
_NEEDS_ESCAPE = re.compile(r'\\(?=[\\"`u\x00-\x1f]|\Z)|[\x00-\x1f]')


def quote(text: str, mark: str = '"') -> str:
    """Put text between marks. A backslash is doubled only where it must be, so that patterns stay readable."""
    escaped = _NEEDS_ESCAPE.sub(lambda found: "\\\\" if found[0] == "\\" else f"\\u{ord(found[0]):04x}", text)
    return mark + escaped.replace(mark, "\\" + mark) + mark


def unquote(quoted: str) -> str:
    """Undo `quote`."""
    return _ESCAPE.sub(lambda found: chr(int(found[1][1:], 16)) if len(found[1]) > 1 else found[1], quoted[1:-1])


def name_text(name: str) -> str:
    """Write a name, in backquotes if it needs them."""
    return name if _BARE.fullmatch(name) else quote(name, "`")


def read_name(written: str) -> str:
    """Return a name or a word without its quotes, if it has any."""
    return unquote(written) if written[0] in '`"' else str(written)
