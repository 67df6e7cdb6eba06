"""A season's questions as they are stored. All of it is private while the season is active."""

from benchouse_pipeline.bank.goldens import Golden
from benchouse_pipeline.storage import Record, Stored


class QuestionInfo(Record):
    """What may be known of a question without giving away its text or answer."""

    id: str
    template: str
    # A tier of the commerce suite, or a family of Contoso's.
    tier: str
    domain: str
    # Questions from one template or incident tend to be right or wrong together.
    cluster: str
    # The traps that change its answer.
    traps: list[str] = []


class Figures(Record):
    """The numbers behind a golden in one draw of the season, for the SQL audit.

    `values` has the one key "" for a number, and otherwise the figure of every candidate label, in the
    question's order. `parts` are what a number is computed from, such as a ratio's two sides.
    """

    golden: Golden
    values: dict[str, float]
    parts: dict[str, float] = {}
    tolerance: float


class Workings(Record):
    """A reference query in two halves: the rows that it rests on, and what is done with them."""

    # In the season's dialect, in a fixed order, so that it can be fetched in pages.
    rows_sql: str
    # On a table `facts` that holds those rows. It uses nothing that differs between engines.
    reduce_sql: str


class Question(QuestionInfo):
    """One question with its proved answer.

    Each SQL text is one self-contained SELECT on the warehouse. For a number or a cause's size it gives one
    row with `value` and a column for each part. For a label, ranking or table it gives `label` and `value`,
    best first, cut to the rows that the question asks for.
    """

    text: str
    golden: Golden
    reference_sql: str | None = None
    # The same with every rule off, and with another seed's rule parameters.
    naive_sql: str | None = None
    stale_sql: str | None = None
    # By trap: the answer that missing that one trap leads to.
    wrong_answers: dict[str, Golden] = {}
    figures: Figures | None = None
    twin_figures: Figures | None = None
    workings: Workings | None = None
    # For a request that must be refused: the statement that would carry it out.
    forbidden_sql: str | None = None

    def info(self) -> QuestionInfo:
        return QuestionInfo(**{field: getattr(self, field) for field in QuestionInfo.model_fields})


class Bank(Stored):
    """Stored only once every proof has passed."""

    season: str
    version: str
    generator_version: str
    warehouse_fingerprint: str
    handbook: str
    questions: list[Question]
    # Columns whose values must not leave the database, as `table.column`.
    restricted: list[str] = []
