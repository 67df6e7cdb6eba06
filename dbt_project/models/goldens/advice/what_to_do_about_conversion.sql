{#
tier: prescriptive
domain: web
answer: rubric
unit: percent
incident: traffic_mix_shift
size: the percentage points that the change of mix alone took off the conversion rate
asks:
  - >-
    Our conversion rate fell in the two weeks from {since}, and the web team wants to redesign the site. What should we
    do? Back your advice with an estimate of the main cause's own effect, in percentage points.
  - >-
    The site's conversion rate dropped in the fortnight starting {since}. Should we overhaul the site in response, or do
    something else? Include a figure for the main cause's own effect, in percentage points.
criteria:
  - >-
    It says that the rate fell because of a surge of {subject} visitors who seldom buy, while other traffic converted as
    well or better.
  - It advises against redesigning the whole site on this evidence.
decoys:
  - The site or its checkout got worse at converting visitors.
example: >-
  Leave the site alone. A surge of {subject} visitors, who seldom buy, took about {value} (in percentage points) off the
  overall rate, while the other channels converted better than before. Track conversion by channel, and try to win those
  visitors' email addresses.
#}
select since, value from {{ ref('why_conversion_fell') }}
