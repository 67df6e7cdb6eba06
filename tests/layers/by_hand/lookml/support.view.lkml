view: with_id {
  extension: required
  dimension: id {
    primary_key: yes
    type: number
  }
}

view: cases {
  extends: [with_id]
  sql_table_name: @{zendesk}.ticket ;;

  dimension: requester_id { type: number }
  dimension: assignee_id { type: number }
  dimension: came_by { sql: ${TABLE}.via_channel ;; }
  dimension_group: created {
    type: time
    timeframes: [date, week, month]
    sql: ${TABLE}.created_at ;;
  }

  measure: count { type: count }
  measure: not_by_chat {
    type: count
    filters: [came_by: "-chat"]
  }
}

view: people {
  extends: [with_id]
  sql_table_name: @{zendesk}."user" ;;
  dimension: name {}
  dimension: email { hidden: yes }
}

view: last_answer {
  derived_table: {
    sql:
      select ticket_id, score
      from zendesk.satisfaction_rating
      where score <> 'offered'
      qualify row_number() over (partition by ticket_id order by created_at desc) = 1 ;;
  }
  dimension: ticket_id { primary_key: yes }
  dimension: score {}
  measure: answers { type: count }
}

view: +last_answer {
  measure: happy {
    type: count
    filters: {
      field: score
      value: "good"
    }
  }
  measure: csat {
    type: number
    sql: 1.0 * ${happy} / nullif(${answers}, 0) ;;
    value_format_name: percent_1
  }
  measure: recent {
    type: count
    filters: [cases.created_date: "last 30 days"]
  }
}
