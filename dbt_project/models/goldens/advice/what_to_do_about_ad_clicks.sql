{#
tier: prescriptive
domain: marketing
answer: rubric
incident: dearer_clicks
effect: prospect_visits
size: the ad clicks lost to it over the two weeks
asks:
  - >-
    Our ads brought far fewer clicks in the two weeks from {since} than in the two before. What should we do about it?
    Back your advice with an estimate of the clicks that the main cause cost us in those two weeks.
  - >-
    Ad clicks dropped in the fortnight starting {since}, and I want us ready if it happens again. What do you recommend,
    and why? Include a figure for the clicks that the main cause cost us in those two weeks.
criteria:
  - It identifies the higher cost per click on {subject} as the problem.
  - >-
    It recommends acting on {subject} in particular, such as capping its bids or click costs, or moving budget away from
    it while its clicks are dear.
decoys:
  - The ad budget was cut, or a campaign was paused.
example: >-
  Cap the cost per click on {subject}, and move budget to the other platform whenever it spikes. The same spend there
  bought about {value} fewer clicks in those two weeks.
#}
select since, value from {{ ref('why_ad_clicks_fell_despite_spend') }}
