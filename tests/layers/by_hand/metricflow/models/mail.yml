sources:
  - name: klaviyo
    tables:
      - name: event

semantic_models:
  - name: mail
    model: ref('mail_events')
    defaults:
      agg_time_dimension: happened_at
    entities:
      - {name: event, type: primary, expr: id}
      - {name: mail, type: foreign, expr: mail_id}
    dimensions:
      - name: happened_at
        type: time
        type_params: {time_granularity: day}
      - {name: what, type: categorical}
    measures:
      - {name: mails, agg: count_distinct, expr: mail_id}
      - name: human_mails
        agg: count_distinct
        expr: case when not by_machine then mail_id end
      - {name: events, agg: sum, expr: 1}

metrics:
  - name: delivered
    label: Delivered
    type: simple
    type_params: {measure: mails}
    filter: "{{ Dimension('event__what') }} = 'Received Email'"
  - name: read
    label: Read
    type: simple
    type_params:
      measure:
        name: human_mails
        filter: |
          {{ Dimension('event__what') }} = 'Opened Email'
  - name: read_share
    label: Read share
    type: ratio
    type_params: {numerator: read, denominator: delivered}
  - name: emails_clicked
    label: Clicks
    type: simple
    type_params: {measure: events}
    filter: "{{ Dimension('event__what') }} = 'Clicked Email'"
  - name: delivered_so_far
    label: Delivered so far
    type: cumulative
    type_params: {measure: mails}
    filter: "{{ Dimension('event__what') }} = 'Received Email'"
  - name: read_within_a_week
    label: Read within a week
    type: conversion
    type_params:
      conversion_type_params: {base_measure: mails, conversion_measure: human_mails, entity: mail, window: 7 days}

saved_queries:
  - name: monthly
    query_params:
      metrics: [delivered, read_share]
      group_by: ["TimeDimension('metric_time', 'month')"]
