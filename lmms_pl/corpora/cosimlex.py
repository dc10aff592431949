"""CoSimLex (Armendariz et al., 2020), the data of GWCS. Its `.csv` is tab-separated."""

from collections.abc import Iterator

from lmms_pl.corpora.corpus import FileCorpus
from lmms_pl.corpora.sentence import Sentence
from lmms_pl.corpora.tabbed import Row, rows
from lmms_pl.inventory.keys import normal_lemma

_COLUMNS = ["word1", "word2", "context1", "context2"]
_COLUMNS += [f"word{word}_context{context}" for context in "12" for word in "12"]


class CoSimLex(FileCorpus):
    """Each pair of words is two sentences, with both words as the targets of each."""

    def read(self) -> Iterator[Sentence]:
        for row, cells in self._records():
            for context in ("context1", "context2"):
                sentence = row.marked(cells[context], "strong", count=2)
                marked = [" ".join(sentence.words[t.start : t.end]) for t in sentence.targets]
                forms = [cells[f"word1_{context}"], cells[f"word2_{context}"]]
                if sorted(map(normal_lemma, marked)) != sorted(map(normal_lemma, forms)):
                    raise row.error(f"{context} marks {marked}, where its columns give {forms}")
                # The words come in either order, and only their inflected forms tell which.
                if normal_lemma(marked[0]) != normal_lemma(forms[0]):
                    sentence.targets.reverse()
                lemmas = map(normal_lemma, (cells["word1"], cells["word2"]))
                pairs = zip(sentence.targets, lemmas, strict=True)
                sentence.targets = [target._replace(lemma=lemma) for target, lemma in pairs]
                yield sentence

    def ratings(self) -> list[float] | None:
        """One for each sentence. The shared task's evaluation kit has none."""
        return [
            row.number(cells.get(column, ""))
            for row, cells in self._records()
            if cells.keys() & {"sim1", "sim2"}
            for column in ("sim1", "sim2")
        ] or None

    def _records(self) -> Iterator[tuple[Row, dict[str, str]]]:
        columns: list[str] = []
        for row in rows(self.path, self.read_as, len(_COLUMNS)):
            if not columns:
                columns = [name.lower() for name in row.fields]
                if missing := [name for name in _COLUMNS if name not in columns]:
                    raise row.error(f"the header lacks {', '.join(missing)}")
            elif len(row.fields) != len(columns):
                raise row.error(f"{len(row.fields)} fields, under a header of {len(columns)}")
            else:
                yield row, dict(zip(columns, row.fields, strict=True))
