"""How every code here sends words: spelled out the first time, and by number afterwards."""

from collections.abc import Mapping

from cxg.code.channels import Boosted, Channel, Contexts, Table
from cxg.corpus import TAGS

END = len(TAGS)
"""What is sent in the place of a tag at the end of a sentence."""
_NEW = 0
"""The symbol for a word that has not been sent before."""

_BYTES = 256
_END = 0xFF
"""Ends a spelling. No UTF-8 text has this byte."""


class WordCode:
    """The words that both ends of a channel know."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._words = [""]
        self._numbers: dict[str, int] = {}
        self._letters = Contexts(_BYTES)
        self._contexts = Contexts(Table(_NEW + 1))

    def send(self, word: str, *context: object, boosts: Mapping[str, float] | None = None) -> str:
        """Pass a word as one of those seen in a context, and return it. Only known words can have `boosts`."""
        table = self._contexts.given(*context)
        boosted = Boosted(table, {self._numbers[each]: boost for each, boost in boosts.items()}) if boosts else table
        number = self._channel.send(boosted, len(self._words), self._numbers.get(word, _NEW))
        if number == _NEW:
            number = len(self._words)
            self._words.append(self._spell(word))
            self._numbers[self._words[-1]] = number
        table.observe(number)
        return self._words[number]

    def _spell(self, word: str) -> str:
        letters = iter(word.encode())
        spelled = bytearray()
        while True:
            table = self._letters.given(*spelled[:-4:-1], *([_END] if len(spelled) < 3 else []))
            letter = self._channel.learn(table, _BYTES, next(letters, _END))
            if letter == _END:
                return spelled.decode()
            spelled.append(letter)
