"""The space between two tokens that an edit has brought together.

Nothing here knows a language. A sentence shows how its own punctuation is spaced, and Unicode's
categories say which side a sign belongs to.
"""

from functools import cached_property

import numpy as np
import polars as pl

from logicgraph.formats.tokens.pairing import GLUE, SPACE, UNKNOWN, Pairing
from logicgraph.formats.tokens.surface import Surface
from logicgraph.graph.arrays import Ids, Mask, ending_in, find_rows, repeat_numbers

LETTER = r"[\p{L}\p{N}\p{M}]"
OPENER = r"^[\p{Ps}¿¡]+$"
CLOSER = r"^[\p{Pe}\p{Terminal_Punctuation}…]\W*$"
QUOTE = r"^[\p{Quotation_Mark}`]+$"
ELIDED = r"\p{L}['\u2019]$"
NO_BREAK = r"[\u00A0\u2007\u202F]"
SCRIPTS = "Han Hiragana Katakana Bopomofo Yi Thai Lao Khmer Myanmar Tibetan"
UNSPACED = (
    "["
    + "".join(rf"\p{{{name}}}" for name in SCRIPTS.split())
    + r"\u3001-\u303F\u30FC\uFF01-\uFF65]"
)
"""The scripts that have no spaces between words, and their punctuation."""


def _sides(surface: Surface, is_glued: Mask) -> tuple[Mask, Mask]:
    """The tokens that open something, and those that close or end something.

    A quotation mark opens if it clings only to the right. Where that does not tell, every other
    one does. `is_glued` says which tokens are known to have no space after them.
    """
    opens, closes = surface.has(OPENER), surface.has(CLOSER)
    is_quote = surface.has(QUOTE)
    # Glue beside an opener or a closer is theirs. But what a closer follows so has not just opened.
    is_closed = is_glued & np.roll(closes, -1) & ~surface.is_first
    to_left, to_right = np.roll(is_glued & ~opens, 1) | is_closed, is_glued & ~is_closed
    is_odd, quoted = np.zeros(len(opens), bool), surface.sentences[is_quote]
    is_odd[is_quote] = repeat_numbers([quoted]) % 2 == 0
    is_unpaired = np.bincount(surface.sentences, is_quote)[surface.sentences] % 2 == 1
    is_odd &= ~(is_unpaired & (surface.is_last | surface.has(r"^\p{Pf}")))
    is_opening = np.where(to_left != to_right, to_right, is_odd)
    is_quote = is_quote & ~opens & ~closes
    return opens | (is_quote & is_opening), closes | (is_quote & ~is_opening)


