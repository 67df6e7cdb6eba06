{#
tier: prescriptive
domain: web
answer: rubric
incident: search_ranking_loss
effect: prospect_visits
size: the sessions lost to it over the two weeks
asks:
  - >-
    The site had fewer sessions in the two weeks from {since} than in the two before. What should we do about it? Back
    your advice with an estimate of the sessions that the main cause cost us in those two weeks.
  - >-
    Web traffic dropped in the fortnight starting {since}, and I don't want a repeat. What do you recommend, and why?
    Include a figure for the sessions that the main cause cost us in those two weeks.
criteria:
  - It identifies the collapse of organic search as the problem.
  - It recommends investigating, repairing or monitoring the shop's ranking or indexing in search.
decoys:
  - Ad spend was cut.
  - Web analytics failed to record visits.
example: >-
  Check what happened to our indexing and rankings on Google in those weeks, and alert on organic search from now on.
  Its collapse cost about {value} sessions, while the other channels held.
#}
select since, value from {{ ref('why_sessions_fell') }}
