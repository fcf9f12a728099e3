"""What the files in a language's folder hold."""

from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class TextRules:
    """`text.yaml`: how the language is written. Patterns are regular expressions."""

    # The name of a Snowball algorithm, if any. With `porter_stemmer`, METEOR uses Porter's instead.
    stemmer: str
    porter_stemmer: bool = False
    bleu_tokenizer: str = "13a"
    # Whether each character is a word in the scripts that put no spaces between words.
    splits_unspaced_scripts: bool = False
    question_mark: str = "?"
    # A pattern for marks that writers add or omit at will.
    optional_marks: str = ""
    # A pattern for the articles, which do not count when answers are compared.
    articles: str
    # Whether comparing answers ignores only ASCII punctuation.
    squad_punctuation: bool = False
    # A pattern for abbreviations at which sentencex wrongly ends a sentence.
    abbreviations: str = ""
    and_word: str
    or_word: str
    # Whether "and" is joined to the word that follows it.
    and_is_prefix: bool = False
    # Separated by spaces. Common lists also hold numbers, months and nouns, which carry facts.
    stop_words: str
    not_stop_words: list[str] = field(default_factory=list)
    # For each type of question, the phrases that ask it, separated by commas.
    question_phrases: dict[str, str]
    # The same for words that ask only at the start of a question.
    question_openers: dict[str, str]
    # Where characters are words: those that ask, though some do so only within a phrase.
    question_characters: str = ""
    # Question words that can also open a clause: "When the war ended, who was king?"
    conjunctions_that_ask: list[str] = field(default_factory=list)
    # English only: the Q- metrics use these in place of the lists above. The second holds question
    # words that take the next word with them, as in "what year".
    q_question_words: list[str] = field(default_factory=list)
    q_words_with_next: list[str] = field(default_factory=list)
    q_stop_words: str = ""

    @property
    def word_unit(self) -> str:
        """For signatures."""
        return "words+characters" if self.splits_unspaced_scripts else "words"


@dataclass(frozen=True, kw_only=True)
class Prompts:
    """`prompts.yaml`: what models are told."""

    with_answer: str
    without_answer: str
    # Chat models otherwise wrap the question in remarks.
    reply_briefly: str
    summarize: str
    # For each style of question, the words that the model must begin with.
    question_words: dict[str, str]


@dataclass(frozen=True, kw_only=True)
class Samples:
    """`samples.yaml`: fixed texts with which models and metrics are checked."""

    passage: str
    answer: str
    reference: str
    # A good question, a stray one and a broken one.
    questions: list[str]
    shortest_question: str
    # A model does not read the language if it needs more tokens a word than this for the text.
    everyday_text: str = ""
    most_tokens_per_word: float = 0


@dataclass(frozen=True, kw_only=True)
class Profile:
    """`language.yaml`, the three files above, and from the tag, the name and the script."""

    name: str
    # Its code in ISO 15924, such as "Latn". Empty if it is not known.
    script: str
    right_to_left: bool = False
    # The time that a character takes to read, as a multiple of that in English.
    reading_effort: float = 1
    # What Excel on Windows saves it in.
    windows_encodings: list[str]
    # Its place in the Human Evaluation Datasheet's list of languages.
    datasheet_option: int | None = None
    # The default for each role. For a role that is missing, the researcher names a model.
    models: dict[str, str]
    text: TextRules
    prompts: Prompts
    samples: Samples