class Typesetter:
    """Chooses the gap after each new token, as if it had not stood before the next one."""

    def __init__(self, pairing: Pairing, gaps: pl.Series) -> None:
        """`gaps` has the white space after each old token."""
        self.old, self.new, self.gaps = pairing.old, pairing.new, gaps
        self.heads, self.tails = pairing.heads, pairing.tails

    def chosen(self) -> Ids:
        """The first of these that applies: what punctuation asks for, an old gap, the usual one."""
        left, right = self._beside
        opens, closes = self._new_sides
        next_opens, next_closes = np.roll(opens, -1), np.roll(closes, -1)
        is_added, is_next_added = self.heads < 0, np.roll(self.heads < 0, -1)
        ends_word = self.new.has(f"{LETTER}$") | closes
        begins_word = np.roll(self.new.has(f"^{LETTER}"), -1) | next_opens
        # An added token has the gap into which it was put on both sides.
        was_glued = self._is(self._is_glued, np.where(is_added, right, left))
        was_glued &= self._is(self._is_glued, np.where(is_next_added, left, right))
        # A no-break space belongs to the sign beside it, and goes where that goes.
        is_free = self._is_spaced & ~self.gaps.str.contains(NO_BREAK).to_numpy()
        is_unusual = is_free & (self.gaps != " ").to_numpy()
        cases: list[tuple[Mask, Ids | int]] = [
            ((left >= 0) & (left == np.roll(self.heads, -1)), self._usual),  # they were one token
            (self._clings, GLUE),
            (is_next_added & next_closes, np.roll(self._as_shown(closes, before=True), -1)),
            (is_added & opens, self._as_shown(opens, before=False)),
            (was_glued & ~(ends_word & begins_word), GLUE),
            (next_closes & self._is(self._is_spaced, right), right),
            (opens & self._is(self._is_spaced, left), left),
            (self._is(is_unusual, left) & ~is_next_added, left),
            (self._is(is_free, right), right),
            (self._is(is_free, left) & ~is_next_added, left),
        ]
        return np.select([case for case, _ in cases], [gap for _, gap in cases], self._usual)

    @cached_property
    def _usual(self) -> Ids:
        """The gap between words: none in a sentence, or beside a script, that is written so."""
        old, new = self.old, self.new
        has_spaces, has_glue = old.in_sentence(self._is_spaced), old.in_sentence(self._is_glued)
        is_unspaced = ~has_spaces & old.in_sentence(old.has(UNSPACED))
        faces = new.has(f"{UNSPACED}$") | np.roll(new.has(f"^{UNSPACED}"), -1)
        faces &= (has_glue | ~has_spaces)[new.sentences]
        return np.where(is_unspaced[new.sentences] | faces, GLUE, SPACE)

    @cached_property
    def _is_glued(self) -> Mask:
        is_glued: Mask = (self.gaps == "").to_numpy() & ~self.old.is_last
        return is_glued

    @cached_property
    def _is_spaced(self) -> Mask:
        return ~self._is_glued & ~self.old.is_last

    @staticmethod
    def _is(of_old: Mask, tokens: Ids) -> Mask:
        """Whether something holds of each old token, or of the gap after it. It does not of -1."""
        return of_old.take(tokens, mode="clip") & (tokens >= 0)

    @cached_property
    def _beside(self) -> tuple[Ids, Ids]:
        """The gaps that each token had after it, and the next token before it, or -1."""
        return self.tails, np.roll(np.maximum(self.heads - 1, -1), -1)

    @cached_property
    def _old_sides(self) -> tuple[Mask, Mask]:
        return _sides(self.old, self._is_glued)

    @cached_property
    def _new_sides(self) -> tuple[Mask, Mask]:
        """An old token is on the side on which it was."""
        opens, closes = _sides(self.new, np.zeros(len(self.heads), bool))
        did_open, did_close = (side[self.heads] for side in self._old_sides)
        is_old = self.heads >= 0
        return np.where(is_old, did_open, opens), np.where(is_old, did_close, closes)

    @property
    def _clings(self) -> Mask:
        """Whether a token, or the next, is a sign that clung to its neighbour on this side."""
        (opens, closes), (left, right) = self._old_sides, self._beside
        is_elided = self.old.has(ELIDED) & np.roll(self.old.has(f"^{LETTER}"), -1)
        to_right = self._is((opens | is_elided) & self._is_glued, left)
        return to_right | self._is(np.roll(closes, -1) & self._is_glued, right)

    def _as_shown(self, is_sign: Mask, before: bool) -> Ids:
        """The inner gap of each added sign: that of an old one like it, or else none.

        A sentence that sets off all its tokens, even commas and full stops, goes on so.
        """
        old, new, symbols = self.old, self.new, self.new.shard.symbols
        opens, closes = self._old_sides
        examples = np.flatnonzero(closes & ~old.is_first if before else opens & ~old.is_last)
        signs = np.flatnonzero(is_sign & (self.heads < 0))
        found = find_rows(
            [new.sentences[signs], symbols.encode(new.forms.gather(signs))],
            [old.sentences[examples], symbols.encode(old.forms.gather(examples))],
        )
        is_set_off = old.in_sentence(old.has(r"^[.,]$") & ~old.is_first)
        is_set_off &= ~old.in_sentence(self._is_glued)
        gaps = np.where(is_set_off[new.sentences], SPACE, GLUE)
        shown = ending_in(examples - before, UNKNOWN)[found]
        gaps[signs[found >= 0]] = shown[found >= 0]
        return gaps
