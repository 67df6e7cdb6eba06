"""Google Analytics 4, in the shape of its BigQuery export: a row for each event, a session at a time.

Traps edit three earlier forms of the rows: `ga4.sessions` (whole days), `ga4.hits` and `ga4.parameters`.
"""

from collections.abc import Iterator

from benchouse_pipeline.sources.ga4.export import export_rows
from benchouse_pipeline.sources.ga4.sessions import session_days
from benchouse_pipeline.sources.ga4.shop import Shop
from benchouse_pipeline.sources.landing import Landing, Rows

# A session is about five events.
_ROWS_PER_SESSION = 5


def land(landing: Landing) -> Iterator[Rows]:
    shop = Shop.read(landing)
    for sessions in session_days(landing):
        for chunk in sessions.iter_slices(max(landing.chunk_rows // _ROWS_PER_SESSION, 1)):
            yield Rows("events", export_rows(landing, shop, chunk))
