"""The bodies of requests and of answers, as OpenAPI describes them."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StrictBool, StrictInt

LONGEST_PASSAGE = 25_000  # characters, of a text in which one span is asked about

Pos = Literal["noun", "verb", "adj", "adv"]
Name = Annotated[str, Field(min_length=1, max_length=300)]
Offset = Annotated[StrictInt, Field(ge=0, le=2**31)]


class Body(BaseModel):
    """A mistyped field is refused, and not passed over."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Texts(Body):
    texts: list[str] = Field(examples=[["We fished from the bank of the river."]])
    details: StrictBool = Field(False, description="Add what the page shows.")


class Spanned(Body):
    text: str = Field(max_length=LONGEST_PASSAGE, examples=["She sat on the bank."])
    span: tuple[Offset, Offset] | str = Field(
        description="`[start, end]` in code points, or a word or phrase of the text.",
        examples=["bank"],
    )


class ToDisambiguate(Spanned):
    lemma: Name | None = None
    pos: Pos | None = None


class ToMatch(Spanned):
    k: StrictInt = Field(5, ge=1, le=100)


class ToCorrect(Spanned):
    sense: Name = Field(description="A key, a synset or a term's name.", examples=["bank.n.01"])


class Names(Body):
    senses: list[Name] = Field(max_length=500, examples=[["bank.n.01"]])


class NewTerm(Body):
    lemmas: list[Name] = Field(
        min_length=1, max_length=20, description="Its word, and any synonyms.", examples=[["pod"]]
    )
    definition: str = Field(max_length=1000, examples=["a group of containers on one machine"])
    sense: Name | None = Field(None, description="Its name. By default it is the first word.")
    examples: list[Annotated[str, Field(max_length=1000)]] = Field([], max_length=20)
    parent: Name | None = Field(None, description="A sense, a synset or a term above it.")
    pos: Pos | None = None


class Sense(BaseModel):
    key: str
    synset: str
    lemma: str
    pos: Pos | None
    gloss: str
    offset: str | None
    ili: str | None
    supersense: str | None
    synonyms: list[str]
    hypernyms: list[str]
    examples: list[str]


class Neighbour(Sense):
    similarity: float


class Point(Sense):
    x: float
    y: float


class Share(BaseModel):
    key: str
    confidence: float


class Word(Sense):
    """The last two fields come with `details`."""

    start: int = Field(description="In code points.")
    end: int
    text: str
    confidence: float
    supersense_confidence: float
    none_fits: float = Field(description="The chance of a sense that the inventory lacks.")
    others: list[Share] = Field([], description="Its other senses, likeliest first.")
    correction: str | None = Field(None, description="The id of the one that set its sense.")


class Document(BaseModel):
    """The last two fields come with `details`."""

    text: str
    words: list[Word]
    sentences: list[tuple[int, int]]
    unknown: list[tuple[int, int]] = Field([], description="The words that the inventory lacks.")
    notes: list[str] = Field([], description="What to do about any text in another language.")


class Term(BaseModel):
    sense: str
    lemmas: list[str]
    definition: str
    parent: list[str] = []
    pos: Pos | None = None
    examples: list[str] = []


class Correction(BaseModel):
    id: str
    text: str = Field(description="Its own sentence.")
    target: str
    start: int
    sense: str


class Documents(BaseModel):
    documents: list[Document]


class OneWord(BaseModel):
    word: Word | None


class Senses(BaseModel):
    senses: list[Sense]


class Neighbours(BaseModel):
    senses: list[Neighbour]


class Points(BaseModel):
    senses: list[Point]


class Terms(BaseModel):
    terms: list[Term]


class Corrections(BaseModel):
    corrections: list[Correction]


class Health(BaseModel):
    status: Literal["ok"]
    max_characters: int
    language: str
    credits: list[str] = Field(description="The wordnets of a language, with their licences.")


class Problem(BaseModel):
    detail: str
